/* main.c: `evsel-tool record`, which samples events into a perf.data file. */
#include "cmd/record/run.h"
#include "commands.h"
#include "common/message.h"

#include <unistd.h>

enum { KEY_OFF_CPU = OPTION_LONG_ONLY, KEY_EXCLUDE_PERF };

static const struct option_row rows[] = {
	{ KEY_OFF_CPU, "off-cpu", NULL, "record where threads wait too, and for how long" },
	{ KEY_EXCLUDE_PERF, "exclude-perf", NULL,
	  "drop our own hits of the tracepoints before it" },
	IGNORED("affinity", "node|cpu"),
	IGNORED("aio", "[N]"),
	IGNORED("mmap-flush", "SIZE"),
	IGNORED("num-thread-synthesize", "N"),
	IGNORED("proc-map-timeout", "N"),
	IGNORED("synth", "all"),
	IGNORED("tail-synthesize", NULL),
	IGNORED("timestamp-boundary", NULL),

	UNSUPPORTED("-n,--no-samples -s,--stat -S,--snapshot --aux-sample --bpf-event --data-mmap "
		    "--debuginfod --group --kcore --latency --namespaces "
		    "--off-cpu-thresh --sample-mem-info --setup-filter --switch-output-event "
		    "--threads --vmlinux"),
	{ 0 },
};

struct recorder {
	struct selection *selection;
	struct writer_thread *thread;
	struct record_options options;
	struct settings settings;
};

/* --exclude-perf is short for a --filter, which must name the writer's thread too. */
static int exclude_ourselves(const struct recorder *recorder)
{
	static char filter[64];
	struct option_table table = selection_options(recorder->selection);
	const struct option_row *row = table.rows;

	if (selection_is_empty(recorder->selection))
		return fail_usage("--exclude-perf must follow the -e of a tracepoint");

	int status = writer_thread_start(recorder->thread);

	if (status)
		return status;
	while (strcmp(row->name, "filter") != 0)
		row++;
	snprintf(filter, sizeof(filter), "common_pid != %d && common_pid != %d", getpid(),
		 writer_thread_id(recorder->thread));
	return table.take(table.state, row->key, filter);
}

static int take_option(void *state, int key, const char *argument)
{
	struct recorder *recorder = state;

	(void)argument;
	recorder->settings.off_cpu |= key == KEY_OFF_CPU;
	return key == KEY_EXCLUDE_PERF ? exclude_ourselves(recorder) : 0;
}

static int record(const struct recorder *recorder, struct target *target, char **argv)
{
	struct events events = { 0 };

	/* As in perf, -t means those threads and no others. */
	if (target_is_threads(target) && !target_inherit_is_chosen(target))
		target_stop_inheriting(target);

	int status = events_prepare(&events, recorder->selection, &recorder->settings, target);

	if (!status && !recorder->options.dry_run)
		status = record_run(&recorder->options, &events, target, recorder->thread, argv);
	events_clear(&events);
	return status;
}

int cmd_record(int argc, char **argv)
{
	struct target *target = target_new();
	struct selection *selection = selection_new(SELECT_FOR_SAMPLING);
	struct recorder recorder = { .selection = selection,
				     .thread = writer_thread_new(writer_thread_default_limit()) };
	const struct option_table tables[] = {
		target_follow_events(target, selection_options(selection)),
		target_options(target),
		target_sampling_options(target),
		record_options(&recorder.options),
		settings_options(&recorder.settings),
		{ rows, take_option, &recorder },
		{ 0 },
	};
	const struct command_syntax syntax = { "[OPTION...] [--] [COMMAND [ARGUMENT...]]", tables,
					       true };
	int status;

	if (options_parse(&syntax, argc, argv, &status) &&
	    !(status = target_set_command(target, argv + optind)) &&
	    !(status = record_options_check(&recorder.options)) &&
	    !(status = settings_check(&recorder.settings)))
		status = record(&recorder, target, argv);
	writer_thread_free(recorder.thread);
	target_free(target);
	selection_free(selection);
	return status;
}
