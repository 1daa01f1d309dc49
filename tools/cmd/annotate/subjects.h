/* subjects.h: the functions to annotate, each with its sampled instructions. */
#ifndef TOOL_CMD_ANNOTATE_SUBJECTS_H
#define TOOL_CMD_ANNOTATE_SUBJECTS_H

#include "profile/row_choice.h"
#include "symbols/lines.h"

struct spot {
	uint64_t place; /* as a frame's */
	struct tally tally;
};

struct subject {
	struct frame frame;	    /* of one of its samples */
	const struct name *inlined; /* if set, only this function's copies in it are meant */
	struct tally total;	    /* of the samples in its own code */
	struct spot *spots;	    /* in the order of their places */
	size_t spot_count;
	const struct node **nodes; /* all its frames in stacks, each before those below it */
	size_t node_count;
	bool has_callees;
	bool has_twin; /* another subject's function has the same name */
};

/* Starts as zeros. */
struct subjects {
	struct subject **items; /* the heaviest first */
	size_t count;
	struct map by_function;
};

/* Finds the function that the user means, also among inlined ones. Returns 0, or shows an error and
 * returns the exit status. */
int subjects_resolve(struct row_choice *choice, struct dsos *dsos,
		     const struct call_tree *const *trees, size_t tree_count, const char *word);

/* The tree has addresses, and no inlined frames. A choice without names takes every function that
 * has samples of its own. */
void subjects_gather(struct subjects *subjects, const struct call_tree *tree, struct dsos *dsos,
		     const struct row_choice *choice);
void subjects_release(struct subjects *subjects);

/* The innermost line of a frame's instruction, which for a caller is the call. */
const struct source_line *line_of_frame(struct dsos *dsos, const struct frame *frame);
/* Of an instruction's lines, the one in the subject's own text; NULL if it is not the subject's. */
const struct source_line *subject_own_line(const struct subject *subject,
					   const struct source_line *innermost);

#endif
