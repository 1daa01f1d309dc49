/* functions.h: one object for a function in both recordings, which the frames of both then name. */
#ifndef TOOL_CMD_DIFF_FUNCTIONS_H
#define TOOL_CMD_DIFF_FUNCTIONS_H

#include "cmd/diff/files.h"

/* All of a pair of files that has one plain name, or no name that both could know it by. */
struct function {
	struct symbol symbol; /* only its name is set */
	struct file *file;    /* as files_find() gives it */
	bool is_nameless;
	bool is_left_out; /* by --dsos or --symbols */
};

/* Starts as zeros. */
struct functions {
	struct files files;
	struct map by_name;	   /* and by file */
	struct map names_by_place; /* in a file that is one build */
	struct map new_comms;	   /* by the old, where a program has another name */
};

/* Makes each frame's symbol that of a function, and gives a renamed program's threads its new name.
 * Then it leaves the samples that --comms, --dsos and --symbols select: under --children, all that
 * have a selected function on their stacks. The profiles are finished
 * before and after. */
void functions_pair(struct functions *functions, struct diff *diff);
void functions_release(struct functions *functions);

/* NULL for a root or a thread. */
static inline const struct function *function_of(const struct node *node)
{
	return (const struct function *)node->frame.symbol;
}

#endif
