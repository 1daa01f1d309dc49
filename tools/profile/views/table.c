/* table.c: lay out the rows of a sheet, in columns or as separated values. */
#include "profile/views/sheet.h"

#include "common/csv.h"
#include "common/memory.h"
#include "common/prefix.h"
#include "common/terminal.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* One long C++ name should not push the next column off the screen for every row. */
#define COLUMN_MAX 60
/* On a narrow terminal, columns give way down to this; a function's at a third of the pace. */
#define COLUMN_MIN    7
#define SYMBOL_FAVOUR 3
#define GAP	      2
#define LEVEL_INDENT  3
#define TREE_INDENT   11

enum number { NUMBER_TOTAL, NUMBER_SELF, NUMBER_SAMPLES, NUMBER_PERIOD, NUMBER_KINDS };

static const struct {
	const char *title;
	size_t width; /* with the space before it */
} numbers[] = {
	[NUMBER_TOTAL] = { "Total", 9 },
	[NUMBER_SELF] = { "Self", 9 },
	[NUMBER_SAMPLES] = { "Samples", 11 },
	[NUMBER_PERIOD] = { "Period", 17 },
};

struct number_column {
	size_t event;
	enum number kind;
	size_t width;
};

struct text_column {
	size_t width;
	bool cuts; /* what is wider */
};

struct table {
	struct sheet sheet;
	const struct table_settings *settings;
	FILE *out;
	struct number_column *numbers;
	size_t number_count;
	struct text_column texts[SORT_KEYS_MAX];
	struct branches *branches;
	struct bytes line, cell;
};

static size_t asked_width(const struct table *table, size_t column)
{
	return column < table->settings->width_count ? table->settings->widths[column] : 0;
}

/* In a group, an event's columns are together as wide as its name above them. */
static void plan_numbers(struct table *table, size_t event)
{
	const struct table_settings *settings = table->settings;
	const struct call_tree *tree = table->sheet.trees[event];
	const bool has[NUMBER_KINDS] = { tree->has_stacks && !settings->only_self, true,
					 settings->show_samples, settings->show_period };
	size_t first = table->number_count, width = 0;
	size_t name_width = table->sheet.tree_count > 1 ? width_of(tree->name) + GAP : 0;

	for (enum number kind = 0; kind < NUMBER_KINDS; kind++) {
		if (!has[kind])
			continue;

		struct number_column column = { event, kind,
						asked_width(table, table->number_count)
							?: numbers[kind].width };

		width += column.width + (table->number_count > first);
		APPEND(table->numbers, table->number_count) = column;
	}
	table->numbers[first].width += MAX(name_width, width) - width;
}

static bool is_symbol(const struct table *table, size_t column)
{
	return starts_with(table->settings->order.keys[column]->name, "sym");
}

static void fit_texts(struct table *table)
{
	size_t count = table->settings->order.count, width = 0;

	for (size_t i = 0; i < table->number_count; i++)
		width += table->numbers[i].width + !!i;
	for (size_t i = 0; i < count; i++)
		width += GAP + table->texts[i].width;
	for (; width > table->settings->columns; width--) {
		struct text_column *widest = NULL;
		size_t most = 0;

		for (size_t i = 0; i < count; i++) {
			size_t claim =
				table->texts[i].width * (is_symbol(table, i) ? 1 : SYMBOL_FAVOUR);

			if (claim > most && table->texts[i].width > COLUMN_MIN &&
			    !asked_width(table, table->number_count + i)) {
				most = claim;
				widest = &table->texts[i];
			}
		}
		if (!widest)
			return;
		widest->width--;
	}
}

static void plan_texts(struct table *table)
{
	const struct table_settings *settings = table->settings;
	const struct level *level = table->sheet.levels;

	for (size_t i = 0; i < settings->order.count; i++) {
		size_t width = width_of(settings->order.keys[i]->title);
		size_t asked = asked_width(table, table->number_count + i);

		for (size_t row = 0; row < level->rows.count; row++)
			if (level->entries[row]->is_shown)
				width = MAX(width, width_of(level->entries[row]->row->cells[i]));
		table->texts[i].width = asked ?: MIN(width, settings->columns ?: COLUMN_MAX);
		table->texts[i].cuts = asked || settings->columns;
	}
	if (settings->columns)
		fit_texts(table);
}

