/* memory.c: allocation for the tool, which exits with a message when memory runs out. */
#include "common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocated(void *pointer)
{
	if (pointer)
		return pointer;
	fputs("error: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return allocated(reallocarray(array, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	return allocated(length < 0 ? NULL : text);
}

void *grow_for_one(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it needs no variable. */
	if (array && (count & (count - 1)))
		return array;
	return xreallocarray(array, count * 2, size);
}
