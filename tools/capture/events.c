/* events.c: choose, open and describe the events of a recording. */
#include "capture/events.h"

#include "capture/id_clash.h"
#include "capture/stack_copy.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/thread_state.h"

#include <errno.h>
#include <evspec/sample.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define DEFAULT_EVENT  "cycles:P"
#define FALLBACK_EVENT "cpu-clock"

/* The kernel counts its own up from 1. */
#define FIRST_SPARE_ID (UINT64_C(1) << 52)

/* Plans the attrs of the selection as it now is. */
static int plan_events(struct events *events, const struct target *target)
{
	struct plan *plan = &events->plan;
	struct evspec_diag *diag;

	plan->list = selection_list(events->selection);
	/* Running tasks need a tracker that is on while we read the maps that they already have. */
	plan->has_tracker = !target_is_command(target) || target_is_switched(target) ||
			    plan_first_event_is_partial(plan) || plan->settings->off_cpu;

	int status = plan_check(plan);

	if (status)
		return status;
	plan_complete(plan);
	if (plan->has_tracker && !events->tracker_list &&
	    evspec_resolve(evspec_list_ctx(plan->list), "dummy:u", NULL, &events->tracker_list,
			   &diag))
		return fail_with_diag(diag);
	return 0;
}

int events_prepare(struct events *events, struct selection *selection,
		   const struct settings *settings, const struct target *target)
{
	bool is_system_wide = target_is_system_wide(target);

	events->selection = selection;
	events->plan = (struct plan){ .settings = settings,
				      .is_system_wide = is_system_wide,
				      .is_per_thread = settings->per_thread && !is_system_wide,
				      .has_running_tasks = !target_is_command(target),
				      .max_frequency = evspec_max_sample_rate() };
	if (settings->per_thread && is_system_wide)
		warning("--per-thread does nothing here: whole CPUs are recorded, each into its "
			"buffer");
	if (selection_is_empty(selection)) {
		/* Only nanoseconds can be added to waits. */
		selection_add(selection, settings->off_cpu ? FALLBACK_EVENT : DEFAULT_EVENT);
		events->may_fall_back = !settings->off_cpu;
	}
	for (size_t i = 0; target_named_id(target, i); i++)
		selection_add_task(selection, target_named_id(target, i));

	int status = selection_prepare(selection);

	return status ? status : plan_events(events, target);
}

static int on_event(size_t event, struct perf_event_attr *attr, void *user)
{
	const struct events *events = user;

	configure_event(&events->plan, event, attr);
	selection_adjust(events->selection, event, attr);
	return 0;
}

static int on_tracker(size_t event, struct perf_event_attr *attr, void *user)
{
	const struct events *events = user;

	(void)event;
	configure_tracker(&events->plan, attr);
	return 0;
}

/* It watches every CPU and cgroup: a task may map a file anywhere, then run where we sample. */
static int open_tracker(void *user, const struct evspec_open_opts *others,
			struct evspec_diag **diag)
{
	struct events *events = user;
	struct evspec_open_opts opts = *others;

	opts.cpus = NULL;
	opts.cgroups = NULL;
	opts.filters = NULL;
	opts.configure = on_tracker;
	if (events->tracks_from_exec)
		opts.flags |= EVSPEC_OPEN_ON_EXEC;
	evspec_counters_close(events->tracker);
	events->tracker = NULL;

	int error = evspec_open(events->tracker_list, &opts, &events->tracker, diag);

	if (!error && events->plan.settings->off_cpu)
		off_cpu_sources_open(&events->off_cpu, &events->plan, &opts);
	return error;
}

/* The name says so if only user space is sampled after all, as in perf. */
static char *name_of(const struct evspec_counters *counters, size_t index)
{
	const char *name =
		evspec_event_name(evspec_list_get(evspec_counters_list(counters), index));
	const char *colon = strrchr(name, ':');
	bool ends_in_modifiers = (colon && !colon[1 + strspn(colon + 1, "pPSDIWeGHX")]) ||
				 (*name && name[strlen(name) - 1] == '/');

	if (!(evspec_counters_fallbacks(counters, index) & EVSPEC_FALLBACK_USER_ONLY))
		return xstrdup(name);
	return xasprintf("%s%s", name, ends_in_modifiers ? "u" : ":u");
}

/* Readers tell core types by the upper half of a generic event's config, which some drivers refuse.
 */
static void restore_core_type(const struct evspec_event *event, struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		attr->config = evspec_event_attr_view(event)->config;
}

static int make_descriptor(const struct events *events, size_t event,
			   const struct evspec_descriptor *opened, struct descriptor *descriptor)
{
	const struct open_event *item = &events->items[event];

	*descriptor = (struct descriptor){ .fd = opened->fd, .event = event };
	if (ioctl(descriptor->fd, PERF_EVENT_IOC_ID, &descriptor->id))
		return fail("cannot read the id of '%s': %s", item->name, strerror(errno));
	return 0;
}

