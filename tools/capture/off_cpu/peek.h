/* peek.h: a thread's state and stack as /proc shows them, without stopping it. */
#ifndef TOOL_CAPTURE_OFF_CPU_PEEK_H
#define TOOL_CAPTURE_OFF_CPU_PEEK_H

#include "capture/unwinding.h"
#include "common/thread_state.h"

/* It starts as zeros, but for the first two members. */
struct peeker {
	const struct plan *plan;
	const struct unwinding *unwinding;
	uint64_t scheduler_start, scheduler_end; /* of the kernel's code that waits; 0 if hidden */
	struct map kernel_functions;		 /* addresses, by a hash of their names */
	struct bytes chain, text, stack;
};

/* Reads the kernel's symbols. Only with `by_name` do peeks have the kernel's frames. */
void peeker_learn_kernel(struct peeker *peeker, bool by_name);
void peeker_clear(struct peeker *peeker);

/* Returns false if the thread has ended. One that runs counts as runnable. */
bool peek_state(struct peeker *peeker, int pid, int tid, enum thread_state *state, int *cpu);
/* How long it has waited for a CPU in all its life. Returns false if the kernel does not say. */
bool peek_run_delay(struct peeker *peeker, int pid, int tid, uint64_t *ns);
/* Leaves a call chain in `chain`. It is empty unless the thread sleeps, and we may see it. */
void peek_stack(struct peeker *peeker, int pid, int tid);

#endif
