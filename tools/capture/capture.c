/* capture.c: the loop from open events to records. */
#include "capture/capture.h"

#include "capture/stack_copy.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

/* No sample waits in a ring for longer than this. */
#define ROUND_MS 200
/* Nor for longer than this to be unwound, or a thread asleep to have its stack read. */
#define HELD_MS 10

static int refuse_rings(struct evspec_diag *diag, int error)
{
	if (error == -EPERM)
		evspec_diag_set_hint(
			&diag,
			"ask for less with -m, raise either limit, or run with CAP_IPC_LOCK");
	else if (error == -ENOMEM)
		evspec_diag_set_hint(&diag, "ask for less with -m");
	return fail_with_diag(diag);
}

/* What the rings may shrink to under the events as they are planned. */
static size_t least_ring_bytes(const struct plan *plan)
{
	/* The first of several sets of rings must not take all the memory that we may lock. */
	if (plan->settings->ring_bytes || plan->settings->off_cpu)
		return plan->ring_bytes;
	return plan->unwinds ? MIN(plan->ring_bytes, UNWINDING_RING_BYTES) : 2 * plan->watermark;
}

static void free_rings(struct capture *capture)
{
	evspec_rings_free(capture->rings);
	evspec_rings_free(capture->switch_rings);
	evspec_rings_free(capture->stack_rings);
	capture->rings = capture->switch_rings = capture->stack_rings = NULL;
}

/* `other` may be NULL. */
static int map_set(const struct evspec_counters *counters, const struct evspec_counters *other,
		   size_t bytes, size_t least, struct evspec_rings **rings,
		   struct evspec_diag **diag)
{
	EVSPEC_OPTS(evspec_rings_opts, opts, .bytes = bytes, .min_bytes = least, .others = &other,
		    .other_count = other != NULL);

	return evspec_rings_map(counters, &opts, rings, diag);
}

static int map_rings(struct capture *capture, size_t least, struct evspec_diag **diag)
{
	const struct events *events = capture->events;
	struct evspec_counters *const *sources = events->off_cpu.counters;
	size_t bytes = events->plan.ring_bytes, half = bytes / 2;

	if (!capture->settings->off_cpu)
		return map_set(events->counters, events->tracker, bytes, least, &capture->rings,
			       diag);

	int error = map_set(events->counters, NULL, bytes, bytes, &capture->rings, diag);

	if (!error)
		error = map_set(events->tracker, sources[SOURCE_WAKEUPS], half, half,
				&capture->switch_rings, diag);
	if (!error && sources[SOURCE_STACKS])
		error = map_set(sources[SOURCE_STACKS], NULL, half, half, &capture->stack_rings,
				diag);
	if (error)
		free_rings(capture);
	return error;
}

/* The kernel wakes us at a mark that is fixed when an event is opened, and that must lie well
 * inside the ring. So rings that have to be much smaller than planned need new events. */
static int open_events_and_rings(struct capture *capture)
{
	struct events *events = capture->events;
	struct plan *plan = &events->plan;
	size_t page = getpagesize();

	for (;;) {
		int status = events_open(events, capture->target);

		if (status)
			return status;

		size_t least = least_ring_bytes(plan);
		struct evspec_diag *diag;
		int error = map_rings(capture, least, &diag);

		if (!error)
			return 0;
		if (error != -EPERM || capture->settings->ring_bytes || least <= page)
			return refuse_rings(diag, error);
		evspec_diag_free(diag);
		events_close(events);
		plan_set_ring_size(plan, least / 2);
	}
}

int capture_open(struct capture *capture, struct events *events, struct target *target,
		 struct sink sink)
{
	const struct settings *settings = events->plan.settings;
	struct build_ids *build_ids = settings->no_build_ids ? NULL : &capture->build_ids;

	*capture = (struct capture){
		.settings = settings, .events = events, .target = target, .sink = sink
	};

	int status = open_events_and_rings(capture);

	if (status)
		return status;

	size_t ring_bytes = evspec_rings_bytes(capture->rings);