/* For CPUs that come online. They can share an id, unless readers follow a count under it. */
static void set_ids_aside(struct open_event *event, size_t index)
{
	size_t wanted = event->attr->sample_type & PERF_SAMPLE_READ ||
					event->attr->read_format & PERF_FORMAT_GROUP
				? (size_t)sysconf(_SC_NPROCESSORS_CONF)
				: 1;

	while (event->id_count < wanted) {
		uint64_t id = FIRST_SPARE_ID + index * EVSPEC_MAX_CPUS + event->id_count;

		APPEND(event->ids, event->id_count) = id;
	}
}

static int describe(struct events *events, const struct evspec_counters *counters, size_t index)
{
	struct open_event *event = &events->items[events->count++];
	const struct evspec_descriptor *opened;

	event->name = name_of(counters, index);
	event->attr = xcalloc(1, EVSPEC_ATTR_VIEW_SIZE);
	evspec_counters_attr(counters, index, event->attr, EVSPEC_ATTR_VIEW_SIZE);
	restore_core_type(evspec_list_get(evspec_counters_list(counters), index), event->attr);
	/* It changes no record, and older readers refuse it. */
	event->attr->read_format &= ~(uint64_t)READ_FORMAT_LOST;
	event->kernel_attr =
		memcpy(xcalloc(1, EVSPEC_ATTR_VIEW_SIZE), event->attr, EVSPEC_ATTR_VIEW_SIZE);
	event->is_unwound = (counters != events->counters || is_unwound(&events->plan, index)) &&
			    event->attr->sample_type & PERF_SAMPLE_STACK_USER;
	if (event->is_unwound)
		stack_copy_remove(&events->plan, event->attr);
	for (size_t i = 0; (opened = evspec_counters_descriptor(counters, index, i)); i++) {
		struct descriptor descriptor;
		int status = make_descriptor(events, events->count - 1, opened, &descriptor);

		if (status)
			return status;
		if (events->plan.is_system_wide)
			late_ids_add(&events->late_ids, event->kernel_attr, descriptor.id,
				     descriptor.id);
		APPEND(event->ids, event->id_count) = descriptor.id;
		APPEND(events->descriptors, events->descriptor_count) = descriptor;
	}
	if (events->plan.is_system_wide)
		set_ids_aside(event, events->count - 1);
	for (size_t i = 0; i < event->id_count; i++)
		map_put(&events->by_id, event->ids[i], 0, event);
	return 0;
}

static int describe_off_cpu(struct events *events)
{
	const struct perf_event_attr *tracker = events->items[events->count - 1].attr;
	int status = 0;

	events->state_events = &events->items[events->count];
	for (enum thread_state state = 0; state < THREAD_WAITING; state++) {
		struct open_event *event = &events->items[events->count];

		event->name = xstrdup(thread_state_event(state));
		event->attr = xcalloc(1, EVSPEC_ATTR_VIEW_SIZE);
		event->kernel_attr = xcalloc(1, EVSPEC_ATTR_VIEW_SIZE);
		off_cpu_describe(tracker, event->attr);
		set_ids_aside(event, events->count++);
		map_put(&events->by_id, event->ids[0], 0, event);
	}
	events->source_events = &events->items[events->count];
	for (size_t i = 0; i < SOURCES; i++)
		if (!status && events->off_cpu.counters[i])
			status = describe(events, events->off_cpu.counters[i], 0);
		else
			events->count++;
	events->count -= SOURCES;
	return status;
}

int events_add_descriptor(struct events *events, size_t event,
			  const struct evspec_descriptor *opened)
{
	const struct open_event *item = &events->items[event];
	struct descriptor descriptor;
	size_t ids_in_use = 0, i = 0;
	int status = make_descriptor(events, event, opened, &descriptor);

	if (status)
		return status;
	for (; i < events->descriptor_count && events->descriptors[i].fd != opened->old_fd; i++)
		ids_in_use += events->descriptors[i].event == event;

	uint64_t kernel_id = descriptor.id;

	if (i < events->descriptor_count) {
		descriptor.id = events->descriptors[i].id;
		events->descriptors[i] = descriptor;
	} else {
		if (item->id_count)
			descriptor.id = item->ids[MIN(ids_in_use, item->id_count - 1)];
		APPEND(events->descriptors, events->descriptor_count) = descriptor;
	}
	late_ids_add(&events->late_ids, item->kernel_attr, kernel_id, descriptor.id);
	return 0;
}

size_t events_find(const struct events *events, const struct perf_event_header *record)
{
	const struct open_event *event = NULL;
	uint64_t id;

	/* Where there are several events, all have the id in the same place. */
	if (events->count > 1 && !evspec_record_id(events->items->attr, EVSPEC_ATTR_VIEW_SIZE,
						   record, record->size, &id))
		event = map_get(&events->by_id, id, 0);
	return event ? (size_t)(event - events->items) : 0;
}

