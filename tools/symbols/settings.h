/* settings.h: where to look for symbols, and how to show them. */
#ifndef TOOL_SYMBOLS_SETTINGS_H
#define TOOL_SYMBOLS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

/* How much of a C++ or Rust name is shown. The usual has template arguments, but no parameters. */
enum name_style { NAMES_USUAL, NAMES_SHORT, NAMES_FULL };

/* What tells frames apart. Each includes those before it. */
enum frame_detail { DETAIL_FUNCTIONS, DETAIL_ADDRESSES, DETAIL_LINES };

struct symbol_settings {
	const char *symfs;    /* goes in front of recorded paths; "" for none */
	const char *kallsyms; /* or NULL, as is the next */
	const char *vmlinux;
	bool debuginfod;
	bool demangle;
	enum name_style name_style;
	enum frame_detail detail;
	bool inlines;		 /* are added to the stacks that are unwound as they are read */
	bool inlines_in_chains;	 /* and to all others */
	bool shows_source_paths; /* in place of base names */
	size_t max_stack;
};

#endif