	for (size_t i = 0; i < events->count; i++)
		if (events->items[i].kernel_attr->sample_stack_user >= ring_bytes)
			return fail("a sample of '%s' does not fit a buffer of %zu KiB: raise -m",
				    events->items[i].name, ring_bytes >> 10);
	events_show_notes(events);
	note_unwinding_rate(&events->plan);
	if (verbosity > 0)
		note("%zu descriptors write into %zu buffers of %zu KiB", events->descriptor_count,
		     evspec_rings_count(capture->rings), ring_bytes >> 10);
	capture->first = quota_start(&capture->quota, events,
				     record_stats_start(&capture->stats, events, build_ids, sink));
	if (settings->off_cpu) {
		capture->off_cpu = off_cpu_new(events, target, &capture->unwinding, capture->first);
		capture->first = off_cpu_sink(capture->off_cpu);
	}
	capture->first = unwinding_start(&capture->unwinding, events, capture->first);
	capture->synthesizer = (struct synthesizer){
		.sample_type = events->items[0].attr->sample_type,
		.with_data_maps = events->plan.wants_data_maps,
		.build_ids = build_ids,
	};
	return 0;
}

static enum target_state wait_for_work(struct capture *capture, int timeout_ms, bool *cpus_changed)
{
	const struct evspec_rings *switches = capture->switch_rings, *stacks = capture->stack_rings;
	struct pollfd fds[] = { { evspec_counters_cpus_fd(capture->events->counters), POLLIN, 0 },
				{ evspec_rings_fd(capture->rings), POLLIN, 0 },
				{ switches ? evspec_rings_fd(switches) : -1, POLLIN, 0 },
				{ stacks ? evspec_rings_fd(stacks) : -1, POLLIN, 0 } };
	enum target_state state = target_wait(capture->target, fds, ARRAY_SIZE(fds), timeout_ms);

	*cpus_changed = fds[0].revents;
	return state;
}

int capture_run(struct capture *capture, int (*before_wait)(void *state, struct capture_wait *wait))
{
	uint64_t next_tick_ns = 0;

	for (;;) {
		struct capture_wait wait = { .timeout_ms = capture->unwinding.held_count ||
									   capture->off_cpu
								   ? HELD_MS
								   : ROUND_MS };
		int error = before_wait(capture->sink.state, &wait);
		bool cpus_changed;

		if (error || wait.stops ||
		    wait_for_work(capture, wait.timeout_ms, &cpus_changed) != TARGET_RUNNING)
			return error;

		bool is_tick = monotonic_ns() >= next_tick_ns;

		if (is_tick || cpus_changed)
			error = capture_follow_cpus(capture);
		if (error || (error = capture_round(capture)))
			return error;
		if (is_tick) {
			next_tick_ns = monotonic_ns() + (uint64_t)NS_PER_MS * ROUND_MS / 2;
			selection_tick(capture->events->selection);
		}
	}
}

struct gaps capture_gaps(const struct capture *capture)
{
	struct gaps gaps = target_gaps(capture->target);

	gaps_add_all(&gaps, &capture->events->gaps);
	return gaps;
}

void capture_sweep(struct capture *capture)
{
	if (capture->unwinding.chains)
		chains_sweep(capture->unwinding.chains);
	build_ids_clear(&capture->build_ids);
	capture->build_ids = (struct build_ids){ 0 };
}

int capture_stop(struct capture *capture, int error)
{
	off_cpu_stop(capture->off_cpu);
	events_stop(capture->events);
	if (!error)
		error = capture_follow_cpus(capture);
	/* Without times, the maps must come before the samples that need them. */
	if (!error && capture->events->plan.has_overwrite)
		error = capture_round(capture) ?: capture_drain_backward(capture);
	return error;
}

void capture_close(struct capture *capture)
{
	off_cpu_free(capture->off_cpu);
	unwinding_clear(&capture->unwinding);
	quota_clear(&capture->quota);
	free(capture->relayed.data);
	build_ids_clear(&capture->build_ids);
	free(capture->synthesizer.records.data);
	free_rings(capture);
}
