/* browser.h: the pages on the screen, and the keys that lead through them. */
#ifndef TOOL_CMD_TOP_BROWSER_H
#define TOOL_CMD_TOP_BROWSER_H

#include "cmd/top/listing.h"
#include "cmd/top/screen.h"
#include "cmd/top/tail.h"

enum page { PAGE_TABLE, PAGE_CALLERS, PAGE_CALLEES, PAGE_OUTPUT, PAGE_MESSAGES, PAGE_HELP };

/* Starts as zeros, but for the first three, and browser_start(). */
struct browser {
	const struct history *history;
	struct tail *output, *messages;

	bool only_last, by_total, is_paused;
	struct span *span;
	size_t event; /* in the span's trees */
	struct listing listing;

	char search[256];   /* that the rows' names must hold */
	bool is_typing;	    /* keys go into the search */
	const char *notice; /* about the last key, or NULL */

	enum page page;
	size_t cursor, first_row;
	char *chosen; /* tells the row that the cursor follows; NULL while it stays at the top */
	size_t first_line; /* of any other page */
	bool follows_end;
	size_t page_lines; /* as it was last drawn */
};

void browser_start(struct browser *browser);
/* The history has a new interval. */
void browser_update(struct browser *browser);
/* Returns false for the key that quits. */
bool browser_take_key(struct browser *browser, int key);
void browser_draw(struct browser *browser, const struct screen *screen);
void browser_release(struct browser *browser);

#endif
