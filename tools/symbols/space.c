/* space.c: what is mapped where in one address space. */
#include "symbols/space.h"

#include "common/memory.h"

#include <stdlib.h>

static void mark_changed(struct space *space)
{
	static uint64_t last_version;

	space->version = ++last_version;
}

static size_t first_ending_after(const struct space *space, uint64_t address)
{
	size_t low = 0, high = space->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct mapping *space_from(const struct space *space, uint64_t address)
{
	size_t i = first_ending_after(space, address);

	return i < space->count ? &space->mappings[i] : NULL;
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_from(space, address);

	return mapping && mapping->start <= address && mapping->dso ? mapping : NULL;
}

/* Puts `count` pieces in the place of the mappings from `first` up to `last`. */
static void replace_range(struct space *space, size_t first, size_t last,
			  const struct mapping *pieces, size_t count)
{
	size_t behind = space->count - last;

	while (space->count < first + count + behind)
		APPEND(space->mappings, space->count) = (struct mapping){ 0 };
	memmove(&space->mappings[first + count], &space->mappings[last], behind * sizeof(*pieces));
	memcpy(&space->mappings[first], pieces, count * sizeof(*pieces));
	space->count = first + count + behind;
}

void space_map(struct space *space, struct mapping mapping)
{
	size_t first = first_ending_after(space, mapping.start);
	size_t last = first, count = 0;
	struct mapping pieces[3];

	if (mapping.end <= mapping.start)
		return;
	while (last < space->count && space->mappings[last].start < mapping.end)
		last++;
	if (last > first && space->mappings[first].start < mapping.start) {
		pieces[count] = space->mappings[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (last > first && space->mappings[last - 1].end > mapping.end) {
		struct mapping *rest = &pieces[count++];

		*rest = space->mappings[last - 1];
		rest->place += mapping.end - rest->start;
		rest->start = mapping.end;
	}
	replace_range(space, first, last, pieces, count);
	mark_changed(space);
}

void space_copy(struct space *to, const struct space *from)
{
	to->count = 0;
	for (size_t i = 0; i < from->count; i++)
		APPEND(to->mappings, to->count) = from->mappings[i];
	to->version = from->version;
}

void space_drop_before_exec(struct space *space)
{
	size_t kept = 0;

	for (size_t i = 0; i < space->count; i++)
		if (!space->mappings[i].before_exec)
			space->mappings[kept++] = space->mappings[i];
	space->count = kept;
	mark_changed(space);
}
