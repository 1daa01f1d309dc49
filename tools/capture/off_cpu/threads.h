/* threads.h: follow each thread from state to state, and write a sample for the time in each. */
#ifndef TOOL_CAPTURE_OFF_CPU_THREADS_H
#define TOOL_CAPTURE_OFF_CPU_THREADS_H

#include "capture/events.h"
#include "capture/off_cpu/stacks.h"
#include "common/bytes.h"
#include "common/thread_state.h"

/* Where wake-ups are not traced, the kernel's total of a thread's waits for a CPU tells how much of
 * its last sleeps was such a wait. They are held until the records reach the next reading. */
struct run_delay {
	uint64_t explained; /* the last reading, and the waits for a CPU that were seen since */
	bool is_known;	    /* there was such a reading, and no sleep has been passed over since */
	uint64_t reading, read_at; /* one that the records have yet to reach, or zeros */
	size_t seen_count;	   /* of the waits in `explained` */
	struct held_sleep *sleeps;
	size_t sleep_count;
	bool is_listed;
	/* By how much the kernel found its last waits longer than the records, and their number. */
	int64_t skew_ns, skew_count;
};

struct timed_thread {
	int32_t pid, tid, cpu;
	enum thread_state state;
	bool is_guess;	       /* /proc gave the state, and no record has since */
	bool was_woken;	       /* it is runnable, in the stack that it slept in */
	uint64_t began, since; /* the state began; its time is accounted for up to `since` */
	struct stack *stack;   /* of this wait, or of the one that is about to begin */
	bool is_stack_estimated;

	/* The last look at its stack, which counts if one wait lasted all through it. */
	struct stack *peeked;
	uint64_t peek_began, peek_ended;

	struct stack *last_sampled;	 /* on a CPU */
	struct stack_history history[2]; /* runnable, sleeping */
	struct run_delay delay;
	uint64_t unsampled_ns;
	struct wait_sum *sums;
	size_t sum_count;
};

/* It starts as zeros, but for `events`. Times go forwards from call to call. */
struct timed_threads {
	const struct events *events;
	bool has_clock; /* a sampled one, which the time on a CPU is held against */
	bool is_paused; /* threads are followed, but their time does not count */
	bool reads_delays;
	struct map by_tid;
	int32_t *listed; /* threads whose run delay is to be read, or has just been */
	size_t listed_count;
	struct bytes out;  /* the samples */
	uint64_t earliest; /* that the order of rounds lets a sample's time be */
	uint64_t estimated_ns;
};

/* It takes the place of any thread of that id. */
struct timed_thread *timed_thread_add(struct timed_threads *threads, int32_t pid, int32_t tid,
				      enum thread_state state, uint64_t time);
/* Frees it. What was not written by timed_thread_flush() is dropped. */
void timed_thread_remove(struct timed_threads *threads, struct timed_thread *thread);
/* Writes what they hold first, but nothing of their present states. */
void timed_threads_remove_process(struct timed_threads *threads, int32_t pid);

/* Ends the thread's state, whose time it accounts for, and begins another. */
void timed_thread_enter(struct timed_threads *threads, struct timed_thread *thread,
			enum thread_state state, uint64_t time);
/* For a sample of the clock: takes up to `period` of the time that the thread has run and that no
 * sample has had, and returns that. The kernel's timer favours some threads that switch often. */
uint64_t timed_thread_weigh(struct timed_threads *threads, struct timed_thread *thread,
			    uint64_t period, uint64_t time);
/* For a listed thread, once the records have reached `time`. If not, it is listed no more. */
bool timed_thread_wants_delay(struct timed_threads *threads, struct timed_thread *thread,
			      uint64_t time);
/* Writes the sleeps that it holds. Without a reading, all of them counts as sleeping. */
void timed_thread_settle(struct timed_threads *threads, struct timed_thread *thread);
/* Writes the sums of its short waits. */
void timed_thread_write_sums(struct timed_threads *threads, struct timed_thread *thread,
			     uint64_t time);
/* Writes all its time up to `time`, a wait that goes on included. */
void timed_thread_flush(struct timed_threads *threads, struct timed_thread *thread, uint64_t time);

/* Any order will do. NULL after the last; `at` starts as 0. No thread may be added or removed. */
struct timed_thread *timed_threads_next(const struct timed_threads *threads, size_t *at);
void timed_threads_clear(struct timed_threads *threads);

#endif
