/* rows.c: add a tree up by sort keys. */
#include "profile/rows.h"

#include "common/memory.h"

#include <stdlib.h>

struct row *rows_find(struct rows *rows, const struct node *node)
{
	const struct sort_order *order = rows->order;
	struct row *row = NULL;
	size_t step = 0;

	do {
		uint64_t value = sort_value(order, step, node);
		uintptr_t so_far = (uintptr_t)row;

		row = map_get(&rows->steps, so_far, value);
		if (!row) {
			row = xcalloc(1, sizeof(*row) + order->count * sizeof(char *));
			map_put(&rows->steps, so_far, value, row);
		}
	} while (++step < order->count);
	if (!row->node) {
		row->node = node;
		row->index = rows->count;
		for (size_t i = 0; i < order->count; i++)
			row->cells[i] = sort_cell(order, i, node);
		APPEND(rows->items, rows->count) = row;
	}
	return row;
}

static void write_sums(struct rows *rows, size_t key)
{
	for (size_t i = 0; i < rows->count; i++) {
		struct row *row = rows->items[i];
		char *each = sort_cell(rows->order, key, row->node);

		free(row->cells[key]);
		row->cells[key] = xasprintf("%llu", strtoull(each, NULL, 10) * row->total.samples);
		free(each);
	}
}

void rows_add_tree(struct rows *rows, const struct call_tree *tree)
{
	struct row **path = NULL; /* the row of each frame down to the node at hand */
	size_t depth = 0, deepest = 0;

	for (const struct node *node = &tree->root; node; node = node_next(node)) {
		if (node->depth <= THREAD_DEPTH)
			continue;
		while (depth >= node->depth - THREAD_DEPTH)
			path[--depth]->open--;

		struct row *row = rows_find(rows, node);

		tally_add(&row->self, node->self);
		if (!row->open++)
			tally_add(&row->total, node->total);
		if (depth == deepest)
			APPEND(path, deepest) = NULL;
		path[depth++] = row;
	}
	while (depth)
		path[--depth]->open--;
	free(path);
	for (size_t i = 0; i < rows->order->count; i++)
		if (rows->order->keys[i]->is_summed)
			write_sums(rows, i);
}

static int compare_rows(const void *left, const void *right, void *state)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	const struct rows *rows = state;

	if (a->total.weight != b->total.weight)
		return a->total.weight > b->total.weight ? -1 : 1;
	if (a->self.weight != b->self.weight)
		return a->self.weight > b->self.weight ? -1 : 1;
	for (size_t i = 0; i < rows->order->count; i++)
		if (strcmp(a->cells[i], b->cells[i]) != 0)
			return strcmp(a->cells[i], b->cells[i]);
	return 0;
}

void rows_sort(struct rows *rows)
{
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(struct row *), compare_rows, rows);
}

void rows_release(struct rows *rows)
{
	for (size_t row = 0; row < rows->count; row++)
		for (size_t i = 0; i < rows->order->count; i++)
			free(rows->items[row]->cells[i]);
	free(rows->items);
	map_clear(&rows->steps, free);
	*rows = (struct rows){ .order = rows->order };
}

struct tally tree_whole(const struct call_tree *tree)
{
	struct tally all = tree->root.total;

	tally_add(&all, tree->unselected);
	return all;
}

double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
