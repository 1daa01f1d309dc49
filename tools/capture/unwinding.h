/* unwinding.h: a sink that holds records until their turn in time, and unwinds their stacks. */
#ifndef TOOL_CAPTURE_UNWINDING_H
#define TOOL_CAPTURE_UNWINDING_H

#include "capture/chains.h"
#include "capture/sink.h"

/* One of zeros is not in use: it holds nothing, and the calls do nothing. */
struct unwinding {
	const struct events *events;
	struct sink next;
	struct chains *chains;
	struct held_record **held;
	size_t held_count, held_bytes;
	uint64_t arrivals, last_time;
	struct bytes out;
};

/* Returns the sink that stands in front of `next`, or `next` if nothing needs it. */
struct sink unwinding_start(struct unwinding *unwinding, const struct events *events,
			    struct sink next);
/* Learns of maps and tasks from records that take another way. */
void unwinding_follow(struct unwinding *unwinding, const char *records, size_t size);
/* Passes on all that it held at the call. `drain` must empty the rings into its sink; what that
 * brings may stay held. Returns 0 or the error of either. */
int unwinding_flush(struct unwinding *unwinding, int (*drain)(void *state), void *state);
void unwinding_clear(struct unwinding *unwinding);

#endif
