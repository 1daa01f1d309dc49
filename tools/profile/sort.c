/* sort.c: the table of sort keys. */
#include "profile/sort.h"

#include "common/memory.h"
#include "common/message.h"
#include "profile/address_keys.h"
#include "profile/field_keys.h"
#include "profile/sample_keys.h"
#include "profile/select.h"

#include <strings.h>
#include <sys/param.h>

static uint64_t comm_value(const struct node *node)
{
	return (uintptr_t)node->comm;
}

static char *comm_text(const struct node *node)
{
	return xstrdup(node->comm->shown);
}

static uint64_t dso_value(const struct node *node)
{
	return node->frame.dso ? (uintptr_t)node->frame.dso->path : 0;
}

static char *dso_text(const struct node *node)
{
	return xstrdup(node->frame.dso ? node->frame.dso->short_name->shown : "[unknown]");
}

static uint64_t symbol_value(const struct node *node)
{
	return (uintptr_t)node->frame.symbol | node->frame.kernel;
}

static char *symbol_text(const struct node *node)
{
	const struct frame *frame = &node->frame;

	return xasprintf("[%c] %s%s", frame->kernel ? 'k' : '.',
			 frame->symbol ? frame->symbol->name->shown : "[unknown]",
			 frame->inlined ? " (inlined)" : "");
}

static uint64_t tid_value(const struct node *node)
{
	return (uint32_t)node->tid;
}

static char *tid_text(const struct node *node)
{
	return xasprintf("%d:%s", node->tid, node->comm->shown);
}

static uint64_t cpu_value(const struct node *node)
{
	return (uint32_t)node->cpu;
}

static char *cpu_text(const struct node *node)
{
	return xasprintf("%03d", node->cpu);
}

static const struct sort_key keys[] = {
	{ "comm", "comm", "Command", comm_value, comm_text, .splits_by = 0 },
	{ "dso", "dso", "Shared Object", dso_value, dso_text, .splits_by = 0 },
	{ "symbol", "sym", "Symbol", symbol_value, symbol_text, .splits_by = 0 },
	{ "symoff", "symoff", "Symbol Offset", symoff_value, symoff_text,
	  .detail = DETAIL_ADDRESSES },
	{ "srcline", "srcline", "Source:Line", srcline_value, srcline_text,
	  .detail = DETAIL_LINES },
	{ "srcfile", "srcfile", "Source File", srcfile_value, srcfile_text,
	  .detail = DETAIL_LINES },
	{ "pid", "tid", "Pid:Command", tid_value, tid_text, .splits_by = PERF_SAMPLE_TID },
	{ "cpu", "cpu", "CPU", cpu_value, cpu_text, .splits_by = PERF_SAMPLE_CPU,
	  .needs = PERF_SAMPLE_CPU, .recorded_by = "--sample-cpu" },
};

/* NULL past the last. */
static const struct sort_key *fixed_key(size_t i)
{
	if (i < ARRAY_SIZE(keys))
		return &keys[i];
	return sample_keys[i - ARRAY_SIZE(keys)].name ? &sample_keys[i - ARRAY_SIZE(keys)] : NULL;
}

static struct evspec_diag *unknown_key(const char *word, const char *what)
{
	const struct sort_key *key;
	struct evspec_diag *diag;
	struct bytes names = { 0 };

	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			"--sort has no %s named '%s'", what, word);
	for (size_t i = 0; (key = fixed_key(i)); i++) {
		evspec_diag_offer(&diag, word, key->name);
		bytes_add_text(&names, i ? ", " : "");
		bytes_add_text(&names, key->name);
	}
	evspec_diag_set_hint(&diag, "the keys are %s", bytes_text(&names));
	free(names.data);
	return diag;
}

static int add_key(struct sort_order *order, const struct sort_key *key)
{
	for (size_t i = 0; i < order->count; i++)
		if (!strcmp(order->keys[i]->name, key->name))
			return 0;
	if (order->count == SORT_KEYS_MAX)
		return fail_usage("--sort takes at most %d keys", SORT_KEYS_MAX);
	if (key->label.add) {
		order->label_of[order->count] = order->labeller_count;
		order->labellers[order->labeller_count++] = key->label;
	}
	order->keys[order->count++] = key;
	order->splits_by |= key->splits_by;
	order->detail = MAX(order->detail, key->detail);
	return 0;
}

int sort_order_add(struct sort_order *order, const char *word)
{
	const struct sort_key *key;

	for (size_t i = 0; (key = fixed_key(i)); i++)
		if (!strcasecmp(word, key->name) || !strcasecmp(word, key->alias))
			return add_key(order, key);
	if (!order->takes_fields)
		return fail_with_diag(unknown_key(word, "key"));

	struct sort_key *field = field_key_new(word);
	size_t before = order->count;
	int status = add_key(order, field);

	if (order->count == before)
		field_key_free(field);
	return status;
}

