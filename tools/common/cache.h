/* cache.h: the folders in which a user's runs keep what saves later ones time. */
#ifndef TOOL_CACHE_H
#define TOOL_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* In the cache: what only we read. */
#define CACHE_OWN_FOLDER ".evsel-tool"

/* Where perf's cache is, for reading. Free it. */
char *cache_path(void);
/* The same for writing, or NULL if this user can have none. */
char *cache_open(void);
/* The user's runtime folder, which cache_write() takes too, or NULL. */
const char *folder_for_this_boot(void);
/* Makes the file whole or not at all, for the user alone, with the folders that lead to it. */
bool cache_write(const char *cache, const char *name, const void *bytes, size_t size);
/* Makes the folders between the cache and `path`, which lies in it. */
void cache_make_folders(const char *cache, char *path);
/* It leaves most of the disk, which a recording may need. */
bool cache_has_room(const char *cache, size_t size);
/* Whether `ulimit -f` lets us write a file this large. */
bool fits_file_size_limit(size_t size);

#endif
