/* test_bpf_load.c: libevspec-bpf as a tracer calls it, also when memory or descriptors run out. */
#include "loader.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define THREADS 4

static struct evspec_ctx *ctx;

/* The linker sends the libraries' allocations here. The one that counts this down to 0 fails. */
static _Thread_local long allocations_left;

static bool must_fail(void)
{
	if (!allocations_left || --allocations_left)
		return false;
	errno = ENOMEM;
	return true;
}

#define WRAP(type, name, parameters, arguments, failure)                                           \
	type __real_##name parameters;                                                             \
	type __wrap_##name parameters;                                                             \
	type __wrap_##name parameters                                                              \
	{                                                                                          \
		return must_fail() ? (failure) : __real_##name arguments;                          \
	}

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)

struct run {
	struct evspec_list *list;
	struct evspec_bpf *bpf;
	struct evspec_counters *counters;
	struct evspec_diag *diag;
};

static void resolve(struct run *run, const char *spec)
{
	EVSPEC_OPTS(evspec_resolve_opts, opts, .flags = EVSPEC_RESOLVE_OBJECTS);

	*run = (struct run){ 0 };
	assert_int_equal(evspec_resolve(ctx, spec, &opts, &run->list, NULL), 0);
}

static void load_and_open(struct run *run, const char *spec, const struct evspec_open_opts *opts)
{
	resolve(run, spec);
	assert_int_equal(evspec_bpf_load(run->list, NULL, &run->bpf, NULL), 0);
	assert_int_equal(evspec_bpf_watch(run->bpf, opts, NULL), 0);
	assert_int_equal(evspec_open(evspec_bpf_list(run->bpf), opts, &run->counters, NULL), 0);
}

static void end(struct run *run)
{
	evspec_counters_close(run->counters);
	evspec_bpf_free(run->bpf);
	evspec_list_free(run->list);
	evspec_diag_free(run->diag);
}

static void need_kernel(void)
{
	if (geteuid() || access("/sys/kernel/tracing/events/syscalls", F_OK)) {
		print_message("skipped: %s\n",
			      geteuid() ? "needs root"
					: "the kernel lacks system call tracepoints");
		skip();
	}
}

static void make_calls(long count)
{
	for (long i = 0; i < count; i++)
		syscall(SYS_getpgid, i);
}

static uint64_t runs_of(const struct run *run)
{
	const struct evspec_bpf_map *variable = evspec_bpf_find_map(run->bpf, "runs");
	uint64_t value = 0;

	assert_int_equal(variable->value_size, sizeof(value));
	assert_int_equal(bpf_map_lookup_elem(variable->fd, &(uint32_t){ 0 }, &value), 0);
	return value;
}

static uint64_t count_of(const struct run *run)
{
	struct evspec_count count;

	assert_int_equal(evspec_counters_read(run->counters, 0, &count), 0);
	return count.raw;
}

static int count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static void options_are_checked(void **state)
{
	struct {
		struct evspec_bpf_opts opts;
		uint64_t newer;
	} larger = { { .size = sizeof(larger) }, 1 };
	EVSPEC_OPTS(evspec_bpf_opts, unknown_flag, .flags = 1U << 31);
	struct run run;

	(void)state;
	resolve(&run, "cpu-clock");
	assert_int_equal(evspec_bpf_load(run.list, &larger.opts, &run.bpf, NULL), -E2BIG);
	assert_int_equal(evspec_bpf_load(run.list, &unknown_flag, &run.bpf, NULL), -EINVAL);
	assert_int_equal(evspec_bpf_load(run.list, &(struct evspec_bpf_opts){ 0 }, &run.bpf, NULL),
			 -EINVAL);
	larger.newer = 0;
	assert_int_equal(evspec_bpf_load(run.list, &larger.opts, &run.bpf, NULL), 0);
	assert_ptr_equal(evspec_bpf_list(run.bpf), run.list);
	assert_null(evspec_bpf_object(run.bpf, 0));
	assert_int_equal(evspec_bpf_printk_fd(run.bpf), -1);
	end(&run);
}

