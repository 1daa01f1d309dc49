/* options.h: the command line of evsel-tool annotate. */
#ifndef TOOL_CMD_ANNOTATE_OPTIONS_H
#define TOOL_CMD_ANNOTATE_OPTIONS_H

#include "cmd/annotate/listing.h"
#include "profile/replay.h"

struct annotate {
	struct replay replay;
	const char *function; /* or NULL for the hottest */
	const char *event;
	double percent_limit;
	bool has_limit;
	struct annotator annotator;
	struct profile profile;
};

/* Returns as options_parse() does. */
bool annotate_parse(struct annotate *annotate, int argc, char **argv, int *status);

#endif
