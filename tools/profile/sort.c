/* sort.c: the table of sort keys. */
#include "profile/sort.h"

#include "common/memory.h"
#include "common/message.h"
#include "profile/select.h"

#include <strings.h>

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
	{ "pid", "tid", "Pid:Command", tid_value, tid_text, .splits_by = PERF_SAMPLE_TID },
	{ "cpu", "cpu", "CPU", cpu_value, cpu_text, .splits_by = PERF_SAMPLE_CPU,
	  .needs = PERF_SAMPLE_CPU, .recorded_by = "--sample-cpu" },
};

static int refuse_key(const char *word)
{
	struct bytes names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		bytes_add_text(&names, !i ? "" : i + 1 < ARRAY_SIZE(keys) ? ", " : " and ");
		bytes_add_text(&names, keys[i].name);
	}

	int status = fail_usage("--sort takes %s, not '%s'", bytes_text(&names), word);

	free(names.data);
	return status;
}

static int add_key(struct sort_order *order, const struct sort_key *key)
{
	for (size_t i = 0; i < order->count; i++)
		if (order->keys[i] == key)
			return 0;
	if (order->count == SORT_KEYS_MAX)
		return fail_usage("--sort takes at most %d keys", SORT_KEYS_MAX);
	if (key->label.add) {
		order->label_of[order->count] = order->labeller_count;
		order->labellers[order->labeller_count++] = key->label;
	}
	order->keys[order->count++] = key;
	order->splits_by |= key->splits_by;
	return 0;
}

static int take_key(struct sort_order *order, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcasecmp(word, keys[i].name) || !strcasecmp(word, keys[i].alias))
			return add_key(order, &keys[i]);
	return refuse_key(word);
}

int sort_order_parse(struct sort_order *order, const char *text)
{
	struct word_list list = { 0 };

	word_list_add(&list, text);
	*order = (struct sort_order){ 0 };

	/* perf's users often put this first. It makes no rows, and ours are in that order. */
	size_t first = list.count > 1 && !strcasecmp(list.words[0], "overhead");
	int status = list.count ? 0 : refuse_key("");

	for (size_t i = first; i < list.count && !status; i++)
		status = take_key(order, list.words[i]);
	word_list_release(&list);
	return status;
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

		if (key->needs && !(key->needs & event->attr.sample_type)) {
			fail("cannot sort by %s: the samples of %s do not hold their %s", key->name,
			     event->name, key->title);
			hint("record with %s", key->recorded_by);
			return -1;
		}
	}
	return 0;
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
