/* options.c: the command line of evsel-tool report. */
#include "cmd/report/options.h"

#include "common/message.h"

#include <strings.h>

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
};

static const struct option_row rows[] = {
	{ OPTION_FOLDED, "folded", NULL, "print folded stacks" },
	{ OPTION_FLAMEGRAPH, "flamegraph", "FILE", "write a flame graph, as SVG" },
	{ OPTION_PPROF, "pprof", "FILE", "write a profile for pprof" },
	{ OPTION_MERGE_THREADS, "merge-threads", NULL, "start stacks without the thread's name" },
	{ OPTION_EVENT, "event", "NAME", "only this event" },
	{ 's', "sort", "KEY,...", "rows by comm, dso, symbol (the default three), pid, cpu" },
	{ OPTION_CHILDREN, "children", NULL, "show total shares, and order by them (default)" },
	{ OPTION_NO_CHILDREN, "no-children", NULL, "show only self shares" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N", "leave out rows below N percent" },
	{ 'n', "show-nr-samples", NULL, "show numbers of samples; weigh stacks by them" },
	{ OPTION_TOTAL_PERIOD, "show-total-period", NULL, "show the sums of the periods" },
	{ OPTION_STDIO, "stdio", NULL, "accepted for perf's sake; the table is always text" },
	{ 'g', "call-graph", "none", "accepted for perf's sake; the table has no call trees" },
	{ 'd', NULL, "FILE,...", "the same as --dsos" },
	UNSUPPORTED("-b,--branch-stack -D,--dump-raw-trace -F,--fields -G,--inverted "
		    "-I,--show-info -m,--modules -p,--parent -t,--field-separator -T,--threads "
		    "-U,--hide-unresolved -v,--verbose -w,--column-widths -x,--exclude-other "
		    "--addr2line --addr2line-style --asm-raw --branch-history --demangle-kernel "
		    "--disable-order -M,--disassembler-style --full-source-path --group "
		    "--group-sort-idx --gtk -H,--hierarchy --ignore-callees --ignore-vmlinux "
		    "--itrace --latency --mem-mode --mmaps --ns --objdump --parallelism "
		    "--percent-type --percentage --prefix --prefix-strip --pretty --raw-trace "
		    "--samples --show-cpu-utilization --show-on-off-events --show-ref-call-graph "
		    "--skip-empty --socket-filter --source --stats --stdio-color --stitch-lbr "
		    "--switch-off --switch-on --symbol-filter --tasks --time-quantum "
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

static int take_call_graph(const char *style)
{
	if (!strcasecmp(style, "none"))
		return 0;

	int status = fail_usage(
		"evsel-tool report does not have perf's call trees: -g takes only 'none'");

	hint("--folded and --flamegraph show the stacks");
	return status;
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
		report->table_option = "--sort";
		return sort_order_parse(&report->table.order, argument);
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		report->profile.without_stacks = key == OPTION_NO_CHILDREN;
		break;
	case OPTION_PERCENT_LIMIT:
		report->table_option = "--percent-limit";
		return option_percent("--percent-limit", argument, &report->table.percent_limit);
	case 'n':
		report->table.show_samples = true;
		break;
	case OPTION_TOTAL_PERIOD:
		report->table_option = "--show-total-period";
		report->table.show_period = true;
		break;
	case 'g':
		return take_call_graph(argument);
	case 'd':
		return sample_selection_take(&report->replay.selection, SELECTION_OPTION_DSOS,
					     argument);
	default:
		break;
	}
	return 0;
}

bool report_parse(struct report *report, int argc, char **argv, int *status)
{
	sort_order_parse(&report->table.order, SORT_DEFAULT);
	return replay_parse(&report->replay, (struct option_table){ rows, take_option, report },
			    argc, argv, status);
}
