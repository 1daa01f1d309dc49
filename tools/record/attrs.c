/* attrs.c: what each event's samples hold, and how often they come. */
#include "record/attrs.h"

#include "common/message.h"
#include "perfdata/write_bytes.h"
#include "record/kernel.h"
#include "record/registers.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_FREQUENCY   4000
#define DEFAULT_STACK_BYTES 8192
#define MIN_CLOCK_PERIOD    10000

/* A ring holds some seconds of samples that come at a frequency. Other events may come by the
 * million, and need room for the tens of milliseconds that the recorder may wait for a CPU. */
#define CALM_RING_BYTES	 (512 << 10)
#define BUSY_RING_BYTES	 (8 << 20)
#define BUSY_TOTAL_BYTES (256 << 20)
#define CALM_FREQUENCY	 10000
#define MAX_WATERMARK	 (512 << 10)

struct rate {
	uint64_t value;
	bool is_frequency;
};

static bool has_flag(const struct evspec_event *event, uint64_t flag)
{
	return evspec_event_flags(event) & flag;
}

static bool is_set(const struct evspec_event *event, enum evspec_field field)
{
	return evspec_event_field(event, field, NULL) != EVSPEC_ORIGIN_DEFAULT;
}

static uint64_t choose(const struct evspec_event *event, enum evspec_field field, bool has_option,
		       uint64_t option, uint64_t fallback)
{
	uint64_t value;
	enum evspec_origin origin = evspec_event_field(event, field, &value);

	if (has_option && origin < EVSPEC_ORIGIN_OPTION)
		return option;
	return origin == EVSPEC_ORIGIN_DEFAULT ? fallback : value;
}

static bool is_software(const struct evspec_event *event, uint64_t config)
{
	struct perf_event_attr attr;

	return evspec_event_kind(event) == EVSPEC_KIND_SOFTWARE &&
	       !evspec_event_attr(event, &attr, sizeof(attr)) && attr.config == config;
}

static bool is_bpf_output(const struct evspec_event *event)
{
	return is_software(event, PERF_COUNT_SW_BPF_OUTPUT);
}

static bool is_clock(const struct evspec_event *event)
{
	return is_software(event, PERF_COUNT_SW_CPU_CLOCK) ||
	       is_software(event, PERF_COUNT_SW_TASK_CLOCK);
}

/* Each hit of these is of interest, not a share of them. */
static bool is_probe(const struct evspec_event *event)
{
	const char *pmu = evspec_event_pmu(event);

	return evspec_event_kind(event) == EVSPEC_KIND_TRACEPOINT ||
	       evspec_event_kind(event) == EVSPEC_KIND_BREAKPOINT || is_bpf_output(event) ||
	       (pmu && (!strcmp(pmu, "kprobe") || !strcmp(pmu, "uprobe")));
}

static bool is_in_group_of(const struct evspec_list *list, size_t index, size_t leader)
{
	return index < evspec_list_count(list) &&
	       evspec_event_leader(evspec_list_get(list, index)) == leader;
}

static bool alias_starts(const struct evspec_event *event, const char *start)
{
	const char *alias = evspec_event_alias(event);

	return alias && !strncasecmp(alias, start, strlen(start));
}

/* The event whose samples carry the counts of the group under :S, or EVSPEC_NONE. That is the
 * leader, unless it is a `slots` that only leads because topdown events need it to. */
static size_t group_sampler(const struct evspec_list *list, size_t index)
{
	size_t leader = evspec_event_leader(evspec_list_get(list, index)), sampler = leader;
	const struct evspec_event *first = evspec_list_get(list, leader);

	if (has_flag(first, EVSPEC_FLAG_ADDED) || alias_starts(first, "slots"))
		for (size_t i = leader + 1; sampler == leader && is_in_group_of(list, i, leader);
		     i++)
			if (!alias_starts(evspec_list_get(list, i), "topdown-"))
				sampler = i;
	return has_flag(evspec_list_get(list, sampler), EVSPEC_FLAG_SAMPLE_READ) ? sampler
										 : EVSPEC_NONE;
}

