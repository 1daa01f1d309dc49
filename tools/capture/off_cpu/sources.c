/* sources.c: open the events that give a wait its stack, and the moment of its wake-up. */
#include "capture/off_cpu/sources.h"

#include "capture/attrs.h"
#include "capture/registers.h"
#include "capture/stack_copy.h"
#include "capture/traits.h"
#include "common/memory.h"
#include "common/message.h"
#include "symbols/unwind.h"

#include <evspec/tracing.h>
#include <string.h>
#include <sys/stat.h>

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xeffffffcU

#define WOKEN_FIELD " pid;\toffset:"

int off_cpu_check(const struct plan *plan, const struct target *target)
{
	bool is_confined = target_cpus(target);

	for (size_t i = 0; i < evspec_list_count(plan->list); i++)
		is_confined |= target_cgroup_name(target, i) != NULL;
	if (is_confined)
		return fail_usage("--off-cpu does not go with -C or -G: a thread that runs "
				  "elsewhere would seem to wait");
	if (plan->has_overwrite)
		return fail_usage("--off-cpu does not go with --overwrite: it needs every switch");
	for (size_t i = 0; i < evspec_list_count(plan->list); i++)
		if (!(layout_of(plan, evspec_list_get(plan->list, i)).sample_type &
		      PERF_SAMPLE_TIME))
			return fail_usage("--off-cpu needs the time of every sample");
	return 0;
}

/* As the tracker's, so that all records that are no samples end alike. */
static void set_common(const struct plan *plan, struct perf_event_attr *attr)
{
	struct perf_event_attr tracker = *attr;

	configure_tracker(plan, &tracker);
	attr->sample_type = tracker.sample_type;
	attr->read_format = tracker.read_format;
	attr->inherit = tracker.inherit;
	attr->clockid = tracker.clockid;
	attr->wakeup_watermark = plan->ring_bytes / 8;
	attr->use_clockid = attr->sample_id_all = attr->watermark = 1;
	attr->sample_period = 1;
}

static int configure_stacks(size_t event, struct perf_event_attr *attr, void *user)
{
	const struct plan *plan = user;
	const struct settings *settings = plan->settings;

	(void)event;
	set_common(plan, attr);
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_callchain_kernel = settings->user_callchains;
	attr->exclude_callchain_user = settings->kernel_callchains;
	attr->sample_max_stack = settings->max_stack;
	if (can_unwind_here() && !settings->kernel_callchains &&
	    (settings->unwind != UNWIND_NEVER || settings->call_graph != EVSPEC_CALL_GRAPH_FP)) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = registers_all();
		attr->sample_stack_user = stack_copy_bytes(plan);
	}
	return 0;
}

static int configure_wakeups(size_t event, struct perf_event_attr *attr, void *user)
{
	(void)event;
	set_common(user, attr);
	attr->sample_type |= PERF_SAMPLE_RAW;
	return 0;
}

/* Returns why wake-ups cannot be matched with threads, or NULL. */
static const char *find_woken_field(struct off_cpu_sources *sources)
{
	const struct evspec_list *list = sources->lists[SOURCE_WAKEUPS];
	struct stat namespace;
	char *format = NULL;

	if (!stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != FIRST_PID_NAMESPACE)
		return "tracepoints do not know threads by their ids in this PID namespace";
	evspec_tracepoint_format(evspec_list_ctx(list), evspec_list_get(list, 0), NULL, &format,
				 NULL);

	const char *field = format ? strstr(format, WOKEN_FIELD) : NULL;

	sources->woken_offset = field ? strtoul(field + strlen(WOKEN_FIELD), NULL, 10) : 0;
	free(format);
	return sources->woken_offset ? NULL : "the format of sched:sched_wakeup has no pid";
}

void off_cpu_sources_open(struct off_cpu_sources *sources, const struct plan *plan,
			  const struct evspec_open_opts *opts)
{
	static const char *const specs[SOURCES] = { "context-switches", "sched:sched_wakeup" };
	struct evspec_open_opts own = *opts;

	off_cpu_sources_close(sources);
	own.flags &= ~(uint64_t)EVSPEC_OPEN_FOLLOW_CPUS;
	/* Both happen in the kernel, so they would be silent in user space alone. */
	own.fallbacks = 0;
	own.user = (void *)plan;
	/* The events of a task see only the wake-ups that it makes itself. */
	for (size_t i = 0; i < (plan->is_system_wide ? SOURCES : SOURCE_WAKEUPS); i++) {
		struct evspec_diag *diag = NULL;
		const char *refusal = NULL;

		own.configure = i == SOURCE_STACKS ? configure_stacks : configure_wakeups;
		if (!evspec_resolve(evspec_list_ctx(plan->list), specs[i], NULL, &sources->lists[i],
				    &diag) &&
		    !(i == SOURCE_WAKEUPS && (refusal = find_woken_field(sources))))
			evspec_open(sources->lists[i], &own, &sources->counters[i], &diag);
		if (!sources->counters[i])
			sources->refusals[i] = xstrdup(refusal ?: evspec_diag_message(diag));
		evspec_diag_free(diag);
	}
}

int off_cpu_sources_enable(const struct off_cpu_sources *sources)
{
	int error = 0;

	for (size_t i = 0; !error && i < SOURCES; i++)
		if (sources->counters[i])
			error = evspec_counters_enable(sources->counters[i]);
	return error;
}

void off_cpu_sources_disable(const struct off_cpu_sources *sources)
{
	for (size_t i = 0; i < SOURCES; i++)
		if (sources->counters[i])
			evspec_counters_disable(sources->counters[i]);
}

void off_cpu_sources_show_notes(const struct off_cpu_sources *sources)
{
	if (sources->refusals[SOURCE_STACKS])
		note("reading the stacks of sleeping threads from /proc; %s",
		     sources->refusals[SOURCE_STACKS]);
	if (sources->refusals[SOURCE_WAKEUPS] && verbosity > 0)
		note("reading the delays after wake-ups from /proc; %s",
		     sources->refusals[SOURCE_WAKEUPS]);
}

void off_cpu_sources_close(struct off_cpu_sources *sources)
{
	for (size_t i = 0; i < SOURCES; i++) {
		evspec_counters_close(sources->counters[i]);
		evspec_list_free(sources->lists[i]);
		free(sources->refusals[i]);
	}
	*sources = (struct off_cpu_sources){ 0 };
}

void off_cpu_describe(const struct perf_event_attr *tracker, struct perf_event_attr *attr)
{
	*attr = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = tracker->size,
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | (tracker->sample_type & PERF_SAMPLE_CPU) |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		.read_format = tracker->read_format,
		.sample_id_all = 1,
		.exclude_kernel = 1,
		.use_clockid = 1,
		.clockid = tracker->clockid,
		.sample_max_stack = UNWIND_MAX_DEPTH,
	};
}
