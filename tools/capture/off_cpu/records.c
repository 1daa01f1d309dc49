/* records.c: tell from the kernel's records what each thread does. */
#include "capture/off_cpu/state.h"

/* The fields of a sample that come before its period, a word each. */
#define BEFORE_PERIOD                                                                              \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

static struct timed_thread *find(const struct off_cpu *off_cpu, int32_t tid)
{
	return map_get(&off_cpu->threads.by_tid, tid, 0);
}

/* For a record that only a running thread makes. NULL for the idle task, one of another PID
 * namespace, and one on its way from its exit to its last switch. */
static struct timed_thread *find_running(struct off_cpu *off_cpu, int32_t pid, int32_t tid,
					 uint64_t time)
{
	struct timed_thread *thread = find(off_cpu, tid);

	if (thread || tid <= 0 || map_get(&off_cpu->exited, tid, 0) ||
	    map_get(&off_cpu->exited_before, tid, 0))
		return thread;
	return timed_thread_add(&off_cpu->threads, pid, tid, THREAD_RUNNING, time);
}

static void take_switch(struct off_cpu *off_cpu, const struct evspec_record *record)
{
	const struct evspec_sample_id *id = &record->sample_id;
	struct timed_thread *thread = find_running(off_cpu, id->pid, id->tid, id->time);
	enum thread_state next = record->is_preempted ? THREAD_RUNNABLE : THREAD_SLEEPING;

	/* A guess from /proc may be newer than the record. */
	if (!thread || (thread->is_guess && id->time < thread->began))
		return;
	if (record->is_out)
		thread->state = THREAD_RUNNING;
	timed_thread_enter(&off_cpu->threads, thread, record->is_out ? next : THREAD_RUNNING,
			   id->time);
	thread->cpu = id->cpu;
}

static void take_exit(struct off_cpu *off_cpu, const struct evspec_record *record)
{
	struct timed_thread *thread = find(off_cpu, record->tid);

	if (thread) {
		thread->state = THREAD_RUNNING;
		timed_thread_flush(&off_cpu->threads, thread, record->sample_id.time);
		timed_thread_remove(&off_cpu->threads, thread);
	}
	map_put(&off_cpu->exited, record->tid, 0, off_cpu);
}

/* The stacks so far mean nothing in the new program. */
static void take_exec(struct off_cpu *off_cpu, const struct evspec_record *record)
{
	struct timed_thread *thread = find(off_cpu, record->tid);
	uint64_t time = record->sample_id.time;

	if (thread) {
		thread->state = THREAD_RUNNING;
		timed_thread_flush(&off_cpu->threads, thread, time);
	} else {
		/* It was not the first thread, whose id it has taken. */
		timed_threads_remove_process(&off_cpu->threads, record->pid);
	}
	timed_thread_add(&off_cpu->threads, record->pid, record->tid, THREAD_RUNNING, time)->cpu =
		record->sample_id.cpu;
}

static void take_fork(struct off_cpu *off_cpu, const struct evspec_record *record)
{
	bool is_followed = off_cpu->events->plan.is_system_wide || off_cpu->tracker->attr->inherit;
	const struct timed_thread *known = find(off_cpu, record->tid);
	uint64_t time = record->sample_id.time;

	if (!is_followed || record->tid <= 0 || (known && known->since > time))
		return;

	struct timed_thread *thread = timed_thread_add(&off_cpu->threads, record->pid, record->tid,
						       THREAD_RUNNABLE, time);

	thread->cpu = record->sample_id.cpu;
	thread->delay.is_known = true;
}

static void take_wakeup(struct off_cpu *off_cpu, const struct evspec_sample *sample)
{
	size_t offset = off_cpu->events->off_cpu.woken_offset;
	int32_t tid;

	if (sample->raw_size < offset + sizeof(tid))
		return;
	memcpy(&tid, (const char *)sample->raw + offset, sizeof(tid));

	struct timed_thread *thread = find(off_cpu, tid);

	if (!thread || sample->time < thread->since ||
	    (thread->state != THREAD_SLEEPING && !thread->is_guess))
		return;
	thread->state = THREAD_SLEEPING;
	timed_thread_enter(&off_cpu->threads, thread, THREAD_RUNNABLE, sample->time);
}

/* Leaves out the scheduler's own frames, as /proc does: all waits would end in the same one. */
static struct stack *stack_of_switch(struct off_cpu *off_cpu, const struct evspec_sample *sample)
{
	struct peeker *peeker = &off_cpu->peeker;
	const uint64_t *chain = sample->chain;
	size_t user_start = chain_user_start(sample), first = 1;

