/* options.h: the command line of evsel-tool top. */
#ifndef TOOL_CMD_TOP_OPTIONS_H
#define TOOL_CMD_TOP_OPTIONS_H

#include "capture/events.h"
#include "capture/options.h"
#include "profile/select.h"
#include "profile/sort.h"

struct top_options {
	struct target *target;
	struct selection *selection;
	struct settings capture;
	struct symbol_settings symbols;
	struct sample_selection chosen;
	struct sort_order order;

	uint64_t interval_ms;
	uint64_t entries; /* 0: no limit was given */
	uint64_t least_samples;
	double percent_limit;
	bool hides_kernel, hides_user;
	bool zeroes;   /* a table shows only the last interval */
	bool by_total; /* rather than by self */
	bool show_samples, show_period;
	bool has_call_graph; /* an option has said how to take stacks, or not to */
	bool uses_screen;
};

/* Fills options that are zeros but for the target and the selection. Returns as options_parse()
 * does. */
bool top_parse(struct top_options *options, int argc, char **argv, int *status);

#endif
