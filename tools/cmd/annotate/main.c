/* main.c: evsel-tool annotate, which shows the lines and instructions that samples fall on. */
#include "cmd/annotate/options.h"
#include "commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/terminal.h"
#include "common/text.h"
#include "profile/function_words.h"
#include "profile/named_trees.h"
#include "profile/rows.h"
#include "profile/views/views.h"

#include <inttypes.h>

/* Without a function or a limit. */
#define USUAL_FUNCTIONS 10
#define USUAL_PERCENT	1.0

static int take_event(void *state, const struct recorded_event *event)
{
	struct annotate *annotate = state;

	(void)event;
	profile_place_events(&annotate->profile, annotate->replay.recording);
	return 0;
}

static int take_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	struct annotate *annotate = state;

	profile_add(&annotate->profile, annotate->replay.frames, sample, thread);
	return 0;
}

static void take_unselected(void *state, const struct sample *sample)
{
	profile_add_unselected(&((struct annotate *)state)->profile, sample);
}

static bool is_wanted(const struct annotate *annotate, size_t rank, double percent)
{
	if (annotate->has_limit)
		return percent >= annotate->percent_limit;
	return annotate->function || !rank || (rank < USUAL_FUNCTIONS && percent >= USUAL_PERCENT);
}

static void write_subjects(struct annotate *annotate, const struct call_tree *tree,
			   const struct subjects *subjects)
{
	struct tally all = tree_whole(tree);
	uint64_t rest = 0;
	size_t left_out = 0;

	print_safely("# Samples: %" PRIu64 " of event '%s'\n", all.samples, tree->name);
	if (!annotate->annotator.is_global)
		puts("# The shares of lines and instructions are of their function");
	for (size_t i = 0; i < subjects->count; i++) {
		const struct subject *subject = subjects->items[i];

		if (is_wanted(annotate, i, percent_of(subject->total.weight, all.weight))) {
			write_listing(&annotate->annotator, subject, all);
		} else {
			left_out++;
			rest += subject->total.weight;
		}
	}
	if (left_out)
		printf("\n# --percent-limit 0 adds %zu function%s with %.2f%% of all\n", left_out,
		       left_out == 1 ? "" : "s", percent_of(rest, all.weight));
}

static void start_output(const struct annotate *annotate)
{
	struct gaps gaps = reader_gaps(annotate->replay.reader);

	pager_start();
	replay_print_header(&annotate->replay);
	write_gaps(&gaps, stdout);
}

static int write_trees(struct annotate *annotate, const struct call_tree **trees, size_t count,
		       const struct row_choice *choice)
{
	bool has_written = false;

	for (size_t i = 0; i < count; i++) {
		struct subjects subjects = { 0 };

		subjects_gather(&subjects, trees[i], annotate->annotator.dsos, choice);
		if (subjects.count) {
			if (has_written)
				putchar('\n');
			else
				start_output(annotate);
			has_written = true;
			write_subjects(annotate, trees[i], &subjects);
		}
		subjects_release(&subjects);
	}
	if (!has_written)
		return fail("%s has no samples in a function that has a name",
			    annotate->replay.recording->name);
	return annotate->annotator.disassembler.has_failed ? EXIT_FAILURE : 0;
}

static int show(struct annotate *annotate, const struct call_tree **trees, const char *function)
{
	size_t count = find_named_trees(&annotate->profile, annotate->event, trees);
	struct row_choice choice = { 0 };
	int status = 0;

	if (!count && annotate->event)
		return refuse_tree_name(&annotate->profile, annotate->replay.recording,
					annotate->event);
	annotate->annotator.dsos = &annotate->replay.system.dsos;
	if (function)
		status =
			subjects_resolve(&choice, annotate->annotator.dsos, trees, count, function);
	status = status ?: write_trees(annotate, trees, count, &choice);
	row_choice_release(&choice);
	return status;
}

static int run(struct annotate *annotate, const char *function)
{
	const struct replay_handlers handlers = { take_event, take_sample, take_unselected,
						  .state = annotate };
	struct replay *replay = &annotate->replay;
	struct profile *profile = &annotate->profile;

	if (!replay->header_only)
		annotate->annotator.columns = replay_use_terminal(replay);
	/* Lines are looked up later, for the functions that are shown. */
	replay->settings.detail = DETAIL_ADDRESSES;
	*profile = (struct profile){ .key_of = key_by_address,
				     .weight_of = weight_by_period,
				     .names = replay->names,
				     .wanted_event = annotate->event,
				     .merges_threads = true };

	int status = replay_open(replay, true);

	if (status)
		return status;
	if (replay->header_only)
		return replay_header_only(replay);

	/* As are inlined calls, so the stacks hold none. */
	bool inlines = replay->settings.inlines;

	replay->settings.inlines = replay->settings.inlines_in_chains = false;
	status = replay_run(replay, &handlers, true);
	replay->settings.inlines = inlines;
	if (status)
		return status;
	profile_place_events(profile, replay->recording);
	profile_finish(profile);

	const struct call_tree **trees = xcalloc(profile->tree_count, sizeof(struct call_tree *));

	status = show(annotate, trees, function);
	free(trees);
	return status;
}

int cmd_annotate(int argc, char **argv)
{
	struct annotate annotate = { 0 };
	struct map names = { 0 };
	int status;

	replay_init(&annotate.replay, &names);
	if (annotate_parse(&annotate, argc, argv, &status)) {
		struct word_list words = { 0 };

		if (annotate.function)
			APPEND(words.words, words.count) = xstrdup(annotate.function);
		function_words_prepare(&words, &annotate.replay.settings);
		status = pager_finish(run(&annotate, words.count ? words.words[0] : NULL));
		word_list_release(&words);
	}
	source_texts_release(&annotate.annotator.texts);
	profile_release(&annotate.profile);
	replay_release(&annotate.replay);
	map_clear(&names, free);
	return status;
}
