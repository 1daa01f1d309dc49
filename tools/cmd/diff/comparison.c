/* comparison.c: judge changes, and put their amounts into words. */
#include "cmd/diff/comparison.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "profile/rows.h"
#include "profile/views/views.h"
#include "symbols/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Code without names casts no doubt on a change that is this many times its weight. */
#define NAMELESS_PART 10

#define UNBOUNDED ((double)UINT64_MAX)

/* The most weight that a gap can have taken from its place. `amount` is 0 if it is not known. */
static double weight_in_gap(enum gap_kind kind, double amount, const struct call_tree *tree,
			    double period)
{
	switch (kind) {
	case GAP_USER_STACKS:
		if (!tree->has_stacks)
			return 0;
		/* fall through */
	case GAP_LOST_SAMPLES:
	case GAP_DROPPED_SAMPLES:
		return amount ? amount * period : UNBOUNDED;
	case GAP_LOST_WAITS:
	case GAP_WAIT_STACKS:
		return tree->has_waits ? amount : 0;
	case GAP_WAKEUPS:
		return 0;
	case GAP_UNFINISHED:
	case GAP_THROTTLED:
	case GAP_CPU_OPENED_LATE:
	case GAP_UNFOLLOWED_TASKS:
	case GAP_SETUID_EXEC:
	case GAP_OF_A_LATER_VERSION:
		break;
	}
	return UNBOUNDED;
}

/* 0 if neither its samples nor its settings tell. */
static double usual_period(const struct call_tree *tree)
{
	const struct perf_event_attr *attr = &tree->parts[0]->attr;
	struct tally whole = tree_whole(tree);

	for (size_t i = 0; tree->has_waits && i < tree->part_count; i++) {
		attr = &tree->parts[i]->attr;
		if (event_is_clock(tree->parts[i]) && attr->sample_period)
			return (double)(attr->freq ? NS_PER_SECOND / attr->sample_freq
						   : attr->sample_period);
	}
	if (tree->has_waits)
		return 1;
	if (whole.samples)
		return (double)whole.weight / (double)whole.samples;
	return attr->freq ? 0 : (double)attr->sample_period;
}

static bool lacks_name(const struct node *node, bool needs_lines)
{
	return function_of(node) &&
	       (function_of(node)->is_nameless ||
		(needs_lines && !(node->frame.line && node->frame.line->file)));
}

static void add_up_nameless(struct comparison *comparison, enum side side, bool needs_lines)
{
	for (const struct node *node = &comparison->trees[side]->root; node;
	     node = node_next(node)) {
		const struct function *function = function_of(node);

		if (!lacks_name(node, needs_lines))
			continue;

		bool is_outermost = !lacks_name(node->parent, needs_lines) ||
				    function_of(node->parent)->file != function->file;
		uint64_t *weight = map_get(&comparison->nameless, (uintptr_t)function->file, side)
					   ?: xcalloc(1, sizeof(*weight));

		/* A caller in no file is the end of a broken stack, not code. */
		if (!function->file)
			*weight += node->self.weight;
		else if (is_outermost)
			*weight += node->total.weight;
		map_put(&comparison->nameless, (uintptr_t)function->file, side, weight);
	}
}

void comparison_begin(struct comparison *comparison, const struct diff *diff)
{
	comparison->is_time = !strcmp(tree_unit(comparison->trees[NEW]), "nanoseconds");
	for (enum side side = OLD; side < SIDES; side++) {
		struct gaps gaps = reader_gaps(diff->replays[side].reader);

		comparison->sampling.whole[side] = tree_whole(comparison->trees[side]);
		comparison->sampling.periods[side] =
			MAX(usual_period(comparison->trees[side])
				    ?: usual_period(comparison->trees[!side]),
			    1);
		for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
			if (gaps_has(&gaps, kind))
				comparison->lost[side] += weight_in_gap(
					kind, (double)gaps.amounts[kind], comparison->trees[side],
					comparison->sampling.periods[side]);
		add_up_nameless(comparison, side, diff->order.detail == DETAIL_LINES);
	}
}

void comparison_release(struct comparison *comparison)
{
	map_clear(&comparison->nameless, free);
}

char *comparison_name(const struct comparison *comparison)
{
	const char *old = comparison->trees[OLD]->name, *new = comparison->trees[NEW]->name;
	char *both = xasprintf("%s and %s", old, new);
	char *name = printable(strcmp(old, new) ? both : new);

	free(both);
	return name;
}

void add_gap_lines(const struct diff *diff, struct bytes *out)
{
	for (enum side side = OLD; side < SIDES; side++) {
		struct gaps gaps = reader_gaps(diff->replays[side].reader);

		for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++) {
			if (!gaps_has(&gaps, kind))
				continue;
			bytes_add_text(out, INCOMPLETE);
			bytes_add_text(out, gaps_words_of(&gaps, kind).text);
			bytes_add_text(out, side == OLD ? " (old)\n" : " (new)\n");
		}
	}
}

uint64_t change_size(const struct change *change)
{
	uint64_t old = change->of[OLD].weight, new = change->of[NEW].weight;

	return MAX(old, new) - MIN(old, new);
}

static uint64_t nameless_in(const struct comparison *comparison, const struct file *file,
			    enum side side)
{
	const uint64_t *weight = map_get(&comparison->nameless, (uintptr_t)file, side);

