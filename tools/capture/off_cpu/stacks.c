/* stacks.c: keep each stack once, and remember the last ones of a thread. */
#include "capture/off_cpu/stacks.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CLASS_NS 128000
#define RECENT_WAITS   64

/* A ring that picks go round, from the newest backwards, staying at each for as long as it lasted.
 */
struct recent_waits {
	struct {
		struct stack *stack;
		uint64_t ns;
	} items[RECENT_WAITS];
	size_t count, newest, picked;
	uint64_t picked_ns; /* that were given to `picked` */
};

struct stack *stack_of(struct map *table, const uint64_t *chain, size_t length)
{
	size_t size = length * sizeof(*chain);
	uint64_t hash = 0;

	if (length < 2)
		return NULL;
	for (size_t i = 0; i < length; i++)
		hash = (hash ^ hash >> 29 ^ chain[i]) * UINT64_C(0x9e3779b97f4a7c15);

	struct stack *stack = map_get(table, hash, length);

	if (!stack || memcmp(stack->chain, chain, size) != 0) {
		stack = xcalloc(1, sizeof(*stack) + size);
		*stack = (struct stack){ .table = table, .hash = hash, .length = length };
		memcpy(stack->chain, chain, size);
		map_put(table, hash, length, stack);
	}
	stack->users++;
	return stack;
}

void stack_set(struct stack **place, struct stack *stack)
{
	struct stack *old = *place;

	*place = stack;
	if (stack)
		stack->users++;
	if (old && !--old->users) {
		map_remove(old->table, old->hash, old->length);
		free(old);
	}
}

static size_t class_of(uint64_t ns)
{
	size_t class = 0;

	for (uint64_t limit = FIRST_CLASS_NS; ns >= limit && class + 1 < LENGTH_CLASSES; limit *= 4)
		class += 1;
	return class;
}

static void forget(struct recent_waits *recent)
{
	while (recent->count)
		stack_set(&recent->items[--recent->count].stack, NULL);
}

void stack_history_add(struct stack_history *history, struct stack *stack, uint64_t ns,
		       bool by_chance)
{
	struct recent_waits **place = &history->classes[class_of(ns)];
	struct recent_waits *recent = *place = *place ?: xcalloc(1, sizeof(*recent));

	/* Chance has already favoured the longer waits, so this one stands for all until the next.
	 */
	if (by_chance)
		forget(recent);
	recent->newest = recent->count < RECENT_WAITS ? recent->count++
						      : (recent->newest + 1) % RECENT_WAITS;
	stack_set(&recent->items[recent->newest].stack, stack);
	recent->items[recent->newest].ns = ns + 1;
	recent->picked = recent->newest;
	recent->picked_ns = 0;
}

struct stack *stack_history_pick(struct stack_history *history, uint64_t ns)
{
	struct recent_waits *recent = history->classes[class_of(ns)];

	if (!recent)
		return NULL;
	while (recent->picked_ns >= recent->items[recent->picked].ns) {
		recent->picked_ns -= recent->items[recent->picked].ns;
		recent->picked = (recent->picked ?: recent->count) - 1;
	}
	recent->picked_ns += ns;
	return recent->items[recent->picked].stack;
}

void stack_history_clear(struct stack_history *history)
{
	for (size_t i = 0; i < LENGTH_CLASSES; i++) {
		if (history->classes[i])
			forget(history->classes[i]);
		free(history->classes[i]);
		history->classes[i] = NULL;
	}
}
