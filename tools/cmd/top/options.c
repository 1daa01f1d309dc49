/* options.c: the command line of evsel-tool top, most of which is record's and report's. */
#include "cmd/top/options.h"

#include "cmd/top/screen.h"
#include "common/memory.h"
#include "common/message.h"
#include "profile/function_words.h"
#include "profile/replay.h"

#include <getopt.h>

#define USUAL_INTERVAL_MS 2000
#define SHORTEST_SECONDS  0.1
#define LONGEST_SECONDS	  86400

enum {
	OPTION_STDIO = OPTION_LONG_ONLY,
	OPTION_TUI,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_PERCENT_LIMIT,
	OPTION_TOTAL_PERIOD,
};

static const struct option_row rows[] = {
	{ 'd', "delay", "SECONDS", "between two tables (2)" },
	{ 'E', "entries", "N", "show at most N rows (20, off a terminal)" },
	{ 'z', "zero", NULL, "show only the last interval, not the last five" },
	{ 's', "sort", "KEY,...", "rows by comm, dso, symbol (the default three), pid, cpu" },
	{ 'K', "hide_kernel_symbols", NULL, "leave out the samples taken in the kernel" },
	{ 'U', "hide_user_symbols", NULL, "leave out the others" },
	{ OPTION_CHILDREN, "children", NULL, "order rows by their total shares" },
	{ OPTION_NO_CHILDREN, "no-children", NULL, "by their self shares (default)" },
	{ 'f', "count-filter", "N", "leave out rows with fewer than N samples" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N", "leave out rows below N percent" },
	{ 'n', "show-nr-samples", NULL, "show numbers of samples" },
	{ OPTION_TOTAL_PERIOD, "show-total-period", NULL, "show the sums of the periods" },
	{ OPTION_STDIO, "stdio", NULL, "print table after table, also on a terminal" },
	{ OPTION_TUI, "tui", NULL, "use the whole screen (default on a terminal)" },
	IGNORED("force", NULL),
	IGNORED("ignore-vmlinux", NULL),
	IGNORED("num-thread-synthesize", "N"),
	IGNORED("proc-map-timeout", "N"),
	UNSUPPORTED("-b,--branch-any -D,--dump-symtab -H,--hierarchy -j,--branch-filter "
		    "-k,--vmlinux -M,--disassembler-style -r,--realtime -w,--column-widths "
		    "--addr2line --all-cgroups --asm-raw --branch-history --demangle-kernel "
		    "--fields --group --group-sort-idx --ignore-callees --kallsyms --namespaces "
		    "--objdump --overwrite --percentage --prefix --prefix-strip --raw-trace "
		    "--show-on-off-events --source --stitch-lbr --switch-off --switch-on "
		    "--sym-annotate"),
	{ 0 },
};

struct parser {
	struct top_options *options;
	bool wants_stdio, wants_screen;
};

/* Some rows of another command's table. */
struct borrowed {
	struct option_table source;
	const char *names; /* each between spaces: the long name, or else the letter */
	bool drops_letters;
	struct option_row *rows;
};

#define BORROWED_KEY (2 * OPTION_LONG_ONLY)

static bool is_listed(const char *word, const char *list)
{
	char *spaced = xasprintf(" %s ", word);
	bool is_there = strstr(list, spaced);

	free(spaced);
	return is_there;
}

static int take_borrowed(void *state, int key, const char *argument)
{
	const struct borrowed *borrowed = state;

	return borrowed->source.take(borrowed->source.state,
				     borrowed->drops_letters ? key - BORROWED_KEY : key, argument);
}

static struct option_table borrow(struct borrowed *borrowed)
{
	size_t count = 0;

	for (const struct option_row *row = borrowed->source.rows; row->key; row++) {
		if (is_listed(row->name ?: (char[]){ (char)row->key, '\0' }, borrowed->names)) {
			APPEND(borrowed->rows, count) = *row;
			borrowed->rows[count - 1].key += borrowed->drops_letters ? BORROWED_KEY : 0;
		}
	}
	APPEND(borrowed->rows, count) = (struct option_row){ 0 };
	return (struct option_table){ borrowed->rows, take_borrowed, borrowed };
}

static int take_decimal(const char *option, const char *text, const char *units, double least,
			double most, double *value)
{
	char *end;

	*value = strtod(text, &end);
	if (end != text && !end[strspn(end, units)] && *value >= least && *value <= most)
		return 0;
	return fail_usage("%s takes a number from %g to %g, not '%s'", option, least, most, text);
}

static int take_interval(struct top_options *options, const char *text)
{
	double seconds;
	int status = take_decimal("-d", text, "s ", SHORTEST_SECONDS, LONGEST_SECONDS, &seconds);

	if (!status)
		options->interval_ms = (uint64_t)(seconds * 1000);
	return status;
}

/* The others need what a sample no longer has once its interval is over. */
static int take_order(struct sort_order *order, const char *text)
{
	int status = sort_order_parse(order, text);

	for (size_t i = 0; !status && i < order->count; i++)
		if (!is_listed(order->keys[i]->name, " comm dso symbol pid cpu ")) {
			status = fail_usage("evsel-tool top sorts only by comm, dso, symbol, pid "
					    "and cpu, not by %s",
					    order->keys[i]->name);
			hint("'evsel-tool report' has that key");
		}
	return status;
}

static int take_option(void *state, int key, const char *argument)
{
	struct parser *parser = state;
	struct top_options *options = parser->options;

	switch (key) {
	case 'd':
		return take_interval(options, argument);
	case 'E':
		return option_number("-E", argument, 1, INT32_MAX, &options->entries);
	case 'f':
		return option_number("-f", argument, 0, INT64_MAX, &options->least_samples);
	case OPTION_PERCENT_LIMIT:
		return take_decimal("--percent-limit", argument, "% ", 0, 100,
				    &options->percent_limit);
	case 's':
		return take_order(&options->order, argument);
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		options->by_total = key == OPTION_CHILDREN;
		return 0;
	case OPTION_STDIO:
	case OPTION_TUI:
		parser->wants_stdio = key == OPTION_STDIO;
		parser->wants_screen = key == OPTION_TUI;
		return 0;
	default:
		options->zeroes |= key == 'z';
		options->hides_kernel |= key == 'K';
		options->hides_user |= key == 'U';
		options->show_samples |= key == 'n';
		options->show_period |= key == OPTION_TOTAL_PERIOD;
		return 0;
	}
}

static int take_stack_option(void *state, int key, const char *argument)
{
	struct top_options *options = state;
	struct option_table table = settings_options(&options->capture);

	options->has_call_graph = true;
	return table.take(table.state, key, argument);
}

static void choose_stacks(struct top_options *options)
{
	struct settings *capture = &options->capture;

	/* As -g. The screen needs them to show callers. */
	if (!options->has_call_graph && (options->uses_screen || options->by_total)) {
		capture->call_graph = EVSPEC_CALL_GRAPH_FP;
		capture->unwind = UNWIND_UNLESS_BURSTY;
	}
	/* Nothing is kept to be unwound later. */
	if (capture->call_graph == EVSPEC_CALL_GRAPH_DWARF) {
		capture->call_graph = EVSPEC_CALL_GRAPH_FP;
		capture->unwind = UNWIND_ALWAYS;
	}
}

static int complete(const struct parser *parser, char **command)
{
	struct top_options *options = parser->options;

	options->uses_screen = !parser->wants_stdio && screen_is_possible();
	if (parser->wants_screen && !options->uses_screen)
		return fail_usage("--tui needs a terminal that can move its cursor");
	if (options->hides_kernel && options->hides_user)
		return fail_usage("-K and -U together would hide every sample");
	function_words_prepare(&options->chosen.symbols, &options->symbols);
	if (options->uses_screen && options->symbols.name_style == NAMES_USUAL)
		options->symbols.name_style = NAMES_SHORT;
	choose_stacks(options);
	options->capture.has_clock = true;
	options->capture.clock = CLOCK_MONOTONIC;
	options->capture.sample_bits |= options->order.splits_by;
	return target_set_command(options->target, command) ?: settings_check(&options->capture);
}

bool top_parse(struct top_options *options, int argc, char **argv, int *status)
{
	struct parser parser = { .options = options };
	struct target *target = options->target;
	struct option_table capture = settings_options(&options->capture);
	struct replay replay;

	replay_init(&replay, NULL);

	struct borrowed borrowed[] = {
		{ target_follow_events(target, selection_options(options->selection)),
		  .names = " event filter tables clang-path clang-opt dump-maps " },
		{ target_options(target),
		  .names = " pid tid all-cpus cpu cgroup no-inherit inherit " },
		{ target_sampling_options(target), .names = " uid " },
		{ capture, .names = " freq count mmap-pages no-bpf-event quiet verbose " },
		{ { capture.rows, take_stack_option, options }, .names = " g call-graph " },
		{ sample_selection_options(&options->chosen), .names = " comms dsos symbols ",
		  .drops_letters = true },
		{ replay_symbol_options(&replay),
		  .names = " max-stack demangle no-demangle short-names full-names " },
	};
	struct option_table tables[ARRAY_SIZE(borrowed) + 2] = { 0 };
	const struct command_syntax syntax = { "[OPTION...] [--] [COMMAND [ARGUMENT...]]", tables,
					       true };

	for (size_t i = 0; i < ARRAY_SIZE(borrowed); i++)
		tables[i] = borrow(&borrowed[i]);
	tables[ARRAY_SIZE(borrowed)] = (struct option_table){ rows, take_option, &parser };
	options->interval_ms = USUAL_INTERVAL_MS;
	sort_order_parse(&options->order, SORT_DEFAULT);

	bool goes_on = options_parse(&syntax, argc, argv, status);

	for (size_t i = 0; i < ARRAY_SIZE(borrowed); i++)
		free(borrowed[i].rows);
	options->symbols = replay.settings;
	return goes_on && !(*status = complete(&parser, argv + optind));
}
