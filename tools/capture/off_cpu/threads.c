/* threads.c: turn the time that a thread spends in each state into samples.
 *
 * The length of a wait is always measured. Only its stack may be an estimate. */
#include "capture/off_cpu/threads.h"

#include "common/memory.h"
#include "common/payload.h"
#include "symbols/stack_end.h"

#include <stdlib.h>
#include <sys/param.h>

/* Shorter waits are added up by their stacks, so that a file grows by at most 10,000 a second for
 * each thread. */
#define SHORT_WAIT_NS 100000
#define MOST_SUMS     32
/* Less than this is kept for the next samples of the clock. */
#define UNSAMPLED_NS (50 * (uint64_t)NS_PER_MS)
/* The kernel starts a preempted thread's wait at its rival's wake-up, some microseconds before the
 * switch. So that this cannot add up, the run delay is read after this many waits. */
#define WAITS_PER_READING 8
/* For each wait. A larger difference has another cause. */
#define MOST_SKEW_NS 50000
/* Older waits count less and less towards the mean skew. */
#define SKEW_WAITS 512

struct wait_sum {
	struct stack *stack;
	enum thread_state state;
	int32_t cpu;
	uint64_t ns;
};

struct held_sleep {
	struct wait_sum wait;
	uint64_t end;
};

static void write_sample(struct timed_threads *threads, const struct timed_thread *thread,
			 const struct wait_sum *sum, uint64_t time)
{
	const struct open_event *event = &threads->events->state_events[sum->state];
	const uint64_t unseen[] = {
		PERF_CONTEXT_USER,
		STACK_END_BASE + (sum->state == THREAD_RUNNING ? STACK_NOT_SAMPLED : STACK_NOT_SEEN)
	};
	const uint64_t *chain = sum->stack ? sum->stack->chain : unseen;
	size_t length = sum->stack ? sum->stack->length : ARRAY_SIZE(unseen);
	struct bytes *out = &threads->out;
	size_t start = payload_start_record(out, PERF_RECORD_SAMPLE,
					    *chain == (uint64_t)PERF_CONTEXT_KERNEL
						    ? PERF_RECORD_MISC_KERNEL
						    : PERF_RECORD_MISC_USER);

	payload_add_u64(out, event->ids[0]);
	payload_add_u64(out, chain[1]);
	payload_add_u32(out, thread->pid);
	payload_add_u32(out, thread->tid);
	payload_add_u64(out, MAX(time, threads->earliest));
	if (event->attr->sample_type & PERF_SAMPLE_CPU) {
		payload_add_u32(out, sum->cpu);
		payload_add_u32(out, 0);
	}
	payload_add_u64(out, sum->ns);
	payload_add_u64(out, length);
	bytes_add(out, chain, length * sizeof(*chain));
	payload_end_record(out, start);
}

static void write_unsampled(struct timed_threads *threads, struct timed_thread *thread,
			    uint64_t time)
{
	struct wait_sum sum = { NULL, THREAD_RUNNING, thread->cpu, thread->unsampled_ns };

	write_sample(threads, thread, &sum, time);
	thread->unsampled_ns = 0;
}

static void drop_sums(struct timed_thread *thread)
{
	while (thread->sum_count)
		stack_set(&thread->sums[--thread->sum_count].stack, NULL);
}

void timed_thread_write_sums(struct timed_threads *threads, struct timed_thread *thread,
			     uint64_t time)
{
	for (size_t i = 0; i < thread->sum_count; i++)
		write_sample(threads, thread, &thread->sums[i], time);
	drop_sums(thread);
	if (thread->unsampled_ns >= UNSAMPLED_NS)
		write_unsampled(threads, thread, time);
}

static void add_to_sums(struct timed_threads *threads, struct timed_thread *thread,
			const struct wait_sum *wait, uint64_t time)
{
	for (size_t i = 0; i < thread->sum_count; i++) {
		struct wait_sum *sum = &thread->sums[i];

		if (sum->stack == wait->stack && sum->state == wait->state &&
		    sum->cpu == wait->cpu) {
			sum->ns += wait->ns;
			return;
		}
	}
	if (thread->sum_count == MOST_SUMS)
		timed_thread_write_sums(threads, thread, time);
	thread->sums = thread->sums ?: xcalloc(MOST_SUMS, sizeof(*thread->sums));

	struct wait_sum *sum = &thread->sums[thread->sum_count++];

	*sum = (struct wait_sum){ NULL, wait->state, wait->cpu, wait->ns };
	stack_set(&sum->stack, wait->stack);
}

