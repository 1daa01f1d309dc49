/* plain_names.h: the part of a function's or a file's name that stays from build to build. */
#ifndef TOOL_CMD_DIFF_PLAIN_NAMES_H
#define TOOL_CMD_DIFF_PLAIN_NAMES_H

#include "common/names.h"

#include <stdbool.h>

/* "parse" for "parse.isra.0.cold" and for "parse@@LIB_1.2". */
const struct name *plain_function_name(const struct name *name, struct map *names);
/* "libz.so" for "libz.so.1.2.13" and for "libz-1.3.so". */
const struct name *name_without_version(const struct name *name, struct map *names);

/* The end of a name that only gives an address, as "@0x4a10"; NULL for any other. */
const char *address_in_name(const struct name *name);
/* False for an address, and for what the linker puts into every file. */
bool tells_of_its_file(const struct name *name);

#endif
