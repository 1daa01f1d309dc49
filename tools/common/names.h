/* names.h: one copy of each name, so that names compare by address and are escaped once. */
#ifndef TOOL_SYMBOLS_NAMES_H
#define TOOL_SYMBOLS_NAMES_H

#include "common/map.h"

struct name {
	const char *shown; /* as printable() gives it, unless name_show_as() was called */
	size_t shown_length;
	const struct name *stands_for; /* the last name that was shown as this one */
	char text[];
};

/* The name lives until map_clear(names, free). */
const struct name *name_of(struct map *names, const char *text);
/* Both are of one map. The name keeps its text. */
void name_show_as(const struct name *name, const struct name *other);

uint64_t hash_text(const char *text);

#endif