static void write_wait(struct timed_threads *threads, struct timed_thread *thread,
		       const struct wait_sum *wait, uint64_t end)
{
	if (wait->ns >= SHORT_WAIT_NS)
		write_sample(threads, thread, wait, end);
	else if (wait->ns)
		add_to_sums(threads, thread, wait, end);
}

static void list(struct timed_threads *threads, struct timed_thread *thread)
{
	if (threads->reads_delays && !thread->delay.is_listed)
		APPEND(threads->listed, threads->listed_count) = thread->tid;
	thread->delay.is_listed = true;
}

static void hold_sleep(struct timed_threads *threads, struct timed_thread *thread,
		       struct wait_sum wait, uint64_t end)
{
	struct run_delay *delay = &thread->delay;

	wait.stack = NULL;
	stack_set(&wait.stack, thread->stack);
	APPEND(delay->sleeps, delay->sleep_count) = (struct held_sleep){ wait, end };
	list(threads, thread);
}

static int compare_lengths(const void *left, const void *right)
{
	const struct held_sleep *a = left, *b = right;

	return (a->wait.ns > b->wait.ns) - (a->wait.ns < b->wait.ns);
}

/* The part of the reading that no record accounts for. A span without sleeps should have none, so
 * it shows the skew, which is taken off the others. */
static uint64_t unexplained_delay(struct run_delay *delay)
{
	int64_t excess = (int64_t)(delay->reading - delay->explained);
	int64_t count = (int64_t)delay->seen_count;

	if (!delay->read_at || !delay->is_known)
		return 0;
	if (!delay->sleep_count && llabs(excess) <= count * MOST_SKEW_NS) {
		if (delay->skew_count > SKEW_WAITS) {
			delay->skew_ns /= 2;
			delay->skew_count /= 2;
		}
		delay->skew_ns += excess;
		delay->skew_count += count;
		return 0;
	}
	if (delay->skew_count)
		excess -= count * delay->skew_ns / delay->skew_count;
	return MAX(excess, 0);
}

/* The sleeps get equal parts of the delay, as far as they are long enough. */
void timed_thread_settle(struct timed_threads *threads, struct timed_thread *thread)
{
	struct run_delay *delay = &thread->delay;
	uint64_t left = unexplained_delay(delay);

	if (delay->sleep_count)
		qsort(delay->sleeps, delay->sleep_count, sizeof(*delay->sleeps), compare_lengths);
	for (size_t i = 0; i < delay->sleep_count; i++) {
		struct held_sleep *sleep = &delay->sleeps[i];
		struct wait_sum woken = sleep->wait;

		woken.state = THREAD_RUNNABLE;
		woken.ns = MIN(woken.ns, left / (delay->sleep_count - i));
		left -= woken.ns;
		sleep->wait.ns -= woken.ns;
		write_wait(threads, thread, &sleep->wait, sleep->end - woken.ns);
		write_wait(threads, thread, &woken, sleep->end);
		stack_set(&sleep->wait.stack, NULL);
	}
	delay->is_known = delay->read_at;

	/* The kernel adds a wait that goes on whenever it moves the thread. */
	uint64_t going_on = thread->state == THREAD_RUNNING
				    ? 0
				    : delay->read_at - MIN(thread->since, delay->read_at);

	delay->explained = delay->reading - MIN(left, going_on);
	delay->reading = delay->read_at = delay->sleep_count = delay->seen_count = 0;
}

static void pass_reading(struct timed_threads *threads, struct timed_thread *thread, uint64_t time)
{
	if (thread->delay.read_at && thread->delay.read_at <= time)
		timed_thread_settle(threads, thread);
}

bool timed_thread_wants_delay(struct timed_threads *threads, struct timed_thread *thread,
			      uint64_t time)
{
	pass_reading(threads, thread, time);
	return thread->delay.is_listed = thread->delay.sleep_count || !thread->delay.is_known ||
					 thread->delay.seen_count >= WAITS_PER_READING;
}

/* Gives a wait that has lasted until `time` the best stack that there is. */
static void find_stack(struct timed_thread *thread, uint64_t time)
{
	struct stack_history *history = &thread->history[thread->state == THREAD_SLEEPING];
	uint64_t ns = time - thread->began;
	bool is_peeked = (!thread->stack || thread->is_stack_estimated) && thread->peeked &&
			 thread->began <= thread->peek_began && thread->peek_ended <= time;

	if (is_peeked) {
		stack_set(&thread->stack, thread->peeked);
		thread->is_stack_estimated = false;
	}
	if (thread->stack) {
		if (!thread->is_stack_estimated)
			stack_history_add(history, thread->stack, ns, is_peeked);
		return;
	}
	stack_set(&thread->stack, stack_history_pick(history, ns));
	/* A thread is preempted where it runs. */
	if (!thread->stack && thread->state == THREAD_RUNNABLE)
		stack_set(&thread->stack, thread->last_sampled);
	thread->is_stack_estimated = thread->stack;
}

