/* hotplug.c: take the descriptors of a CPU that came online into a running capture. */
#include "capture/capture.h"
#include "capture/own_ring.h"
#include "common/memory.h"
#include "common/message.h"
#include "target/tasks.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>

/* The kernel's room for a task's name. */
#define COMM_BYTES 16

/* One set of counters, while it follows the CPUs. */
struct new_cpus {
	struct capture *capture;
	const struct evspec_counters *counters;
	size_t first_event; /* in `items` */
	bool took_any;
	uint64_t time; /* by the samples' clock, just before a tracker's new descriptors start */
	int status;
};

/* The samples' clock can be read only from a record, so we rename ourselves to our own name.
 * Returns 0 if that fails. */
static uint64_t time_of_samples(const struct perf_event_attr *model)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = PERF_SAMPLE_TIME,
					.exclude_kernel = 1,
					.comm = 1,
					.sample_id_all = 1,
					.use_clockid = model->use_clockid,
					.clockid = model->clockid };
	struct own_ring ring = own_ring_open(&attr);
	char name[COMM_BYTES];

	if (!prctl(PR_GET_NAME, name))
		prctl(PR_SET_NAME, name);

	uint64_t time = own_ring_last_word(&ring);

	own_ring_close(&ring);
	return time;
}

static int take_descriptors(struct new_cpus *set)
{
	struct evspec_rings *rings = set->capture->rings;
	struct events *events = set->capture->events;
	size_t count = evspec_list_count(evspec_counters_list(set->counters));
	const struct evspec_descriptor *each;
	struct evspec_diag *diag;
	int status = 0;

	for (size_t event = 0; event < count; event++)
		for (size_t i = 0; (each = evspec_counters_descriptor(set->counters, event, i));
		     i++)
			if (each->is_new && (status = events_add_descriptor(
						     events, set->first_event + event, each)))
				return status;
	if (set->counters == events->tracker && set->capture->switch_rings)
		rings = set->capture->switch_rings;
	if (evspec_rings_update(rings, &diag))
		return fail_with_diag(diag);
	if (set->counters == events->counters)
		return selection_attach_new(events->selection, &events->opts, events->counters);
	set->time = time_of_samples(events->items[0].attr);
	return 0;
}

static int take_new(void *user)
{
	struct new_cpus *set = user;

	set->took_any = true;
	set->status = take_descriptors(set);
	return set->status ? -ECANCELED : 0;
}

static int follow(struct new_cpus *set, struct evspec_counters *counters)
{
	struct evspec_diag *diag;

	set->counters = counters;
	if (!counters || !evspec_counters_follow_cpus(counters, take_new, set, &diag))
		return 0;
	if (!set->status)
		return fail_with_diag(diag);
	evspec_diag_free(diag);
	return set->status;
}

/* The events of one CPU share their gap. */
static void note_gaps(struct events *events)
{
	size_t count = evspec_list_count(events->plan.list), cpu_count = 0;
	uint64_t *longest = NULL, total = 0;
	const struct evspec_gap *gap;

	for (size_t event = 0; event < count; event++) {
		for (size_t i = 0; (gap = evspec_counters_gap(events->counters, event, i)); i++) {
			while (!longest || cpu_count <= (size_t)gap->cpu)
				APPEND(longest, cpu_count) = 0;
			longest[gap->cpu] = MAX(longest[gap->cpu], gap->ns);
		}
	}
	for (size_t cpu = 0; cpu < cpu_count; cpu++)
		total += longest[cpu];
	free(longest);
	if (total > events->cpu_gap_ns)
		gaps_add(&events->gaps, GAP_CPU_OPENED_LATE, total - events->cpu_gap_ns);
	events->cpu_gap_ns = total;
}

/* The tracker has missed what was started and mapped on that CPU before `time`. */
static int describe_tasks_again(struct capture *capture, uint64_t time)
{
	struct synthesizer own = capture->synthesizer;
	struct task_list tasks = { 0 };
	struct task_walk walk = { 0 };
	int error = 0;

	own.records = (struct bytes){ 0 };
	own.time = time;
	tasks_add_all(&tasks);
	for (size_t i = 0; i < tasks.count && !error; i++) {
		synthesize_task(&own, &tasks.items[i], &walk);
		/* Without ending the round: readers could no longer sort these in. */
		error = capture_add_synthesized(capture, &own) ?: capture_drain(capture);
	}
	tasks_clear(&tasks);
	free(own.records.data);
	return error;
}

int capture_follow_cpus(struct capture *capture)
{
	struct events *events = capture->events;
	struct new_cpus tracker = { capture, .first_event = evspec_list_count(events->plan.list) },
			others = { .capture = capture };
	int status = follow(&tracker, events->tracker);

	if (!status)
		status = follow(&others, events->counters);
	note_gaps(events);
	if (tracker.took_any && events->off_cpu.counters[SOURCE_WAKEUPS])
		gaps_add(&events->gaps, GAP_WAKEUPS, 0);
	return status || !tracker.took_any ? status : describe_tasks_again(capture, tracker.time);
}
