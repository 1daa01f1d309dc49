/* row_choice.h: which rows a table shows, by the names of their functions. */
#ifndef TOOL_PROFILE_ROW_CHOICE_H
#define TOOL_PROFILE_ROW_CHOICE_H

#include "profile/profile.h"
#include "profile/select.h"

/* Zeros choose every row. */
struct row_choice {
	const char *part;	 /* that a function's name must hold, or NULL */
	struct word_list wanted; /* functions as people call them, for row_choice_resolve() */
	struct map names;	 /* those that the words stand for */
};

/* Finds the wanted functions in the trees. Returns 0, or shows an error and returns the exit
 * status. */
int row_choice_resolve(struct row_choice *choice, const struct call_tree *const *trees,
		       size_t tree_count);
/* Chooses those of the names, which are the map's values, that the word stands for. Returns false
 * if there is none. */
bool row_choice_add_named(struct row_choice *choice, const struct map *functions, const char *word);
bool row_choice_is_all(const struct row_choice *choice);
bool row_choice_has(const struct row_choice *choice, const struct frame *frame);
/* The samples that have a chosen function on their stacks, or with `only_self` at their top. */
struct tally row_choice_tally(const struct row_choice *choice, const struct call_tree *tree,
			      bool only_self);
void row_choice_release(struct row_choice *choice);

#endif
