/* short_names.h: C++ and Rust names without their template and parameter lists. */
#ifndef TOOL_SYMBOLS_SHORT_NAMES_H
#define TOOL_SYMBOLS_SHORT_NAMES_H

#include "common/names.h"

#include <stdbool.h>

/* "std::map<int, int>::find(int) const" gives "std::map::find". Free it. */
char *short_name_text(const char *demangled);

/* Has a demangled name of `names` shown short. Those that would then look alike each get a tag,
 * as "find#3fa2", which depends only on the whole name. */
void name_shorten(struct map *names, const struct name *name);
/* Whether any of `names` has a tag. */
bool names_have_tags(const struct map *names);

/* Whether a user's word names the function: whole, without its parameters, short, with its tag, or
 * cut by an ellipsis.
 */
bool function_is_named(const struct name *function, const char *word);

#endif
