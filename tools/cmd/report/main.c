/* main.c: evsel-tool report, which shows where a recording's samples fall. */
#include "cmd/report/options.h"
#include "commands.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "perfdata/protect.h"
#include "profile/stack_ends.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

static int take_event(void *state, const struct recorded_event *event)
{
	struct report *report = state;

	if (sort_order_check(&report->table.order, event))
		return -1;
	profile_place_events(&report->profile, report->replay.recording);
	return 0;
}

static int take_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	struct report *report = state;

	profile_add(&report->profile, report->replay.frames, sample, thread);
	return 0;
}

static void take_unselected(void *state, const struct sample *sample)
{
	struct report *report = state;

	profile_add_unselected(&report->profile, sample);
}

/* With `exactly` false, "cycles" also names "cycles:u" and "cycles/period=9/". */
static bool is_named(const struct call_tree *tree, const char *name, bool exactly)
{
	size_t length = strlen(name);

	return !strncasecmp(tree->name, name, length) &&
	       (!tree->name[length] || (!exactly && strchr(":/", tree->name[length])));
}

/* Fills `selected` with the trees that --event names, or else all but those of dummy events. */
static size_t select_trees(const struct report *report, const struct call_tree **selected,
			   bool exactly)
{
	size_t found = 0;

	for (size_t i = 0; i < report->profile.tree_count; i++) {
		const struct call_tree *tree = report->profile.trees[i];

		if (report->event ? is_named(tree, report->event, exactly)
				  : !event_is_dummy(tree->parts[0]))
			selected[found++] = tree;
	}
	return found;
}

static int refuse_event(const struct report *report)
{
	struct evspec_diag *diag;

	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			"%s has no event named '%s'", report->replay.recording->name,
			report->event);
	for (size_t i = 0; i < report->profile.tree_count; i++)
		evspec_diag_offer(&diag, report->event, report->profile.trees[i]->name);
	evspec_diag_set_hint(&diag, "'evsel-tool report' shows the events of a recording");
	return fail_with_diag(diag);
}

static void write_tables(const struct report *report, const struct call_tree **trees, size_t number)
{
	struct gaps gaps = reader_gaps(report->replay.reader);

	replay_print_header(&report->replay);
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (gaps_has(&gaps, kind))
			printf("# " INCOMPLETE "%s\n", gaps_words_of(&gaps, kind).text);
	/* As perf's "Total Lost Samples", for scripts that want the number alone. */
	if (gaps_has(&gaps, GAP_LOST_SAMPLES) || gaps_has(&gaps, GAP_DROPPED_SAMPLES))
		printf("# Lost records: %" PRIu64 "\n",
		       gaps.amounts[GAP_LOST_SAMPLES] + gaps.amounts[GAP_DROPPED_SAMPLES]);
	for (size_t i = 0; i < number; i++) {
		fputs(i ? "\n" : "", stdout);
		write_table(trees[i], &report->table, report->replay.recording, stdout);
	}
	if (!number)
		note("%s has no samples", report->replay.recording->name);
}

/* Opening /dev/stdout anew would empty the file that the shell is adding to. */
static bool is_standard_output(const char *path)
{
	struct stat file;

	return !strcmp(path, "-") || (!stat(path, &file) && is_open_on(STDOUT_FILENO, &file));
}

static int write_stacks(const struct report *report, const struct call_tree **trees, size_t number)
{
	bool is_stdout = is_standard_output(report->output);
	struct gaps gaps = reader_gaps(report->replay.reader);
	char *bytes = NULL;
	size_t size = 0;
	FILE *out = is_stdout ? stdout : allocated(open_memstream(&bytes, &size));

	if (number > 1 && report->view != VIEW_PPROF)
		note("this shows only %s, of %zu events with samples; --event names another",
		     trees[0]->name, number);
	if (!trees[0]->has_stacks)
		note("%s was recorded without stacks; record -g adds them", trees[0]->name);
	if (report->view == VIEW_FOLDED)
		write_folded(trees[0], report->table.show_samples, out);
	else if (report->view == VIEW_FLAMEGRAPH)
		write_flamegraph(trees[0], report->table.show_samples, &gaps, out);
	else
		write_pprof(trees, number, &gaps, out);
	if (is_stdout)
		return 0;

	bool failed = ferror(out);

	allocated(fclose(out) || failed ? NULL : bytes);

	/* Again, since a long read leaves time for a recorder to take the name. */
	int status = refuse_recording_as_output(report->output)
			     ?: replace_file(report->output, bytes, size);

	free(bytes);
	return status;
}

