/* test_filter_births.c: a child that is born while the events are being opened must be noticed. */
#include "events/filter_births.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static pid_t start_child(void)
{
	pid_t child = fork();

	if (!child)
		_exit(pause());
	assert_true(child > 0);
	return child;
}

static void only_a_child_born_during_the_watch_counts(void **state)
{
	int self = getpid();
	EVSPEC_OPTS(evspec_open_opts, opts, .flags = EVSPEC_OPEN_INHERIT, .tasks = &self,
		    .task_count = 1);
	struct filter_births births = { 0 };
	bool seen[3];
	pid_t children[2];

	(void)state;
	if (geteuid()) {
		print_message("skipped: needs root\n");
		skip();
	}
	children[0] = start_child();
	seen[0] = filter_births_watch(&births, &opts) || filter_births_end(&births);
	seen[1] = !filter_births_watch(&births, &opts);
	children[1] = start_child();
	seen[1] &= filter_births_end(&births);
	seen[2] = filter_births_watch(&births, &opts) || filter_births_end(&births);
	for (int i = 0; i < 2; i++) {
		kill(children[i], SIGKILL);
		waitpid(children[i], NULL, 0);
	}
	assert_false(seen[0]);
	assert_true(seen[1]);
	assert_false(seen[2]);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		only_a_child_born_during_the_watch_counts) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
