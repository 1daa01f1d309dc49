/* options.c: the command line of evsel-tool annotate. */
#include "cmd/annotate/options.h"

#include "common/memory.h"
#include "common/message.h"

#include <getopt.h>
#include <strings.h>

enum {
	OPTION_EVENT = OPTION_LONG_ONLY,
	OPTION_WHOLE,
	OPTION_PERCENT_LIMIT,
	OPTION_PERCENT_TYPE,
	OPTION_TOTAL_PERIOD,
	OPTION_SOURCE,
	OPTION_NO_SOURCE,
	OPTION_PREFIX,
	OPTION_PREFIX_STRIP,
	OPTION_BYTES,
	OPTION_NO_BYTES,
	OPTION_OBJDUMP,
};

static const struct option_row rows[] = {
	{ 's', "symbol", "FUNCTION", "the same as the argument" },
	{ OPTION_EVENT, "event", "NAME", "only this event" },
	{ OPTION_WHOLE, "whole", NULL, "every sampled line, and every instruction in its order" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N", "all functions of N percent or more" },
	{ OPTION_PERCENT_TYPE, "percent-type", "TYPE",
	  "local-period (default), global-period, local-hits or global-hits" },
	{ 'n', "show-nr-samples", NULL, "show numbers of samples" },
	{ OPTION_TOTAL_PERIOD, "show-total-period", NULL, "show the sums of the periods" },
	{ OPTION_SOURCE, "source", NULL, "show source text (default)" },
	{ OPTION_NO_SOURCE, "no-source", NULL, "read no source file" },
	{ 'P', "full-paths", NULL, "show source files with their folders" },
	{ OPTION_PREFIX, "prefix", "DIR", "look for source files under DIR" },
	{ OPTION_PREFIX_STRIP, "prefix-strip", "N", "and drop the first N folders of their paths" },
	{ OPTION_BYTES, "asm-raw", NULL, "show the bytes of instructions" },
	{ OPTION_NO_BYTES, "no-asm-raw", NULL, "leave them out (default)" },
	{ 'M', "disassembler-style", "STYLE", "objdump's -M, such as intel" },
	{ OPTION_OBJDUMP, "objdump", "PROGRAM", "the objdump of GNU binutils to run" },
	{ 'l', "print-line", NULL, "accepted for perf's sake; the hottest lines are always shown" },
	{ 'd', NULL, "FILE,...", "the same as --dsos" },
	IGNORED("stdio", NULL),
	IGNORED("stdio2", NULL),
	IGNORED("skip-empty", NULL),
	IGNORED("skip-missing", NULL),
	UNSUPPORTED("-D,--dump-raw-trace -m,--modules -v,--verbose --addr2line --code-with-type "
		    "--data-type --demangle-kernel --group --gtk --ignore-vmlinux --insn-stat "
		    "--itrace --stdio-color --tui --type-stat"),
	{ 0 },
};

static int take_function(struct annotate *annotate, const char *word)
{
	if (annotate->function) {
		int status = fail_usage("evsel-tool annotate takes one function, not '%s' and '%s'",
					annotate->function, word);

		hint("quote a name that has spaces; -i names the recording");
		return status;
	}
	annotate->function = word + strspn(word, " ");
	return *annotate->function ? 0 : fail_usage("the function's name is empty");
}

static int take_percent_type(struct annotator *annotator, const char *text)
{
	static const char *const types[] = { "local-period", "local-hits", "global-period",
					     "global-hits" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcasecmp(text, types[i])) {
			annotator->is_global = strstr(types[i], "global");
			annotator->by_samples = strstr(types[i], "hits");
			return 0;
		}
	}
	return fail_usage("--percent-type takes local-period, global-period, local-hits or "
			  "global-hits, not '%s'",
			  text);
}

static int take_option(void *state, int key, const char *argument)
{
	struct annotate *annotate = state;
	struct annotator *annotator = &annotate->annotator;

	switch (key) {
	case 's':
		return take_function(annotate, argument);
	case OPTION_EVENT:
		annotate->event = argument;
		break;
	case OPTION_WHOLE:
		annotator->is_whole = true;
		break;
	case OPTION_PERCENT_LIMIT:
		annotate->has_limit = true;
		return option_percent("--percent-limit", argument, &annotate->percent_limit);
	case OPTION_PERCENT_TYPE:
		return take_percent_type(annotator, argument);
	case 'n':
		annotator->show_samples = true;
		break;
	case OPTION_TOTAL_PERIOD:
		annotator->show_period = true;
		break;
	case OPTION_SOURCE:
	case OPTION_NO_SOURCE:
		annotator->without_source = key == OPTION_NO_SOURCE;
		break;
	case 'P':
		annotate->replay.settings.shows_source_paths = true;
		break;
	case OPTION_PREFIX:
		annotator->texts.prefix = argument;
		break;
	case OPTION_PREFIX_STRIP:
		return option_number("--prefix-strip", argument, 0, PATH_MAX,
				     &annotator->texts.strip);
	case OPTION_BYTES:
	case OPTION_NO_BYTES:
		annotator->show_bytes = key == OPTION_BYTES;
		break;
	case 'M':
		annotator->disassembler.style = argument;
		break;
	case OPTION_OBJDUMP:
		annotator->disassembler.program = argument;
		break;
	case 'd':
		return sample_selection_take(&annotate->replay.selection, SELECTION_OPTION_DSOS,
					     argument);
	default:
		break;
	}
	return 0;
}

bool annotate_parse(struct annotate *annotate, int argc, char **argv, int *status)
{
	if (!replay_parse_with_words(&annotate->replay,
				     (struct option_table){ rows, take_option, annotate },
				     "[OPTION...] [FUNCTION]", argc, argv, status))
		return false;
	for (*status = 0; optind < argc && !*status; optind++)
		*status = take_function(annotate, argv[optind]);
	if (!*status && annotate->annotator.texts.strip && !annotate->annotator.texts.prefix)
		*status = fail_usage("--prefix-strip needs --prefix");
	return !*status;
}