static size_t keep_sampled(const struct call_tree **trees, size_t number)
{
	size_t kept = 0;

	for (size_t i = 0; i < number; i++)
		if (trees[i]->root.total.samples)
			trees[kept++] = trees[i];
	return kept;
}

static int show(const struct report *report, const struct call_tree **trees)
{
	size_t number = select_trees(report, trees, true) ?: select_trees(report, trees, false);

	if (!number && report->event)
		return refuse_event(report);
	for (size_t i = 0; i < number; i++)
		note_stack_ends(trees[i]);
	if (report->view == VIEW_TABLE) {
		write_tables(report, trees, number);
		return 0;
	}
	number = keep_sampled(trees, number);
	if (number)
		return write_stacks(report, trees, number);
	if (report->view != VIEW_FOLDED)
		return fail("%s has no samples to show", report->replay.recording->name);
	note("%s has no samples to show", report->replay.recording->name);
	return 0;
}

static int check_output(const struct report *report)
{
	struct stat input, output;
	const char *path = report->replay.path;

	if (!strcmp(report->output, "-")) {
		if (report->view == VIEW_PPROF && isatty(STDOUT_FILENO))
			return fail_usage(
				"--pprof writes binary data, which is not for a terminal");
		return 0;
	}
	if (!(strcmp(path, "-") ? stat(path, &input) : fstat(STDIN_FILENO, &input)) &&
	    !stat(report->output, &output) && S_ISREG(output.st_mode) &&
	    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
		return fail_usage("%s is the recording itself, and would be lost", report->output);
	if (refuse_recording_as_output(report->output))
		return EXIT_USAGE;
	if (!is_standard_output(report->output) && access(report->output, W_OK) && errno != ENOENT)
		return fail("cannot write %s: %s", report->output, strerror(errno));
	return 0;
}

static int run(struct report *report)
{
	const struct replay_handlers handlers = { take_event, take_sample, take_unselected,
						  .state = report };
	struct profile *profile = &report->profile;
	bool is_table = report->view == VIEW_TABLE;

	if (report->replay.header)
		report->table_option = "--header";
	if (!is_table && report->table_option)
		return fail_usage("%s is for the table, not for stacks", report->table_option);
	profile->without_stacks &= is_table;
	profile->key_of = is_table || report->view == VIEW_PPROF ? key_by_function : key_by_name;
	profile->weight_of = weight_by_period;
	sort_order_apply(&report->table.order, profile, report->replay.names);

	int status = replay_open(&report->replay, !is_table) ?: check_output(report);

	if (status)
		return status;
	if (report->replay.header_only)
		return replay_header_only(&report->replay);
	status = replay_run(&report->replay, &handlers, true);
	if (status)
		return status;
	profile_place_events(profile, report->replay.recording);
	profile_finish(profile);

	const struct call_tree **trees = xcalloc(profile->tree_count, sizeof(struct call_tree *));

	status = show(report, trees);
	free(trees);
	return status;
}

int cmd_report(int argc, char **argv)
{
	struct report report = { .output = "-" };
	struct map names = { 0 };
	int status;

	replay_init(&report.replay, &names);
	if (report_parse(&report, argc, argv, &status))
		status = run(&report);
	profile_release(&report.profile);
	replay_release(&report.replay);
	map_clear(&names, free);
	return status;
}
