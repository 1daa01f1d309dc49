/* memory.h: allocation for the tool, which exits with a message when memory runs out. */
#ifndef TOOL_MEMORY_H
#define TOOL_MEMORY_H

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `pointer`, the result of somebody's allocation, unless it is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Makes room for one more item in an array that starts as NULL and only ever grows this way. */
void *grow_for_one(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* APPEND(names, name_count) = "x"; */
#define APPEND(array, count)                                                                       \
	(*((array) = grow_for_one((array), (count), sizeof(__typeof__((array)[0]))),               \
	   &(array)[(count)++]))

#endif
