/* stat.c: evsel-tool stat: choose the events, repeat the runs and show the totals. */
#include "commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "stat/run.h"

#include <string.h>
#include <unistd.h>

static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
	 "iTLB-load-misses"),
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static void add_default_events(struct stat_session *session)
{
	struct selection *selection = session->selection;

	selection_add(selection,
		      target_is_system_wide(session->target) ? "cpu-clock" : "task-clock");
	selection_add(selection, "context-switches,cpu-migrations,page-faults,cycles");
	/* Few CPUs have these. */
	selection_add(selection, "stalled-cycles-frontend,stalled-cycles-backend");
	session->optional_spec = 2;
	selection_add(selection, "instructions,branches,branch-misses");
}

static int choose_events(struct stat_session *session)
{
	const struct stat_settings *settings = &session->settings;

	session->optional_spec = EVSPEC_NONE;
	if (settings->no_events && !selection_is_empty(session->selection))
		return fail_usage("-n counts nothing, so it cannot go with -e");
	if (settings->no_events)
		selection_add(session->selection, "duration_time");
	else if (selection_is_empty(session->selection))
		add_default_events(session);
	for (size_t i = 0; i < settings->detail && i < ARRAY_SIZE(detailed_events); i++)
		selection_add(session->selection, detailed_events[i]);
	return selection_prepare(session->selection);
}

static void list_tasks(FILE *text, const struct target *target)
{
	bool by_thread = target_is_threads(target);
	const struct task *task;
	int last = 0;

	fputs(by_thread ? "thread id '" : "process id '", text);
	for (size_t i = 0; (task = target_task(target, i)); i++) {
		int id = by_thread ? task->tid : task->pid;

		if (id != last)
			fprintf(text, "%s%d", last ? "," : "", id);
		last = id;
	}
}

static char *describe_subject(const struct stat_session *session, char **command)
{
	char *subject;
	size_t length;
	FILE *text = allocated(open_memstream(&subject, &length));

	if (target_is_command(session->target))
		for (char **word = command; *word; word++)
			fprintf(text, "%c%s", word == command ? '\'' : ' ', *word);
	else if (!target_is_system_wide(session->target))
		list_tasks(text, session->target);
	else if (session->opts.cpus)
		fprintf(text, "'CPU(s) %s", evspec_cpus_text(session->opts.cpus));
	else
		fputs("'system wide", text);
	fputc('\'', text);
	return allocated(fclose(text) ? NULL : subject);
}

/* Not for the default events, nor among CSV or JSON that a program reads. */
static void show_cures(const struct stat_session *session)
{
	const struct stat_settings *settings = &session->settings;
	const char *last = "";

	if (verbosity || session->optional_spec != EVSPEC_NONE ||
	    ((settings->json || settings->separator) && !settings->path))
		return;
	for (size_t i = 0; i < session->totals.count; i++) {
		const struct line *line = &session->totals.lines[i];

		if (line->cure && strcmp(line->cure, last) != 0) {
			hint("%s: %s", line->name, line->cure);
			last = line->cure;
		}
	}
}

static void show_totals(struct stat_session *session, struct run_facts *facts)
{
	if (!facts->run_count || (session->settings.interval_ms && !session->settings.summary))
		return;
	if (target_is_command(session->target))
		facts->usage = target_rusage(session->target);
	stat_output_totals(&session->output, &session->totals, facts);
}

/* Returns our own failure or else the workload's first, which a later success must not hide. */
static int repeat_runs(struct stat_session *session, char **command)
{
	uint64_t wanted = session->settings.runs;
	struct run_facts facts = { 0 };
	struct run_result run = { 0 };
	int status = 0, workload_status = 0;

	while (!run.interrupted && !session->output.error &&
	       (!wanted || facts.run_count < wanted) && !(status = stat_run(session, &run))) {
		if (!facts.subject)
			facts.subject = describe_subject(session, command);
		if (!workload_status)
			workload_status = run.status;
		/* Half a run would spoil the mean of whole ones. */
		if (run.interrupted && facts.run_count)
			break;
		stat_tally_add(&session->totals, &session->settings, session->counters, 0,
			       &run.times);
		APPEND(facts.run_ns, facts.run_count) = run.times.wall_ns;
		if (!wanted) {
			show_totals(session, &facts);
			stat_tally_restart(&session->totals);
			facts.run_count = 0;
		}
	}
	show_totals(session, &facts);
	if (!status) {
		show_cures(session);
		status = selection_finish(session->selection);
	}
	free(facts.subject);
	free(facts.run_ns);
	return status ? status : workload_status;
}

static int count(struct stat_session *session, char **command)
{
	int status = target_set_command(session->target, command);

	if (!status)
		status = stat_settings_check(&session->settings, session->target);
	if (!status)
		status = choose_events(session);
	if (!status)
		status = repeat_runs(session, command);

	int write_status = stat_output_close(&session->output);

	return status ? status : write_status;
}

/* perf's `stat record` and `stat report` would otherwise be run as commands. */
static int refuse_subcommand(int argc, char **argv)
{
	if (optind == argc || !strcmp(argv[optind - 1], "--") ||
	    (strcmp(argv[optind], "record") != 0 && strcmp(argv[optind], "report") != 0))
		return 0;
	fail_usage("evsel-tool does not have perf's 'stat %s'", argv[optind]);
	hint("to count a program of that name, put -- before it");
	return EXIT_USAGE;
}

int cmd_stat(int argc, char **argv)
{
	struct stat_session session = { .target = target_new() };
	int status;

	session.selection = selection_new(SELECT_FOR_COUNTING);
	target_use_selection(session.target, session.selection);

	const struct option_table tables[] = {
		target_follow_events(session.target, selection_options(session.selection)),
		target_options(session.target),
		stat_options(&session.settings),
		{ 0 },
	};
	const struct command_syntax syntax = { "[OPTION...] [--] [COMMAND [ARGUMENT...]]", tables,
					       true };

	if (options_parse(&syntax, argc, argv, &status) &&
	    !(status = refuse_subcommand(argc, argv)))
		status = count(&session, argv + optind);
	stat_tally_clear(&session.totals);
	stat_tally_clear(&session.interval);
	evspec_counters_close(session.counters);
	target_free(session.target);
	selection_free(session.selection);
	return status;
}
