/* main.c: evsel-tool report, which shows where a recording's samples fall. */
#include "cmd/report/options.h"
#include "commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "profile/named_trees.h"
#include "profile/stack_ends.h"
#include "profile/views/output.h"

#include <inttypes.h>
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

static int write_stacks(const struct report *report, const struct call_tree **trees, size_t number)
{
	struct gaps gaps = reader_gaps(report->replay.reader);
	struct view_output output;
	FILE *out = view_output_open(&output, report->output);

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
	return view_output_close(&output);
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
	size_t number = find_named_trees(&report->profile, report->event, trees);

	if (!number && report->event)
		return refuse_tree_name(&report->profile, report->replay.recording, report->event);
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
	if (report->view == VIEW_PPROF && !strcmp(report->output, "-") && isatty(STDOUT_FILENO))
		return fail_usage("--pprof writes binary data, which is not for a terminal");
	return view_output_check(report->output, report->replay.path);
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
	if (profile->merges_threads && report->view != VIEW_FOLDED &&
	    report->view != VIEW_FLAMEGRAPH)
		return fail_usage("--merge-threads is for --folded and --flamegraph; a table's "
				  "threads are merged by --sort dso,symbol");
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
