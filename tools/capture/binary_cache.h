/* binary_cache.h: copies of what was sampled, in perf's cache of binaries by build id. */
#ifndef TOOL_CAPTURE_BINARY_CACHE_H
#define TOOL_CAPTURE_BINARY_CACHE_H

#include "common/build_id.h"
#include "common/cache.h"

#include <time.h>

/* Adds a copy of the binary that was mapped as `path`, unless the cache has one or there is no
 * room. `made` is its time of modification. Returns whether it added one. */
bool cache_add(const char *cache, const char *path, const struct build_id *id, const void *bytes,
	       size_t size, struct timespec made);
/* Takes back what cache_add() has added. */
void cache_remove(const char *cache, const struct build_id *id);
void cache_vdso_for_perf(void);

#endif
