/* hot_lines.c: a function's own lines by their shares, each over the inlined lines that it calls.
 */
#include "cmd/annotate/page.h"

#include "common/memory.h"

#include <stdlib.h>

/* Of the function's samples. Lighter lines are left to --whole. */
#define LINE_PERCENT_MIN 1.0

struct hot_line {
	const struct source_line *line;
	struct tally tally;
	struct hot_line **inner;
	size_t inner_count;
};

static struct hot_line *add_inner(struct map *known, struct hot_line *outer,
				  const struct source_line *line, struct tally tally)
{
	uintptr_t key = line->number ? (uintptr_t)line->whole : 0;
	struct hot_line *hot = map_get(known, (uintptr_t)outer, key);

	if (!hot) {
		hot = xcalloc(1, sizeof(*hot));
		hot->line = line;
		map_put(known, (uintptr_t)outer, key, hot);
		APPEND(outer->inner, outer->inner_count) = hot;
	}
	tally_add(&hot->tally, tally);
	return hot;
}

static int compare_lines(const void *left, const void *right, void *page)
{
	const struct hot_line *a = *(struct hot_line *const *)left;
	const struct hot_line *b = *(struct hot_line *const *)right;
	struct tally whole = ((struct page *)page)->whole;
	double ahead = page_percent(page, a->tally, whole) - page_percent(page, b->tally, whole);

	if (ahead != 0)
		return ahead > 0 ? -1 : 1;
	return (a->line->number > b->line->number) - (a->line->number < b->line->number);
}

static void write_inner(struct page *page, struct hot_line *outer, bool is_inlined)
{
	if (outer->inner_count)
		qsort_r(outer->inner, outer->inner_count, sizeof(struct hot_line *), compare_lines,
			page);
	for (size_t i = 0; i < outer->inner_count; i++) {
		struct hot_line *hot = outer->inner[i];

		if ((i || is_inlined) && !page->annotator->is_whole &&
		    page_percent(page, hot->tally, page->subject->total) < LINE_PERCENT_MIN)
			break;
		page_add_numbers(page, hot->tally);
		page_printf(page, "%s", is_inlined ? "    " : "");
		page_add_line(page, hot->line, is_inlined);
		page_end_row(page);
		write_inner(page, hot, true);
	}
}

static void free_line(void *line)
{
	free(((struct hot_line *)line)->inner);
	free(line);
}

void write_hot_lines(struct page *page)
{
	const struct subject *subject = page->subject;
	struct hot_line all = { 0 };
	struct map known = { 0 };
	bool has_lines = false;

	for (size_t i = 0; i < subject->spot_count; i++) {
		const struct spot *spot = &subject->spots[i];
		const struct source_line *line =
			line_at(page->annotator->dsos, subject->frame.dso, spot->place);
		const struct source_line *own = subject_own_line(subject, line);
		struct hot_line *hot = add_inner(&known, &all, own, spot->tally);

		if (line != own)
			add_inner(&known, hot, line, spot->tally);
		has_lines |= own->file != NULL;
	}
	if (has_lines) {
		page_add_titles(page);
		page_printf(page, "Line, and below it those that are inlined there");
		page_end_row(page);
		write_inner(page, &all, false);
		page_end_row(page);
	} else {
		page_warn_of_no_lines(page);
	}
	map_clear(&known, free_line);
	free(all.inner);
}