static int open_counters(struct events *events, struct target *target, struct evspec_diag **refusal)
{
	events->opts = (struct evspec_open_opts){
		.size = sizeof(events->opts),
		.flags = EVSPEC_OPEN_FOLLOW_CPUS |
			 (events->plan.is_per_thread ? 0 : EVSPEC_OPEN_PER_CPU),
		.fallbacks = EVSPEC_SAMPLING_FALLBACKS,
		.configure = on_event,
		.user = events,
	};
	events->tracks_from_exec = target_is_command(target);
	target_set_hooks(target, selection_hooks(events->selection));
	target_set_tracker(target, events->plan.has_tracker ? open_tracker : NULL, events);
	return target_open(target, events->plan.list, &events->opts, &events->counters, refusal);
}

/* What a PMU takes depends on the whole attr, so only the real open can tell. */
static int open_default_event(struct events *events, struct target *target)
{
	struct evspec_diag *refusal = NULL, *second = NULL;
	int status = open_counters(events, target, &refusal);

	events->may_fall_back = false;
	if (!status)
		note("sampling cycles");
	if (!refusal)
		return status;
	if (!(status = selection_replace(events->selection, FALLBACK_EVENT)) &&
	    !(status = plan_events(events, target)))
		status = open_counters(events, target, &second);

	bool has_pmu = evspec_diag_code(refusal) != EVSPEC_E_NO_PMU;

	if (!status && has_pmu)
		note("sampling cpu-clock instead; %s", evspec_diag_message(refusal));
	else if (!status)
		note("sampling cpu-clock, since this machine cannot sample cycles");
	/* If both fail, the cause to cure is that of the better event, where there is one. */
	if (second)
		show_diag(has_pmu ? refusal : second);
	evspec_diag_free(refusal);
	evspec_diag_free(second);
	return status;
}

int events_open(struct events *events, struct target *target)
{
	int status = events->may_fall_back ? open_default_event(events, target)
					   : open_counters(events, target, NULL);
	size_t count = evspec_list_count(events->plan.list);

	events->items = xcalloc(count + 1 + THREAD_WAITING + SOURCES, sizeof(*events->items));
	for (size_t i = 0; !status && i < count; i++)
		status = describe(events, events->counters, i);
	if (!status && events->tracker)
		status = describe(events, events->tracker, 0);
	if (!status && events->plan.settings->off_cpu)
		status = off_cpu_check(&events->plan, target) ?: describe_off_cpu(events);
	return status ? status : refuse_id_clash(events, target);
}

/* An event with no period shows only in the samples of its :S group. */
static void warn_of_silent_events(const struct events *events)
{
	const struct evspec_event *event;

	for (size_t i = 0; (event = evspec_list_get(events->plan.list, i)); i++) {
		const struct open_event *item = &events->items[i];
		bool only_leads = evspec_event_flags(event) & EVSPEC_FLAG_COUNTS_ONLY &&
				  evspec_event_leader(event) == i;

		if (!item->id_count || item->attr->sample_period || only_leads)
			continue;
		if (!(item->attr->read_format & PERF_FORMAT_GROUP))
			warning("'%s' has a period of 0, so it takes no samples", item->name);
		else if (evspec_counters_leader(events->counters, i) != evspec_event_leader(event))
			warning("'%s' is not recorded, since its :S group was taken apart",
				item->name);
	}
}

static void show_probe_remarks(const struct events *events)
{
	const struct evspec_event *event;

	for (size_t i = 0; (event = evspec_list_get(events->plan.list, i)); i++) {
		const struct evspec_probe *probe = evspec_event_probe(event);

		if (probe && probe->remark && evspec_event_first_part(event) == i)
			note("'%s': %s", events->items[i].name, probe->remark);
	}
}

void events_show_notes(const struct events *events)
{
	const struct evspec_diag *remark;

	for (size_t i = 0; (remark = evspec_counters_note(events->counters, i)); i++)
		show_diag(remark);
	show_probe_remarks(events);
	off_cpu_sources_show_notes(&events->off_cpu);
	warn_of_silent_events(events);
}

void events_stop(struct events *events)
{
	evspec_counters_disable(events->counters);
	selection_set_running(events->selection, false);
	if (events->tracker)
		evspec_counters_disable(events->tracker);
	off_cpu_sources_disable(&events->off_cpu);
}

void events_close(struct events *events)
{
	evspec_counters_close(events->counters);
	evspec_counters_close(events->tracker);
	off_cpu_sources_close(&events->off_cpu);
	for (size_t i = 0; i < events->count + (events->source_events ? SOURCES : 0); i++) {
		free(events->items[i].name);
		free(events->items[i].attr);
		free(events->items[i].kernel_attr);
		free(events->items[i].ids);
	}
	free(events->items);
	free(events->descriptors);
	map_clear(&events->by_id, NULL);
	late_ids_clear(&events->late_ids);
	events->counters = events->tracker = NULL;
	events->state_events = events->source_events = events->items = NULL;
	events->descriptors = NULL;
	events->count = events->descriptor_count = 0;
}

void events_clear(struct events *events)
{
	events_close(events);
	evspec_list_free(events->tracker_list);
}