static void compiling_is_opt_in(void **state)
{
	struct run run;

	(void)state;
	resolve(&run, "source.c");
	assert_true(evspec_bpf_load(run.list, NULL, &run.bpf, &run.diag) < 0);
	assert_int_equal(evspec_diag_code(run.diag), EVSPEC_E_OBJECT_REFUSED);
	end(&run);
}

/* The fuzzer goes deeper. This keeps each bounds check in the ordinary run. */
static void a_damaged_object_never_crashes(void **state)
{
	int fd = open("legacy.o", O_RDONLY), refused = 0;
	struct evspec_bpf bpf = { 0 };
	struct run run;
	size_t size = 0;
	char *file = NULL;

	(void)state;
	resolve(&run, "legacy.o");
	assert_int_equal(evs_bpf_read_fd(fd, SIZE_MAX, &file, &size), 0);
	for (size_t i = 0; i < size; i++) {
		struct evs_object object = { .spec = evspec_list_object(run.list, 0) };

		file[i] ^= 0x41;
		refused += evs_object_examine(&bpf, &object, file, size, NULL) != 0;
		evs_object_free(&object);
		file[i] ^= 0x41;
	}
	assert_in_range(refused, size / 10, size - size / 10);
	free(file);
	close(fd);
	end(&run);
}

static void *call_in_thread(void *unused)
{
	make_calls(50);
	return unused;
}

static void a_program_serves_the_calling_thread(void **state)
{
	struct evspec_counters *foreign;
	struct evspec_list *other;
	pthread_t thread;
	struct run run;

	(void)state;
	need_kernel();
	load_and_open(&run, "keep.o/maps:chan.value[0...2]=1/", NULL);
	assert_int_equal(evspec_resolve(ctx, "dummy", NULL, &other, NULL), 0);
	assert_int_equal(evspec_open(other, NULL, &foreign, NULL), 0);
	assert_int_equal(evspec_bpf_attach(run.bpf, NULL, foreign, NULL), -EINVAL);
	evspec_counters_close(foreign);
	evspec_list_free(other);

	assert_int_equal(evspec_bpf_attach(run.bpf, NULL, run.counters, NULL), 0);
	evspec_counters_enable(run.counters);
	make_calls(10);
	pthread_create(&thread, NULL, call_in_thread, NULL);
	pthread_join(thread, NULL);
	evspec_counters_disable(run.counters);
	evspec_bpf_pause(run.bpf);
	make_calls(10);
	evspec_bpf_resume(run.bpf);
	make_calls(1);
	assert_int_equal(count_of(&run), 3);
	assert_int_equal(runs_of(&run), 11);
	assert_int_equal(evspec_bpf_missed_tasks(run.bpf), 0);
	assert_non_null(bpf_object__find_map_by_name(evspec_bpf_object(run.bpf, 0), "chan"));
	end(&run);
}

static void a_child_born_before_the_attach_is_followed(void **state)
{
	EVSPEC_OPTS(evspec_open_opts, opts, .flags = EVSPEC_OPEN_INHERIT);
	struct run run;
	int go[2];

	(void)state;
	need_kernel();
	load_and_open(&run, "keep.o/maps:chan.value[0]=1/", &opts);
	assert_int_equal(pipe(go), 0);

	pid_t child = fork();

	close(go[!child]);
	if (!child) {
		make_calls(read(go[0], &(char){ 0 }, 1) + 7);
		_exit(0);
	}
	assert_int_equal(evspec_bpf_attach(run.bpf, &opts, run.counters, NULL), 0);
	evspec_counters_enable(run.counters);
	close(go[1]);
	waitpid(child, NULL, 0);
	assert_int_equal(count_of(&run), 1);
	assert_int_equal(runs_of(&run), 7);
	end(&run);
}

static int messages;

static int count_message(enum libbpf_print_level level, const char *format, va_list args)
{
	(void)level, (void)format, (void)args;
	return __atomic_add_fetch(&messages, 1, __ATOMIC_RELAXED);
}

static void *load_unsafe(void *run)
{
	struct run *ours = run;

	evspec_bpf_load(ours->list, NULL, &ours->bpf, &ours->diag);
	return NULL;
}

