/* page.h: the rows of a listing, which are kept until its warnings have been written. */
#ifndef TOOL_CMD_ANNOTATE_PAGE_H
#define TOOL_CMD_ANNOTATE_PAGE_H

#include "cmd/annotate/listing.h"

/* Starts as zeros, but for the first three. */
struct page {
	struct annotator *annotator;
	const struct subject *subject;
	struct tally whole; /* of which its shares are shares */
	struct bytes row;   /* the one at hand */
	struct bytes rows, warnings;
	const struct source_text *first_missing;
	size_t missing_count;
	struct map states; /* of the source files that it shows */
};

/* The share of `part` in `whole`, by the measure that the user chose. */
double page_percent(const struct page *page, struct tally part, struct tally whole);

/* These add to the row at hand. */

/* The columns of numbers: their titles, their values, or blanks for a tally of zeros. */
void page_add_titles(struct page *page);
void page_add_numbers(struct page *page, struct tally tally);
/* "FILE:NUMBER  TEXT", and with `as_inlined` the function's name between them. */
void page_add_line(struct page *page, const struct source_line *line, bool as_inlined);
void page_printf(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
void page_end_row(struct page *page);

/* Adds a comment, which comes before all rows and is never cut. */
void page_warn(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
void page_warn_of_no_lines(struct page *page);
/* Writes it to standard output, and releases it. */
void page_finish(struct page *page);

/* The parts of a listing. */
void write_total_lines(struct page *page, struct tally all);
void write_hot_lines(struct page *page);
void write_instructions(struct page *page);

#endif