	return weight ? *weight : 0;
}

/* Whether what seems new or gone may only have no name in one recording. */
static bool may_be_unnamed(const struct change *change, const struct comparison *comparison,
			   const struct function *function)
{
	enum side lacking = change->of[OLD].samples ? NEW : OLD;

	if (!function || change->of[lacking].samples)
		return false;
	if (function->is_nameless)
		return !function->file || function->file->partner;
	return nameless_in(comparison, function->file, lacking) +
		       nameless_in(comparison, NULL, lacking) >
	       change_size(change) / NAMELESS_PART;
}

static enum verdict judge_weight(const struct change *change, const struct comparison *comparison,
				 double level)
{
	struct tally of[SIDES] = { change->of[OLD], change->of[NEW] };
	enum side lighter = of[NEW].weight < of[OLD].weight ? NEW : OLD;
	double hidden = comparison->lost[lighter];

	if (chance_of_weights(of, &comparison->sampling) >= level)
		return NOISE;
	if (!hidden)
		return CHANGED;

	/* As it would be if the lighter side had all that it may lack. */
	double weight = MIN(hidden, (double)change_size(change)),
	       period = comparison->sampling.periods[lighter];

	tally_add(&of[lighter], (struct tally){ 0, (uint64_t)weight, weight * period });
	return chance_of_weights(of, &comparison->sampling) < level ? CHANGED : DOUBTFUL;
}

static enum verdict judge_share(const struct change *change, const struct comparison *comparison,
				double level)
{
	double shares[SIDES], doubt = 0;

	if (chance_of_shares(change->of, &comparison->sampling) >= level)
		return NOISE;
	for (enum side side = OLD; side < SIDES; side++) {
		double whole = (double)comparison->sampling.whole[side].weight;

		shares[side] = (double)change->of[side].weight / whole;
		doubt += MIN(comparison->lost[side] / whole, 1);
	}
	return MAX(shares[OLD] - shares[NEW], shares[NEW] - shares[OLD]) > doubt ? CHANGED
										 : DOUBTFUL;
}

void judge(struct change *change, const struct comparison *comparison,
	   const struct function *function, size_t tests)
{
	double level = FALSE_ALARMS / (double)tests;

	change->weight = judge_weight(change, comparison, level);
	change->share = judge_share(change, comparison, level);
	if (may_be_unnamed(change, comparison, function)) {
		change->weight = change->weight == CHANGED ? DOUBTFUL : change->weight;
		change->share = change->share == CHANGED ? DOUBTFUL : change->share;
	}
}

static struct amount_text amount_text(const struct comparison *comparison, const char *sign,
				      uint64_t weight, bool in_full)
{
	static const char *const counts[] = { "K", "M", "G", "T", "P", "E" };
	struct amount_text out;
	double number = (double)weight;
	const char *unit = "";

	if (in_full || !weight || (!comparison->is_time && weight < 100000)) {
		snprintf(out.text, sizeof(out.text), "%s%" PRIu64, sign, weight);
		return out;
	}
	if (comparison->is_time) {
		unit = number < 1e5 ? "us" : number < 999.95e6 ? "ms" : "s";
		number /= *unit == 'u' ? 1e3 : *unit == 'm' ? 1e6 : 1e9;
	}
	for (size_t i = 0; !comparison->is_time && number >= 999.95; i++) {
		number /= 1000;
		unit = counts[i];
	}
	snprintf(out.text, sizeof(out.text), "%s%.*f%s", sign,
		 number < 99.995 ? 2 : number < 999.95, number, unit);
	return out;
}

struct amount_text weight_text(const struct comparison *comparison, uint64_t weight, bool in_full)
{
	return amount_text(comparison, "", weight, in_full);
}

struct amount_text change_text(const struct comparison *comparison, const struct change *change,
			       bool in_full)
{
	const char *sign = change->of[NEW].weight > change->of[OLD].weight ? "+" : "-";

	return amount_text(comparison, change_size(change) ? sign : "", change_size(change),
			   in_full);
}

struct amount_text growth_text(const struct change *change)
{
	double old = (double)change->of[OLD].weight, new = (double)change->of[NEW].weight;
	struct amount_text out;

	if (!change_size(change))
		return (struct amount_text){ "0%" };
	if (!old || !new)
		return old ? (struct amount_text){ "gone" } : (struct amount_text){ "new" };
	if (new >= 10 * old)
		snprintf(out.text, sizeof(out.text), "x%.0f", new / old);
	else /* Only what is gone reads as -100%. */
		snprintf(out.text, sizeof(out.text), "%+.0f%%", MAX(100 * (new - old) / old, -99));
	return out;
}

void add_change_words(const struct comparison *comparison, const struct change *change,
		      bool in_full, struct bytes *out)
{
	static const char *const verdicts[] = {
		[CHANGED] = "",
		[NOISE] = ", within sampling noise",
		[DOUBTFUL] = ", perhaps from what a recording lacks",
	};
	char *text = xasprintf("%s to %s, %s, %s%s",
			       weight_text(comparison, change->of[OLD].weight, in_full).text,
			       weight_text(comparison, change->of[NEW].weight, in_full).text,
			       change_text(comparison, change, in_full).text,
			       growth_text(change).text, verdicts[change->weight]);

	bytes_add_text(out, text);
	free(text);
}
