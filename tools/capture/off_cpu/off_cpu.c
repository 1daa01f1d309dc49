/* off_cpu.c: tell from the kernel's records what each thread does, and when its time counts. */
#include "capture/off_cpu/off_cpu.h"

#include "capture/off_cpu/peek.h"
#include "capture/off_cpu/threads.h"
#include "capture/traits.h"
#include "common/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#define PEEK_EVERY_NS (5 * (uint64_t)NS_PER_MS)
/* The rings must not wait for longer, however many threads have fallen asleep. */
#define PEEK_FOR_NS   (5 * (uint64_t)NS_PER_MS)
#define SUMS_EVERY_NS (100 * (uint64_t)NS_PER_MS)
/* A thread has left its CPU for good within this time of its exit. */
#define EXIT_NS (10 * (uint64_t)NS_PER_SECOND)

/* The fields of a sample that come before its period, a word each. */
#define BEFORE_PERIOD                                                                              \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

/* Time does not count while the events are off, nor while records are missing. */
struct mark {
	uint64_t time;
	enum { EVENTS_ON, EVENTS_OFF, LOSS_BEGINS, LOSS_ENDS } kind;
};

struct off_cpu {
	struct events *events;
	const struct target *target;
	struct sink next;
	const struct open_event *tracker, *clock;
	struct timed_threads threads;
	struct map stacks;
	struct peeker peeker;
	struct map exited, exited_before; /* by tid */

	struct mark *marks; /* that the records have yet to reach, by time */
	size_t mark_count;
	bool are_events_on, has_stopped; /* now */
	unsigned int pauses, losses;	 /* at `time` */
	uint64_t loss_began;

	uint64_t time; /* that the records have reached */
	uint64_t round_began, next_peek, next_sums, next_purge;
};

static uint64_t now(const struct off_cpu *off_cpu)
{
	struct timespec time;

	clock_gettime(off_cpu->tracker->attr->clockid, &time);
	return nanoseconds(time);
}

static struct timed_thread *find(const struct off_cpu *off_cpu, int32_t tid)
{
	return map_get(&off_cpu->threads.by_tid, tid, 0);
}

static void peek(struct off_cpu *off_cpu, struct timed_thread *thread)
{
	const struct bytes *chain = &off_cpu->peeker.chain;

	thread->peek_began = now(off_cpu);
	peek_stack(&off_cpu->peeker, thread->pid, thread->tid);
	thread->peek_ended = now(off_cpu);
	stack_set(&thread->peeked, NULL);
	thread->peeked = stack_of(&off_cpu->stacks, (const uint64_t *)chain->data,
				  chain->size / sizeof(uint64_t));
}

static bool wants_peek(const struct timed_thread *thread)
{
	return thread->state == THREAD_SLEEPING && (!thread->stack || thread->is_stack_estimated) &&
	       thread->peek_began < thread->began;
}

/* Returns false if the thread has ended. */
static bool guess_state(struct off_cpu *off_cpu, struct timed_thread *thread, uint64_t time)
{
	timed_thread_enter(&off_cpu->threads, thread, THREAD_RUNNING, time);
	thread->is_guess = true;
	return peek_state(&off_cpu->peeker, thread->pid, thread->tid, &thread->state, &thread->cpu);
}

void off_cpu_add_tasks(struct off_cpu *off_cpu, const struct task_list *tasks)
{
	for (size_t i = 0; i < tasks->count; i++) {
		const struct task *task = &tasks->items[i];
		struct timed_thread *thread = timed_thread_add(
			&off_cpu->threads, task->pid, task->tid, THREAD_RUNNING, now(off_cpu));

		if (!guess_state(off_cpu, thread, thread->since))
			timed_thread_remove(&off_cpu->threads, thread);
		else if (wants_peek(thread))
			peek(off_cpu, thread);
	}
}

/* Removes those of `pid`; with 0, those that have ended, and guesses the state of the others. */
static void review_threads(struct off_cpu *off_cpu, int32_t pid)
{
	struct timed_thread *thread, **gone = NULL;
	size_t count = 0;

	for (size_t at = 0; (thread = timed_threads_next(&off_cpu->threads, &at));)
		if (pid ? thread->pid == pid : !guess_state(off_cpu, thread, off_cpu->time))
			APPEND(gone, count) = thread;
	while (count--)
		timed_thread_remove(&off_cpu->threads, gone[count]);
	free(gone);
}

