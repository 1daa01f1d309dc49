/* table.c: the hottest rows of a tree, with their self and total shares. */
#include "profile/views/views.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "perfdata/read/event_names.h"

#include <inttypes.h>
#include <sys/param.h>

/* One long C++ name should not push the next column off the screen for every row. */
#define COLUMN_MAX 60

struct row {
	struct tally self, total;
	size_t open; /* how many frames of the stack at hand belong to it */
	char *cells[SORT_KEYS_MAX];
};

struct table {
	const struct table_settings *settings;
	struct map steps; /* a row is found by one step for each key */
	struct row **rows;
	size_t row_count;
	bool has_totals;
	uint64_t whole; /* the weight of which the shares are shares */
	int widths[SORT_KEYS_MAX];
};

static struct row *row_of(struct table *table, const struct node *node)
{
	const struct table_settings *settings = table->settings;
	struct row *row = NULL;

	for (size_t i = 0; i < settings->order.count; i++) {
		uint64_t value = sort_value(&settings->order, i, node);
		uintptr_t so_far = (uintptr_t)row;

		row = map_get(&table->steps, so_far, value);
		if (!row) {
			row = xcalloc(1, sizeof(*row));
			map_put(&table->steps, so_far, value, row);
		}
	}
	if (row && !row->cells[0]) {
		for (size_t i = 0; i < settings->order.count; i++)
			row->cells[i] = sort_cell(&settings->order, i, node);
		APPEND(table->rows, table->row_count) = row;
	}
	return row;
}

/* A sample counts once towards a row's total, however often the row is on its stack. */
static void add_up(struct table *table, const struct call_tree *tree)
{
	struct bytes path = { 0 }; /* the row of each frame down to the node at hand */

	for (const struct node *node = &tree->root; node; node = node_next(node)) {
		size_t above = node->depth > THREAD_DEPTH ? node->depth - THREAD_DEPTH - 1 : 0;
		struct row *row;

		while (path.size > above * sizeof(struct row *)) {
			path.size -= sizeof(struct row *);
			memcpy(&row, path.data + path.size, sizeof(struct row *));
			row->open--;
		}
		if (node->depth <= THREAD_DEPTH)
			continue;
		row = row_of(table, node);
		tally_add(&row->self, node->self);
		if (!row->open++)
			tally_add(&row->total, node->total);
		bytes_add(&path, &row, sizeof(struct row *));
	}
	free(path.data);
}

static int compare_rows(const void *left, const void *right, void *state)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	const struct table_settings *settings = state;

	if (a->total.weight != b->total.weight)
		return a->total.weight > b->total.weight ? -1 : 1;
	if (a->self.weight != b->self.weight)
		return a->self.weight > b->self.weight ? -1 : 1;
	for (size_t i = 0; i < settings->order.count; i++)
		if (strcmp(a->cells[i], b->cells[i]) != 0)
			return strcmp(a->cells[i], b->cells[i]);
	return 0;
}

static double share(const struct table *table, struct tally tally)
{
	return table->whole ? 100.0 * (double)tally.weight / (double)table->whole : 0;
}

static bool is_shown(const struct table *table, const struct row *row)
{
	return share(table, row->total) >= table->settings->percent_limit;
}

static int width_of(const char *text)
{
	return (int)evspec_text_width(text, SIZE_MAX);
}

static void measure(struct table *table)
{
	for (size_t i = 0; i < table->settings->order.count; i++) {
		int width = width_of(table->settings->order.keys[i]->title);

		for (size_t row = 0; row < table->row_count; row++)
			if (is_shown(table, table->rows[row]))
				width = MAX(width, width_of(table->rows[row]->cells[i]));
		table->widths[i] = MIN(width, COLUMN_MAX);
	}
}

static void write_cell(const struct table *table, size_t column, const char *text, FILE *out)
{
	if (column + 1 == table->settings->order.count)
		fprintf(out, "  %s\n", text);
	else
		fprintf(out, "  %s%*s", text, MAX(table->widths[column] - width_of(text), 0), "");
}

static void write_titles(const struct table *table, FILE *out)
{
	const struct table_settings *settings = table->settings;

	fputs(table->has_totals ? "#\n#   Total      Self" : "#\n#    Self", out);
	if (settings->show_samples)
		fprintf(out, "  %10s", "Samples");
	if (settings->show_period)
		fprintf(out, "  %16s", "Period");
	for (size_t i = 0; i < settings->order.count; i++)
		write_cell(table, i, settings->order.keys[i]->title, out);
}

static void write_row(const struct table *table, const struct row *row, FILE *out)
{
	if (table->has_totals)
		fprintf(out, "%8.2f%% ", share(table, row->total));
	fprintf(out, "%8.2f%%", share(table, row->self));
	if (table->settings->show_samples)
		fprintf(out, "  %10" PRIu64, row->self.samples);
	if (table->settings->show_period)
		fprintf(out, "  %16" PRIu64, row->self.weight);
	for (size_t i = 0; i < table->settings->order.count; i++)
		write_cell(table, i, row->cells[i], out);
}

static void write_summary(const struct call_tree *tree, struct tally all,
			  const struct recording *recording, FILE *out)
{
	fprintf(out, "# Samples: %" PRIu64 " of event '", all.samples);
	put_printable(tree->name, out);
	fputc('\'', out);
	/* Say which PMUs were added up, or which one this is. */
	for (size_t i = 0; i < tree->part_count; i++) {
		const char *pmu = event_pmu_name(recording, tree->parts[i]);

		if (pmu && event_may_be_part(tree->parts[i]) && strcmp(pmu, "cpu") != 0 &&
		    !strstr(tree->name, pmu)) {
			fputs(i ? " and " : " on ", out);
			put_printable(pmu, out);
		}
	}
	fprintf(out, "\n# Event count (approx.): %" PRIu64 "\n", all.weight);
	if (tree->unselected.samples)
		fprintf(out, "# Chosen: %" PRIu64 " samples, shown as shares of all\n",
			tree->root.total.samples);
}

static void free_row(void *value)
{
	struct row *row = value;

	for (size_t i = 0; i < SORT_KEYS_MAX; i++)
		free(row->cells[i]);
	free(row);
}

void write_table(const struct call_tree *tree, const struct table_settings *settings,
		 const struct recording *recording, FILE *out)
{
	struct table table = { .settings = settings, .has_totals = tree->has_stacks };
	struct tally all = tree->root.total;

	tally_add(&all, tree->unselected);
	table.whole = all.weight;
	write_summary(tree, all, recording, out);
	add_up(&table, tree);
	if (table.row_count) {
		qsort_r(table.rows, table.row_count, sizeof(struct row *), compare_rows,
			(void *)settings);
		measure(&table);
		write_titles(&table, out);
	}
	for (size_t i = 0; i < table.row_count; i++)
		if (is_shown(&table, table.rows[i]))
			write_row(&table, table.rows[i], out);
	map_clear(&table.steps, free_row);
	free(table.rows);
}
