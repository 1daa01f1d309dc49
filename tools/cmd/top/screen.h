/* screen.h: take the terminal, draw on it, and give it back. */
#ifndef TOOL_CMD_TOP_SCREEN_H
#define TOOL_CMD_TOP_SCREEN_H

#include "common/bytes.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <termios.h>

/* It holds no pointer, so that it may lie in memory that is shared with another process. */
struct screen {
	int keys_fd, draw_fd, leave_fd; /* -1 unless it is open */
	atomic_bool is_taken;
	struct termios users_modes, our_modes;
};

#define SCREEN_CLOSED ((struct screen){ .keys_fd = -1, .draw_fd = -1, .leave_fd = -1 })

struct screen_size {
	size_t lines, columns;
};

enum line_style { LINE_PLAIN, LINE_BOLD, LINE_REVERSE };

/* Whether standard output is a terminal that can move its cursor, and has keys. */
bool screen_is_possible(void);
/* Returns 0, or shows an error and returns the exit status. */
int screen_open(struct screen *screen);
void screen_close(struct screen *screen);

/* Returns whether it has taken the terminal now. A job in the background cannot. */
bool screen_take(struct screen *screen);
/* Does nothing unless it is taken. Safe in a signal handler. */
void screen_give_back(struct screen *screen);

struct screen_size screen_size(const struct screen *screen);
/* Adds printable text to a picture, as line `number` from 0, cut to the width. */
void picture_add_line(struct bytes *picture, struct screen_size size, size_t number,
		      const char *text, enum line_style style);
void screen_draw(const struct screen *screen, const struct bytes *picture);

#endif