	for (size_t i = 1; i + 2 < user_start; i++)
		if (chain[i] >= peeker->scheduler_start && chain[i] < peeker->scheduler_end)
			first = i + 1;
		else if (first > 1)
			break;
	if (first == 1)
		return stack_of(&off_cpu->stacks, chain, sample->chain_length);
	peeker->chain.size = 0;
	bytes_add(&peeker->chain, chain, sizeof(*chain));
	bytes_add(&peeker->chain, chain + first, (sample->chain_length - first) * sizeof(*chain));
	return stack_of(&off_cpu->stacks, (const uint64_t *)peeker->chain.data,
			peeker->chain.size / sizeof(*chain));
}

static struct timed_thread *find_sampled(struct off_cpu *off_cpu,
					 const struct evspec_sample *sample)
{
	struct timed_thread *thread = find_running(off_cpu, sample->pid, sample->tid, sample->time);

	if (!thread || sample->time < thread->began)
		return NULL;
	if (thread->is_guess) {
		thread->state = THREAD_RUNNING;
		timed_thread_enter(&off_cpu->threads, thread, THREAD_RUNNING, sample->time);
	}
	return thread;
}

/* It comes just ahead of the record of its switch. */
static void take_stack(struct off_cpu *off_cpu, const struct evspec_sample *sample)
{
	struct timed_thread *thread = find_sampled(off_cpu, sample);

	if (thread) {
		stack_set(&thread->stack, NULL);
		thread->stack = stack_of_switch(off_cpu, sample);
	}
}

/* Returns its true period. */
static uint64_t take_tick(struct off_cpu *off_cpu, const struct evspec_sample *sample)
{
	struct timed_thread *thread = find_sampled(off_cpu, sample);

	if (!thread)
		return sample->period;
	stack_set(&thread->last_sampled, NULL);
	if (!sample->stack)
		thread->last_sampled =
			stack_of(&off_cpu->stacks, sample->chain, sample->chain_length);

	/* Under :S readers weigh it by the count, which has all the time since the last one. */
	uint64_t most = sample->counts ? UINT64_MAX : sample->period;
	uint64_t period = timed_thread_weigh(&off_cpu->threads, thread, most, sample->time);

	return sample->counts ? sample->period : period;
}

/* Returns the words of the copy that the next sink is to get. */
static uint64_t *keep(struct off_cpu *off_cpu, const struct perf_event_header *header)
{
	struct bytes *out = &off_cpu->threads.out;

	bytes_add(out, header, header->size);
	return (uint64_t *)(out->data + out->size - header->size);
}

static void follow_sample(struct off_cpu *off_cpu, const struct open_event *event,
			  const struct perf_event_header *header)
{
	struct evspec_sample sample = { .size = sizeof(sample) };
	const struct open_event *sources = off_cpu->events->source_events;

	/* Some kernels give a hit that two events share the id of the first, which may be another
	 * program's. */
	if (evspec_sample_decode(event->attr, EVSPEC_ATTR_VIEW_SIZE, header, header->size,
				 &sample) ||
	    map_get(&off_cpu->events->by_id, sample.id, 0) != event)
		return;
	if (event == &sources[SOURCE_WAKEUPS]) {
		take_wakeup(off_cpu, &sample);
	} else if (event == &sources[SOURCE_STACKS]) {
		take_stack(off_cpu, &sample);
	} else if (event == off_cpu->clock) {
		uint64_t period = take_tick(off_cpu, &sample);

		keep(off_cpu, header)[1 + __builtin_popcountll(sample.fields & BEFORE_PERIOD)] =
			period;
	} else {
		keep(off_cpu, header);
	}
}

static void follow_record(struct off_cpu *off_cpu, const struct open_event *event,
			  const struct perf_event_header *header)
{
	struct evspec_record record = { .size = sizeof(record) };
	bool is_switch =
		header->type == PERF_RECORD_SWITCH || header->type == PERF_RECORD_SWITCH_CPU_WIDE;

	if (event == off_cpu->tracker && !evspec_record_decode(event->attr, EVSPEC_ATTR_VIEW_SIZE,
							       header, header->size, &record)) {
		if (is_switch)
			take_switch(off_cpu, &record);
		else if (record.type == PERF_RECORD_FORK)
			take_fork(off_cpu, &record);
		else if (record.type == PERF_RECORD_EXIT)
			take_exit(off_cpu, &record);
		else if (record.is_exec)
			take_exec(off_cpu, &record);
	}
	if (event < off_cpu->events->source_events) {
		if (!is_switch || off_cpu->events->plan.settings->switch_events)
			keep(off_cpu, header);
	} else if (header->type == PERF_RECORD_LOST) {
		/* It has the id of whichever event wrote next, but readers know no source. */
		uint64_t *words = keep(off_cpu, header);

		words[1] = words[header->size / sizeof(*words) - 1] = off_cpu->tracker->ids[0];
	}
}

void off_cpu_follow(struct off_cpu *off_cpu, const struct open_event *event,
		    const struct perf_event_header *header)
{
	if (header->type == PERF_RECORD_SAMPLE)
		follow_sample(off_cpu, event, header);
	else
		follow_record(off_cpu, event, header);
}
