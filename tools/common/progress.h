/* progress.h: one line on a terminal that says how far a long read has come. */
#ifndef TOOL_PROGRESS_H
#define TOOL_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	bool enabled;
	bool shown;
	uint64_t next_ms;
};

/* Nothing is shown unless standard error is a terminal and half a second has passed. */
void progress_start(struct progress *progress);
/* `total` is 0 if it is not known. */
void progress_update(struct progress *progress, uint64_t bytes, uint64_t total);
void progress_clear(struct progress *progress);

#endif