static bool reads_counts(const struct evspec_list *list, size_t index)
{
	return has_flag(evspec_list_get(list, index), EVSPEC_FLAG_SAMPLE_READ) ||
	       group_sampler(list, index) != EVSPEC_NONE;
}

static struct rate rate_of(const struct plan *plan, size_t index)
{
	const struct settings *settings = plan->settings;
	const struct evspec_event *event = evspec_list_get(plan->list, index);
	size_t sampler = group_sampler(plan->list, index);
	struct rate own = { .is_frequency = is_set(event, EVSPEC_FIELD_FREQ) };
	enum evspec_origin origin = evspec_event_field(
		event, own.is_frequency ? EVSPEC_FIELD_FREQ : EVSPEC_FIELD_PERIOD, &own.value);

	if (origin == EVSPEC_ORIGIN_SPEC)
		return own;
	if ((sampler != EVSPEC_NONE && sampler != index) || has_flag(event, EVSPEC_FLAG_ADDED))
		return (struct rate){ 0 };
	if (is_bpf_output(event))
		return (struct rate){ 1, false };
	if (settings->period || settings->frequency)
		return (struct rate){ settings->period | settings->frequency, settings->frequency };
	if (origin == EVSPEC_ORIGIN_ALIAS)
		return own;
	return is_probe(event) ? (struct rate){ 1, false }
			       : (struct rate){ plan->default_frequency, true };
}

static enum evspec_call_graph call_graph_of(const struct plan *plan,
					    const struct evspec_event *event)
{
	enum evspec_call_graph option = plan->settings->call_graph;

	return choose(event, EVSPEC_FIELD_CALL_GRAPH, option != EVSPEC_CALL_GRAPH_NO, option,
		      EVSPEC_CALL_GRAPH_NO);
}

static uint64_t branch_types_of(const struct plan *plan, const struct evspec_event *event)
{
	uint64_t option = plan->settings->branch_types;

	return choose(event, EVSPEC_FIELD_BRANCH_TYPE, option, option, 0);
}

static bool overwrites(const struct plan *plan, const struct evspec_event *event)
{
	return choose(event, EVSPEC_FIELD_OVERWRITE, plan->settings->overwrite, true, false);
}

static bool has_time(const struct plan *plan, const struct evspec_event *event)
{
	uint64_t unwanted = plan->settings->unwanted_bits & PERF_SAMPLE_TIME;
	uint64_t wanted = plan->settings->sample_bits & PERF_SAMPLE_TIME;

	return event ? choose(event, EVSPEC_FIELD_TIME, wanted | unwanted, !unwanted, true)
		     : !unwanted;
}

static int remark(const struct evspec_event *event, enum evspec_code code, const char *what,
		  const char *advice)
{
	struct evspec_diag *diag;

	evspec_diag_new(&diag, code, evspec_event_text(event), evspec_event_span(event), "'%s' %s",
			evspec_event_name(event), what);
	evspec_diag_set_hint(&diag, "%s", advice);

	int status = fail_with_diag(diag);

	return evspec_code_severity(code) == EVSPEC_ERROR ? status : 0;
}

static bool needs_aux_area(const struct evspec_event *event)
{
	return has_flag(event, EVSPEC_FLAG_AUX) || evspec_event_driver_text(event) ||
	       choose(event, EVSPEC_FIELD_AUX_OUTPUT, false, 0, 0) ||
	       choose(event, EVSPEC_FIELD_AUX_SAMPLE_SIZE, false, 0, 0) ||
	       choose(event, EVSPEC_FIELD_AUX_ACTION, false, 0, 0);
}

