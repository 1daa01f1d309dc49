/* state.h: what the files of the sink for --off-cpu share. */
#ifndef TOOL_CAPTURE_OFF_CPU_STATE_H
#define TOOL_CAPTURE_OFF_CPU_STATE_H

#include "capture/off_cpu/peek.h"
#include "capture/off_cpu/threads.h"

/* Time does not count while the events are off, nor while records are missing. */
struct mark {
	uint64_t time;
	enum { EVENTS_ON, EVENTS_OFF, LOSS_BEGINS, LOSS_ENDS } kind;
};

struct off_cpu {
	struct events *events;
	const struct target *target;
	struct sink next;
	const struct open_event *tracker, *clock;
	struct timed_threads threads;
	struct map stacks;
	struct peeker peeker;
	struct map exited, exited_before; /* by tid */

	struct mark *marks; /* that the records have yet to reach, by time */
	size_t mark_count;
	bool are_events_on, has_stopped; /* now */
	unsigned int pauses, losses;	 /* at `time` */
	uint64_t loss_began;

	uint64_t clock_offset; /* of our time namespace, which records know nothing of */
	uint64_t time;	       /* that the records have reached */
	uint64_t last_round_ended, round_began, next_peek, next_sums, next_purge;
};

/* records.c. Takes a record, at its `time`, and adds it to the samples if readers are to have it.
 */
void off_cpu_follow(struct off_cpu *off_cpu, const struct open_event *event,
		    const struct perf_event_header *header);

#endif
