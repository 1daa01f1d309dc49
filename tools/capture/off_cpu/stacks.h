/* stacks.h: the stacks that threads wait in, and a stand-in for one that was not seen. */
#ifndef TOOL_CAPTURE_OFF_CPU_STACKS_H
#define TOOL_CAPTURE_OFF_CPU_STACKS_H

#include "common/map.h"

#include <stdbool.h>

/* Equal chains share one, so that they can be compared by address. */
struct stack {
	struct map *table;
	uint64_t hash;
	size_t users, length;
	uint64_t chain[]; /* as in a sample: a mark, then at least one address */
};

/* Gives the caller one use of it. NULL if the chain has no address. */
struct stack *stack_of(struct map *table, const uint64_t *chain, size_t length);
/* Ends the use of what `place` had, and begins one of `stack`. Either may be NULL. */
void stack_set(struct stack **place, struct stack *stack);

/* Waits under 128 µs, and then one class for each factor of 4. */
#define LENGTH_CLASSES 8

/* The last stacks that one thread was seen to wait in, in one state. It starts as zeros. */
struct stack_history {
	struct recent_waits *classes[LENGTH_CLASSES];
};

/* `by_chance` says that the wait was found by a look at some moment, and not as it began. */
void stack_history_add(struct stack_history *history, struct stack *stack, uint64_t ns,
		       bool by_chance);
/* Lends the stack of a wait of like length, or gives NULL. Over many calls, each stack gets the
 * share of time that it had among the waits that were seen. */
struct stack *stack_history_pick(struct stack_history *history, uint64_t ns);
void stack_history_clear(struct stack_history *history);

#endif
