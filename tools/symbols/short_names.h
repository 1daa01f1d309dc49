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
bool name_has_tag(const struct name *name);
/* The short name with a tag of that length. Free it. */
char *tagged_text(const char *demangled, int digits);
/* Of the tag that ends the text, or 0. */
int tag_digits(const char *text);

/* To go above a table that shows a tag. */
#define TAGS_LEGEND "Tags, as in name#1f3a, tell apart functions whose --full-names differ"

/* If an operator that holds a bracket is named at `at`, as "operator<", the length of that; or 0.
 */
size_t operator_length(const char *name, const char *at);

#endif
