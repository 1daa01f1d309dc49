/* map.h: a hash map from a pair of numbers to a pointer. A map of zeros is empty. */
#ifndef TOOL_MAP_H
#define TOOL_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uint64_t a, b;
	void *value; /* NULL in a free slot */
};

struct map {
	struct map_slot *slots;
	size_t capacity; /* 0, or a power of two */
	size_t count;
};

/* Returns NULL if the key is not there. */
void *map_get(const struct map *map, uint64_t a, uint64_t b);
/* Adds or replaces. `value` is not NULL. */
void map_put(struct map *map, uint64_t a, uint64_t b, void *value);
void map_remove(struct map *map, uint64_t a, uint64_t b);
/* Empties the map, and gives each value to `release` unless that is NULL. */
void map_clear(struct map *map, void (*release)(void *value));

#endif
