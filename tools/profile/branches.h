/* branches.h: the stacks that pass through a row, merged into a tree of its callers or callees. */
#ifndef TOOL_PROFILE_BRANCHES_H
#define TOOL_PROFILE_BRANCHES_H

#include "profile/rows.h"

/* Stacks are followed this many frames from the row's. That bounds the work for each node. */
#define BRANCH_DEPTH_MAX 256

enum branch_kind {
	BRANCH_CALLERS, /* outwards from the innermost of the row's frames on each stack */
	BRANCH_CALLEES, /* inwards from the outermost */
	BRANCH_STACKS,	/* the callers the other way round, so that each ends at the row */
};

struct branch {
	const struct node
		*node; /* one of its frames; NULL in a root, and for frames too far away */
	uint64_t key;  /* what its frames have in common */
	struct tally total;
	struct tally ending; /* the stacks that go no further */
	struct branch **children;
	size_t child_count;
	struct walker *walkers; /* the stacks that have come this far, until it is grown */
	size_t walker_count;
};

struct branch_settings {
	enum branch_kind kind;
	bool only_self;	      /* of callers and stacks: only the samples taken in the row itself */
	bool hides_unnamed;   /* frames without a function are passed over */
	bool folds_recursion; /* so is a function that calls itself, even from inlined code, but
				 once */
	/* Keys that also tell the frames of one function apart. It may have none. */
	struct sort_order detail;
};

/* The rows are those of the tree. All three must outlive the result. */
struct branches *branches_new(struct rows *rows, const struct call_tree *tree,
			      const struct branch_settings *settings);
void branches_free(struct branches *branches);

/* A root, valid until the next call. Children are in the order of their weights, heaviest first.
 * A branch that is lighter than `least` has only its total. */
const struct branch *branches_of(struct branches *branches, const struct row *row, uint64_t least);

#endif
