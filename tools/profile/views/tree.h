/* tree.h: a row's callers or callees, as lines of text. */
#ifndef TOOL_PROFILE_VIEWS_TREE_H
#define TOOL_PROFILE_VIEWS_TREE_H

#include "profile/branches.h"

#include <stdio.h>

#define TREE_USUAL_THRESHOLD 0.5
#define TREE_ROW_THRESHOLD   1

/* perf's print types. A fractal is a graph whose shares are of the line above. */
enum tree_form { TREE_NONE, TREE_GRAPH, TREE_FRACTAL, TREE_FLAT, TREE_FOLDED };
enum tree_value { TREE_PERCENT, TREE_PERIOD, TREE_COUNT };

struct tree_settings {
	enum tree_form form;
	enum tree_value value;
	double threshold; /* in percent; what is below it is left out */
	bool is_of_row;	  /* the threshold is a share of the row, not of the whole */
	size_t limit;	  /* of the stacks shown for a row; 0 for none */
	struct branch_settings branches;
};

struct tree_place {
	uint64_t whole;	     /* the weight of which shares are shares */
	bool names_function; /* the row does, so that a graph need not start with it */
	size_t indent;
	size_t columns; /* that lines are cut to; 0 for no limit */
};

/* The threshold of a graph's lines past the nearest callers or callees. */
double tree_far_threshold(const struct tree_settings *settings);

/* Returns whether it wrote a line. */
bool write_call_tree(struct branches *branches, const struct row *row, uint64_t row_weight,
		     const struct tree_settings *settings, const struct tree_place *place,
		     FILE *out);

#endif
