/* test_sweep.c: a system that is swept keeps what lives, and does not grow with what has ended. */
#include "common/memory.h"
#include "symbols/sweep.h"

#include <linux/perf_event.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

/* Above any that the kernel gives, so none of these is alive. */
#define FIRST_PID (1 << 23)
#define PAGE	  4096

static const struct origin origin;
static const struct symbol_settings settings = { .symfs = "" };

static void count_forgotten(void *count, const struct dso *dso)
{
	(void)dso;
	++*(size_t *)count;
}

static void update(struct system *system, struct evspec_record record, int32_t pid)
{
	record.pid = record.tid = pid;
	system_update(system, &record);
}

static void map_page(struct system *system, int32_t pid, uint64_t start, const char *path)
{
	update(system,
	       (struct evspec_record){ .type = PERF_RECORD_MMAP2,
				       .start = start,
				       .length = PAGE,
				       .name = path,
				       .is_executable = true },
	       pid);
}

/* With a name, a file and JIT code of its own. */
static void start_process(struct system *system, int32_t pid)
{
	char *path = xasprintf("/jit-%d.dump", pid);

	update(system, (struct evspec_record){ .type = PERF_RECORD_FORK }, pid);
	update(system,
	       (struct evspec_record){ .type = PERF_RECORD_COMM, .name = path, .is_exec = true },
	       pid);
	map_page(system, pid, PAGE, path);
	map_page(system, pid, 2 * PAGE, "//anon");
	free(path);
}

static size_t entries_of(const struct system *system)
{
	return system->dsos.names->count + system->dsos.by_path.count + system->dsos.jits.count +
	       system->tasks.threads.count + system->tasks.processes.count;
}

static void what_has_ended_is_let_go(void **state)
{
	struct map names = { 0 };
	struct system system;
	size_t forgotten = 0;

	(void)state;
	system_init(&system, &origin, &settings, &names);
	start_process(&system, getpid());
	system_sweep(&system, count_forgotten, &forgotten);

	size_t entries = entries_of(&system);

	for (int32_t pid = FIRST_PID; pid < FIRST_PID + 100; pid++) {
		start_process(&system, pid);
		/* The others' records were lost. */
		if (pid % 2)
			update(&system, (struct evspec_record){ .type = PERF_RECORD_EXIT }, pid);
	}
	system_sweep(&system, count_forgotten, &forgotten);
	assert_int_equal(forgotten, 0);
	system_sweep(&system, count_forgotten, &forgotten);
	assert_int_equal(forgotten, 2 * 100);
	assert_int_equal(entries_of(&system), entries);

	const struct thread *thread = tasks_thread(&system.tasks, getpid(), getpid());
	const struct dso *file = space_find(&thread->process->space, PAGE)->dso;

	assert_ptr_equal(thread->comm, file->path);
	assert_ptr_equal(dsos_get(&system.dsos, DSO_FILE, file->path->text, &file->identity), file);
	assert_non_null(space_find(&thread->process->space, 2 * PAGE)->dso->jit);
	system_release(&system);
	map_clear(&names, free);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(what_has_ended_is_let_go) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
