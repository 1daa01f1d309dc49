/* total_lines.c: a function's lines by their shares together with all that they call. */
#include "cmd/annotate/page.h"

#include "common/memory.h"

#include <stdlib.h>

/* Of the function with its callees. Lighter lines are left to --whole. */
#define LINE_PERCENT_MIN 1.0

/* Of a line, or of the whole function. */
struct total {
	const struct source_line *line;
	struct tally tally;
	const struct node *last; /* that was added */
};

/* Under recursion a sample counts once. Nodes come before those below them. */
static void add_once(struct total *total, const struct node *node)
{
	const struct node *above = node;

	while (total->last && above->depth > total->last->depth)
		above = above->parent;
	if (above == total->last)
		return;
	tally_add(&total->tally, node->total);
	total->last = node;
}

static int compare_totals(const void *left, const void *right, void *page)
{
	const struct total *a = *(struct total *const *)left, *b = *(struct total *const *)right;
	struct tally whole = ((struct page *)page)->whole;
	double ahead = page_percent(page, a->tally, whole) - page_percent(page, b->tally, whole);

	if (ahead != 0)
		return ahead > 0 ? -1 : 1;
	return (a->line->number > b->line->number) - (a->line->number < b->line->number);
}

static void write_totals(struct page *page, struct total **lines, size_t count, struct tally sum)
{
	qsort_r(lines, count, sizeof(struct total *), compare_totals, page);
	page_add_titles(page);
	page_printf(page, "Line with its callees, as a share of all: %.2f%% together",
		    page_percent(page, sum, page->whole));
	page_end_row(page);
	for (size_t i = 0; i < count; i++) {
		if (i && !page->annotator->is_whole &&
		    page_percent(page, lines[i]->tally, sum) < LINE_PERCENT_MIN)
			break;
		page_add_numbers(page, lines[i]->tally);
		page_add_line(page, lines[i]->line, false);
		page_end_row(page);
	}
}

void write_total_lines(struct page *page, struct tally all)
{
	const struct subject *subject = page->subject;
	struct total function = { 0 }, **lines = NULL;
	struct tally usual_whole = page->whole;
	struct map known = { 0 };
	bool has_lines = false;
	size_t count = 0;

	for (size_t i = 0; i < subject->node_count; i++) {
		const struct node *node = subject->nodes[i];
		const struct source_line *line = subject_own_line(
			subject, line_of_frame(page->annotator->dsos, &node->frame));
		uintptr_t key = line->number ? (uintptr_t)line->whole : 0;
		struct total *total = map_get(&known, key, 0);

		if (!total) {
			total = xcalloc(1, sizeof(*total));
			total->line = line;
			map_put(&known, key, 0, total);
			APPEND(lines, count) = total;
		}
		add_once(total, node);
		add_once(&function, node);
		has_lines |= line->file != NULL;
	}
	page->whole = all;
	if (count && has_lines)
		write_totals(page, lines, count, function.tally);
	else if (!subject->spot_count)
		page_warn_of_no_lines(page);
	page->whole = usual_whole;
	map_clear(&known, free);
	free(lines);
}