static int check_event(const struct plan *plan, size_t index)
{
	const struct evspec_event *event = evspec_list_get(plan->list, index);
	struct rate rate = rate_of(plan, index);
	enum evspec_call_graph call_graph = call_graph_of(plan, event);

	if (evspec_event_kind(event) == EVSPEC_KIND_TOOL)
		return remark(event, EVSPEC_E_CONFLICT,
			      "is a total for the run, and has no samples",
			      "count it with 'evsel-tool stat'");
	if (needs_aux_area(event))
		return remark(event, EVSPEC_E_UNSUPPORTED,
			      "needs an AUX trace, which evsel-tool does not record",
			      "'perf record' records it");
	if (call_graph == EVSPEC_CALL_GRAPH_LBR && branch_types_of(plan, event))
		return remark(event, EVSPEC_E_CONFLICT,
			      "cannot use the branch records for both call chains and branches",
			      "drop -b, -j or branch_type, or take call chains by fp or dwarf");
	if (call_graph == EVSPEC_CALL_GRAPH_DWARF && !registers_all())
		return remark(event, EVSPEC_E_UNSUPPORTED,
			      "cannot have DWARF call chains on this architecture", "use -g");
	if (call_graph != EVSPEC_CALL_GRAPH_DWARF && is_set(event, EVSPEC_FIELD_STACK_SIZE))
		remark(event, EVSPEC_N_ADJUSTED, "copies no stack, so stack-size does nothing",
		       "add call-graph=dwarf");
	if (is_clock(event) && !rate.is_frequency && rate.value && rate.value < MIN_CLOCK_PERIOD)
		remark(event, EVSPEC_N_ADJUSTED,
		       "ticks at most every 10000 ns, so its periods will add up to too little",
		       "ask for a period of 10000 or more");
	if (is_set(event, EVSPEC_FIELD_PERCORE))
		remark(event, EVSPEC_N_ADJUSTED, "is sampled, so percore does nothing",
		       "percore adds up counts in 'evsel-tool stat'");
	return 0;
}

int plan_check(const struct plan *plan)
{
	int status = 0;

	for (size_t i = 0; !status && i < evspec_list_count(plan->list); i++)
		status = check_event(plan, i);
	return status;
}

bool plan_first_event_is_partial(const struct plan *plan)
{
	const struct evspec_event *first = evspec_list_get(plan->list, 0);

	if (!first || evspec_event_cpus(first) || has_flag(first, EVSPEC_FLAG_NO_TASK) ||
	    overwrites(plan, first))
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
	return is_bpf_output(first) || reads_counts(plan->list, 0);
}

static bool is_busy(const struct plan *plan, size_t index)
{
	struct rate rate = rate_of(plan, index);

	return (rate.is_frequency ? rate.value > CALM_FREQUENCY : rate.value) ||
	       call_graph_of(plan, evspec_list_get(plan->list, index)) == EVSPEC_CALL_GRAPH_DWARF;
}

static size_t default_ring_size(const struct plan *plan)
{
	size_t bytes = CALM_RING_BYTES;

	for (size_t i = 0; !plan->has_overwrite && i < evspec_list_count(plan->list); i++)
		if (is_busy(plan, i))
			bytes = BUSY_RING_BYTES;
	while (bytes > CALM_RING_BYTES &&
	       bytes > (size_t)(BUSY_TOTAL_BYTES / sysconf(_SC_NPROCESSORS_ONLN)))
		bytes /= 2;
	return bytes;
}

void plan_set_ring_size(struct plan *plan, size_t bytes)
{
	plan->ring_bytes = bytes;
	plan->watermark = bytes / 4 < MAX_WATERMARK ? bytes / 4 : MAX_WATERMARK;
}

static void choose_default_frequency(struct plan *plan)
{
	uint64_t limit = kernel_max_sample_rate();
	bool is_used = false;

	plan->default_frequency = UINT64_MAX;
	for (size_t i = 0; i < evspec_list_count(plan->list); i++)
		is_used |= rate_of(plan, i).value == UINT64_MAX;
	plan->default_frequency = limit < DEFAULT_FREQUENCY ? limit : DEFAULT_FREQUENCY;
	if (is_used && limit < DEFAULT_FREQUENCY)
		note("sampling at %" PRIu64 " Hz, the limit in kernel.perf_event_max_sample_rate",
		     limit);
}