static char *number_text(const struct table *table, const struct number_column *column,
			 const struct entry *entry)
{
	struct tally tally = column->kind == NUMBER_TOTAL ? entry->of[column->event].total
							  : entry->of[column->event].self;

	if (column->kind == NUMBER_SAMPLES || column->kind == NUMBER_PERIOD)
		return xasprintf("%" PRIu64,
				 column->kind == NUMBER_SAMPLES ? tally.samples : tally.weight);
	return xasprintf("%.2f%%",
			 percent_of(tally.weight, table->sheet.wholes[column->event].weight));
}

static void add_spaces(struct table *table, size_t count)
{
	bytes_add_padded(&table->line, "", 0, count, ' ');
}

/* A line of titles starts with "#", which takes the place of a space. */
static void add_right(struct table *table, const char *text, size_t width, bool is_first)
{
	size_t used = width_of(text) + (is_first ? table->line.size : 0);

	add_spaces(table, MAX(width, used) - used + !is_first);
	bytes_add_text(&table->line, text);
}

static void add_text(struct table *table, const char *text, struct text_column column, bool is_last)
{
	table->cell.size = 0;
	bytes_add_text(&table->cell, text);
	name_cut(&table->cell, column.cuts ? column.width : 0);
	add_spaces(table, GAP);
	bytes_add_text(&table->line, bytes_text(&table->cell));
	if (!is_last)
		add_spaces(table, column.width - MIN(width_of(table->cell.data), column.width));
}

static void end_line(struct table *table)
{
	line_cut(&table->line, table->settings->columns);
	fprintf(table->out, "%s\n", table->line.data);
	table->line.size = 0;
}

static void write_event_names(struct table *table)
{
	bytes_add_char(&table->line, '#');
	for (size_t event = 0, i = 0; event < table->sheet.tree_count; event++) {
		char *name = printable(table->sheet.trees[event]->name);
		size_t width = 0;

		for (; i < table->number_count && table->numbers[i].event == event; i++)
			width += table->numbers[i].width + 1;
		add_right(table, name, width - 1, !event);
		free(name);
	}
	end_line(table);
}

static void write_titles(struct table *table)
{
	const struct sort_order *order = &table->settings->order;

	fputs("#\n", table->out);
	if (table->sheet.tree_count > 1)
		write_event_names(table);
	bytes_add_char(&table->line, '#');
	for (size_t i = 0; i < table->number_count; i++) {
		enum number kind = table->numbers[i].kind;
		bool is_partial = kind == NUMBER_TOTAL && table->settings->has_partial_totals;

		add_right(table, is_partial ? PARTIAL_TOTAL : numbers[kind].title,
			  table->numbers[i].width, !i);
	}
	for (size_t i = 0; i < order->count; i++) {
		if (table->settings->is_hierarchy) {
			bytes_add_text(&table->line, i ? " / " : "  ");
			bytes_add_text(&table->line, order->keys[i]->title);
		} else {
			add_text(table, order->keys[i]->title, table->texts[i],
				 i + 1 == order->count);
		}
	}
	end_line(table);
}

static void write_row(struct table *table, const struct entry *entry, size_t level)
{
	const struct table_settings *settings = table->settings;

	for (size_t i = 0; i < table->number_count; i++) {
		char *text = number_text(table, &table->numbers[i], entry);

		add_right(table, text, table->numbers[i].width, !i);
		free(text);
	}
	if (settings->is_hierarchy) {
		add_spaces(table, level * LEVEL_INDENT);

		size_t used = table->line.size + GAP;

		add_text(table, entry->row->cells[level],
			 (struct text_column){ settings->columns - used, settings->columns > used },
			 true);
	}
	for (size_t i = 0; i < settings->order.count && !settings->is_hierarchy; i++)
		add_text(table, entry->row->cells[i], table->texts[i],
			 i + 1 == settings->order.count);
	end_line(table);
}

