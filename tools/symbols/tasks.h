/* tasks.h: the threads and processes of a recording, as they fork, exec and exit. */
#ifndef TOOL_SYMBOLS_TASKS_H
#define TOOL_SYMBOLS_TASKS_H

#include "symbols/space.h"

/* A thread is still sampled for a moment after its exit record, so the latest are kept. */
#define EXITED_KEPT 1024

struct process {
	int32_t pid;
	size_t threads;
	struct space space;
	struct dso *program; /* the first file that it mapped to run, or NULL */
};

struct thread {
	int32_t tid;
	const struct name *comm;
	struct process *process;
	uint64_t exit_number; /* 0 while it lives */
};

/* Starts as zeros, but for `names`. */
struct tasks {
	struct map *names;
	struct map threads, processes;
	struct thread *last;
	uint64_t exits, exits_at_sweep;
	int32_t exited[EXITED_KEPT];
};

/* Makes one up if the recording has not told of it. Valid until the next call of any of these. */
struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid);

/* `inherits_mappings` is false for a record that only lists a process that was already running. */
void tasks_fork(struct tasks *tasks, int32_t pid, int32_t tid, int32_t parent_pid,
		int32_t parent_tid, bool inherits_mappings);
void tasks_rename(struct tasks *tasks, int32_t pid, int32_t tid, const char *comm, bool by_exec);
void tasks_exit(struct tasks *tasks, int32_t tid);
/* For system_sweep(), with a new map of names. */
void tasks_sweep(struct tasks *tasks);
void tasks_release(struct tasks *tasks);

/* The process is seen to run in user mode, so any exec is over. */
void process_runs(struct process *process);

#endif
