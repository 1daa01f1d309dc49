/* options.c: the options that script and report share, and their defaults. */
#include "common/message.h"
#include "common/terminal.h"
#include "profile/replay.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* More than a record can hold, so that only a stack that loops is cut. */
#define STACK_MAX 16384

enum {
	OPTION_SYMFS = OPTION_LONG_ONLY,
	OPTION_HEADER,
	OPTION_HEADER_ONLY,
	OPTION_KALLSYMS,
	OPTION_DEBUGINFOD,
	OPTION_MAX_STACK,
	OPTION_INLINE,
	OPTION_NO_INLINE,
	OPTION_DEMANGLE,
	OPTION_NO_DEMANGLE,
	OPTION_SHORT_NAMES,
	OPTION_FULL_NAMES,
	OPTION_NO_PAGER,
};

static const struct option_row input_rows[] = {
	{ 'i', "input", "FILE", "the recording, or - for standard input (default: perf.data)" },
	{ OPTION_HEADER, "header", NULL, "first say where and how it was recorded" },
	{ OPTION_HEADER_ONLY, "header-only", NULL, "say only that" },
	{ 0 },
};

static const struct option_row symbol_rows[] = {
	{ OPTION_MAX_STACK, "max-stack", "N", "keep only the N innermost frames" },
	{ OPTION_INLINE, "inline", NULL, "add inlined calls to stacks" },
	{ OPTION_NO_INLINE, "no-inline", NULL, "leave them out" },
	{ OPTION_DEMANGLE, "demangle", NULL, "demangle C++ and Rust names (default)" },
	{ OPTION_NO_DEMANGLE, "no-demangle", NULL, "leave them as they are" },
	{ OPTION_SHORT_NAMES, "short-names", NULL, "leave out their template arguments" },
	{ OPTION_FULL_NAMES, "full-names", NULL, "show those and parameters, and cut no row" },
	{ OPTION_SYMFS, "symfs", "DIR", "look for the recorded files under DIR" },
	{ OPTION_KALLSYMS, "kallsyms", "FILE", "the recorded kernel's /proc/kallsyms" },
	{ 'k', "vmlinux", "FILE", "the recorded kernel's image" },
	{ OPTION_DEBUGINFOD, "debuginfod", "[URLS]", "fetch missing symbols by build id" },
	{ 'f', "force", NULL, "accepted for perf's sake; any readable file is read" },
	{ OPTION_NO_PAGER, "no-pager", NULL, "write straight to the terminal" },
	{ 'q', "quiet", NULL, "show no notes and no progress" },
	{ 0 },
};

static int take_path(const char **setting, const char *option, const char *path)
{
	*setting = path;
	if (access(path, R_OK))
		return fail("%s: cannot read %s: %s", option, path, strerror(errno));
	return 0;
}

static int take_debuginfod(struct replay *replay, const char *urls)
{
	if (urls)
		setenv("DEBUGINFOD_URLS", urls, true);
	if (!*(getenv("DEBUGINFOD_URLS") ?: ""))
		return fail_usage(
			"--debuginfod needs a server: --debuginfod=URL, or DEBUGINFOD_URLS");
	replay->settings.debuginfod = true;
	return 0;
}

static int take_max_stack(struct replay *replay, const char *text)
{
	uint64_t depth = STACK_MAX;
	int status = option_number("--max-stack", text, 1, STACK_MAX, &depth);

	replay->settings.max_stack = depth;
	return status;
}

static int take_option(void *state, int key, const char *argument)
{
	struct replay *replay = state;

	switch (key) {
	case 'i':
		replay->path = argument;
		break;
	case OPTION_HEADER_ONLY:
		replay->header_only = true;
		replay->header = true;
		break;
	case OPTION_HEADER:
		replay->header = true;
		break;
	case OPTION_MAX_STACK:
		return take_max_stack(replay, argument);
	case OPTION_INLINE:
	case OPTION_NO_INLINE:
		replay->inline_option = key == OPTION_INLINE ? INLINES_ON : INLINES_OFF;
		break;
	case OPTION_DEMANGLE:
	case OPTION_NO_DEMANGLE:
		replay->settings.demangle = key == OPTION_DEMANGLE;
		break;
	case OPTION_SHORT_NAMES:
	case OPTION_FULL_NAMES:
		replay->settings.name_style = key == OPTION_SHORT_NAMES ? NAMES_SHORT : NAMES_FULL;
		break;
	case OPTION_NO_PAGER:
		replay->no_pager = true;
		break;
	case OPTION_SYMFS:
		return take_path(&replay->settings.symfs, "--symfs", argument);
	case OPTION_KALLSYMS:
		return take_path(&replay->settings.kallsyms, "--kallsyms", argument);
	case 'k':
		return take_path(&replay->settings.vmlinux, "--vmlinux", argument);
	case OPTION_DEBUGINFOD:
		return take_debuginfod(replay, argument);
	case 'q':
		verbosity = -1;
		break;
	default:
		break;
	}
	return 0;
}

void replay_init(struct replay *replay, struct map *names)
{
	*replay = (struct replay){
		.names = names,
		.settings = { .symfs = "", .demangle = true, .max_stack = STACK_MAX },
	};
}

struct option_table replay_symbol_options(struct replay *replay)
{
	return (struct option_table){ symbol_rows, take_option, replay };
}

bool replay_parse_with_words(struct replay *replay, struct option_table own, const char *usage,
			     int argc, char **argv, int *status)
{
	const struct option_table tables[] = {
		{ input_rows, take_option, replay },
		own,
		sample_selection_options(&replay->selection),
		replay_symbol_options(replay),
		{ 0 },
	};
	const struct command_syntax syntax = { .usage = usage, .tables = tables };

	return options_parse(&syntax, argc, argv, status);
}

bool replay_parse(struct replay *replay, struct option_table own, int argc, char **argv,
		  int *status)
{
	if (!replay_parse_with_words(replay, own, "[OPTION...]", argc, argv, status))
		return false;
	if (optind == argc)
		return true;
	*status = fail_usage("evsel-tool %s takes only options, not '%s'", argv[0], argv[optind]);
	hint("-i names the recording");
	return false;
}

size_t replay_use_terminal(struct replay *replay)
{
	size_t width = terminal_width();

	if (!replay->no_pager)
		pager_prepare();
	if (width && replay->settings.name_style == NAMES_USUAL)
		replay->settings.name_style = NAMES_SHORT;
	return replay->settings.name_style == NAMES_FULL ? 0 : width;
}
