/* events.h: which event of the old recording counts the same as which of the new. */
#ifndef TOOL_CMD_DIFF_EVENTS_H
#define TOOL_CMD_DIFF_EVENTS_H

#include "cmd/diff/comparison.h"

/* Appends a comparison, with only its trees set, for each pair that has samples. If there is none,
 * it shows an error and returns the exit status. */
int pair_events(const struct diff *diff, struct comparison **comparisons, size_t *count);

#endif
