/* compressed.h: ELF files with compressed sections. libelf reads zstd only since 0.189, and libdw
 * expands every section, whichever are used. */
#ifndef TOOL_SYMBOLS_COMPRESSED_H
#define TOOL_SYMBOLS_COMPRESSED_H

#include <stddef.h>

enum expansion {
	EXPAND_ZSTD,	  /* and leave zlib to libelf */
	EXPAND_FOR_LINES, /* both kinds, and drop what lines and inlined calls do not need */
};

/* How many bytes of this ELF file are sections that would be expanded. */
size_t compressed_size(char *bytes, size_t size, enum expansion expansion);
/* A descriptor of a copy of it in which they are, or -1 if it has none. */
int compressed_expand(char *bytes, size_t size, enum expansion expansion);

#endif