static void account(struct timed_threads *threads, struct timed_thread *thread, uint64_t time)
{
	pass_reading(threads, thread, time);
	if (time <= thread->since)
		return;

	uint64_t ns = time - thread->since;

	thread->since = time;
	if (thread->state == THREAD_RUNNING) {
		thread->unsampled_ns += threads->has_clock && !threads->is_paused ? ns : 0;
		return;
	}
	if (thread->state == THREAD_RUNNABLE) {
		thread->delay.explained += ns;
		if (++thread->delay.seen_count >= WAITS_PER_READING)
			list(threads, thread);
	}
	if (!thread->was_woken)
		find_stack(thread, time);
	if (threads->is_paused)
		return;

	struct wait_sum wait = { thread->stack, thread->state, thread->cpu, ns };

	threads->estimated_ns += thread->is_stack_estimated ? ns : 0;
	if (thread->state == THREAD_SLEEPING && threads->reads_delays)
		hold_sleep(threads, thread, wait, time);
	else
		write_wait(threads, thread, &wait, time);
}

void timed_thread_enter(struct timed_threads *threads, struct timed_thread *thread,
			enum thread_state state, uint64_t time)
{
	account(threads, thread, time);
	if (state == THREAD_RUNNING) {
		stack_set(&thread->stack, NULL);
		thread->is_stack_estimated = false;
	}
	thread->was_woken = thread->state == THREAD_SLEEPING && state == THREAD_RUNNABLE;
	thread->state = state;
	thread->began = thread->since;
	thread->is_guess = false;
}

uint64_t timed_thread_weigh(struct timed_threads *threads, struct timed_thread *thread,
			    uint64_t period, uint64_t time)
{
	if (threads->is_paused || thread->state != THREAD_RUNNING)
		return period;
	account(threads, thread, time);
	period = MIN(period, thread->unsampled_ns);
	thread->unsampled_ns -= period;
	return period;
}

void timed_thread_flush(struct timed_threads *threads, struct timed_thread *thread, uint64_t time)
{
	account(threads, thread, time);
	thread->delay.read_at = 0;
	timed_thread_settle(threads, thread);
	list(threads, thread);
	timed_thread_write_sums(threads, thread, time);
	if (thread->unsampled_ns)
		write_unsampled(threads, thread, time);
}

static void free_thread(void *value)
{
	struct timed_thread *thread = value;

	stack_set(&thread->stack, NULL);
	stack_set(&thread->peeked, NULL);
	stack_set(&thread->last_sampled, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(thread->history); i++)
		stack_history_clear(&thread->history[i]);
	while (thread->delay.sleep_count)
		stack_set(&thread->delay.sleeps[--thread->delay.sleep_count].wait.stack, NULL);
	free(thread->delay.sleeps);
	drop_sums(thread);
	free(thread->sums);
	free(thread);
}

void timed_thread_remove(struct timed_threads *threads, struct timed_thread *thread)
{
	map_remove(&threads->by_tid, thread->tid, 0);
	free_thread(thread);
}

struct timed_thread *timed_thread_add(struct timed_threads *threads, int32_t pid, int32_t tid,
				      enum thread_state state, uint64_t time)
{
	struct timed_thread *thread = map_get(&threads->by_tid, tid, 0);
	bool was_listed = thread && thread->delay.is_listed;

	if (thread)
		timed_thread_remove(threads, thread);
	thread = xcalloc(1, sizeof(*thread));
	*thread = (struct timed_thread){
		.pid = pid, .tid = tid, .state = state, .began = time, .since = time
	};
	map_put(&threads->by_tid, tid, 0, thread);
	thread->delay.is_listed = was_listed;
	list(threads, thread);
	return thread;
}

struct timed_thread *timed_threads_next(const struct timed_threads *threads, size_t *at)
{
	while (*at < threads->by_tid.capacity)
		if (threads->by_tid.slots[(*at)++].value)
			return threads->by_tid.slots[*at - 1].value;
	return NULL;
}

void timed_threads_remove_process(struct timed_threads *threads, int32_t pid)
{
	struct timed_thread *thread;

	/* A removal may move another thread into its place. */
	for (size_t at = 0; (thread = timed_threads_next(threads, &at));) {
		if (thread->pid == pid) {
			timed_thread_flush(threads, thread, thread->since);
			timed_thread_remove(threads, thread);
			at--;
		}
	}
}

void timed_threads_clear(struct timed_threads *threads)
{
	map_clear(&threads->by_tid, free_thread);
	free(threads->listed);
	free(threads->out.data);
}
