/* history.h: the profiles of the last intervals. They own their names, and so keep no task, file or
 * symbol table alive. */
#ifndef TOOL_CMD_TOP_HISTORY_H
#define TOOL_CMD_TOP_HISTORY_H

#include "cmd/top/options.h"

#define HISTORY_INTERVALS 5

/* The samples of one interval, or of several. Its frames have only names, and no addresses. */
struct span {
	struct profile profile;
	uint64_t duration_ns;
	struct gaps gaps;
	struct map names, files, functions;
};

/* Starts as zeros, but for the first two. */
struct history {
	const struct top_options *options;
	const struct recording *recording;
	struct span *intervals[HISTORY_INTERVALS]; /* the newest first */
};

/* The function of a frame's node, with its name set; or NULL. */
typedef const struct symbol *function_finder(void *state, const struct node *node);

/* Copies the profile, and drops the oldest. */
void history_add(struct history *history, const struct profile *profile, function_finder *find,
		 void *state, uint64_t duration_ns, struct gaps gaps);
/* The finished sum of the intervals that it has, or of only the last. */
struct span *history_sum(const struct history *history, bool only_last);
void history_release(struct history *history);

void span_free(struct span *span);

#endif
