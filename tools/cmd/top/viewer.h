/* viewer.h: the thread that takes the feed, ends the intervals, and shows them. */
#ifndef TOOL_CMD_TOP_VIEWER_H
#define TOOL_CMD_TOP_VIEWER_H

#include "cmd/top/browser.h"
#include "cmd/top/live.h"

struct viewer {
	struct feed *feed;
	struct live *live;
	struct screen *screen;
	int output_fd; /* of the command, or -1 */
	struct tail *output, *messages;

	/* Why it has closed the feed, if it has: */
	bool was_quit, has_failed;
};

/* For thread_start(). It ends after the last batch, and has then given the screen back. */
void *viewer_run(void *state);
/* Prints the history's tables. Returns 0 or -errno. */
int viewer_print(const struct viewer *viewer);

#endif
