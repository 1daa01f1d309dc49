/* keys.h: from the bytes that a terminal sends to keys. */
#ifndef TOOL_CMD_TOP_KEYS_H
#define TOOL_CMD_TOP_KEYS_H

#include <stddef.h>

/* Any other key is its character. */
enum key {
	KEY_UNKNOWN = 256,
	KEY_UP,
	KEY_DOWN,
	KEY_LEFT,
	KEY_RIGHT,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_HOME,
	KEY_END,
};

/* Reads what has been typed, from a terminal whose reads do not wait. Returns the number of keys.
 */
size_t keys_read(int fd, int *keys, size_t room);

#endif
