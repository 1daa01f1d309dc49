/* tail.h: the end of a stream of text that must stay off the screen. */
#ifndef TOOL_CMD_TOP_TAIL_H
#define TOOL_CMD_TOP_TAIL_H

#include "common/bytes.h"

#include <stdbool.h>
#include <stdio.h>

#define TAIL_BYTES (64 << 10)

/* Starts as zeros. Two threads may use it through its stream. */
struct tail {
	struct bytes text;
	uint64_t total; /* bytes that were ever added */
	FILE *stream;
};

/* A stream that adds to it, until tail_release(). */
FILE *tail_stream(struct tail *tail);
/* Adds some of what a descriptor that never blocks has. Returns as read() does. */
ssize_t tail_read(struct tail *tail, int fd);
bool tail_is_empty(struct tail *tail);
/* Writes the last TAIL_BYTES as whole, printable lines, without their colours. */
void tail_write(struct tail *tail, FILE *out);
void tail_release(struct tail *tail);

#endif
