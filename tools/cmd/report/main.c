/* main.c: evsel-tool report, which shows where a recording's samples fall. */
#include "cmd/report/groups.h"
#include "cmd/report/options.h"
#include "commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/terminal.h"
#include "profile/function_words.h"
#include "profile/named_trees.h"
#include "profile/sample_keys.h"
#include "profile/stack_ends.h"
#include "profile/views/output.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

static int check_accesses(const struct recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++)
		if (recording->events[i]->attr.sample_type & PERF_SAMPLE_DATA_SRC)
			return 0;
	fail("--mem-mode needs memory accesses, which the samples of %s do not hold",
	     recording->name);
	hint("record with -d -W, on an event such as cpu/mem-loads,ldlat=30/pp");
	return EXIT_FAILURE;
}

/* Not before the first sample, since the pipe form describes its events as it goes. */
static int bind_keys(struct report *report)
{
	const struct recording *recording = report->replay.recording;

	if (report->table.order.is_bound)
		return 0;
	report->refusal =
		(report->table.by_latency ? check_accesses(recording) : 0)
			?: sort_order_bind(&report->table.order, recording, report->has_sort);
	return report->refusal;
}

static int take_event(void *state, const struct recorded_event *event)
{
	struct report *report = state;

	if (bind_keys(report) || sort_order_check(&report->table.order, event))
		return -1;
	profile_place_events(&report->profile, report->replay.recording);
	return 0;
}

static int take_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	struct report *report = state;

	if (report->table.tree.branches.hides_unnamed &&
	    !frames_of_ip(report->replay.frames, thread, &sample->data).symbol)
		return 0;
	profile_add(&report->profile, report->replay.frames, sample, thread);
	return 0;
}

static void take_unselected(void *state, const struct sample *sample)
{
	struct report *report = state;

	profile_add_unselected(&report->profile, sample);
}

static size_t group_size(const struct report *report, const struct call_tree **trees, size_t number)
{
	return report->groups
		       ? gather_group(&report->profile, report->replay.recording, trees, number)
		       : 1;
}

static void write_tables(const struct report *report, const struct call_tree **trees, size_t number)
{
	struct gaps gaps = reader_gaps(report->replay.reader);

	pager_start();
	replay_print_header(&report->replay);
	write_gaps(&gaps, stdout);
	/* As perf's "Total Lost Samples", for scripts that want the number alone. */
	if (gaps_has(&gaps, GAP_LOST_SAMPLES) || gaps_has(&gaps, GAP_DROPPED_SAMPLES))
		printf("# Lost records: %" PRIu64 "\n",
		       gaps.amounts[GAP_LOST_SAMPLES] + gaps.amounts[GAP_DROPPED_SAMPLES]);
	for (size_t i = 0, count; i < number; i += count) {
		struct table_settings settings = report->table;

		count = group_size(report, trees + i, number - i);
		settings.order = sort_order_narrow(&report->table.order, trees + i, count);
		fputs(i ? "\n" : "", stdout);
		write_table(trees + i, count, &settings, report->replay.recording, stdout);
	}
}

static int show_tables(struct report *report, const struct call_tree **trees, size_t number)
{
	size_t widest = 0;

	for (size_t i = 0, count; i < number; i += count) {
		count = group_size(report, trees + i, number - i);
		widest = MAX(widest, count);
	}
	if (number && report->table.lead >= widest)
		return fail("--group-sort-idx counts from 0, and no group has more than %zu events",
			    widest);
	for (size_t i = 0; i < number; i++) {
		if (report->table.tree.form && trees[i]->root.total.samples &&
		    !trees[i]->has_stacks)
			note("%s was recorded without stacks; record -g adds them", trees[i]->name);
	}
	if (!number)
		note("%s has no samples", report->replay.recording->name);

	int status = row_choice_resolve(&report->table.choice, trees, number);

	if (!status)
		write_tables(report, trees, number);
	return status;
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
		write_pprof(trees, number, &gaps, &report->replay.system.dsos, out);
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

static int show(struct report *report, const struct call_tree **trees)
{
	size_t number = find_named_trees(&report->profile, report->event, trees);

	if (!number && report->event)
		return refuse_tree_name(&report->profile, report->replay.recording, report->event);
	for (size_t i = 0; i < number; i++)
		note_stack_ends(trees[i]);
	if (report->view == VIEW_TABLE)
		return show_tables(report, trees, number);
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

static enum frame_detail detail_of(const struct report *report)
{
	if (report->view == VIEW_PPROF)
		return DETAIL_LINES;
	return MAX(report->table.order.detail, report->table.tree.branches.detail.detail);
}

/* Under the keys of lines alone, they matter only to the totals. */
static bool shows_inlined(const struct report *report)
{
	const struct recording *recording = report->replay.recording;
	bool has_stacks = !recording->written.tv_sec; /* a pipe may yet bring some */

	for (size_t i = 0; i < recording->event_count; i++)
		has_stacks |= event_has_stacks(recording->events[i]);
	return report->view != VIEW_TABLE || sort_order_has(&report->table.order, "symbol") ||
	       (has_stacks && !report->profile.without_stacks);
}

static int run(struct report *report)
{
	const struct replay_handlers handlers = { take_event, take_sample, take_unselected,
						  .state = report };
	struct profile *profile = &report->profile;
	bool is_table = report->view == VIEW_TABLE;

	if (profile->merges_threads && report->view != VIEW_FOLDED &&
	    report->view != VIEW_FLAMEGRAPH)
		return fail_usage("--merge-threads is for --folded and --flamegraph; a table's "
				  "threads are merged by --sort dso,symbol");
	function_words_prepare(&report->table.choice.wanted, &report->replay.settings);
	report->table.has_partial_totals = sample_selection_is_by_code(&report->replay.selection);
	if (is_table && !report->table.separator && !report->replay.header_only)
		report->table.columns = replay_use_terminal(&report->replay);
	profile->without_stacks = is_table && report->table.only_self && !report->table.tree.form;
	profile->key_of = is_table || report->view == VIEW_PPROF ? key_by_address : key_by_name;
	report->replay.settings.detail = detail_of(report);
	profile->marks_waits = !is_table;
	profile->wanted_event = report->event;
	profile->weight_of = report->table.by_latency ? weight_by_latency : weight_by_period;
	sort_order_apply(&report->table.order, profile, report->replay.names);

	int status = replay_open(&report->replay,
				 !is_table || report->replay.settings.detail == DETAIL_LINES)
			     ?: check_output(report);

	if (status)
		return status;
	if (report->replay.header_only)
		return replay_header_only(&report->replay);
	if (!shows_inlined(report))
		report->replay.settings.inlines = report->replay.settings.inlines_in_chains = false;
	status = replay_run(&report->replay, &handlers, true) ?: bind_keys(report);
	if (status)
		return report->refusal ?: status;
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
		status = pager_finish(run(&report));
	row_choice_release(&report.table.choice);
	free(report.table.widths);
	sort_order_release(&report.table.order);
	profile_release(&report.profile);
	replay_release(&report.replay);
	map_clear(&names, free);
	return status;
}
