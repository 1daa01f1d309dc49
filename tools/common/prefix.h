/* prefix.h: test how a text begins. */
#ifndef TOOL_PREFIX_H
#define TOOL_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

#endif
