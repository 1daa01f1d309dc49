/* sources.h: the events that --off-cpu opens for its own use, and those that it writes instead. */
#ifndef TOOL_CAPTURE_OFF_CPU_SOURCES_H
#define TOOL_CAPTURE_OFF_CPU_SOURCES_H

#include "capture/plan.h"
#include "target/target.h"

enum { SOURCE_STACKS, SOURCE_WAKEUPS, SOURCES };

/* It starts as zeros. The switches themselves come from the tracker, which needs no privilege. */
struct off_cpu_sources {
	struct evspec_list *lists[SOURCES];
	struct evspec_counters *counters[SOURCES]; /* NULL where the kernel has refused */
	char *refusals[SOURCES];
	size_t woken_offset; /* of the thread's id, in a wake-up's raw data */
};

/* Refuses an open target whose waits could not be measured. Returns 0 or the exit status. */
int off_cpu_check(const struct plan *plan, const struct target *target);

/* Opens what it can, with the options that the tracker was opened with. */
void off_cpu_sources_open(struct off_cpu_sources *sources, const struct plan *plan,
			  const struct evspec_open_opts *opts);
int off_cpu_sources_enable(const struct off_cpu_sources *sources);
void off_cpu_sources_disable(const struct off_cpu_sources *sources);
void off_cpu_sources_show_notes(const struct off_cpu_sources *sources);
void off_cpu_sources_close(struct off_cpu_sources *sources);

/* Fills in the attr of the events of thread_state_event(). */
void off_cpu_describe(const struct perf_event_attr *tracker, struct perf_event_attr *attr);

#endif
