/* chains.h: turn the copies of user stacks in samples into ordinary call chains. */
#ifndef TOOL_CAPTURE_CHAINS_H
#define TOOL_CAPTURE_CHAINS_H

#include "capture/events.h"
#include "common/bytes.h"
#include "symbols/unwind.h"

/* How much of its stack a sample could have held, which the word ahead of the copy says. */
static inline uint64_t room_for_stack(const struct evspec_sample *sample)
{
	return ((const uint64_t *)sample->stack)[-1];
}

struct chains *chains_new(void);
void chains_free(struct chains *chains);
/* As system_sweep(). */
void chains_sweep(struct chains *chains);

/* Takes each record that is no sample. These and the samples must come in the order of time. */
void chains_follow(struct chains *chains, const struct open_event *event,
		   const struct perf_event_header *record);
/* Valid until the next call. NULL only for a sample of the kernel, in the middle of an exec. */
const struct user_stack *chains_unwind(struct chains *chains, const struct evspec_sample *sample);
/* Adds a sample of the event's `kernel_attr` to `out`, as one of its `attr`. In haste it keeps the
 * kernel's chain, and marks it. */
void chains_convert(struct chains *chains, const struct open_event *event,
		    const struct perf_event_header *record, bool in_haste, struct bytes *out);

#endif
