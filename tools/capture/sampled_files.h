/* sampled_files.h: the very files that processes mapped, whatever becomes of their paths. */
#ifndef TOOL_CAPTURE_SAMPLED_FILES_H
#define TOOL_CAPTURE_SAMPLED_FILES_H

#include "symbols/space.h"

/* Maps the dso's file, by the process's own view if it still lives. Returns NULL if no way leads to
 * that file. The bytes may vanish, so the image is only for sampled_file_copy(). */
struct image *sampled_file_open(const struct symbol_settings *settings, const struct dso *dso,
				int32_t pid, const struct mapping *mapping);
/* An image that nobody can change: of a copy in the cache, unless that is NULL, or else in memory.
 * Returns NULL if the file has changed since it was opened. */
struct image *sampled_file_copy(const struct image *file, const char *cache);

#endif
