/* rows.h: a finished tree added up by sort keys, a row for each combination of their values. */
#ifndef TOOL_PROFILE_ROWS_H
#define TOOL_PROFILE_ROWS_H

#include "profile/sort.h"

struct row {
	struct tally self;
	struct tally total;	 /* counts a sample once, however often the row is on its stack */
	const struct node *node; /* the first of those that it stands for */
	size_t index;		 /* in the order of their making, which sorting does not change */
	size_t open;		 /* during a walk, how many frames of the stack belong to it */
	char *cells[];		 /* the printable text of each key */
};

/* Starts as zeros, but for the order. The rows must not outlive their trees. */
struct rows {
	const struct sort_order *order;
	struct row **items;
	size_t count;
	struct map steps; /* a row is found by one step for each key */
};

/* The row of a frame's node, which is made if there is none yet. */
struct row *rows_find(struct rows *rows, const struct node *node);
void rows_add_tree(struct rows *rows, const struct call_tree *tree);
/* The heaviest first: by total, then by self, then by text. */
void rows_sort(struct rows *rows);
/* Leaves them empty, with their order. */
void rows_release(struct rows *rows);

/* The samples of which a tree's shares are shares. */
struct tally tree_whole(const struct call_tree *tree);
/* 0 if the whole is. */
double percent_of(uint64_t part, uint64_t whole);

#endif
