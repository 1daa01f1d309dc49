/* plan.c: what holds for all the events of a recording: its tracker, rings and read format. */
#include "capture/plan.h"

#include "capture/kernel.h"
#include "capture/stack_copy.h"
#include "capture/traits.h"
#include "common/message.h"
#include "events/filter/function_tracer.h"

#include <evspec/probe.h>
#include <inttypes.h>
#include <sys/param.h>

#define MAX_WATERMARK (512 << 10)

bool plan_first_event_is_partial(const struct plan *plan)
{
	const struct evspec_event *first = evspec_list_get(plan->list, 0);

	if (!first || evspec_event_cpus(first) || has_flag(first, EVSPEC_FLAG_NO_TASK) ||
	    overwrites(plan, first))
		return true;
	/* The kernel may refuse it, and the others go on. */
	if (evspec_event_probe(first) && evspec_event_probe(first)->is_from_pattern)
		return true;
	/* A group runs only where all its members can. */
	for (size_t i = 1; is_in_group_of(plan->list, i, 0); i++)
		if (evspec_event_cpus(evspec_list_get(plan->list, i)))
			return true;
	if (evspec_list_count(plan->list) == 1)
		return false;
	for (size_t i = 0; i < evspec_list_count(plan->list); i++)
		if (is_set(evspec_list_get(plan->list, i), EVSPEC_FIELD_INHERIT))
			return true;
	return is_bpf_output(first) || is_function_tracer(first) || reads_counts(plan, 0);
}

static size_t default_ring_size(const struct plan *plan, bool is_busy)
{
	/* They may have thousands of threads. */
	if (plan->is_per_thread && plan->has_running_tasks)
		return EVSPEC_RING_BYTES;
	if (!is_busy || plan->has_overwrite)
		return EVSPEC_RING_BYTES;

	/* --off-cpu takes as much again for rings of its own. */
	size_t burst_bytes = burst_ring_bytes(plan) / (plan->settings->off_cpu ? 2 : 1);

	return MAX(evspec_busy_ring_bytes(), burst_bytes);
}

static void note_lowered_default(struct plan *plan, const struct evspec_rate *rate)
{
	if (!rate->is_default || rate->value == rate->asked || plan->has_noted_rate)
		return;
	note("sampling at %" PRIu64 " Hz, the limit in kernel.perf_event_max_sample_rate",
	     rate->value);
	plan->has_noted_rate = true;
}

void plan_set_ring_size(struct plan *plan, size_t bytes)
{
	plan->ring_bytes = bytes;
	plan->watermark = bytes / 4 < MAX_WATERMARK ? bytes / 4 : MAX_WATERMARK;
}

void plan_complete(struct plan *plan)
{
	const struct settings *settings = plan->settings;
	bool samples_counts = false, is_busy = false;

	/* Otherwise the first event reports them, so that -C and -D apply as to its samples. */
	plan->tracker_has_switches = plan_first_event_is_partial(plan) || settings->off_cpu;
	plan->wants_data_maps = settings->sample_bits & PERF_SAMPLE_ADDR;
	for (size_t i = 0; i < evspec_list_count(plan->list); i++) {
		const struct evspec_event *event = evspec_list_get(plan->list, i);
		struct evspec_rate rate = rate_of(plan, i);

		is_busy |= rate.is_busy;
		samples_counts |= reads_counts(plan, i);
		plan->has_overwrite |= overwrites(plan, event);
		/* An unwinder finds where a file was loaded by its first segment, which is data. */
		plan->wants_data_maps |= call_graph_of(plan, event) == EVSPEC_CALL_GRAPH_DWARF;
	}
	plan->unwinds = false;
	for (size_t i = 0; i < evspec_list_count(plan->list); i++) {
		struct evspec_rate rate = rate_of(plan, i);

		if (is_unwound(plan, i))
			plan->unwinds = true;
		else
			note_lowered_default(plan, &rate);
	}
	is_busy |= plan->unwinds || settings->off_cpu;
	plan->inherits_counts = samples_counts && kernel_takes_sample_fields(PERF_SAMPLE_READ);
	plan->splits_weights = settings->sample_bits & PERF_SAMPLE_WEIGHT &&
			       kernel_takes_sample_fields(PERF_SAMPLE_WEIGHT_STRUCT);
	plan->wants_map_build_ids = !settings->no_build_ids && kernel_is_at_least(5, 12);
	plan->read_format = PERF_FORMAT_ID;
	if (!samples_counts || settings->running_time)
		plan->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	/* Under :S it would be in every sample, where older readers do not expect it. */
	if (!samples_counts && kernel_is_at_least(6, 0))
		plan->read_format |= READ_FORMAT_LOST;
	plan_set_ring_size(plan, settings->ring_bytes ? settings->ring_bytes
						      : default_ring_size(plan, is_busy));
}
