/* source_files.h: the source files that line tables name. */
#ifndef TOOL_SYMBOLS_SOURCE_FILES_H
#define TOOL_SYMBOLS_SOURCE_FILES_H

#include "common/names.h"

#include <elfutils/libdw.h>

struct source_file {
	const struct name *path;
	const struct source_files *all;
};

/* Starts as zeros. */
struct source_files {
	struct map by_entry; /* by unit, and libdw's copy of the name */
	struct map by_path;
	struct map tails; /* how many paths end in each, as "b/c.h" of "a/b/c.h" */
	bool shows_paths; /* labels are whole paths */
};

/* The file that libdw calls `name` in this unit. */
const struct source_file *source_files_get(struct source_files *files, struct map *names,
					   Dwarf_Die *unit, const char *name);
void source_files_release(struct source_files *files);

/* Its base name, with as many folders as tell it from the other files so far. It is printable. */
const char *source_file_label(const struct source_file *file);

#endif
