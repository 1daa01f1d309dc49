/* keys.c: from the bytes that a terminal sends to keys. */
#include "cmd/top/keys.h"

#include "common/memory.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ESCAPE '\033'
/* The Escape key is told from the start of a sequence by the pause after it. */
#define SEQUENCE_MS 30

/* After "ESC [" or "ESC O". */
static const struct {
	const char *text;
	enum key key;
} sequences[] = {
	{ "A", KEY_UP },       { "B", KEY_DOWN },	{ "C", KEY_RIGHT }, { "D", KEY_LEFT },
	{ "5~", KEY_PAGE_UP }, { "6~", KEY_PAGE_DOWN }, { "H", KEY_HOME },  { "1~", KEY_HOME },
	{ "7~", KEY_HOME },    { "F", KEY_END },	{ "4~", KEY_END },  { "8~", KEY_END },
};

static int next_byte(int fd, int wait_ms)
{
	unsigned char byte;

	if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, wait_ms) <= 0 || read(fd, &byte, 1) != 1)
		return -1;
	return byte;
}

static enum key read_sequence(int fd)
{
	char text[16] = "";

	/* It ends at the first byte from '@' up. */
	for (size_t length = 0; length < sizeof(text) - 1; length++) {
		int byte = next_byte(fd, SEQUENCE_MS);

		text[length] = (char)byte;
		if (byte < 0 || byte >= '@')
			break;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sequences); i++)
		if (!strcmp(text, sequences[i].text))
			return sequences[i].key;
	return KEY_UNKNOWN;
}

size_t keys_read(int fd, int *keys, size_t room)
{
	size_t count = 0;

	for (int byte; count < room && (byte = next_byte(fd, 0)) >= 0;) {
		while (byte == ESCAPE && count + 1 < room) {
			byte = next_byte(fd, SEQUENCE_MS);
			if (byte == '[' || byte == 'O')
				byte = read_sequence(fd);
			else
				keys[count++] = ESCAPE;
		}
		if (byte >= 0)
			keys[count++] = byte;
	}
	return count;
}
