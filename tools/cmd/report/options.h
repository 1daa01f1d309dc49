/* options.h: the command line of evsel-tool report. */
#ifndef TOOL_CMD_REPORT_OPTIONS_H
#define TOOL_CMD_REPORT_OPTIONS_H

#include "cmd/report/call_graph.h"
#include "profile/replay.h"
#include "profile/views/views.h"

enum view { VIEW_TABLE, VIEW_FOLDED, VIEW_FLAMEGRAPH, VIEW_PPROF };

struct report {
	struct replay replay;
	enum view view;
	const char *output; /* "-" for standard output */
	const char *event;
	const char *table_option; /* the name of the last that only the table has a use for */
	struct table_settings table;
	bool has_sort, groups;
	int refusal; /* the exit status, if the recording does not suit the keys */
	enum { CHILDREN_UNSAID, CHILDREN_ON, CHILDREN_OFF } children;
	struct call_graph graph;
	char **argv;
	struct profile profile;
};

/* Returns as options_parse() does. */
bool report_parse(struct report *report, int argc, char **argv, int *status);

#endif