void plan_complete(struct plan *plan)
{
	const struct settings *settings = plan->settings;
	bool samples_counts = false;

	choose_default_frequency(plan);
	/* Otherwise the first event reports them, so that -C and -D apply as to its samples. */
	plan->tracker_has_switches = plan_first_event_is_partial(plan);
	plan->wants_data_maps = settings->sample_bits & PERF_SAMPLE_ADDR;
	for (size_t i = 0; i < evspec_list_count(plan->list); i++) {
		const struct evspec_event *event = evspec_list_get(plan->list, i);

		samples_counts |= reads_counts(plan->list, i);
		plan->has_overwrite |= overwrites(plan, event);
		/* An unwinder finds where a file was loaded by its first segment, which is data. */
		plan->wants_data_maps |= call_graph_of(plan, event) == EVSPEC_CALL_GRAPH_DWARF;
	}
	plan->wants_map_build_ids = !settings->no_build_ids && kernel_is_at_least(5, 12);
	plan->read_format = PERF_FORMAT_ID;
	if (!samples_counts || settings->running_time)
		plan->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	/* Under :S it would be in every sample, where older readers do not expect it. */
	if (!samples_counts && kernel_is_at_least(6, 0))
		plan->read_format |= READ_FORMAT_LOST;
	plan_set_ring_size(plan,
			   settings->ring_bytes ? settings->ring_bytes : default_ring_size(plan));
}

static void set_common(const struct plan *plan, const struct evspec_event *event,
		       struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	if (evspec_list_count(plan->list) + plan->has_tracker > 1)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (plan->is_system_wide)
		attr->sample_type |= PERF_SAMPLE_CPU;
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_TIME;
	if (has_time(plan, event))
		attr->sample_type |= PERF_SAMPLE_TIME;
	attr->sample_id_all = 1;
	attr->read_format = plan->read_format;
	attr->use_clockid = plan->settings->has_clock;
	attr->clockid = plan->settings->clock;
	attr->watermark = 1;
	attr->wakeup_watermark = plan->settings->unbuffered ? 1 : plan->watermark;
}

static void set_tracking(const struct plan *plan, struct perf_event_attr *attr)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->mmap_data = plan->wants_data_maps;
	attr->build_id = plan->wants_map_build_ids;
}

