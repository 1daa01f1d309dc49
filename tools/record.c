/* record.c: `evsel-tool record`, which samples events into a perf.data file. */
#include "commands.h"
#include "record/session.h"

#include <unistd.h>

static int record(const struct settings *settings, struct selection *selection,
		  struct target *target, char **argv)
{
	struct events events = { 0 };

	/* As in perf, -t means those threads and no others. */
	if (target_is_threads(target) && !target_inherit_is_chosen(target))
		target_stop_inheriting(target);

	int status = events_prepare(&events, selection, settings, target);

	if (!status && !settings->dry_run)
		status = session_record(&events, target, argv);
	events_clear(&events);
	return status;
}

int cmd_record(int argc, char **argv)
{
	struct target *target = target_new();
	struct selection *selection = selection_new(SELECT_FOR_SAMPLING);
	struct settings settings = { 0 };
	const struct option_table tables[] = {
		target_follow_events(target, selection_options(selection)),
		target_options(target),
		settings_options(&settings),
		lacking_options(),
		{ 0 },
	};
	const struct command_syntax syntax = { "[OPTION...] [--] [COMMAND [ARGUMENT...]]", tables,
					       true };
	int status;

	if (options_parse(&syntax, argc, argv, &status) &&
	    !(status = target_set_command(target, argv + optind)) &&
	    !(status = settings_check(&settings)))
		status = record(&settings, selection, target, argv);
	target_free(target);
	selection_free(selection);
	return status;
}
