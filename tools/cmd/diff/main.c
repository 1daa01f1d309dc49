/* main.c: evsel-tool diff, which shows what changed from one recording to another. */
#include "cmd/diff/events.h"
#include "cmd/diff/views.h"
#include "commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/terminal.h"
#include "profile/rows.h"
#include "profile/stack_ends.h"
#include "profile/views/output.h"

#include <unistd.h>

struct reading {
	const struct sort_order *order;
	struct replay *replay;
	struct profile *profile;
};

static int take_event(void *state, const struct recorded_event *event)
{
	struct reading *reading = state;

	profile_place_events(reading->profile, reading->replay->recording);
	return sort_order_check(reading->order, event);
}

static int take_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	struct reading *reading = state;

	profile_add(reading->profile, reading->replay->frames, sample, thread);
	return 0;
}

static void take_unselected(void *state, const struct sample *sample)
{
	struct reading *reading = state;

	profile_add_unselected(reading->profile, sample);
}

static int open_side(struct diff *diff, enum side side)
{
	struct replay *replay = &diff->replays[side];
	int status = replay_open(replay, diff->flamegraph || diff->order.detail == DETAIL_LINES);

	if (status && !strcmp(replay->path, "perf.data.old") && access(replay->path, F_OK))
		hint("record a second time, which keeps the first as perf.data.old, or name both: "
		     "evsel-tool diff OLD NEW");
	if (!status && diff->flamegraph)
		return view_output_check(diff->flamegraph, replay->path);
	return status;
}

static int read_side(struct diff *diff, enum side side)
{
	struct replay *replay = &diff->replays[side];
	struct profile *profile = &diff->profiles[side];
	struct reading reading = { &diff->order, replay, profile };
	const struct replay_handlers handlers = { take_event, take_sample, take_unselected,
						  .state = &reading };

	*profile = (struct profile){ .key_of = key_by_address,
				     .weight_of = weight_by_period,
				     .wanted_event = diff->event,
				     .marks_waits = diff->flamegraph,
				     .without_stacks = !diff->children && !diff->flamegraph };
	sort_order_apply(&diff->order, profile, &diff->names);

	int status = replay_run(replay, &handlers, true)
			     ?: sort_order_bind(&diff->order, replay->recording, true);

	if (status)
		return status;
	profile_place_events(profile, replay->recording);
	profile_finish(profile);
	for (size_t i = 0; i < profile->tree_count; i++)
		if (tree_whole(profile->trees[i]).samples)
			return 0;
	return fail("%s has no samples to compare%s", replay->recording->name,
		    replay->selection.has_span || replay->selection.cpus
			    ? " in that time or on those CPUs"
			    : "");
}

static int check_stacks(const struct diff *diff, const struct comparison *comparison)
{
	bool has_stacks[SIDES];

	if (!diff->children && !diff->flamegraph)
		return 0;
	for (enum side side = OLD; side < SIDES; side++) {
		has_stacks[side] = event_has_stacks(comparison->trees[side]->parts[0]);
		note_stack_ends(comparison->trees[side]);
	}
	if (has_stacks[OLD] != has_stacks[NEW]) {
		int status = fail("cannot compare stacks: %s was recorded without them",
				  diff->replays[has_stacks[OLD] ? NEW : OLD].recording->name);

		hint("record both with -g, or compare without --children and --flamegraph");
		return status;
	}
	if (!has_stacks[NEW])
		note("%s was recorded without stacks; record -g adds them",
		     comparison->trees[NEW]->name);
	return 0;
}

static bool has_selected(const struct comparison *comparison)
{
	return comparison->trees[OLD]->root.total.samples ||
	       comparison->trees[NEW]->root.total.samples;
}

static int draw(const struct diff *diff, const struct comparison *comparison, size_t count)
{
	struct view_output output;
	int status = check_stacks(diff, comparison);

	if (status)
		return status;
	if (count > 1)
		note("this shows only %s, of %zu events with samples; --event names another",
		     comparison->trees[NEW]->name, count);
	write_diff_graph(diff, comparison, view_output_open(&output, diff->flamegraph));
	return view_output_close(&output);
}

static int show(const struct diff *diff, const struct files *files,
		const struct comparison *comparisons, size_t count)
{
	size_t first = 0;

	while (first < count && !has_selected(&comparisons[first]))
		first++;
	if (first == count)
		return fail("the options select no sample of either recording");
	if (diff->flamegraph)
		return draw(diff, &comparisons[first], count);
	for (size_t i = 0; i < count; i++)
		if (check_stacks(diff, &comparisons[i]))
			return EXIT_FAILURE;
	pager_start();
	write_diff_preamble(diff, files, stdout);
	for (size_t i = 0; i < count; i++)
		write_diff_table(diff, &comparisons[i], stdout);
	return 0;
}

static int compare(struct diff *diff)
{
	struct functions functions = { 0 };
	struct comparison *comparisons = NULL;
	size_t count = 0;
	int status = pair_events(diff, &comparisons, &count);

	if (status)
		return status;
	functions_pair(&functions, diff);
	for (size_t i = 0; i < count; i++)
		comparison_begin(&comparisons[i], diff);
	status = show(diff, &functions.files, comparisons, count);
	for (size_t i = 0; i < count; i++)
		comparison_release(&comparisons[i]);
	free(comparisons);
	functions_release(&functions);
	return status;
}

static int run(struct diff *diff)
{
	struct replay *old = &diff->replays[OLD], *new = &diff->replays[NEW];
	int status = 0;

	if (!diff->flamegraph && !diff->separator)
		diff->columns = replay_use_terminal(new);
	new->settings.detail = diff->order.detail;
	old->settings = new->settings;
	old->inline_option = new->inline_option;
	for (enum side side = OLD; side < SIDES && !status; side++)
		status = open_side(diff, side);
	for (enum side side = OLD; side < SIDES && !status; side++)
		status = read_side(diff, side);
	return pager_finish(status ?: compare(diff));
}

int cmd_diff(int argc, char **argv)
{
	struct diff diff = { 0 };
	int status;

	for (enum side side = OLD; side < SIDES; side++)
		replay_init(&diff.replays[side], &diff.names);
	if (diff_parse(&diff, argc, argv, &status))
		status = run(&diff);
	for (enum side side = OLD; side < SIDES; side++) {
		profile_release(&diff.profiles[side]);
		replay_release(&diff.replays[side]);
	}
	word_list_release(&diff.comms);
	word_list_release(&diff.dsos);
	word_list_release(&diff.symbols);
	map_clear(&diff.names, free);
	return status;
}
