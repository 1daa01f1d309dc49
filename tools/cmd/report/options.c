/* options.c: the command line of evsel-tool report. */
#include "cmd/report/options.h"

#include "common/csv.h"
#include "common/memory.h"
#include "common/message.h"
#include "profile/sample_keys.h"

#include <getopt.h>
#include <strings.h>

#define COLUMN_WIDTH_MAX 4096

enum {
	OPTION_FOLDED = OPTION_LONG_ONLY,
	OPTION_FLAMEGRAPH,
	OPTION_PPROF,
	OPTION_MERGE_THREADS,
	OPTION_EVENT,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_PERCENT_LIMIT,
	OPTION_TOTAL_PERIOD,
	OPTION_STDIO,
	OPTION_CALLERS,
	OPTION_CALLEES,
	OPTION_SYMBOL_FILTER,
	OPTION_PERCENTAGE,
	OPTION_GROUP,
	OPTION_NO_GROUP,
	OPTION_GROUP_SORT,
	OPTION_MEM_MODE,
	OPTION_SOURCE_PATHS,
};

static const struct option_row rows[] = {
	{ OPTION_FOLDED, "folded", NULL, "print folded stacks" },
	{ OPTION_FLAMEGRAPH, "flamegraph", "FILE", "write a flame graph, as SVG" },
	{ OPTION_PPROF, "pprof", "FILE", "write a profile for pprof" },
	{ OPTION_MERGE_THREADS, "merge-threads", NULL, "start stacks without the thread's name" },
	{ OPTION_EVENT, "event", "NAME", "only this event" },
	{ 's', "sort", "KEY,...",
	  "rows by comm, dso, symbol (the default), srcline, pid, a field..." },
	{ OPTION_SOURCE_PATHS, "full-source-path", NULL, "show source files with their folders" },
	{ OPTION_MEM_MODE, "mem-mode", NULL, "rows by memory level and data, weighed by latency" },
	{ OPTION_CHILDREN, "children", NULL, "show total shares, and order by them (default)" },
	{ OPTION_NO_CHILDREN, "no-children", NULL, "show only self shares" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N", "leave out rows below N percent" },
	{ 'n', "show-nr-samples", NULL, "show numbers of samples; weigh stacks by them" },
	{ OPTION_TOTAL_PERIOD, "show-total-period", NULL, "show the sums of the periods" },
	{ OPTION_STDIO, "stdio", NULL, "accepted for perf's sake; the table is always text" },
	{ OPTION_CALLERS, "callers", "NAME,...", "who calls these functions" },
	{ OPTION_CALLEES, "callees", "NAME,...", "what these functions call" },
	{ 'g', "call-graph", "[HOW]",
	  "a tree below each row: callee (its callers), caller, folded..." },
	{ 'G', "inverted", NULL, "the same as -g caller" },
	{ 'U', "hide-unresolved", NULL, "leave out samples and frames that have no name" },
	{ OPTION_SYMBOL_FILTER, "symbol-filter", "TEXT",
	  "only rows of functions whose names hold it" },
	{ OPTION_PERCENTAGE, "percentage", "OF",
	  "absolute (default), or relative to what is chosen" },
	{ 'H', "hierarchy", NULL, "nest the rows, a level for each key" },
	{ OPTION_GROUP, "group", NULL, "put a group's events side by side" },
	{ OPTION_NO_GROUP, "no-group", NULL, "a table for each event (default)" },
	{ OPTION_GROUP_SORT, "group-sort-idx", "N", "order by a group's event number N, from 0" },
	{ 'w', "column-widths", "N,...", "the widths of the columns; 0 leaves one alone" },
	{ 't', "field-separator", "SEP", "write CSV" },
	{ 'd', NULL, "FILE,...", "the same as --dsos" },
	UNSUPPORTED("-b,--branch-stack -D,--dump-raw-trace -F,--fields -I,--show-info "
		    "-m,--modules -p,--parent -T,--threads -v,--verbose -x,--exclude-other "
		    "--addr2line --addr2line-style --asm-raw --branch-history --demangle-kernel "
		    "--disable-order -M,--disassembler-style --gtk "
		    "--ignore-callees --ignore-vmlinux --itrace --latency --mmaps --ns "
		    "--objdump --parallelism --percent-type --prefix --prefix-strip --pretty "
		    "--raw-trace --samples --show-cpu-utilization --show-on-off-events "
		    "--show-ref-call-graph --skip-empty --socket-filter --source --stats "
		    "--stdio-color --stitch-lbr --switch-off --switch-on --tasks --time-quantum "
		    "--total-cycles --tui --unwind-style"),
	{ 0 },
};

static int take_view(struct report *report, enum view view, const char *output)
{
	if (report->view != VIEW_TABLE)
		return fail_usage("--folded, --flamegraph and --pprof go one at a time");
	report->view = view;
	report->output = output;
	return 0;
}

/* As in perf, the value is optional and may yet be a word of its own. */
static int take_call_graph(struct report *report, const char *text)
{
	if (!text && report->argv[optind] && *report->argv[optind] != '-')
		text = report->argv[optind++];
	return call_graph_parse(&report->graph, &report->table.tree, text ?: "");
}

static int take_functions(struct report *report, bool callers, const char *text)
{
	struct word_list *wanted = &report->table.choice.wanted;
	enum call_order order = callers ? ORDER_CALLEE : ORDER_CALLER;
	size_t before = wanted->count;

	if (before && report->graph.asked != order)
		return fail_usage("--callers and --callees go one at a time");
	report->graph.asked = order;
	word_list_add(wanted, text);
	return wanted->count > before ? 0
				      : fail_usage("--%s needs a function", report->table_option);
}

static int take_percentage(struct report *report, const char *text)
{
	report->table.is_relative = !strcasecmp(text, "relative");
	if (!report->table.is_relative && strcasecmp(text, "absolute") != 0)
		return fail_usage("--percentage takes relative or absolute, not '%s'", text);
	return 0;
}

static int take_widths(struct table_settings *table, const char *text)
{
	struct word_list list = { 0 };
	int status = 0;

	word_list_add(&list, text);
	table->widths = xreallocarray(table->widths, list.count + 1, sizeof(*table->widths));
	table->width_count = list.count;
	for (size_t i = 0; i < list.count && !status; i++) {
		uint64_t width = 0;

		status = option_number("-w", list.words[i], 0, COLUMN_WIDTH_MAX, &width);
		table->widths[i] = width;
	}
	word_list_release(&list);
	return table->width_count ? status : fail_usage("-w needs a width");
}

static int take_lead(struct report *report, const char *text)
{
	uint64_t lead = 0;
	int status = option_number("--group-sort-idx", text, 0, UINT16_MAX, &lead);

	report->groups = true;
	report->table.lead = lead;
	return status;
}

/* Those that only the table has a use for. */
static int take_table_option(struct report *report, int key, const char *argument)
{
	struct table_settings *table = &report->table;

	for (const struct option_row *row = rows; row->key; row++)
		if (row->key == key)
			report->table_option = row->name;
	switch (key) {
	case OPTION_CALLERS:
	case OPTION_CALLEES:
		return take_functions(report, key == OPTION_CALLERS, argument);
	case 'G':
		report->graph.is_inverted = true;
		return 0;
	case 'U':
		table->tree.branches.hides_unnamed = true;
		return 0;
	case OPTION_SYMBOL_FILTER:
		table->choice.part = argument;
		return 0;
	case OPTION_PERCENTAGE:
		return take_percentage(report, argument);
	case 'H':
		table->is_hierarchy = true;
		return 0;
	case OPTION_GROUP:
	case OPTION_NO_GROUP:
		report->groups = key == OPTION_GROUP;
		return 0;
	case OPTION_GROUP_SORT:
		return take_lead(report, argument);
	case 'w':
		return take_widths(table, argument);
	case 't':
		return csv_take_separator("-t", argument, &table->separator);
	default:
		return 0;
	}
}

static int take_option(void *state, int key, const char *argument)
{
	struct report *report = state;

	switch (key) {
	case OPTION_FOLDED:
		return take_view(report, VIEW_FOLDED, "-");
	case OPTION_FLAMEGRAPH:
		return take_view(report, VIEW_FLAMEGRAPH, argument);
	case OPTION_PPROF:
		return take_view(report, VIEW_PPROF, argument);
	case OPTION_MERGE_THREADS:
		report->profile.merges_threads = true;
		break;
	case OPTION_EVENT:
		report->event = argument;
		break;
	case 's':
		report->table_option = "sort";
		report->has_sort = true;
		return sort_order_parse_with_fields(&report->table.order, argument);
	case OPTION_SOURCE_PATHS:
		report->replay.settings.shows_source_paths = true;
		break;
	case OPTION_MEM_MODE:
		report->table.by_latency = true;
		break;
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		report->children = key == OPTION_CHILDREN ? CHILDREN_ON : CHILDREN_OFF;
		break;
	case OPTION_PERCENT_LIMIT:
		report->table_option = "percent-limit";
		return option_percent("--percent-limit", argument, &report->table.percent_limit);
	case 'n':
		report->table.show_samples = true;
		break;
	case OPTION_TOTAL_PERIOD:
		report->table_option = "show-total-period";
		report->table.show_period = true;
		break;
	case 'g':
		return take_call_graph(report, argument);
	case 'd':
		return sample_selection_take(&report->replay.selection, SELECTION_OPTION_DSOS,
					     argument);
	case OPTION_STDIO:
		break;
	default:
		return take_table_option(report, key, argument);
	}
	return 0;
}

static void settle_trees(struct report *report)
{
	const struct call_graph *graph = &report->graph;
	struct table_settings *table = &report->table;
	struct tree_settings *tree = &table->tree;
	enum call_order order = graph->asked ?: graph->is_inverted ? ORDER_CALLER : graph->order;

	if (!graph->has_form && (graph->asked || graph->is_inverted))
		tree->form = TREE_GRAPH;
	if (tree->form && !report->table_option)
		report->table_option = "call-graph";
	if (!graph->has_threshold && table->percent_limit > 0) {
		tree->threshold = table->percent_limit;
	} else if (!graph->has_threshold) {
		/* A function that is asked about gets its answer, however light it is. */
		tree->is_of_row = tree->form != TREE_FRACTAL &&
				  (graph->asked || report->replay.selection.symbols.count);
		tree->threshold = tree->is_of_row ? TREE_ROW_THRESHOLD : TREE_USUAL_THRESHOLD;
	}
	/* -S leaves only samples in the functions themselves, whose callers the trees then show. */
	table->only_self = report->children ? report->children == CHILDREN_OFF
					    : tree->form && !graph->asked &&
						      report->replay.selection.symbols.count;
	tree->branches.only_self = table->only_self;
	tree->branches.folds_recursion = graph->asked;
	if (order == ORDER_CALLEE || (!order && table->only_self))
		tree->branches.kind = BRANCH_CALLERS;
	else
		tree->branches.kind = table->only_self ? BRANCH_STACKS : BRANCH_CALLEES;
}

static int check_table(const struct report *report)
{
	const struct table_settings *table = &report->table;
	const struct call_graph *graph = &report->graph;
	bool chooses = !row_choice_is_all(&table->choice);
	const struct {
		bool broken;
		const char *rule;
	} rules[] = {
		{ table->separator &&
			  (table->tree.form || table->is_hierarchy || table->width_count),
		  "-t writes plain rows, so it cannot go with trees, --hierarchy or -w" },
		{ table->is_hierarchy && (chooses || table->width_count),
		  "--hierarchy cannot go with --callers, --callees, --symbol-filter or -w" },
		{ table->by_latency && report->view == VIEW_PPROF,
		  "--pprof gives each event its own unit, so it cannot go with --mem-mode" },
		{ graph->asked == ORDER_CALLER && table->only_self,
		  "--callees cannot go with --no-children" },
		{ graph->asked &&
			  ((graph->order && graph->order != graph->asked) || graph->is_inverted),
		  "--callers and --callees set the order, so leave out -G, and -g's caller or "
		  "callee" },
	};

	if (report->view != VIEW_TABLE && report->table_option)
		return fail_usage("--%s is for the table, not for stacks", report->table_option);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i].broken)
			return fail_usage("%s", rules[i].rule);
	return 0;
}

static const char *default_order(const struct report *report)
{
	/* A function's callers are wanted in one tree, whatever the thread. */
	if (report->graph.asked)
		return "dso,symbol";
	return report->table.by_latency && report->view == VIEW_TABLE ? SORT_MEMORY_DEFAULT
								      : SORT_DEFAULT;
}

bool report_parse(struct report *report, int argc, char **argv, int *status)
{
	report->argv = argv;
	if (!replay_parse(&report->replay, (struct option_table){ rows, take_option, report }, argc,
			  argv, status))
		return false;
	if (!report->has_sort)
		sort_order_parse(&report->table.order, default_order(report));
	/* As in perf: an access belongs to the instruction that made it. */
	if (report->table.by_latency && !report->children && !report->graph.asked)
		report->children = CHILDREN_OFF;
	if (report->replay.header)
		report->table_option = "header";
	settle_trees(report);
	*status = check_table(report);
	if (!*status && !row_choice_is_all(&report->table.choice))
		*status = sort_order_add(&report->table.order, "symbol");
	return !*status;
}