static void write_branches(struct table *table, const struct entry *entry)
{
	const struct table_settings *settings = table->settings;
	const struct tree_place place = { table->sheet.wholes[table->sheet.lead].weight,
					  sort_order_has(&settings->order, "symbol"), TREE_INDENT,
					  settings->columns };

	if (write_call_tree(table->branches, entry->row, entry->of[table->sheet.lead].total.weight,
			    &settings->tree, &place, table->out) &&
	    settings->tree.form != TREE_FOLDED)
		fputc('\n', table->out);
}

/* `next` holds, for each level, the first entry that is not yet written. */
static void write_level(struct table *table, size_t depth, const struct entry *parent, size_t *next)
{
	const struct level *level = &table->sheet.levels[depth];

	while (next[depth] < level->rows.count && level->entries[next[depth]]->parent == parent) {
		const struct entry *entry = level->entries[next[depth]++];

		if (entry->is_shown)
			write_row(table, entry, depth);
		if (depth + 1 < table->sheet.level_count)
			write_level(table, depth + 1, entry, next);
		else if (entry->is_shown && table->branches)
			write_branches(table, entry);
	}
}

static void write_columns(struct table *table)
{
	const struct table_settings *settings = table->settings;
	struct sheet *sheet = &table->sheet;
	size_t next[SORT_KEYS_MAX] = { 0 };

	if (settings->tree.form && sheet->trees[sheet->lead]->has_stacks)
		table->branches = branches_new(&sheet->levels[sheet->level_count - 1].rows,
					       sheet->trees[sheet->lead], &settings->tree.branches);
	if (!settings->is_hierarchy)
		plan_texts(table);
	write_titles(table);
	write_level(table, 0, NULL, next);
	branches_free(table->branches);
}

/* With no entry, the titles. */
static void write_values(const struct table *table, const struct entry *entry)
{
	const struct sort_order *order = &table->settings->order;
	struct csv csv = { table->out, table->settings->separator, false };

	for (size_t i = 0; i < table->number_count; i++) {
		const struct number_column *column = &table->numbers[i];
		bool is_group = table->sheet.tree_count > 1;

		if (entry) {
			csv_put_field(&csv, number_text(table, column, entry));
			continue;
		}

		char *event = printable(is_group ? table->sheet.trees[column->event]->name : "");
		char *title = xasprintf("%s%s%s", numbers[column->kind].title, is_group ? " " : "",
					event);

		/* A quote before the "#" would hide it from those who skip comments. */
		if (!i) {
			blot_separator(title, csv.separator);
			fputs("# ", table->out);
		}
		csv_put_field(&csv, title);
		free(event);
	}
	for (size_t i = 0; i < order->count; i++)
		csv_put_text(&csv, entry ? entry->row->cells[i] : order->keys[i]->title);
	fputc('\n', table->out);
}

void write_table(const struct call_tree *const *trees, size_t tree_count,
		 const struct table_settings *settings, const struct recording *recording,
		 FILE *out)
{
	struct table table = { .sheet = { settings, trees, tree_count, .lead = 0 },
			       .settings = settings,
			       .out = out };

	sheet_fill(&table.sheet);
	write_summary(&table.sheet, recording, out);
	for (size_t event = 0; event < tree_count; event++)
		plan_numbers(&table, event);

	const struct level *level = table.sheet.levels;

	if (settings->separator) {
		write_values(&table, NULL);
		for (size_t i = 0; i < level->rows.count; i++)
			if (level->entries[i]->is_shown)
				write_values(&table, level->entries[i]);
	} else if (level->rows.count) {
		write_columns(&table);
	}
	sheet_release(&table.sheet);
	free(table.numbers);
	free(table.line.data);
	free(table.cell.data);
}
