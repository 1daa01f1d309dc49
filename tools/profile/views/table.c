/* table.c: the hottest rows of a tree, with their self and total shares. */
#include "profile/views/views.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "perfdata/read/event_names.h"
#include "profile/rows.h"

#include <inttypes.h>
#include <sys/param.h>

/* One long C++ name should not push the next column off the screen for every row. */
#define COLUMN_MAX 60

struct table {
	const struct table_settings *settings;
	struct rows rows;
	bool has_totals;
	uint64_t whole; /* the weight of which the shares are shares */
	int widths[SORT_KEYS_MAX];
};

static double share(const struct table *table, struct tally tally)
{
	return percent_of(tally.weight, table->whole);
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

		for (size_t row = 0; row < table->rows.count; row++)
			if (is_shown(table, table->rows.items[row]))
				width = MAX(width, width_of(table->rows.items[row]->cells[i]));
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

void write_table(const struct call_tree *tree, const struct table_settings *settings,
		 const struct recording *recording, FILE *out)
{
	struct table table = { .settings = settings,
			       .rows.order = &settings->order,
			       .has_totals = tree->has_stacks,
			       .whole = tree_whole(tree).weight };

	write_summary(tree, tree_whole(tree), recording, out);
	rows_add_tree(&table.rows, tree);
	rows_sort(&table.rows);
	if (table.rows.count) {
		measure(&table);
		write_titles(&table, out);
	}
	for (size_t i = 0; i < table.rows.count; i++)
		if (is_shown(&table, table.rows.items[i]))
			write_row(&table, table.rows.items[i], out);
	rows_release(&table.rows);
}
