/* stack_ends.h: tell how many of a profile's stacks do not reach their root, and what would help.
 */
#ifndef TOOL_PROFILE_STACK_ENDS_H
#define TOOL_PROFILE_STACK_ENDS_H

#include "profile/profile.h"

/* For a finished profile. */
void note_stack_ends(const struct call_tree *tree);

#endif
