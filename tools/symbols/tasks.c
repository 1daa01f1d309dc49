/* tasks.c: the threads and processes of a recording, as they fork, exec and exit. */
#include "symbols/tasks.h"

#include "common/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void free_thread(void *value)
{
	struct thread *thread = value;

	if (!--thread->process->threads) {
		space_release(&thread->process->space);
		free(thread->process);
	}
	free(thread);
}

static void remove_thread(struct tasks *tasks, int32_t tid)
{
	struct thread *thread = map_get(&tasks->threads, tid, 0);

	if (!thread)
		return;

	struct process *process = thread->process;

	if (process->threads == 1 && map_get(&tasks->processes, process->pid, 0) == process)
		map_remove(&tasks->processes, process->pid, 0);
	map_remove(&tasks->threads, tid, 0);
	free_thread(thread);
	tasks->last = NULL;
}

/* perf's names for threads that have none. */
static const struct name *default_comm(struct tasks *tasks, int32_t tid)
{
	char text[sizeof(":-2147483648")];

	snprintf(text, sizeof(text), ":%d", tid);
	return name_of(tasks->names, tid ? text : "swapper");
}

/* Takes the place of any earlier thread with this id. `comm` may be NULL. */
static struct thread *add_thread(struct tasks *tasks, int32_t pid, int32_t tid,
				 const struct name *comm)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));

	remove_thread(tasks, tid);
	thread->tid = tid;
	thread->comm = comm ? comm : default_comm(tasks, tid);
	thread->process = map_get(&tasks->processes, pid, 0);
	if (!thread->process) {
		thread->process = xcalloc(1, sizeof(*thread->process));
		thread->process->pid = pid;
		map_put(&tasks->processes, pid, 0, thread->process);
	}
	thread->process->threads++;
	map_put(&tasks->threads, tid, 0, thread);
	return thread;
}

struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
	struct thread *thread = tasks->last;

	if (!thread || thread->tid != tid)
		thread = map_get(&tasks->threads, tid, 0);
	/* Late in its exit, a thread may have lost its pid. */
	if (!thread || (thread->process->pid != pid && pid != -1))
		thread = add_thread(tasks, pid, tid, NULL);
	tasks->last = thread;
	return thread;
}

void tasks_fork(struct tasks *tasks, int32_t pid, int32_t tid, int32_t parent_pid,
		int32_t parent_tid, bool inherits_mappings)
{
	const struct thread *parent = map_get(&tasks->threads, parent_tid, 0);

	if (tid == parent_tid)
		return;
	if (parent && parent->process->pid != parent_pid)
		parent = NULL;
	/* A new process, though threads of an earlier one with its pid may still be kept. */
	if (pid == tid && pid != parent_pid)
		map_remove(&tasks->processes, pid, 0);

	bool is_named = parent && parent->comm != default_comm(tasks, parent_tid);
	struct thread *child = add_thread(tasks, pid, tid, is_named ? parent->comm : NULL);
	const struct process *origin = map_get(&tasks->processes, parent_pid, 0);

	if (origin && pid == tid && pid != parent_pid && inherits_mappings) {
		space_copy(&child->process->space, &origin->space);
		child->process->program = origin->program;
	}
}

void tasks_rename(struct tasks *tasks, int32_t pid, int32_t tid, const char *comm, bool by_exec)
{
	struct thread *thread = tasks_thread(tasks, pid, tid);
	struct process *process = thread->process;

	thread->comm = name_of(tasks->names, comm);
	if (!by_exec)
		return;
	/* A thread that execs takes over the id of its leader, whose exit has been recorded. */
	thread->exit_number = 0;
	/* Until execve() returns, stacks still lead into the old program. */
	space_begin_exec(&process->space);
	process->program = NULL;
}

void process_runs(struct process *process)
{
	space_end_exec(&process->space);
}

void tasks_exit(struct tasks *tasks, int32_t tid)
{
	struct thread *thread = map_get(&tasks->threads, tid, 0);

	if (!thread)
		return;
	thread->exit_number = ++tasks->exits;

	int32_t *slot = &tasks->exited[tasks->exits % EXITED_KEPT];
	const struct thread *oldest = map_get(&tasks->threads, *slot, 0);

	if (oldest && oldest->exit_number && oldest->exit_number + EXITED_KEPT == tasks->exits)
		remove_thread(tasks, *slot);
	*slot = tid;
}

void tasks_sweep(struct tasks *tasks)
{
	int32_t *gone = NULL;
	size_t gone_count = 0;

	for (size_t i = 0; i < tasks->threads.capacity; i++) {
		struct thread *thread = tasks->threads.slots[i].value;

		if (!thread)
			continue;
		if (thread->exit_number && thread->exit_number <= tasks->exits_at_sweep) {
			APPEND(gone, gone_count) = thread->tid;
			continue;
		}
		thread->comm = name_of(tasks->names, thread->comm->text);
		/* The record of its exit may have been lost. */
		if (!thread->exit_number && thread->tid > 0 && kill(thread->tid, 0) &&
		    errno == ESRCH)
			thread->exit_number = ++tasks->exits;
	}
	while (gone_count)
		remove_thread(tasks, gone[--gone_count]);
	free(gone);
	tasks->exits_at_sweep = tasks->exits;
}

void tasks_release(struct tasks *tasks)
{
	map_clear(&tasks->threads, free_thread);
	map_clear(&tasks->processes, NULL);
}
