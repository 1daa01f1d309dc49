/* attrs.c: complete each event's attr for recording: its samples, rate and side-band records. */
#include "capture/attrs.h"

#include "capture/stack_copy.h"
#include "capture/traits.h"

static void set_common(const struct plan *plan, struct perf_event_attr *attr)
{
	if (evspec_list_count(plan->list) + plan->has_tracker > 1)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (plan->is_system_wide)
		attr->sample_type |= PERF_SAMPLE_CPU;
	attr->sample_id_all = 1;
	attr->read_format = plan->read_format;
	/* A wait that is not over is measured against a clock that we can read too. */
	attr->use_clockid = plan->settings->has_clock || plan->settings->off_cpu;
	attr->clockid = attr->use_clockid && !plan->settings->has_clock ? CLOCK_MONOTONIC
									: plan->settings->clock;
	attr->watermark = 1;
	attr->wakeup_watermark = plan->settings->unbuffered ? 1 : plan->watermark;
}

static void set_tracking(const struct plan *plan, struct perf_event_attr *attr)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->ksymbol = !attr->exclude_kernel;
	attr->cgroup = !!(plan->settings->sample_bits & PERF_SAMPLE_CGROUP);
	attr->mmap_data = plan->wants_data_maps;
	attr->build_id = plan->wants_map_build_ids;
}

/* The kernel maps no ring that tasks on several CPUs could write at once. */
static bool can_inherit(const struct plan *plan)
{
	return !plan->is_system_wide && !plan->is_per_thread;
}

/* A group's members must agree on it. */
static bool group_forbids_inheritance(const struct plan *plan, size_t index)
{
	const struct evspec_list *list = plan->list;
	size_t leader = evspec_event_leader(evspec_list_get(list, index));

	for (size_t i = leader; !plan->inherits_counts && is_in_group_of(list, i, leader); i++)
		if (has_flag(evspec_list_get(list, i), EVSPEC_FLAG_SAMPLE_READ))
			return true;
	return is_bpf_output(evspec_list_get(list, index));
}

void configure_event(const struct plan *plan, size_t index, struct perf_event_attr *attr)
{
	const struct settings *settings = plan->settings;
	const struct evspec_event *event = evspec_list_get(plan->list, index);

	lay_out(plan, event, attr);
	/* A PMU that has an instruction's latency gives it only in this form. */
	if (plan->splits_weights && evspec_event_kind(event) == EVSPEC_KIND_HARDWARE)
		attr->sample_type ^= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT;
	set_common(plan, attr);
	set_rate(plan, index, attr);
	if (is_unwound(plan, index))
		stack_copy_add(plan, index, attr);
	attr->inherit = can_inherit(plan) && !group_forbids_inheritance(plan, index) &&
			choose(event, EVSPEC_FIELD_INHERIT, !attr->inherit, false, true);
	/* An idle CPU is no thread that runs, and the switches correct each sample's period. */
	if (settings->off_cpu && has_flag(event, EVSPEC_FLAG_CLOCK)) {
		attr->exclude_idle = 1;
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	}
	attr->write_backward = overwrites(plan, event);
	if (!index && !plan->has_tracker)
		set_tracking(plan, attr);
	attr->context_switch = settings->switch_events && !plan->tracker_has_switches &&
			       !evspec_event_first_part(event);
}

void configure_tracker(const struct plan *plan, struct perf_event_attr *attr)
{
	struct perf_event_attr first = layout_of(plan, evspec_list_get(plan->list, 0));

	attr->sample_type =
		(first.sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)) |
		(plan->settings->sample_bits & PERF_SAMPLE_CPU);
	set_common(plan, attr);
	set_tracking(plan, attr);
	attr->sample_period = 1;
	for (size_t i = 0; i < evspec_list_count(plan->list); i++)
		attr->inherit |=
			choose(evspec_list_get(plan->list, i), EVSPEC_FIELD_INHERIT, false, 0, 0);
	attr->inherit &= can_inherit(plan);
	attr->context_switch = (plan->settings->switch_events || plan->settings->off_cpu) &&
			       plan->tracker_has_switches;
}
