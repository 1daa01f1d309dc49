/* views.h: the ways to show a finished profile. */
#ifndef TOOL_PROFILE_VIEWS_VIEWS_H
#define TOOL_PROFILE_VIEWS_VIEWS_H

#include "common/gaps.h"
#include "profile/row_choice.h"
#include "profile/views/tree.h"

#include <stdio.h>

/* Each view puts this before the words of each gap. */
#define INCOMPLETE "Incomplete recording: "

/* A comment for each, to go above a text. */
void write_gaps(const struct gaps *gaps, FILE *out);

struct table_settings {
	struct sort_order order;
	bool show_samples, show_period;
	bool only_self;		 /* no totals, though there are stacks */
	bool has_partial_totals; /* samples were selected by their own file or function */
	bool is_relative;	 /* shares are of the chosen samples */
	bool by_latency;	 /* a sample weighs as much as its access took */
	bool is_hierarchy;	 /* a line for each key, below that of the key before */
	double percent_limit;	 /* rows below it are left out */
	struct row_choice choice;
	struct tree_settings tree;
	size_t lead;	/* which event of a group orders the rows, and has the trees */
	size_t columns; /* that lines must fit into; 0 for no limit */
	size_t *widths; /* of the first columns; 0 leaves one as it is */
	size_t width_count;
	const char *separator; /* between values, which are then not aligned; or NULL */
};

/* One table, with the trees' numbers side by side. */
void write_table(const struct call_tree *const *trees, size_t tree_count,
		 const struct table_settings *settings, const struct recording *recording,
		 FILE *out);

/* These two show a stack's weight, or with `by_samples` the number of its samples. */
void write_folded(const struct call_tree *tree, bool by_samples, FILE *out);
void write_flamegraph(const struct call_tree *tree, bool by_samples, const struct gaps *gaps,
		      FILE *out);

/* The first tree is the one that pprof shows by default. */
void write_pprof(const struct call_tree *const *trees, size_t tree_count, const struct gaps *gaps,
		 const struct dsos *dsos, FILE *out);

#endif
