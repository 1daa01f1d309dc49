/* sampled_files.h: the very files that processes mapped, whatever becomes of their paths. */
#ifndef TOOL_CAPTURE_SAMPLED_FILES_H
#define TOOL_CAPTURE_SAMPLED_FILES_H

#include "symbols/space.h"

/* Files that are held in case a sample comes. The kernel limits our mappings. */
#define HELD_FILES_MAX 8192

/* Maps the dso's file, by the process's own view if it still lives. Returns NULL if no way leads to
 * that file. The bytes may vanish, so the image is only for sampled_file_copy(). */
struct image *sampled_file_open(const struct symbol_settings *settings, const struct dso *dso,
				int32_t pid, const struct mapping *mapping);
/* An image that nobody can change: of a copy in the cache, unless that is NULL, or else in memory.
 * Returns NULL if the file has changed since it was opened. */
struct image *sampled_file_copy(const struct image *file, const char *cache);
/* An overwritten file keeps its inode, which without a build id is all that a record has. This says
 * whether it may have changed since we opened it, when its time was `modified_ns`, or since it was
 * mapped, at `mapped_ns` or later. Both are by the wall clock. */
bool sampled_file_is_doubtful(const struct symbol_settings *settings, const struct dso *dso,
			      int32_t pid, const struct mapping *mapping, uint64_t modified_ns,
			      uint64_t mapped_ns);

#endif
