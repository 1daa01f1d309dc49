/* capture.h: from open events to records, which go to a sink.
 *
 * A capture is capture_open(), capture_describe_kernel(), capture_describe_tasks(), target_start(),
 * capture_run(), capture_stop(), capture_drain_rest() and capture_close(). Calls that return int
 * give 0, the sink's -errno, or the exit status after showing an error. */
#ifndef TOOL_CAPTURE_CAPTURE_H
#define TOOL_CAPTURE_CAPTURE_H

#include "capture/off_cpu/off_cpu.h"
#include "capture/quota.h"
#include "capture/stats.h"
#include "capture/synthesize.h"
#include "capture/unwinding.h"

/* It starts as zeros, and must not move. */
struct capture {
	const struct settings *settings;
	struct events *events;
	struct target *target;
	struct evspec_rings *rings;
	bool was_ring_full;
	/* Under --off-cpu, the switches and the stacks of waits have rings of their own, so that no
	 * copy of a stack crowds out a switch. */
	struct evspec_rings *switch_rings, *stack_rings;
	uint64_t lost_switches;

	/* The rings' records go to `first`, pass `unwinding`, `off_cpu`, `quota` and `stats`, and
	 * end in `sink`. */
	struct sink first, sink;
	struct unwinding unwinding;
	struct off_cpu *off_cpu;
	struct quota quota;
	struct record_stats stats;
	struct bytes relayed;

	struct build_ids build_ids;
	struct synthesizer synthesizer;
	bool has_described_kernel;
	size_t hidden_processes; /* at the last description */
};

/* What capture_run() does next. */
struct capture_wait {
	int timeout_ms; /* may be lowered */
	bool stops;
};

/* capture.c. Opens prepared events, stopped, and maps their rings. The sink gets nothing yet. */
int capture_open(struct capture *capture, struct events *events, struct target *target,
		 struct sink sink);
/* Hands over round after round, until the target ends or `before_wait` stops it or fails. That
 * gets the sink's state, and may make any call below but the last two. */
int capture_run(struct capture *capture,
		int (*before_wait)(void *state, struct capture_wait *wait));
/* What the events have missed so far, apart from what `stats` counts. */
struct gaps capture_gaps(const struct capture *capture);
/* For a run without end: frees what is kept of tasks and files that are gone, and empties
 * `build_ids`. At least SWEEP_MS must lie between two calls. */
void capture_sweep(struct capture *capture);
/* Stops the events. Unless `error`, which it returns, it hands over what the overwritten rings
 * hold. */
int capture_stop(struct capture *capture, int error);
void capture_close(struct capture *capture);

/* hotplug.c. Captures on the CPUs that have come online too, and notes the gap. */
int capture_follow_cpus(struct capture *capture);

/* describe.c. Leaves the kernel's maps in the synthesizer, and lists their build ids. */
void capture_describe_kernel(struct capture *capture);
/* Hands over those, and the names and maps of the target's tasks that run already. */
int capture_describe_tasks(struct capture *capture);
/* For a reader that joins late: leaves the kernel, the target and `tasks` in the synthesizer, and
 * keeps the rounds going meanwhile. */
int capture_describe_again(struct capture *capture, struct task_list *tasks);

/* drain.c. Empties the rings that are written forwards, without ending the round. */
int capture_drain(struct capture *capture);
int capture_round(struct capture *capture);
/* Hands over what the rings that overwrite themselves have gained. */
int capture_drain_backward(struct capture *capture);
/* As capture_drain(), and adds the waits that go on and the losses that are not reported yet. */
int capture_drain_rest(struct capture *capture);
/* Moves the records of a synthesizer to the sink. */
int capture_add_synthesized(struct capture *capture, struct synthesizer *from);

#endif
