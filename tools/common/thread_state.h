/* thread_state.h: what a thread spends its time on, and the events that say so in a recording. */
#ifndef TOOL_THREAD_STATE_H
#define TOOL_THREAD_STATE_H

enum thread_state {
	THREAD_RUNNING,
	THREAD_RUNNABLE, /* it waits for a CPU */
	THREAD_SLEEPING,
	THREAD_WAITING, /* one of the last two: perf does not say which */
};

#define THREAD_STATES (THREAD_WAITING + 1)

static inline const char *thread_state_name(enum thread_state state)
{
	static const char *const names[THREAD_STATES] = { "running", "runnable", "sleeping",
							  "waiting" };

	return names[state];
}

/* The periods of these events' samples are nanoseconds in that state. As in perf, their attrs are
 * those of bpf-output. The first has the time on a CPU that the sampled clock has missed. */
static inline const char *thread_state_event(enum thread_state state)
{
	static const char *const names[THREAD_STATES] = { "unsampled-time", "offcpu-time/runnable/",
							  "offcpu-time/sleeping/", "offcpu-time" };

	return names[state];
}

#endif