static void set_rate(const struct plan *plan, size_t index, struct perf_event_attr *attr)
{
	const struct evspec_event *event = evspec_list_get(plan->list, index);
	struct rate rate = rate_of(plan, index);

	attr->freq = rate.is_frequency && rate.value;
	attr->sample_period = rate.value;
	if (attr->freq || rate.value == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	/* With this bit, the kernel samples every software event whatever the period. Without it,
	 * readers take the period from the attr. */
	else if (is_probe(event) || evspec_event_kind(event) == EVSPEC_KIND_SOFTWARE)
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
	attr->sample_type &= ~(plan->settings->unwanted_bits & PERF_SAMPLE_PERIOD);
}

static void set_call_graph(const struct plan *plan, const struct evspec_event *event,
			   struct perf_event_attr *attr)
{
	const struct settings *settings = plan->settings;
	enum evspec_call_graph mode = call_graph_of(plan, event);

	/* max-stack alone asks for call chains, as in perf. */
	if (!mode && !is_set(event, EVSPEC_FIELD_CALL_GRAPH) &&
	    is_set(event, EVSPEC_FIELD_MAX_STACK))
		mode = EVSPEC_CALL_GRAPH_FP;
	if (mode == EVSPEC_CALL_GRAPH_NO)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack =
		choose(event, EVSPEC_FIELD_MAX_STACK, settings->max_stack, settings->max_stack, 0);
	attr->exclude_callchain_kernel = settings->user_callchains;
	attr->exclude_callchain_user = settings->kernel_callchains;
	if (mode == EVSPEC_CALL_GRAPH_LBR) {
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_NO_FLAGS;
	} else if (mode == EVSPEC_CALL_GRAPH_DWARF && !settings->kernel_callchains) {
		uint64_t bytes = choose(event, EVSPEC_FIELD_STACK_SIZE, settings->stack_bytes,
					settings->stack_bytes, DEFAULT_STACK_BYTES);

		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = round_up_to(bytes, sizeof(uint64_t));
		attr->sample_regs_user = registers_all();
		attr->exclude_callchain_user = 1;
	}
}

static void set_contents(const struct plan *plan, const struct evspec_event *event,
			 struct perf_event_attr *attr)
{
	attr->sample_type |= plan->settings->sample_bits;
	if (evspec_event_kind(event) == EVSPEC_KIND_TRACEPOINT || is_bpf_output(event))
		attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
	attr->sample_regs_user = plan->settings->user_registers;
	attr->sample_regs_intr = plan->settings->interrupt_registers;
	attr->branch_sample_type = branch_types_of(plan, event);
	set_call_graph(plan, event, attr);
	if (attr->branch_sample_type)
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	if (attr->sample_regs_user)
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
	if (attr->sample_regs_intr)
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
}

static void set_count_reading(const struct plan *plan, size_t index, struct perf_event_attr *attr)
{
	size_t leader = evspec_event_leader(evspec_list_get(plan->list, index));

	attr->sample_type |= PERF_SAMPLE_READ;
	if (is_in_group_of(plan->list, leader + 1, leader))
		attr->read_format |= PERF_FORMAT_GROUP;
}

/* A group's members must agree on it. */
static bool group_forbids_inheritance(const struct evspec_list *list, size_t index)
{
	size_t leader = evspec_event_leader(evspec_list_get(list, index));

	for (size_t i = leader; is_in_group_of(list, i, leader); i++)
		if (has_flag(evspec_list_get(list, i), EVSPEC_FLAG_SAMPLE_READ))
			return true;
	return is_bpf_output(evspec_list_get(list, index));
}

void configure_event(const struct plan *plan, size_t index, struct perf_event_attr *attr)
{
	const struct settings *settings = plan->settings;
	const struct evspec_event *event = evspec_list_get(plan->list, index);

	set_contents(plan, event, attr);
	set_common(plan, event, attr);
	set_rate(plan, index, attr);
	if (reads_counts(plan->list, index))
		set_count_reading(plan, index, attr);
	attr->inherit = !plan->is_system_wide && !group_forbids_inheritance(plan->list, index) &&
			choose(event, EVSPEC_FIELD_INHERIT, !attr->inherit, false, true);
	attr->write_backward = overwrites(plan, event);
	if ((settings->all_user || settings->all_kernel) &&
	    !has_flag(event, EVSPEC_FLAG_LEVEL_NAMED)) {
		attr->exclude_kernel = settings->all_user;
		attr->exclude_user = settings->all_kernel;
		attr->exclude_hv = 1;
	}
	/* Newer kernels refuse a user who may not see the kernel, unless this says so too. */
	if (attr->exclude_kernel && attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		attr->exclude_callchain_kernel = 1;
	if (!index && !plan->has_tracker)
		set_tracking(plan, attr);
	attr->context_switch = settings->switch_events && !plan->tracker_has_switches &&
			       !evspec_event_first_part(event);
}

void configure_tracker(const struct plan *plan, struct perf_event_attr *attr)
{
	attr->sample_type = plan->settings->sample_bits & PERF_SAMPLE_CPU;
	set_common(plan, evspec_list_get(plan->list, 0), attr);
	set_tracking(plan, attr);
	attr->sample_period = 1;
	for (size_t i = 0; !plan->is_system_wide && i < evspec_list_count(plan->list); i++)
		attr->inherit |=
			choose(evspec_list_get(plan->list, i), EVSPEC_FIELD_INHERIT, false, 0, 0);
	attr->context_switch = plan->settings->switch_events && plan->tracker_has_switches;
}
