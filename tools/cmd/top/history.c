/* history.c: keep copies of the last intervals' profiles, and add them up. */
#include "cmd/top/history.h"

#include "common/memory.h"
#include "symbols/short_names.h"

#include <stdlib.h>

struct copying {
	struct span *span;
	function_finder *find;
	void *find_state;
	bool shortens;
	struct map copies; /* by the original's address */
};

static struct dso *copy_file(struct copying *copying, const struct dso *dso)
{
	struct span *span = copying->span;
	struct dso *copy = map_get(&copying->copies, (uintptr_t)dso, 0);

	if (copy)
		return copy;

	const struct name *path = name_of(&span->names, dso->path->text);

	copy = map_get(&span->files, (uintptr_t)path, 0);
	if (!copy) {
		copy = xcalloc(1, sizeof(*copy));
		*copy = (struct dso){ .kind = dso->kind,
				      .path = path,
				      .short_name = name_of(&span->names, dso->short_name->text),
				      .loaded = true };
		map_put(&span->files, (uintptr_t)path, 0, copy);
	}
	map_put(&copying->copies, (uintptr_t)dso, 0, copy);
	return copy;
}

static const struct symbol *copy_function(struct copying *copying, const struct dso *file,
					  const struct symbol *symbol)
{
	struct span *span = copying->span;
	struct symbol *copy = map_get(&copying->copies, (uintptr_t)symbol, 0);

	if (copy)
		return copy;

	const struct name *name = name_of(&span->names, symbol->name->text);
	bool is_jit = file && file->kind == DSO_JIT;
	/* A file may have two functions of one name, whereas JIT code is one wherever it moves. */
	uint64_t start = is_jit ? 0 : symbol->start;
	uint64_t place = (uintptr_t)file ^ start * UINT64_C(0x9e3779b97f4a7c15);

	copy = map_get(&span->functions, (uintptr_t)name, place);
	if (!copy) {
		copy = xcalloc(1, sizeof(*copy));
		*copy = (struct symbol){ .start = start, .name = name };
		map_put(&span->functions, (uintptr_t)name, place, copy);
		if (copying->shortens && !is_jit)
			name_shorten(&span->names, name);
	}
	map_put(&copying->copies, (uintptr_t)symbol, 0, copy);
	return copy;
}

static struct frame copy_frame(void *state, const struct node *node)
{
	struct copying *copying = state;
	const struct symbol *symbol =
		copying->find ? copying->find(copying->find_state, node) : node->frame.symbol;
	struct dso *file = node->frame.dso ? copy_file(copying, node->frame.dso) : NULL;

	return (struct frame){ .dso = file,
			       .symbol = symbol ? copy_function(copying, file, symbol) : NULL,
			       .kernel = node->frame.kernel };
}

static void copy_profile(struct copying copying, const struct profile *profile)
{
	profile_merge(&copying.span->profile, profile, copy_frame, &copying);
	map_clear(&copying.copies, NULL);
}

static struct span *span_new(const struct history *history)
{
	struct span *span = xcalloc(1, sizeof(*span));

	span->profile.key_of = key_by_function;
	sort_order_apply(&history->options->order, &span->profile, &span->names);
	profile_place_events(&span->profile, history->recording);
	return span;
}

void span_free(struct span *span)
{
	if (!span)
		return;
	profile_release(&span->profile);
	map_clear(&span->functions, free);
	map_clear(&span->files, free);
	map_clear(&span->names, free);
	free(span);
}

void history_add(struct history *history, const struct profile *profile, function_finder *find,
		 void *state, uint64_t duration_ns, struct gaps gaps)
{
	span_free(history->intervals[HISTORY_INTERVALS - 1]);
	for (size_t i = HISTORY_INTERVALS - 1; i; i--)
		history->intervals[i] = history->intervals[i - 1];

	struct span *span = history->intervals[0] = span_new(history);

	span->duration_ns = duration_ns;
	span->gaps = gaps;
	copy_profile((struct copying){ span, find, .find_state = state }, profile);
}

struct span *history_sum(const struct history *history, bool only_last)
{
	struct span *sum = span_new(history);
	bool shortens = history->options->symbols.name_style == NAMES_SHORT;

	for (size_t i = 0; i < (only_last ? 1 : HISTORY_INTERVALS) && history->intervals[i]; i++) {
		const struct span *interval = history->intervals[i];
		/* The newest has all of the gaps that last. */
		struct gaps gaps = i ? gaps_that_pass(&interval->gaps) : interval->gaps;

		copy_profile((struct copying){ sum, .shortens = shortens }, &interval->profile);
		sum->duration_ns += interval->duration_ns;
		gaps_add_all(&sum->gaps, &gaps);
	}
	profile_finish(&sum->profile);
	return sum;
}

void history_release(struct history *history)
{
	for (size_t i = 0; i < HISTORY_INTERVALS; i++)
		span_free(history->intervals[i]);
}
