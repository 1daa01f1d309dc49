/* test_bpf_faults.c: fail each allocation and each file operation of a load and its attaching in
 * turn. They must give an error or its usual result, and leave no block or descriptor behind. */
#include "support/bpf/fixture.h"
#include "support/faults.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define UPROBES "/sys/kernel/tracing/uprobe_events"

struct fault {
	size_t allocation;
	size_t operation;
	int error;
	size_t longest_read;
	bool attaches;
};

struct outcome {
	int error;
	bool met_fault;
	char text[1024]; /* the error's message, or the names of the events and maps */
};

static void describe(const struct run *run, char *text, size_t size)
{
	FILE *out = fmemopen(text, size, "w");
	const struct evspec_event *event;
	const struct evspec_bpf_map *map;

	if (run->diag)
		fputs(evspec_diag_message(run->diag), out);
	for (size_t i = 0; run->bpf && (event = evspec_list_get(evspec_bpf_list(run->bpf), i)); i++)
		fprintf(out, "%s ", evspec_event_name(event));
	for (size_t i = 0; run->bpf && (map = evspec_bpf_map(run->bpf, i)); i++)
		fprintf(out, "%s ", map->name);
	fclose(out);
}

static int attach_new(struct evspec_counters *counters, void *run)
{
	return evspec_bpf_attach_new(((struct run *)run)->bpf, NULL, counters, NULL);
}

static int open_and_attach(struct run *run)
{
	const int self = getpid();
	EVSPEC_OPTS(evspec_open_opts, opts, .tasks = &self, .task_count = 1, .prepare = attach_new,
		    .user = run);

	return evspec_bpf_watch(run->bpf, &opts, &run->diag)
		       ?: evspec_open(evspec_bpf_list(run->bpf), &opts, &run->counters, &run->diag)
		       ?: evspec_bpf_attach(run->bpf, &opts, run->counters, &run->diag);
}

static struct outcome load(const char *spec, struct fault fault)
{
	EVSPEC_OPTS(evspec_bpf_opts, opts, .flags = EVSPEC_BPF_COMPILE,
		    .compiler = "./ready-compiler");
	int descriptors = count_descriptors();
	struct outcome outcome;
	struct run run;

	/* A context keeps what it has read, which would hide operations and look like a leak. */
	evspec_ctx_unref(ctx);
	faults_reset();
	assert_int_equal(evspec_ctx_new(NULL, &ctx, NULL), 0);
	resolve(&run, spec);
	faults.allocations = faults.file_operations = 0;
	faults.failing_allocation = fault.allocation;
	faults.failing_operation = fault.operation;
	faults.error = fault.error;
	faults.longest_read = fault.longest_read;
	outcome.error = evspec_bpf_load(run.list, &opts, &run.bpf, &run.diag);
	if (!outcome.error && evspec_bpf_relays(run.bpf, 0))
		outcome.error = evspec_bpf_set_relay_filter(run.bpf, 0, "CPU == 0", &run.diag);
	if (!outcome.error && fault.attaches)
		outcome.error = open_and_attach(&run);
	outcome.met_fault =
		faults.allocations >= fault.allocation && faults.file_operations >= fault.operation;
	faults.failing_allocation = faults.failing_operation = 0;
	assert_true(!outcome.error == !run.diag);
	describe(&run, outcome.text, sizeof(outcome.text));
	end(&run);
	evspec_ctx_unref(ctx);
	assert_int_equal(faults.live_blocks, 0);
	assert_int_equal(count_descriptors(), descriptors);
	assert_int_equal(evspec_ctx_new(NULL, &ctx, NULL), 0);
	return outcome;
}

static void fail_each_allocation(const char *spec, bool attaches)
{
	struct outcome right = load(spec, (struct fault){ .attaches = attaches }), faulty;
	size_t nth = 0;

	assert_int_equal(right.error, 0);
	do {
		faulty = load(spec, (struct fault){ .allocation = ++nth, .attaches = attaches });
		/* The sweep, which is a courtesy, swallows a failure. */
		if (faulty.error)
			assert_int_equal(faulty.error, -ENOMEM);
		else
			assert_string_equal(faulty.text, right.text);
	} while (faulty.met_fault);
	assert_true(nth > 20);
}

static void fail_each_operation(const char *spec, int error)
{
	struct outcome right = load(spec, (struct fault){ .longest_read = 7 }), faulty;
	size_t nth = 0;

	assert_int_equal(right.error, 0);
	do {
		faulty = load(spec, (struct fault){ .operation = ++nth, .error = error });
		if (!faulty.error)
			assert_string_equal(faulty.text, right.text);
		else if (strstr(faulty.text, " has no ") || strstr(faulty.text, "damaged"))
			fail_msg("%s blames the wrong thing for errno %d: %s", spec, error,
				 faulty.text);
	} while (faulty.met_fault);
	assert_true(nth > 5);
}

static void each_allocation_may_fail(void **state)
{
	(void)state;
	need_kernel();
	fail_each_allocation("legacy.o/maps:first.value[1]=1/", false);
	fail_each_allocation("unlicensed.o/maps:runs.value=1/", false);
	fail_each_allocation("fields.o", false);
	fail_each_allocation("side_effect.o", false);
	fail_each_allocation("source.c", false);
	/* Only one, since the kernel is slow to detach. */
	fail_each_allocation("keep.o,sampler.o,faults/period=1000/", true);
}

static void each_file_operation_may_fail_or_come_up_short(void **state)
{
	(void)state;
	need_kernel();
	fail_each_operation("source.c", EINTR);
	fail_each_operation("source.c", EACCES);
	fail_each_operation("fields.o", EACCES);
}

static void each_step_of_a_uprobe_may_fail(void **state)
{
	(void)state;
	need_kernel();
	if (access(UPROBES, F_OK)) {
		print_message("skipped: the kernel lacks uprobes\n");
		skip();
	}
	fail_each_allocation("large_mallocs.o", false);
	fail_each_operation("large_mallocs.o", EINTR);
	fail_each_operation("large_mallocs.o", EACCES);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_allocation_may_fail),
		cmocka_unit_test(each_file_operation_may_fail_or_come_up_short),
		cmocka_unit_test(each_step_of_a_uprobe_may_fail),
		cmocka_unit_test(each_descriptor_may_be_the_last),
	};

	return cmocka_run_group_tests(tests, enter_objects, leave_objects);
}
