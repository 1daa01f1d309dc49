/* off_cpu.c: the sink of --off-cpu: when time counts, and when /proc is asked what no record says.
 */
#include "capture/off_cpu/off_cpu.h"

#include "capture/off_cpu/state.h"
#include "capture/traits.h"
#include "common/memory.h"
#include "common/payload.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define PEEK_EVERY_NS (5 * (uint64_t)NS_PER_MS)
/* The rings must not wait for longer, however many threads have fallen asleep. */
#define PEEK_FOR_NS   (5 * (uint64_t)NS_PER_MS)
#define MOST_READINGS 512
/* A reading that took longer was interrupted, so its time is not known. */
#define READING_NS    100000
#define READING_TRIES 3
#define SUMS_EVERY_NS (100 * (uint64_t)NS_PER_MS)
/* A thread has left its CPU for good within this time of its exit. */
#define EXIT_NS (10 * (uint64_t)NS_PER_SECOND)

static uint64_t now(const struct off_cpu *off_cpu)
{
	struct timespec time;

	clock_gettime(off_cpu->tracker->attr->clockid, &time);
	return nanoseconds(time) - off_cpu->clock_offset;
}

/* A line is "CLOCK SECONDS NANOSECONDS". A negative offset wraps around. */
static uint64_t offset_of_clock(clockid_t clock)
{
	const char *name = clock == CLOCK_BOOTTIME ? "boottime" : "monotonic";
	struct bytes text = { 0 };
	uint64_t offset = 0;

	payload_add_file(&text, "/proc/self/timens_offsets", BUFSIZ);

	char *at = strstr(bytes_text(&text), name);

	if (at && clock != CLOCK_REALTIME && clock != CLOCK_TAI) {
		offset = (uint64_t)strtoll(at + strlen(name), &at, 10) * NS_PER_SECOND;
		offset += strtoull(at, NULL, 10);
	}
	free(text.data);
	return offset;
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

static void guess_states(struct off_cpu *off_cpu)
{
	struct timed_thread *thread, **gone = NULL;
	size_t count = 0;

	for (size_t at = 0; (thread = timed_threads_next(&off_cpu->threads, &at));)
		if (!guess_state(off_cpu, thread, off_cpu->time))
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
		guess_states(off_cpu);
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
	uint64_t time;

	for (size_t at = 0; at < size; at += header->size) {
		header = (const struct perf_event_header *)(records + at);

		const struct open_event *event = &events->items[events_find(events, header)];

		if (!evspec_record_time(event->attr, EVSPEC_ATTR_VIEW_SIZE, header, header->size,
					&time))
			reach(off_cpu, time);
		off_cpu_follow(off_cpu, event, header);
	}
	return pass_on(off_cpu);
}

static void peek_at_sleepers(struct off_cpu *off_cpu)
{
	uint64_t deadline = now(off_cpu) + PEEK_FOR_NS;
	struct timed_thread *thread;

	for (size_t at = 0; (thread = timed_threads_next(&off_cpu->threads, &at));) {
		if (wants_peek(thread))
			peek(off_cpu, thread);
		if (thread->peek_ended > deadline)
			break;
	}
}

static bool read_run_delay(struct off_cpu *off_cpu, struct timed_thread *thread)
{
	struct run_delay *delay = &thread->delay;

	for (int i = 0; i < READING_TRIES; i++) {
		uint64_t began = now(off_cpu), total;

		if (!peek_run_delay(&off_cpu->peeker, thread->pid, thread->tid, &total))
			break;
		delay->reading = total;
		delay->read_at = now(off_cpu);
		if (delay->read_at - began <= READING_NS)
			break;
	}
	return delay->read_at;
}

/* A sleep is held for one round at most, which is all that the order of rounds allows. */
static void read_run_delays(struct off_cpu *off_cpu)
{
	struct timed_threads *threads = &off_cpu->threads;
	size_t kept = 0;

	for (size_t i = 0; i < threads->listed_count; i++) {
		struct timed_thread *thread = map_get(&threads->by_tid, threads->listed[i], 0);

		if (!thread || !timed_thread_wants_delay(threads, thread, off_cpu->time))
			continue;
		threads->listed[kept++] = thread->tid;
		if (kept <= MOST_READINGS && read_run_delay(off_cpu, thread))
			continue;
		if (kept > MOST_READINGS && thread->delay.sleep_count)
			gaps_add(&off_cpu->events->gaps, GAP_WAKEUPS, 0);
		timed_thread_settle(threads, thread);
	}
	threads->listed_count = kept;
}

int off_cpu_advance(struct off_cpu *off_cpu)
{
	struct timed_thread *thread;

	if (!off_cpu)
		return 0;
	reach(off_cpu, off_cpu->round_began);

	uint64_t time = off_cpu->time;

	read_run_delays(off_cpu);
	if (time >= off_cpu->next_peek && !off_cpu->has_stopped) {
		peek_at_sleepers(off_cpu);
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
	off_cpu->threads.earliest = off_cpu->last_round_ended;
	off_cpu->last_round_ended = time;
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
				     .peeker = { &events->plan, .unwinding = unwinding },
				     .pauses = 1 };
	off_cpu->clock_offset = offset_of_clock(off_cpu->tracker->attr->clockid);
	while (count--)
		if (has_flag(evspec_list_get(events->plan.list, count), EVSPEC_FLAG_CLOCK) &&
		    events->items[count].attr->sample_period)
			off_cpu->clock = &events->items[count];
	off_cpu->threads.has_clock = off_cpu->clock;
	if (events->off_cpu.counters[SOURCE_STACKS])
		peeker_learn_kernel(&off_cpu->peeker, !target_is_command(target));
	if (events->off_cpu.counters[SOURCE_WAKEUPS])
		return off_cpu;

	uint64_t delay;

	off_cpu->threads.reads_delays =
		peek_run_delay(&off_cpu->peeker, getpid(), getpid(), &delay);
	if (!off_cpu->threads.reads_delays)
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