static void threads_load_at_once_and_leave_libbpf_as_it_was(void **state)
{
	pthread_t threads[THREADS];
	struct run runs[THREADS];

	(void)state;
	need_kernel();

	libbpf_print_fn_t before = libbpf_set_print(count_message);

	for (int i = 0; i < THREADS; i++) {
		resolve(&runs[i], "unsafe.o");
		pthread_create(&threads[i], NULL, load_unsafe, &runs[i]);
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		assert_non_null(strstr(evspec_diag_detail(runs[i].diag), "; return *unchecked;"));
		end(&runs[i]);
	}
	assert_ptr_equal(libbpf_set_print(before), count_message);
	assert_int_equal(messages, 0);
}

/* Fails the first allocation, then the second, and so on, until the load gets through. */
static void fail_each_allocation(const char *spec, uint64_t flags)
{
	EVSPEC_OPTS(evspec_bpf_opts, opts, .flags = flags, .compiler = "./ready-compiler");
	int descriptors = count_descriptors();
	bool failed_one = true;

	for (long nth = 1; failed_one; nth++) {
		struct run run;

		resolve(&run, spec);
		allocations_left = nth;

		int error = evspec_bpf_load(run.list, &opts, &run.bpf, &run.diag);

		failed_one = !allocations_left;
		allocations_left = 0;
		/* Only the sweep, which is a courtesy, may swallow a failure. */
		if (error)
			assert_int_equal(evspec_diag_code(run.diag), EVSPEC_E_NO_MEMORY);
		assert_true(failed_one ? !error || error == -ENOMEM : !error && nth > 20);
		end(&run);
		assert_int_equal(count_descriptors(), descriptors);
	}
}

static void each_allocation_may_fail(void **state)
{
	(void)state;
	need_kernel();
	fail_each_allocation("legacy.o/maps:first.value[1]=1/", 0);
	fail_each_allocation("unlicensed.o/maps:runs.value=1/", 0);
	fail_each_allocation("fields.o", 0);
	fail_each_allocation("side_effect.o", 0);
	fail_each_allocation("source.c", EVSPEC_BPF_COMPILE);
	if (!access("/sys/kernel/tracing/uprobe_events", F_OK))
		fail_each_allocation("large_mallocs.o", 0);
}

static void each_descriptor_may_be_the_last(void **state)
{
	EVSPEC_OPTS(evspec_bpf_opts, opts, .flags = EVSPEC_BPF_PRINTK);
	struct rlimit usual;
	int error = -1;

	(void)state;
	need_kernel();
	getrlimit(RLIMIT_NOFILE, &usual);
	for (int descriptors = count_descriptors(), most = 3; error; most++) {
		struct run run;

		resolve(&run, "unlicensed.o");
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, usual.rlim_max });
		error = evspec_bpf_load(run.list, &opts, &run.bpf, &run.diag);
		if (!error)
			error = evspec_bpf_watch(run.bpf, NULL, &run.diag);
		setrlimit(RLIMIT_NOFILE, &usual);
		assert_true(!error == !run.diag && most < 100);
		end(&run);
		assert_int_equal(count_descriptors(), descriptors);
	}
}

/* In a namespace of our own, so that the machine stays as it is. */
static void mount_tracefs(void)
{
	if (!geteuid() && access("/sys/kernel/tracing/events", F_OK) && !unshare(CLONE_NEWNS) &&
	    !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options_are_checked),
		cmocka_unit_test(compiling_is_opt_in),
		cmocka_unit_test(a_damaged_object_never_crashes),
		cmocka_unit_test(a_program_serves_the_calling_thread),
		cmocka_unit_test(a_child_born_before_the_attach_is_followed),
		cmocka_unit_test(threads_load_at_once_and_leave_libbpf_as_it_was),
		cmocka_unit_test(each_allocation_may_fail),
		cmocka_unit_test(each_descriptor_may_be_the_last),
	};
	const char *build = getenv("BUILD");

	mount_tracefs();
	if (chdir(build ? build : "build") || chdir("tests/bpf") ||
	    evspec_ctx_new(NULL, &ctx, NULL))
		return 1;

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	evspec_ctx_unref(ctx);
	return failures;
}
