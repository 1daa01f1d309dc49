/* bytes.h: a byte buffer that grows. One of zeros is empty; free() its data. */
#ifndef TOOL_BYTES_H
#define TOOL_BYTES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	char *data;
	size_t size;
	size_t capacity;
};

void bytes_grow(struct bytes *bytes, size_t more);

/* Returns room for `more` bytes at the end. The caller adds what it used to the size. */
static inline char *bytes_room(struct bytes *bytes, size_t more)
{
	if (bytes->capacity - bytes->size <= more)
		bytes_grow(bytes, more);
	return bytes->data + bytes->size;
}

static inline void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
	memcpy(bytes_room(bytes, size), data, size);
	bytes->size += size;
}

static inline void bytes_add_char(struct bytes *bytes, char c)
{
	*bytes_room(bytes, 1) = c;
	bytes->size++;
}

static inline void bytes_add_text(struct bytes *bytes, const char *text)
{
	bytes_add(bytes, text, strlen(text));
}

/* Ends the data with a NUL, which the size does not count, and returns it. */
static inline char *bytes_text(struct bytes *bytes)
{
	*bytes_room(bytes, 1) = '\0';
	return bytes->data;
}

/* These right-align in at least `width` columns. They are several times as fast as printf(). */
void bytes_add_padded(struct bytes *bytes, const char *text, size_t length, size_t width, char pad);
void bytes_add_decimal(struct bytes *bytes, uint64_t number, size_t width, char pad);
void bytes_add_signed(struct bytes *bytes, int64_t number, size_t width);
void bytes_add_hex(struct bytes *bytes, uint64_t number, size_t width, char pad);

/* Adds what printable() gives. */
void bytes_add_printable(struct bytes *bytes, const char *text);

#endif
