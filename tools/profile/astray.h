/* astray.h: tell a chain of frame pointers that has run into something else. */
#ifndef TOOL_PROFILE_ASTRAY_H
#define TOOL_PROFILE_ASTRAY_H

#include "symbols/frames.h"

/* Whether a user's stack starts in code, but leaves it before its root, and has no mark of its end.
 */
bool stack_goes_astray(const struct frame *stack, size_t depth);

#endif
