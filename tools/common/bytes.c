/* bytes.c: a byte buffer that grows, and numbers as text in it. */
#include "common/bytes.h"

#include "common/memory.h"

#include <evspec/diag.h>

#define DIGITS_MAX 20

void bytes_grow(struct bytes *bytes, size_t more)
{
	bytes->capacity = 2 * bytes->capacity + more + 1;
	bytes->data = xreallocarray(bytes->data, bytes->capacity, 1);
}

void bytes_add_padded(struct bytes *bytes, const char *text, size_t length, size_t width, char pad)
{
	if (length < width) {
		memset(bytes_room(bytes, width), pad, width - length);
		bytes->size += width - length;
	}
	bytes_add(bytes, text, length);
}

/* Writes backwards from `end`, and returns the first digit. */
static char *decimal_digits(uint64_t number, char *end)
{
	do
		*--end = (char)('0' + number % 10);
	while (number /= 10);
	return end;
}

void bytes_add_decimal(struct bytes *bytes, uint64_t number, size_t width, char pad)
{
	char digits[DIGITS_MAX];
	char *end = digits + sizeof(digits);
	char *start = decimal_digits(number, end);

	bytes_add_padded(bytes, start, end - start, width, pad);
}

void bytes_add_signed(struct bytes *bytes, int64_t number, size_t width)
{
	char digits[DIGITS_MAX];
	char *end = digits + sizeof(digits);
	char *start = decimal_digits(number < 0 ? -(uint64_t)number : (uint64_t)number, end);

	if (number < 0)
		*--start = '-';
	bytes_add_padded(bytes, start, end - start, width, ' ');
}

void bytes_add_hex(struct bytes *bytes, uint64_t number, size_t width, char pad)
{
	char digits[DIGITS_MAX];
	char *end = digits + sizeof(digits);
	char *start = end;

	do
		*--start = "0123456789abcdef"[number % 16];
	while (number /= 16);
	bytes_add_padded(bytes, start, end - start, width, pad);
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
