/* stack_ends.h: tell how many of a profile's stacks do not reach their root, and what would help.
 */
#ifndef TOOL_PROFILE_STACK_ENDS_H
#define TOOL_PROFILE_STACK_ENDS_H

#include "profile/profile.h"

/* Whether a user's stack starts in code, but leaves it before its root, and has no mark of its end.
 */
bool stack_goes_astray(const struct frame *stack, size_t depth);

/* For a finished profile. */
void note_stack_ends(const struct call_tree *tree);

#endif