static int take_keys(struct sort_order *order, const char *text)
{
	struct word_list list = { 0 };

	word_list_add(&list, text);

	/* perf's users often put this first. It makes no rows, and ours are in that order. */
	size_t first = list.count > 1 && !strcasecmp(list.words[0], "overhead");
	int status = list.count ? 0 : fail_usage("--sort needs a key");

	for (size_t i = first; i < list.count && !status; i++)
		status = sort_order_add(order, list.words[i]);
	word_list_release(&list);
	return status;
}

int sort_order_parse(struct sort_order *order, const char *text)
{
	*order = (struct sort_order){ 0 };
	return take_keys(order, text);
}

int sort_order_parse_with_fields(struct sort_order *order, const char *text)
{
	sort_order_release(order);
	order->takes_fields = true;
	return take_keys(order, text);
}

void sort_order_release(struct sort_order *order)
{
	for (size_t i = 0; i < order->count; i++)
		if (is_field_key(order->keys[i]))
			field_key_free((struct sort_key *)order->keys[i]);
	*order = (struct sort_order){ 0 };
}

static bool fits(const struct sort_key *key, const struct recorded_event *event)
{
	if (is_field_key(key))
		return field_key_fits(key, event);
	if (key->needs_waits)
		return event_is_measured(event);
	return !key->needs || key->needs & event->attr.sample_type;
}

static bool fits_any(const struct sort_key *key, const struct recorded_event *const *events,
		     size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!event_is_dummy(events[i]) && fits(key, events[i]))
			return true;
	return !key->label.add;
}

static int refuse_lack(const struct sort_key *key, const char *whose)
{
	fail("cannot sort by %s: the samples of %s do not hold their %s", key->name, whose,
	     key->title);
	hint("record with %s", key->recorded_by);
	return EXIT_FAILURE;
}

static int refuse_field(const struct sort_key *key, const struct recording *recording)
{
	struct evspec_diag *diag = unknown_key(key->name, "key or field");

	field_key_explain(key, recording, &diag);
	return fail_with_diag(diag);
}

int sort_order_bind(struct sort_order *order, const struct recording *recording, bool is_strict)
{
	const struct recorded_event *const *events = (const void *)recording->events;

	order->is_bound = true;
	for (size_t i = 0; is_strict && i < order->count; i++) {
		const struct sort_key *key = order->keys[i];

		if (fits_any(key, events, recording->event_count))
			continue;
		if (is_field_key(key))
			return refuse_field(key, recording);

		/* A probe's argument may well be called "weight" or "mem". */
		order->keys[i] = field_key_new(key->name);
		order->labellers[order->label_of[i]] = order->keys[i]->label;
		if (!fits_any(order->keys[i], events, recording->event_count))
			return refuse_lack(key, recording->name);
	}
	return 0;
}

struct sort_order sort_order_narrow(const struct sort_order *order,
				    const struct call_tree *const *trees, size_t tree_count)
{
	struct sort_order narrow = *order;

	narrow.count = 0;
	for (size_t i = 0; i < order->count; i++) {
		bool is_held = false;

		for (size_t j = 0; j < tree_count; j++)
			is_held |= fits_any(order->keys[i], trees[j]->parts, trees[j]->part_count);
		if (is_held) {
			narrow.label_of[narrow.count] = order->label_of[i];
			narrow.keys[narrow.count++] = order->keys[i];
		}
	}
	return narrow.count ? narrow : *order;
}

void sort_order_apply(const struct sort_order *order, struct profile *profile, struct map *names)
{
	profile->splits_by = order->splits_by;
	profile->labellers = order->labellers;
	profile->labeller_count = order->labeller_count;
	profile->names = names;
}

int sort_order_check(const struct sort_order *order, const struct recorded_event *event)
{
	for (size_t i = 0; i < order->count; i++) {
		const struct sort_key *key = order->keys[i];

		if (!(order->is_bound && key->label.add) && !key->needs_waits &&
		    !fits(key, event)) {
			refuse_lack(key, event->name);
			return -1;
		}
	}
	return 0;
}

bool sort_order_has(const struct sort_order *order, const char *name)
{
	for (size_t i = 0; i < order->count; i++)
		if (!strcmp(order->keys[i]->name, name))
			return true;
	return false;
}

uint64_t sort_value(const struct sort_order *order, size_t i, const struct node *node)
{
	const struct sort_key *key = order->keys[i];

	return key->label.add ? (uintptr_t)node->labels[order->label_of[i]] : key->value(node);
}

char *sort_cell(const struct sort_order *order, size_t i, const struct node *node)
{
	const struct sort_key *key = order->keys[i];

	return key->label.add ? xstrdup(node->labels[order->label_of[i]]->shown) : key->text(node);
}