static void flush_threads(struct off_cpu *off_cpu)
{
	struct timed_thread *thread;

	for (size_t at = 0; (thread = timed_threads_next(&off_cpu->threads, &at));)
		timed_thread_flush(&off_cpu->threads, thread, off_cpu->time);
}

static void apply_mark(struct off_cpu *off_cpu, struct mark mark)
{
	flush_threads(off_cpu);
	if (off_cpu->losses && !off_cpu->pauses)
		gaps_add(&off_cpu->events->gaps, GAP_LOST_WAITS,
			 off_cpu->time - off_cpu->loss_began);
	off_cpu->loss_began = off_cpu->time;
	off_cpu->pauses += (mark.kind == EVENTS_OFF) - (mark.kind == EVENTS_ON);
	off_cpu->losses += (mark.kind == LOSS_BEGINS) - (mark.kind == LOSS_ENDS);
	/* Any thread may have run or ended meanwhile. */
	if (mark.kind == LOSS_ENDS && !off_cpu->losses)
		review_threads(off_cpu, 0);
	off_cpu->threads.is_paused = off_cpu->pauses || off_cpu->losses;
}

static void reach(struct off_cpu *off_cpu, uint64_t time)
{
	while (off_cpu->mark_count && off_cpu->marks->time < time) {
		struct mark mark = *off_cpu->marks;

		memmove(off_cpu->marks, off_cpu->marks + 1, --off_cpu->mark_count * sizeof(mark));
		off_cpu->time = MAX(off_cpu->time, mark.time);
		apply_mark(off_cpu, mark);
	}
	off_cpu->time = MAX(off_cpu->time, time);
}

static void add_mark(struct off_cpu *off_cpu, struct mark mark)
{
	size_t i = off_cpu->mark_count;

	APPEND(off_cpu->marks, off_cpu->mark_count) = mark;
	for (; i && off_cpu->marks[i - 1].time > mark.time; i--)
		off_cpu->marks[i] = off_cpu->marks[i - 1];
	off_cpu->marks[i] = mark;
}

void off_cpu_note_loss(struct off_cpu *off_cpu, uint64_t time)
{
	add_mark(off_cpu, (struct mark){ time, LOSS_BEGINS });
	add_mark(off_cpu, (struct mark){ MAX(now(off_cpu), time), LOSS_ENDS });
}

static void switch_events(struct off_cpu *off_cpu, bool on, uint64_t monotonic_time)
{
	uint64_t ago = monotonic_ns() - monotonic_time;

	if (on != off_cpu->are_events_on)
		add_mark(off_cpu, (struct mark){ now(off_cpu) - ago, on ? EVENTS_ON : EVENTS_OFF });
	off_cpu->are_events_on = on;
}

void off_cpu_begin_round(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return;

	uint64_t started = target_started_ns(off_cpu->target), switched;
	bool is_paused = target_is_paused(off_cpu->target, &switched);

	if (started && !off_cpu->has_stopped)
		switch_events(off_cpu, !is_paused, MAX(started, switched));
	off_cpu->round_began = now(off_cpu);
}

void off_cpu_stop(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return;
	off_cpu_begin_round(off_cpu);
	switch_events(off_cpu, false, monotonic_ns());
	off_cpu->has_stopped = true;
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
		review_threads(off_cpu, record->pid);
	}
	timed_thread_add(&off_cpu->threads, record->pid, record->tid, THREAD_RUNNING, time)->cpu =
		record->sample_id.cpu;
}

