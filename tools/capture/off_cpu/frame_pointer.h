/* frame_pointer.h: unwind through code that needs a frame pointer, which /proc does not show. */
#ifndef TOOL_CAPTURE_OFF_CPU_FRAME_POINTER_H
#define TOOL_CAPTURE_OFF_CPU_FRAME_POINTER_H

#include "capture/chains.h"

/* `sample` has only sp and ip of a thread that still sleeps, and chains_unwind() has just given
 * `broken` for it. Returns a whole stack, or else the same again. */
const struct user_stack *unwind_without_frame_pointer(struct chains *chains,
						      const struct evspec_sample *sample,
						      const struct user_stack *broken);

#endif
