/* live.h: replay records as they come, into a profile for each interval. */
#ifndef TOOL_CMD_TOP_LIVE_H
#define TOOL_CMD_TOP_LIVE_H

#include "cmd/top/feed.h"
#include "cmd/top/history.h"
#include "profile/replay.h"

/* It must not move. */
struct live {
	const struct top_options *options;
	struct history history;
	struct map names;
	struct replay replay;
	struct replay_handlers handlers;
	struct live_names *naming;
	struct gaps gaps, earlier_gaps;
	/* Of the interval that is going on: */
	struct profile profile;
	uint64_t began_ns, reached_ns, samples;
};

/* The events are open. Returns 0, or shows an error and returns the exit status. Release it either
 * way. */
int live_init(struct live *live, const struct top_options *options, const struct events *events);
void live_release(struct live *live);

/* Returns 0, or -1 after showing an error. */
int live_add(struct live *live, const struct batch *batch);
/* Adds it to the history, and begins the next. */
void live_end_interval(struct live *live);

#endif
