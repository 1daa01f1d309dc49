/* bytes.c: a byte buffer that grows, and numbers as text in it. */
#include "common/bytes.h"

#include "common/memory.h"

#include <evspec/diag.h>

#define PAD_STEP 16

void bytes_grow(struct bytes *bytes, size_t more)
{
	bytes->capacity = 2 * bytes->capacity + more + 1;
	bytes->data = xreallocarray(bytes->data, bytes->capacity, 1);
}

/* Adds a field for `length` characters, and returns its end, to be filled backwards. */
static inline char *add_field(struct bytes *bytes, size_t length, size_t width, char pad)
{
	size_t size = length < width ? width : length;
	char *start = bytes_room(bytes, size + PAD_STEP);

	/* A memset() of fixed size is one instruction. */
	for (size_t i = 0; i < size - length; i += PAD_STEP)
		memset(start + i, pad, PAD_STEP);
	bytes->size += size;
	return start + size;
}

void bytes_add_padded(struct bytes *bytes, const char *text, size_t length, size_t width, char pad)
{
	memcpy(add_field(bytes, length, width, pad) - length, text, length);
}

static size_t decimal_length(uint64_t number)
{
	size_t length = 1;

	for (; number >= 10000; number /= 10000)
		length += 4;
	return length + (number >= 10) + (number >= 100) + (number >= 1000);
}

/* Returns the first digit. */
static char *fill_decimal(char *end, uint64_t number)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";

	for (; number >= 100; number /= 100)
		end = memcpy(end - 2, &pairs[2 * (number % 100)], 2);
	if (number >= 10)
		return memcpy(end - 2, &pairs[2 * number], 2);
	*--end = (char)('0' + number);
	return end;
}

void bytes_add_decimal(struct bytes *bytes, uint64_t number, size_t width, char pad)
{
	fill_decimal(add_field(bytes, decimal_length(number), width, pad), number);
}

void bytes_add_signed(struct bytes *bytes, int64_t number, size_t width)
{
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
	char *end = add_field(bytes, decimal_length(size) + (number < 0), width, ' ');
	char *start = fill_decimal(end, size);

	if (number < 0)
		start[-1] = '-';
}

void bytes_add_hex(struct bytes *bytes, uint64_t number, size_t width, char pad)
{
	size_t bits = 64 - __builtin_clzll(number | 1);
	char *end = add_field(bytes, (bits + 3) / 4, width, pad);

	do
		*--end = "0123456789abcdef"[number % 16];
	while (number /= 16);
}

void bytes_add_printable(struct bytes *bytes, const char *text)
{
	size_t plain = 0;

	while (text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	bytes_add(bytes, text, plain);
	if (!text[plain])
		return;

	size_t size = evspec_escape(text + plain, NULL, 0) + 1;
	char *room = bytes_room(bytes, size);

	bytes->size += evspec_escape(text + plain, room, size);
}
