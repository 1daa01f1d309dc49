/* diff.h: the two recordings of evsel-tool diff, and what its command line asks for. */
#ifndef TOOL_CMD_DIFF_DIFF_H
#define TOOL_CMD_DIFF_DIFF_H

#include "profile/replay.h"
#include "profile/sort.h"

/* Whatever each recording has one of is an array with these indices. */
enum side { OLD, NEW };

#define SIDES 2

struct diff {
	struct map names;
	struct replay replays[SIDES];
	struct profile profiles[SIDES];
	const char *event;
	const char *flamegraph; /* its file, or NULL for the table */
	struct sort_order order;
	/* These select only once both are read, since the other may know a thing by another name.
	 */
	struct word_list comms, dsos, symbols;
	bool children, merges_threads, baseline_only, show_samples, show_periods;
	double percent_limit;
	const char *separator;
	const char *table_option; /* the last that only the table has a use for */
	size_t columns;		  /* that rows are cut to, or 0 */
};

/* Returns as options_parse() does. */
bool diff_parse(struct diff *diff, int argc, char **argv, int *status);

#endif
