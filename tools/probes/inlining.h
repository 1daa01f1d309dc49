/* inlining.h: which functions of a file are inlined, kept from one run to the next. */
#ifndef TOOL_PROBES_INLINING_H
#define TOOL_PROBES_INLINING_H

#include "probes/debug_info.h"

struct inlining;

/* The paths are as for debug_info_read(). The result is empty, unless an earlier run has left one
 * for these very files. */
struct inlining *inlining_new(const char *path, const char *debug_path);
bool inlining_is_known(const struct inlining *inlining);
/* Fills an empty one, and leaves it for later runs. */
void inlining_learn(struct inlining *inlining, const struct debug_info *info);
void inlining_free(void *inlining);

bool inlining_has_symbol(const struct inlining *inlining, const struct evspec_symbol *symbol);
/* Whether a function of this unqualified name is inlined anywhere. */
bool inlining_has_name(const struct inlining *inlining, const char *name);

#endif
