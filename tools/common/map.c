/* map.c: open addressing with linear probing, at most half full. */
#include "common/map.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 16

static size_t home_of(const struct map *map, uint64_t a, uint64_t b)
{
	uint64_t hash = a * UINT64_C(0x9e3779b97f4a7c15) + b * UINT64_C(0xd6e8feb86659fd93);

	/* Only the top bits of a product depend on all of the key. */
	return hash >> (__builtin_clzll(map->capacity) + 1);
}

/* The key's slot, or the free one where it belongs. */
static inline struct map_slot *find_slot(const struct map *map, uint64_t a, uint64_t b)
{
	size_t i = home_of(map, a, b);

	while (map->slots[i].value && (map->slots[i].a != a || map->slots[i].b != b))
		i = (i + 1) & (map->capacity - 1);
	return &map->slots[i];
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
	map->slots = xreallocarray(NULL, map->capacity, sizeof(*map->slots));
	/* calloc() leaves fresh pages alone, and each would fault when read and again when written.
	 */
	explicit_bzero(map->slots, map->capacity * sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*find_slot(map, old.slots[i].a, old.slots[i].b) = old.slots[i];
	free(old.slots);
}

void *map_get(const struct map *map, uint64_t a, uint64_t b)
{
	return map->count ? find_slot(map, a, b)->value : NULL;
}

void map_put(struct map *map, uint64_t a, uint64_t b, void *value)
{
	if (2 * map->count >= map->capacity)
		grow(map);

	struct map_slot *slot = find_slot(map, a, b);

	map->count += !slot->value;
	*slot = (struct map_slot){ a, b, value };
}

void map_remove(struct map *map, uint64_t a, uint64_t b)
{
	if (!map_get(map, a, b))
		return;

	size_t mask = map->capacity - 1;
	size_t hole = find_slot(map, a, b) - map->slots;

	/* Close the hole, or it would hide the keys that probed past it. */
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		size_t home = home_of(map, map->slots[i].a, map->slots[i].b);

		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
}

void map_clear(struct map *map, void (*release)(void *value))
{
	for (size_t i = 0; release && i < map->capacity; i++)
		if (map->slots[i].value)
			release(map->slots[i].value);
	free(map->slots);
	*map = (struct map){ 0 };
}