static void take_fork(struct off_cpu *off_cpu, const struct evspec_record *record)
{
	bool is_followed = off_cpu->events->plan.is_system_wide || off_cpu->tracker->attr->inherit;
	const struct timed_thread *known = find(off_cpu, record->tid);
	uint64_t time = record->sample_id.time;

	if (is_followed && record->tid > 0 && !(known && known->since > time))
		timed_thread_add(&off_cpu->threads, record->pid, record->tid, THREAD_RUNNABLE, time)
			->cpu = record->sample_id.cpu;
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
	return timed_thread_weigh(&off_cpu->threads, thread, sample->period, sample->time);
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
	reach(off_cpu, sample.time);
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
		reach(off_cpu, record.sample_id.time);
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

static int pass_on(struct off_cpu *off_cpu)
{
	struct timed_threads *threads = &off_cpu->threads;
	size_t size = threads->out.size;

	if (threads->estimated_ns)
		gaps_add(&off_cpu->events->gaps, GAP_WAIT_STACKS, threads->estimated_ns);
	threads->estimated_ns = threads->out.size = 0;
	return size ? sink_add(&off_cpu->next, threads->out.data, size) : 0;
}

static int add(void *state, const char *records, size_t size)
{
	struct off_cpu *off_cpu = state;
	const struct events *events = off_cpu->events;
	const struct perf_event_header *header;

	for (size_t at = 0; at < size; at += header->size) {
		header = (const struct perf_event_header *)(records + at);

		const struct open_event *event = &events->items[events_find(events, header)];

		if (header->type == PERF_RECORD_SAMPLE)
			follow_sample(off_cpu, event, header);
		else
			follow_record(off_cpu, event, header);
	}
	return pass_on(off_cpu);
}

int off_cpu_advance(struct off_cpu *off_cpu)
{
	struct timed_thread *thread;

	if (!off_cpu)
		return 0;
	reach(off_cpu, off_cpu->round_began);

	uint64_t time = off_cpu->time;

	if (time >= off_cpu->next_peek && !off_cpu->has_stopped) {
		uint64_t deadline = now(off_cpu) + PEEK_FOR_NS;

		for (size_t at = 0; (thread = timed_threads_next(&off_cpu->threads, &at));) {
			if (wants_peek(thread))
				peek(off_cpu, thread);
			if (thread->peek_ended > deadline)
				break;
		}
		off_cpu->next_peek = time + PEEK_EVERY_NS;
	}
	if (time >= off_cpu->next_sums) {
		for (size_t at = 0; (thread = timed_threads_next(&off_cpu->threads, &at));)
			timed_thread_write_sums(&off_cpu->threads, thread, time);
		off_cpu->next_sums = time + SUMS_EVERY_NS;
	}
	if (time >= off_cpu->next_purge) {
		map_clear(&off_cpu->exited_before, NULL);
		off_cpu->exited_before = off_cpu->exited;
		off_cpu->exited = (struct map){ 0 };
		off_cpu->next_purge = time + EXIT_NS;
	}
	return pass_on(off_cpu);
}

int off_cpu_flush(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return 0;
	flush_threads(off_cpu);
	return pass_on(off_cpu);
}

struct sink off_cpu_sink(struct off_cpu *off_cpu)
{
	return (struct sink){ .add = add, .state = off_cpu };
}

struct off_cpu *off_cpu_new(struct events *events, const struct target *target,
			    const struct unwinding *unwinding, struct sink next)
{
	struct off_cpu *off_cpu = xcalloc(1, sizeof(*off_cpu));
	size_t count = evspec_list_count(events->plan.list);

	*off_cpu = (struct off_cpu){ .events = events,
				     .target = target,
				     .next = next,
				     .tracker = &events->items[count],
				     .threads = { .events = events, .is_paused = true },
				     .peeker = { &events->plan, unwinding },
				     .pauses = 1 };
	while (count--)
		if (has_flag(evspec_list_get(events->plan.list, count), EVSPEC_FLAG_CLOCK) &&
		    events->items[count].attr->sample_period)
			off_cpu->clock = &events->items[count];
	off_cpu->threads.has_clock = off_cpu->clock;
	if (events->off_cpu.counters[SOURCE_STACKS])
		peeker_learn_kernel(&off_cpu->peeker, !target_is_command(target));
	if (!events->off_cpu.counters[SOURCE_WAKEUPS])
		gaps_add(&events->gaps, GAP_WAKEUPS, 0);
	return off_cpu;
}

void off_cpu_free(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return;
	timed_threads_clear(&off_cpu->threads);
	map_clear(&off_cpu->stacks, NULL);
	map_clear(&off_cpu->exited, NULL);
	map_clear(&off_cpu->exited_before, NULL);
	peeker_clear(&off_cpu->peeker);
	free(off_cpu->marks);
	free(off_cpu);
}
