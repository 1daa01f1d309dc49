/* utf8.h: show any bytes on a terminal, harmlessly and at a known width. */
#ifndef EVS_UTF8_H
#define EVS_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* One character, or one byte that is part of none, as it is shown. */
struct evs_glyph {
	uint32_t code_point; /* 0 for a stray byte */
	size_t length;	     /* bytes taken from the text */
	size_t columns;
	char shown[12];
};

struct evs_glyph evs_glyph_at(const char *text);

#endif
