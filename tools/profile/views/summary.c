/* summary.c: the lines above a table, which say what its numbers and trees are. */
#include "profile/views/sheet.h"

#include "common/clock.h"
#include "common/csv.h"
#include "common/text.h"
#include "perfdata/read/event_names.h"
#include "symbols/short_names.h"

#include <inttypes.h>
#include <stdlib.h>

/* Among separated values, a name in a comment must not start a field. */
static void put_name(const struct sheet *sheet, const char *name, FILE *out)
{
	char *text = printable(name);

	if (sheet->settings->separator)
		blot_separator(text, sheet->settings->separator);
	fputs(text, out);
	free(text);
}

static void write_states(const struct call_tree *tree, FILE *out)
{
	const char *before = "# Time of the threads: ";

	for (enum thread_state state = 0; state < THREAD_STATES; state++) {
		if (!tree->by_state[state])
			continue;
		fprintf(out, "%s%.3f s %s", before, (double)tree->by_state[state] / NS_PER_SECOND,
			thread_state_name(state));
		/* A comma may be the separator of values. */
		before = " + ";
	}
	fputs(*before == '#' ? "" : "\n", out);
}

static void write_event(const struct sheet *sheet, size_t event, const struct recording *recording,
			FILE *out)
{
	const struct call_tree *tree = sheet->trees[event];
	struct tally all = tree_whole(tree);

	fprintf(out, "# Samples: %" PRIu64 " of event '", all.samples);
	put_name(sheet, tree->name, out);
	fputc('\'', out);
	/* Say which PMUs were added up, or which one this is. */
	for (size_t i = 0; i < tree->part_count; i++) {
		const char *pmu = event_pmu_name(recording, tree->parts[i]);

		if (pmu && !tree->has_waits && event_may_be_part(tree->parts[i]) &&
		    strcmp(pmu, "cpu") != 0 && !strstr(tree->name, pmu)) {
			fputs(i ? " and " : " on ", out);
			put_name(sheet, pmu, out);
		}
	}
	fprintf(out, "\n# %s: %" PRIu64 "\n",
		sheet->settings->by_latency ? "Total weight" : "Event count (approx.)", all.weight);
	if (tree->has_waits)
		write_states(tree, out);
	if (sheet->wholes[event].samples != all.samples)
		fprintf(out, "# Chosen: %" PRIu64 " samples, of which these are shares\n",
			sheet->wholes[event].samples);
	else if (tree->unselected.samples)
		fprintf(out, "# Chosen: %" PRIu64 " samples, shown as shares of all\n",
			tree->root.total.samples);
}

static const char *tree_legend(enum branch_kind kind)
{
	switch (kind) {
	case BRANCH_CALLERS:
		return "its callers, then theirs";
	case BRANCH_CALLEES:
		return "what it calls, then what those call";
	case BRANCH_STACKS:
		break;
	}
	return "the stacks that lead to it, outermost first";
}

static bool has_tag(const struct node *node)
{
	return node->frame.symbol && name_has_tag(node->frame.symbol->name);
}

static bool shows_tags(const struct sheet *sheet)
{
	const struct level *level = &sheet->levels[sheet->level_count - 1];
	const struct call_tree *tree = sheet->trees[sheet->lead];

	for (size_t i = 0; i < level->rows.count && sort_order_has(&level->order, "symbol"); i++)
		if (level->entries[i]->is_shown && has_tag(level->entries[i]->row->node))
			return true;
	for (const struct node *node = &tree->root;
	     node && sheet->settings->tree.form && tree->has_stacks; node = node_next(node))
		if (has_tag(node))
			return true;
	return false;
}

static bool shows_partial_totals(const struct sheet *sheet)
{
	bool has_stacks = false;

	for (size_t event = 0; event < sheet->tree_count; event++)
		has_stacks |= sheet->trees[event]->has_stacks;
	return has_stacks && sheet->levels->rows.count && sheet->settings->has_partial_totals &&
	       !sheet->settings->only_self;
}

void write_summary(const struct sheet *sheet, const struct recording *recording, FILE *out)
{
	const struct tree_settings *tree = &sheet->settings->tree;

	for (size_t event = 0; event < sheet->tree_count; event++)
		write_event(sheet, event, recording, out);
	if (shows_partial_totals(sheet)) {
		put_name(sheet, "# " PARTIAL_TOTAL_LEGEND ": see --callers", out);
		fputc('\n', out);
	}
	if (shows_tags(sheet)) {
		put_name(sheet, "# " TAGS_LEGEND, out);
		fputc('\n', out);
	}
	if (sheet->has_twins && sheet->settings->columns)
		fputs("# Rows that look alike are overloads or copies; --full-names shows "
		      "parameters\n",
		      out);
	if (!tree->form || !sheet->trees[sheet->lead]->has_stacks)
		return;
	fprintf(out, "# Below a row: %s", tree_legend(tree->branches.kind));
	if (sheet->tree_count > 1) {
		fputs(", for ", out);
		put_name(sheet, sheet->trees[sheet->lead]->name, out);
	}
	if (tree->form == TREE_FRACTAL)
		fputs("; shares are of the parent", out);
	if (tree_far_threshold(tree) > tree->threshold)
		fprintf(out, " (from %g%% of the row, then %g%%)", tree->threshold,
			tree_far_threshold(tree));
	else if (tree->threshold > 0)
		fprintf(out, " (from %g%%%s)", tree->threshold,
			tree->is_of_row ? " of the row" : "");
	fputc('\n', out);
}

void write_gaps(const struct gaps *gaps, FILE *out)
{
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (gaps_has(gaps, kind))
			fprintf(out, "# " INCOMPLETE "%s\n", gaps_words_of(gaps, kind).text);
}
