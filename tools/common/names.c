/* names.c: one copy of each name. */
#include "common/names.h"

#include "common/memory.h"

#include <evspec/diag.h>
#include <string.h>

/* FNV-1a. */
uint64_t hash_text(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return hash;
}

static struct name *name_new(const char *text)
{
	size_t size = strlen(text) + 1;
	size_t shown_size = evspec_escape(text, NULL, 0) + 1;
	struct name *name = xcalloc(1, sizeof(*name) + size + shown_size);
	char *shown = mempcpy(name->text, text, size);

	name->shown = shown;
	name->shown_length = evspec_escape(text, shown, shown_size);
	return name;
}

const struct name *name_of(struct map *names, const char *text)
{
	uint64_t hash = hash_text(text);
	uint64_t collisions = 0;
	struct name *name;

	for (; (name = map_get(names, hash, collisions)); collisions++)
		if (!strcmp(name->text, text))
			return name;
	name = name_new(text);
	map_put(names, hash, collisions, name);
	return name;
}

void name_show_as(const struct name *name, const struct name *other)
{
	((struct name *)name)->shown = other->shown;
	((struct name *)name)->shown_length = other->shown_length;
	((struct name *)other)->stands_for = name;
}
