/* listing.h: one event's rows in a span, as lines of text. */
#ifndef TOOL_CMD_TOP_LISTING_H
#define TOOL_CMD_TOP_LISTING_H

#include "cmd/top/history.h"
#include "profile/branches.h"

struct listing {
	const struct top_options *options;
	const struct span *span;
	const struct call_tree *tree;
	struct rows rows; /* those to show come first, in order */
	size_t shown;
	size_t widths[SORT_KEYS_MAX];
};

/* Shows at most `limit` rows, unless that is 0, and only those that hold `search`. The span must
 * outlive it. */
void listing_init(struct listing *listing, const struct top_options *options,
		  const struct span *span, const struct call_tree *tree, bool by_total,
		  size_t limit, const char *search);
void listing_release(struct listing *listing);

/* These write whole lines. The summary has one for each gap too. `columns` is 0 for no limit. */
void listing_write_summary(const struct listing *listing, const char *prefix, FILE *out);
/* A NULL row gives the titles. */
void listing_write_row(const struct listing *listing, const struct row *row, size_t columns,
		       FILE *out);
void listing_write_branches(struct listing *listing, const struct row *row, enum branch_kind kind,
			    size_t columns, FILE *out);

/* A table for each event, as it is printed off the screen. */
void write_span(const struct span *span, const struct top_options *options, size_t columns,
		FILE *out);

#endif
