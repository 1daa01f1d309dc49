/* saved_debug.h: keep large debug files expanded, in the user's cache, for later runs.
 * Expanding libc's takes longer than all the rest of a report by lines. */
#ifndef TOOL_SYMBOLS_SAVED_DEBUG_H
#define TOOL_SYMBOLS_SAVED_DEBUG_H

#include "symbols/image.h"

/* As compressed_expand() with EXPAND_FOR_LINES. */
int saved_debug_open(const struct image *file);

#endif
