/* test_wait_stacks.c: the stacks that stand in for those of waits that were not seen. */
#include "capture/off_cpu/stacks.h"

#include <linux/perf_event.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct map table;

static struct stack *stack_at(uint64_t address)
{
	return stack_of(&table, (const uint64_t[]){ PERF_CONTEXT_USER, address }, 2);
}

static void release(struct stack_history *history, struct stack *first, struct stack *second)
{
	stack_history_clear(history);
	stack_set(&first, NULL);
	stack_set(&second, NULL);
	assert_int_equal(table.count, 0);
	map_clear(&table, NULL);
}

static void shares_are_of_time_and_not_of_calls(void **state)
{
	struct stack *slow = stack_at(1), *fast = stack_at(2);
	struct stack_history history = { 0 };
	size_t slow_picks = 0;

	(void)state;
	for (int i = 0; i < 100; i++)
		stack_history_add(&history, i % 4 ? fast : slow, i % 4 ? 5000 : 60000, false);
	for (int i = 0; i < 10000; i++)
		slow_picks += stack_history_pick(&history, 7000) == slow;
	assert_in_range(slow_picks, 7900, 8100);
	assert_null(stack_history_pick(&history, 800000000));
	release(&history, slow, fast);
}

static void a_chance_look_stands_for_all_until_the_next(void **state)
{
	struct stack *before = stack_at(1), *now = stack_at(2);
	struct stack_history history = { 0 };

	(void)state;
	stack_history_add(&history, before, 1000000, true);
	stack_history_add(&history, now, 1000000, true);
	for (int i = 0; i < 10; i++)
		assert_ptr_equal(stack_history_pick(&history, 1000000), now);
	release(&history, before, now);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shares_are_of_time_and_not_of_calls),
		cmocka_unit_test(a_chance_look_stands_for_all_until_the_next),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
