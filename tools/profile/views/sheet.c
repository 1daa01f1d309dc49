/* sheet.c: add up, choose and order the rows of a table. */
#include "profile/views/sheet.h"

#include "common/memory.h"

#include <stdlib.h>

static void add_event(const struct sheet *sheet, struct level *level, size_t event)
{
	size_t count = level->rows.count;

	rows_add_tree(&level->rows, sheet->trees[event]);
	while (count < level->rows.count) {
		struct entry *entry =
			xcalloc(1, sizeof(*entry) + sheet->tree_count * sizeof(entry->of[0]));

		APPEND(level->by_index, count) = entry;
	}
	for (size_t i = 0; i < count; i++) {
		struct row *row = level->rows.items[i];

		level->by_index[i]->row = row;
		level->by_index[i]->of[event].self = row->self;
		level->by_index[i]->of[event].total =
			sheet->settings->only_self ? row->self : row->total;
		row->self = row->total = (struct tally){ 0 };
	}
}

static int compare_weights(const struct entry *a, const struct entry *b, size_t event)
{
	if (a->of[event].total.weight != b->of[event].total.weight)
		return a->of[event].total.weight > b->of[event].total.weight ? -1 : 1;
	if (a->of[event].self.weight != b->of[event].self.weight)
		return a->of[event].self.weight > b->of[event].self.weight ? -1 : 1;
	return 0;
}

static int compare_entries(const void *left, const void *right, void *state)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
	const struct sheet *sheet = state;

	if (a->parent != b->parent)
		return a->parent->rank < b->parent->rank ? -1 : 1;

	int order = compare_weights(a, b, sheet->lead);

	for (size_t event = 0; event < sheet->tree_count && !order; event++)
		order = compare_weights(a, b, event);
	return order ?: (a->rank > b->rank) - (a->rank < b->rank);
}

static bool is_shown(const struct sheet *sheet, const struct level *level,
		     const struct entry *entry)
{
	const struct table_settings *settings = sheet->settings;
	const struct frame *frame = &entry->row->node->frame;

	if ((entry->parent && !entry->parent->is_shown) ||
	    !row_choice_has(&settings->choice, frame) ||
	    (settings->tree.branches.hides_unnamed && !frame->symbol &&
	     sort_order_has(&level->order, "symbol")))
		return false;
	for (size_t event = 0; event < sheet->tree_count; event++) {
		struct tally tally = entry->of[event].total;

		if (tally.samples && percent_of(tally.weight, sheet->wholes[event].weight) >=
					     settings->percent_limit)
			return true;
	}
	return false;
}

static bool are_twins(const struct level *level, const struct entry *a, const struct entry *b)
{
	for (size_t i = 0; i < level->order.count; i++)
		if (strcmp(a->row->cells[i], b->row->cells[i]) != 0)
			return false;
	return a->is_shown && b->is_shown && sort_order_has(&level->order, "symbol") &&
	       a->row->node->frame.symbol != b->row->node->frame.symbol;
}

static void fill_level(struct sheet *sheet, struct level *level, struct level *above)
{
	level->rows.order = &level->order;
	for (size_t event = 0; event < sheet->tree_count; event++)
		add_event(sheet, level, event);
	/* The rows have no weights now, so this ranks them by their text, which settles ties. */
	rows_sort(&level->rows);
	level->entries = xcalloc(level->rows.count, sizeof(struct entry *));
	for (size_t i = 0; i < level->rows.count; i++) {
		struct entry *entry = level->by_index[level->rows.items[i]->index];

		if (above)
			entry->parent =
				above->by_index[rows_find(&above->rows, entry->row->node)->index];
		entry->rank = i;
		entry->is_shown = is_shown(sheet, level, entry);
		level->entries[i] = entry;
		sheet->has_twins |= i && are_twins(level, level->entries[i - 1], entry);
	}
	qsort_r(level->entries, level->rows.count, sizeof(struct entry *), compare_entries, sheet);
	for (size_t i = 0; i < level->rows.count; i++)
		level->entries[i]->rank = i;
}

void sheet_fill(struct sheet *sheet)
{
	const struct table_settings *settings = sheet->settings;

	sheet->lead = settings->lead < sheet->tree_count ? settings->lead : 0;
	sheet->wholes = xcalloc(sheet->tree_count, sizeof(struct tally));
	for (size_t event = 0; event < sheet->tree_count; event++)
		sheet->wholes[event] = settings->is_relative ? row_choice_tally(&settings->choice,
										sheet->trees[event],
										settings->only_self)
							     : tree_whole(sheet->trees[event]);
	sheet->level_count = settings->is_hierarchy ? settings->order.count : 1;
	sheet->levels = xcalloc(sheet->level_count, sizeof(struct level));
	for (size_t i = 0; i < sheet->level_count; i++) {
		sheet->levels[i].order = settings->order;
		if (settings->is_hierarchy)
			sheet->levels[i].order.count = i + 1;
		fill_level(sheet, &sheet->levels[i], i ? &sheet->levels[i - 1] : NULL);
	}
}

void sheet_release(struct sheet *sheet)
{
	for (struct level *level = sheet->levels; level < sheet->levels + sheet->level_count;
	     level++) {
		for (size_t i = 0; i < level->rows.count; i++)
			free(level->entries[i]);
		free(level->entries);
		free(level->by_index);
		rows_release(&level->rows);
	}
	free(sheet->levels);
	free(sheet->wholes);
}
