/* checksums.h: the MD5 sums of source files, which a line table of DWARF 5 may hold. */
#ifndef TOOL_CMD_ANNOTATE_CHECKSUMS_H
#define TOOL_CMD_ANNOTATE_CHECKSUMS_H

#include "common/cursor.h"

#include <elfutils/libdw.h>

#define MD5_BYTES 16

/* The bytes of the unit's table of files, among which the sums are; none if it has no sums. */
struct cursor checksums_of_unit(Dwarf_Die *unit);
/* Returns false after showing an error. */
bool checksum_of(const void *bytes, size_t size, uint8_t sum[MD5_BYTES]);

#endif
