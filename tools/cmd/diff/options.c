/* options.c: the command line of evsel-tool diff. */
#include "cmd/diff/diff.h"

#include "common/csv.h"
#include "common/memory.h"
#include "common/message.h"
#include "profile/function_words.h"

#include <getopt.h>

enum {
	OPTION_FLAMEGRAPH = OPTION_LONG_ONLY,
	OPTION_MERGE_THREADS,
	OPTION_EVENT,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_PERCENT_LIMIT,
	OPTION_PID,
	OPTION_TID,
	OPTION_CPU,
	OPTION_TIME,
	OPTION_STATE,
};

static const struct option_row rows[] = {
	{ OPTION_FLAMEGRAPH, "flamegraph", "FILE", "draw the change as a flame graph, in SVG" },
	{ OPTION_MERGE_THREADS, "merge-threads", NULL,
	  "start its stacks without the thread's name" },
	{ OPTION_EVENT, "event", "NAME", "only this event" },
	{ 's', "sort", "KEY,...", "rows by dso, symbol (the default), comm, srcfile, cpu, state" },
	{ OPTION_CHILDREN, "children", NULL, "compare functions with their callees" },
	{ OPTION_NO_CHILDREN, "no-children", NULL, "compare them alone (default)" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N", "leave out rows below N percent in both" },
	{ 'b', "baseline-only", NULL, "leave out rows that OLD lacks" },
	{ 'n', "show-nr-samples", NULL, "show numbers of samples" },
	{ 'p', "period", NULL, "show weights in full, without units" },
	{ 't', "field-separator", "TEXT", "print rows as values parted by TEXT" },
	{ 'C', "comms", "NAME,...", "only samples of threads with these names" },
	{ 'd', "dsos", "FILE,...", "only these files" },
	{ 'S', "symbols", "NAME,...", "only these functions" },
	{ OPTION_PID, "pid", "PID,...", "only samples of these processes" },
	{ OPTION_TID, "tid", "TID,...", "only samples of these threads" },
	{ OPTION_CPU, "cpu", "LIST", "only samples taken on these CPUs" },
	{ OPTION_TIME, "time", "START,STOP:START,STOP",
	  "only samples of a span of each, in seconds" },
	{ OPTION_STATE, "state", "STATE,...",
	  "only time spent running, sleeping, runnable or waiting" },
	REPLACED("-c,--compute",
		 "the table always has the ratio, as a growth in the column By, and "
		 "perf's delta in the column Delta"),
	UNSUPPORTED("-D,--dump-raw-trace -F,--formula -m,--modules -o,--order "
		    "-v,--verbose --cycles-hist --percentage --stream"),
	{ 0 },
};

/* Ids, addresses and the numbers of lines are others in another run or build. */
static bool outlasts_a_build(const struct sort_key *key)
{
	static const char *const lasting[] = { "comm", "dso", "symbol", "srcfile", "cpu", "state" };

	for (size_t i = 0; i < ARRAY_SIZE(lasting); i++)
		if (!strcmp(key->name, lasting[i]))
			return true;
	return false;
}

static int take_order(struct diff *diff, const char *text)
{
	int status = sort_order_parse(&diff->order, text);

	for (size_t i = 0; i < diff->order.count && !status; i++) {
		if (outlasts_a_build(diff->order.keys[i]))
			continue;
		status = fail_usage("diff cannot pair the rows of two recordings by %s",
				    diff->order.keys[i]->name);
		hint("--sort takes comm, dso, symbol, srcfile, cpu and state here");
	}
	return status;
}

static int select_in_both(struct diff *diff, int key, const char *old, const char *new)
{
	return sample_selection_take(&diff->replays[OLD].selection, key, old)
		       ?: sample_selection_take(&diff->replays[NEW].selection, key, new);
}

static int take_spans(struct diff *diff, const char *text)
{
	const char *colon = strchr(text, ':');
	char *old = xasprintf("%.*s", (int)strcspn(text, ":"), text);
	int status = select_in_both(diff, SELECTION_OPTION_TIME, old, colon ? colon + 1 : text);

	free(old);
	return status;
}

static int take_table_option(struct diff *diff, int key, const char *argument)
{
	for (const struct option_row *row = rows; row->key; row++)
		if (row->key == key)
			diff->table_option = row->name;
	diff->baseline_only |= key == 'b';
	diff->show_samples |= key == 'n';
	diff->show_periods |= key == 'p';
	if (key == 's')
		return take_order(diff, argument);
	if (key == 't')
		return csv_take_separator("-t", argument, &diff->separator);
	if (key == OPTION_PERCENT_LIMIT)
		return option_percent("--percent-limit", argument, &diff->percent_limit);
	return 0;
}

static int take_option(void *state, int key, const char *argument)
{
	struct diff *diff = state;

	switch (key) {
	case OPTION_FLAMEGRAPH:
		diff->flamegraph = argument;
		return 0;
	case OPTION_MERGE_THREADS:
		diff->merges_threads = true;
		return 0;
	case OPTION_EVENT:
		diff->event = argument;
		return 0;
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		diff->children = key == OPTION_CHILDREN;
		return 0;
	case 'C':
		return word_list_take(&diff->comms, "--comms", argument);
	case 'd':
		return word_list_take(&diff->dsos, "--dsos", argument);
	case 'S':
		return word_list_take(&diff->symbols, "--symbols", argument);
	case OPTION_PID:
		return select_in_both(diff, SELECTION_OPTION_PID, argument, argument);
	case OPTION_TID:
		return select_in_both(diff, SELECTION_OPTION_TID, argument, argument);
	case OPTION_CPU:
		return select_in_both(diff, 'C', argument, argument);
	case OPTION_STATE:
		return select_in_both(diff, SELECTION_OPTION_STATE, argument, argument);
	case OPTION_TIME:
		return take_spans(diff, argument);
	default:
		return take_table_option(diff, key, argument);
	}
}

static int take_paths(struct diff *diff, int count, char **paths)
{
	if (count > SIDES)
		return fail_usage("evsel-tool diff compares two recordings, not %d", count);
	/* As in perf, one alone is the new one. */
	diff->replays[OLD].path = count == SIDES ? paths[0] : "perf.data.old";
	diff->replays[NEW].path = count ? paths[count - 1] : "perf.data";
	if (!strcmp(diff->replays[OLD].path, "-") && !strcmp(diff->replays[NEW].path, "-"))
		return fail_usage("only one of the recordings can be standard input");
	return 0;
}

static int check_options(const struct diff *diff)
{
	if (diff->flamegraph && diff->table_option)
		return fail_usage("--%s is for the table, not for --flamegraph",
				  diff->table_option);
	if (diff->merges_threads && !diff->flamegraph)
		return fail_usage("--merge-threads is for --flamegraph; the table merges them "
				  "unless --sort has comm");
	if (!diff->replays[NEW].settings.demangle)
		return fail_usage("diff has no --no-demangle: mangled names change with the build");
	return 0;
}

bool diff_parse(struct diff *diff, int argc, char **argv, int *status)
{
	const struct option_table tables[] = {
		{ rows, take_option, diff },
		replay_symbol_options(&diff->replays[NEW]),
		{ 0 },
	};
	const struct command_syntax syntax = { .usage = "[OPTION...] [[OLD] NEW]",
					       .tables = tables };

	sort_order_parse(&diff->order, "dso,symbol");
	if (!options_parse(&syntax, argc, argv, status))
		return false;
	*status = take_paths(diff, argc - optind, argv + optind) ?: check_options(diff);
	function_words_prepare(&diff->symbols, &diff->replays[NEW].settings);
	/* Only the chosen rows have all their samples, so no row may hold others too. */
	if (!*status && diff->children && diff->dsos.count)
		*status = sort_order_add(&diff->order, "dso");
	if (!*status && diff->children && diff->symbols.count)
		*status = sort_order_add(&diff->order, "symbol");
	return !*status;
}
