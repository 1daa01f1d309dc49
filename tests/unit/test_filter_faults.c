/* test_filter_faults.c: run out of memory and descriptors at each step from text to counts. The
 * call must give an error and leak nothing, and the next one must work. */
#include "support/faults.h"

#include <errno.h>
#include <evspec/bpf_filter.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

static int parse(const char *text, struct evspec_diag **diag)
{
	const char *texts[] = { "cpu >= 0", text };
	struct evspec_filter *filter = NULL;
	int error = evspec_filter_parse_all(texts, 2, &filter, diag);

	assert_true(!error == !!filter);
	evspec_filter_free(filter);
	return error;
}

static int load(const char *text, struct evspec_diag **diag)
{
	struct evspec_bpf_filter *loaded = NULL;
	struct evspec_filter *filter = NULL;
	uint64_t kept, dropped;
	int error = evspec_filter_parse(text, &filter, diag);

	if (!error)
		error = evspec_bpf_filter_load(filter, &loaded, diag);
	if (!error)
		error = evspec_bpf_filter_counts(loaded, &kept, &dropped);
	evspec_bpf_filter_free(loaded);
	evspec_filter_free(filter);
	return error;
}

static void fail_each_allocation(int (*run)(const char *, struct evspec_diag **), const char *text,
				 int expected)
{
	int descriptors = count_descriptors();

	for (size_t n = 1;; n++) {
		struct evspec_diag *diag = NULL;

		faults_reset();
		faults.failing_allocation = n;

		int error = run(text, &diag);

		evspec_diag_free(diag);
		assert_int_equal(faults.live_blocks, 0);
		if (faults.allocations < n) {
			assert_true(n > 2);
			assert_int_equal(error, expected);
			break;
		}
		/* A diagnostic that loses a part to the failure still tells of the mistake. */
		assert_true(error == -ENOMEM || (expected && error == expected));
	}
	faults_reset();
	assert_int_equal(count_descriptors(), descriptors);
}

/* An arena allocates in chunks: each length of padding moves the chunk's end to another call. */
static void parsing_without_memory(void **state)
{
	static const struct {
		const char *text;
		int error;
	} cases[] = {
		{ "!(uid == 'root' || mem_op == load), !ip > 1 && cpu & 1", 0 },
		{ "cpu == 1, peroid > 1", -ENOENT },
		{ "cpu == 1, mem_op == laod", -ENOENT },
		{ "cpu == 1, cpu = 1", -EINVAL },
	};
	char text[2200];

	(void)state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		for (int padding = 0; padding < 2100; padding += 4) {
			snprintf(text, sizeof(text), "%*s%s", padding, "", cases[i].text);
			fail_each_allocation(parse, text, cases[i].error);
		}
	}
}

static void need_root(void)
{
	if (geteuid()) {
		print_message("skipped: needs root\n");
		skip();
	}
}

/* It runs first, since libbpf probes the kernel only once in a process. */
static void loading_without_descriptors(void **state)
{
	int descriptors = count_descriptors(), error = -1;
	struct rlimit usual;

	(void)state;
	need_root();
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
	for (rlim_t limit = 3; error && limit < 64; limit++) {
		struct evspec_diag *diag = NULL;

		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit, usual.rlim_max });
		error = load("ip > 0", &diag);
		setrlimit(RLIMIT_NOFILE, &usual);
		assert_true(error || limit > 3);
		if (error)
			assert_string_equal(evspec_code_name(evspec_diag_code(diag)), "resource");
		evspec_diag_free(diag);
		assert_int_equal(count_descriptors(), descriptors);
	}
	assert_int_equal(error, 0);
}

static void loading_without_memory(void **state)
{
	(void)state;
	need_root();
	fail_each_allocation(load, "uid == root || gid == root", 0);
	fail_each_allocation(load, "uid == no.such", -ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(loading_without_descriptors),
		cmocka_unit_test(loading_without_memory),
		cmocka_unit_test(parsing_without_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
