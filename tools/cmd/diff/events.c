/* events.c: pair events by what they count, whatever their rates and spellings. */
#include "cmd/diff/events.h"

#include "common/memory.h"
#include "common/message.h"
#include "perfdata/read/event_names.h"
#include "profile/named_trees.h"
#include "profile/rows.h"

struct tree_list {
	const struct call_tree **trees; /* NULL in the place of one that is paired */
	size_t count;
};

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* Without the terms that end it. A slash in a probe's path starts none. */
static size_t head_length(const char *name)
{
	size_t length = strlen(name);
	const char *terms =
		length && name[length - 1] == '/' ? memrchr(name, '/', length - 1) : NULL;

	return terms ? (size_t)(terms - name) : length;
}

static bool have_same_head(const char *a, const char *b)
{
	return head_length(a) == head_length(b) && !strncmp(a, b, head_length(a));
}

static bool have_same_codes(const struct diff *diff, const struct recorded_event *old,
			    const struct recorded_event *new)
{
	const char *old_pmu = event_pmu_name(diff->replays[OLD].recording, old);
	const char *new_pmu = event_pmu_name(diff->replays[NEW].recording, new);

	/* The kernel numbers PMUs anew at each boot. */
	return (old_pmu && new_pmu ? !strcmp(old_pmu, new_pmu)
				   : old->attr.type == new->attr.type) &&
	       old->attr.config == new->attr.config && old->attr.config1 == new->attr.config1 &&
	       old->attr.config2 == new->attr.config2;
}

static bool count_the_same(const struct diff *diff, const struct call_tree *old,
			   const struct call_tree *new)
{
	const struct perf_event_attr *a = &old->parts[0]->attr, *b = &new->parts[0]->attr;
	bool has_own_codes = a->type == PERF_TYPE_RAW || a->type >= PERF_TYPE_MAX;

	if (a->exclude_user != b->exclude_user || a->exclude_kernel != b->exclude_kernel)
		return false;
	if (old->has_waits || new->has_waits)
		return old->has_waits == new->has_waits && !strcmp(old->name, new->name);
	/* A hybrid machine's parts are all of its cores, but one part alone is one kind of core. */
	if (is_generic(a))
		return a->type == b->type && (uint32_t)a->config == (uint32_t)b->config &&
		       (old->part_count > 1 ? 0 : a->config >> 32) ==
			       (new->part_count > 1 ? 0 : b->config >> 32);
	if (has_own_codes)
		return (b->type == PERF_TYPE_RAW || b->type >= PERF_TYPE_MAX) &&
		       (!strcmp(old->name, new->name) ||
			(old->part_count ==
			 new->part_count &&have_same_codes(diff, old->parts[0], new->parts[0])));
	if (a->type != b->type)
		return false;
	if (a->type == PERF_TYPE_SOFTWARE && !event_is_bpf_output(old->parts[0]))
		return a->config == b->config ||
		       (event_is_clock(old->parts[0]) && event_is_clock(new->parts[0]));
	return have_same_head(old->name, new->name);
}

static bool has_samples(const struct call_tree *tree)
{
	return tree && tree_whole(tree).samples;
}

static const struct call_tree *take_partner(const struct diff *diff, const struct call_tree *new,
					    struct tree_list *olds, bool by_name)
{
	for (size_t i = 0; i < olds->count; i++) {
		const struct call_tree *old = olds->trees[i];

		if (old && (!by_name || !strcmp(old->name, new->name)) &&
		    count_the_same(diff, old, new)) {
			olds->trees[i] = NULL;
			return old;
		}
	}
	return NULL;
}

static char *names_of(const struct tree_list *list)
{
	struct bytes text = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		bytes_add_text(&text, i ? ", " : "");
		bytes_add_text(&text, list->trees[i]->name);
	}
	return bytes_text(&text);
}

static int refuse_events(const struct diff *diff, const struct tree_list lists[SIDES])
{
	char *old = names_of(&lists[OLD]), *new = names_of(&lists[NEW]);
	int status = fail("the recordings do not count the same: %s has %s, and %s has %s",
			  diff->replays[OLD].recording->name, old,
			  diff->replays[NEW].recording->name, new);

	if (recording_has_waits(diff->replays[OLD].recording) !=
	    recording_has_waits(diff->replays[NEW].recording))
		hint("record both with --off-cpu, or compare the time on the CPU with --event "
		     "cpu-clock");
	else
		hint("record both with one event, and with the same of its modifiers u and k");
	free(old);
	free(new);
	return status;
}

static void note_unpaired(const struct diff *diff, enum side side, const struct tree_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (has_samples(list->trees[i]))
			note("%s is left out, since only %s has it", list->trees[i]->name,
			     diff->replays[side].recording->name);
}

static bool lists(const struct tree_list *list, const struct call_tree *tree)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->trees[i] == tree)
			return true;
	return false;
}

static struct tree_list list_trees(const struct diff *diff, enum side side, const char *name)
{
	struct tree_list list = { xcalloc(diff->profiles[side].tree_count, sizeof(void *)), 0 };

	list.count = find_named_trees(&diff->profiles[side], name, list.trees);
	return list;
}

/* `all` loses those that are paired. `named` has those that --event asks for. */
static int pair_lists(const struct diff *diff, struct tree_list all[SIDES],
		      const struct tree_list named[SIDES], struct comparison **comparisons,
		      size_t *count)
{
	struct comparison *pairs = xcalloc(all[NEW].count, sizeof(*pairs));
	bool has_pair = false;

	for (int by_name = true; by_name >= 0; by_name--)
		for (size_t i = 0; i < all[NEW].count; i++)
			if (!pairs[i].trees[OLD])
				pairs[i].trees[OLD] =
					take_partner(diff, all[NEW].trees[i], &all[OLD], by_name);
	for (size_t i = 0; i < all[NEW].count; i++) {
		const struct call_tree *old = pairs[i].trees[OLD], *new = all[NEW].trees[i];

		if (!old)
			continue;
		all[NEW].trees[i] = NULL;
		if (!lists(&named[OLD], old) && !lists(&named[NEW], new))
			continue;
		has_pair = true;
		if (has_samples(old) || has_samples(new))
			APPEND(*comparisons, *count) = (struct comparison){ .trees = { old, new } };
	}
	free(pairs);
	if (*count)
		return 0;
	if (has_pair)
		return fail("neither recording has samples of an event that both have");
	for (enum side side = OLD; side < SIDES; side++)
		if (diff->event && !named[side].count)
			return refuse_tree_name(&diff->profiles[side],
						diff->replays[side].recording, diff->event);
	return refuse_events(diff, named);
}

int pair_events(const struct diff *diff, struct comparison **comparisons, size_t *count)
{
	struct tree_list all[SIDES], named[SIDES];

	for (enum side side = OLD; side < SIDES; side++) {
		all[side] = list_trees(diff, side, NULL);
		named[side] = list_trees(diff, side, diff->event);
	}

	int status = pair_lists(diff, all, named, comparisons, count);

	for (enum side side = OLD; side < SIDES; side++) {
		if (!status && !diff->event)
			note_unpaired(diff, side, &all[side]);
		free(all[side].trees);
		free(named[side].trees);
	}
	return status;
}
