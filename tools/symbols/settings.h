/* settings.h: where to look for symbols, and how to show them. */
#ifndef TOOL_SYMBOLS_SETTINGS_H
#define TOOL_SYMBOLS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

struct symbol_settings {
	const char *symfs;    /* goes in front of recorded paths; "" for none */
	const char *kallsyms; /* or NULL, as is the next */
	const char *vmlinux;
	bool debuginfod;
	bool demangle;
	bool inlines;
	size_t max_stack;
};

#endif
