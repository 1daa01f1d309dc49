/* utf8.c: show any bytes on a terminal, harmlessly and at a known width. libc's mbtowc() and
 * wcwidth() would make that depend on the locale. */
#include "base/utf8.h"

#include "util/buffer.h"
#include "util/util.h"

#include <stdio.h>
#include <string.h>

struct block {
	uint32_t first, last;
};

/* Controls, and characters that are invisible or reorder what is around them. */
static const struct block hidden[] = {
	{ 0x0, 0x1f },	    { 0x7f, 0xa0 },	{ 0xad, 0xad },	    { 0x61c, 0x61c },
	{ 0x200b, 0x200f }, { 0x2028, 0x202f }, { 0x2060, 0x206f }, { 0xfeff, 0xfeff },
};

static const struct block combining[] = {
	{ 0x300, 0x36f },   { 0x483, 0x489 },	{ 0x591, 0x5bd },   { 0x64b, 0x65f },
	{ 0xe34, 0xe3a },   { 0xe47, 0xe4e },	{ 0x1160, 0x11ff }, { 0x1ab0, 0x1aff },
	{ 0x1dc0, 0x1dff }, { 0x20d0, 0x20ff }, { 0x3099, 0x309a }, { 0xfe00, 0xfe0f },
	{ 0xfe20, 0xfe2f },
};

static const struct block wide[] = {
	{ 0x1100, 0x115f },   { 0x2e80, 0x303e },   { 0x3041, 0xa4cf },	  { 0xac00, 0xd7a3 },
	{ 0xf900, 0xfaff },   { 0xfe30, 0xfe6f },   { 0xff01, 0xff60 },	  { 0xffe0, 0xffe6 },
	{ 0x1f300, 0x1f64f }, { 0x1f680, 0x1f6ff }, { 0x1f900, 0x1faff }, { 0x20000, 0x3fffd },
};

static bool within(uint32_t code_point, const struct block *blocks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (code_point >= blocks[i].first && code_point <= blocks[i].last)
			return true;
	return false;
}

static size_t decode(const char *text, uint32_t *code_point)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t value = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0x80) {
		*code_point = bytes[0];
		return bytes[0] != 0;
	}
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < lowest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*code_point = value;
	return length;
}

size_t evspec_utf8_length(const char *text)
{
	uint32_t code_point;

	return decode(text, &code_point);
}

static int escape(char *out, size_t size, unsigned char first, const struct evs_glyph *glyph)
{
	if (first == '\t' || first == '\n' || first == '\r')
		return snprintf(out, size, "\\%c", first == '\t' ? 't' : first == '\n' ? 'n' : 'r');
	if (glyph->length == 1)
		return snprintf(out, size, "\\x%02x", first);
	return snprintf(out, size, "\\u%04x", (unsigned int)glyph->code_point);
}

struct evs_glyph evs_glyph_at(const char *text)
{
	struct evs_glyph glyph = { .columns = 1 };
	size_t length = decode(text, &glyph.code_point);

	glyph.length = length ? length : 1;
	if (within(glyph.code_point, hidden, EVS_COUNT(hidden))) {
		glyph.columns = (size_t)escape(glyph.shown, sizeof(glyph.shown),
					       (unsigned char)*text, &glyph);
		return glyph;
	}
	memcpy(glyph.shown, text, length);
	if (within(glyph.code_point, combining, EVS_COUNT(combining)))
		glyph.columns = 0;
	else if (within(glyph.code_point, wide, EVS_COUNT(wide)))
		glyph.columns = 2;
	return glyph;
}

size_t evspec_text_width(const char *text, size_t length)
{
	size_t columns = 0;

	for (size_t at = 0; at < length && text[at];) {
		if (text[at] >= ' ' && text[at] <= '~') {
			columns++;
			at++;
			continue;
		}

		struct evs_glyph glyph = evs_glyph_at(text + at);

		columns += glyph.columns;
		at += glyph.length;
	}
	return columns;
}

size_t evspec_escape(const char *text, char *buffer, size_t size)
{
	struct evs_buffer out = evs_buffer_in(buffer, size);

	while (*text) {
		size_t plain = 0;

		while (text[plain] >= ' ' && text[plain] <= '~')
			plain++;
		evs_buffer_add(&out, text, plain);
		text += plain;
		if (*text) {
			struct evs_glyph glyph = evs_glyph_at(text);

			evs_buffer_puts(&out, glyph.shown);
			text += glyph.length;
		}
	}
	return out.length;
}
