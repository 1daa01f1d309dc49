/* waits.c: know the events of --off-cpu, and take perf's samples of them apart. */
#include "perfdata/read/waits.h"

/* THREAD_STATES for any other event. */
static int measured_state(const struct recorded_event *event)
{
	int state = event_is_bpf_output(event) && event->name ? 0 : THREAD_STATES;

	while (state < THREAD_STATES && strcmp(event->name, thread_state_event(state)) != 0)
		state++;
	return state;
}

bool event_is_measured(const struct recorded_event *event)
{
	return measured_state(event) < THREAD_STATES;
}

enum thread_state event_state(const struct recorded_event *event)
{
	int state = measured_state(event);

	return state < THREAD_STATES ? state : THREAD_RUNNING;
}

bool event_is_clock(const struct recorded_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

bool recording_has_waits(const struct recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++)
		if (event_is_measured(recording->events[i]))
			return true;
	return false;
}

bool wait_unpack(struct sample *sample, struct bytes *room)
{
	struct evspec_sample *data = &sample->data;
	struct cursor raw = { data->raw, data->raw_size, false };

	if (event_state(sample->event) != THREAD_WAITING)
		return true;
	data->pid = (int32_t)cursor_u32(&raw);
	data->tid = (int32_t)cursor_u32(&raw);
	data->period = cursor_u64(&raw);

	uint64_t length = cursor_u64(&raw);
	const void *chain = cursor_take(&raw, length, sizeof(uint64_t));

	data->cgroup = cursor_u64(&raw);
	if (!chain || raw.overrun)
		return false;
	room->size = 0;
	bytes_add(room, chain, length * sizeof(uint64_t));
	data->chain = (const uint64_t *)room->data;
	data->chain_length = length;
	data->ip = length > 1 ? data->chain[1] : 0;
	data->misc = PERF_RECORD_MISC_USER;
	data->raw = NULL;
	data->raw_size = 0;
	return true;
}
