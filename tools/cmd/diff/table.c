/* table.c: the rows of both recordings side by side, the largest change first. */
#include "cmd/diff/views.h"

#include "common/csv.h"
#include "common/memory.h"
#include "common/terminal.h"
#include "common/text.h"
#include "profile/rows.h"
#include "symbols/lines.h"
#include "symbols/short_names.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#define KEY_WIDTH_MAX 60
/* A terminal of fewer columns needs the new share's room for names. */
#define WIDE_TERMINAL 110

struct entry {
	const struct row *row;
	struct change change; /* of the total under --children */
	struct change self;
};

enum column {
	OLD_WEIGHT,
	NEW_WEIGHT,
	CHANGE,
	GROWTH,
	SELF_CHANGE,
	OLD_SAMPLES,
	NEW_SAMPLES,
	OLD_SHARE,
	NEW_SHARE,
	DELTA,
};

#define COLUMNS (DELTA + 1)

static const struct {
	const char *title;
	const char *verdict_title; /* if its values have marks */
} columns[COLUMNS] = {
	[OLD_WEIGHT] = { "Old", NULL },	       [NEW_WEIGHT] = { "New", NULL },
	[CHANGE] = { "Change", "Change is" },  [GROWTH] = { "By", NULL },
	[SELF_CHANGE] = { "Self", "Self is" }, [OLD_SAMPLES] = { "Old n", NULL },
	[NEW_SAMPLES] = { "New n", NULL },     [OLD_SHARE] = { "Old %", NULL },
	[NEW_SHARE] = { "New %", NULL },       [DELTA] = { "Delta", "Delta is" },
};

static const char marks[] = { [CHANGED] = ' ', [NOISE] = '~', [DOUBTFUL] = '?' };
static const char *const verdict_names[] = {
	[CHANGED] = "changed", [NOISE] = "noise", [DOUBTFUL] = "doubtful"
};

struct table {
	const struct diff *diff;
	const struct comparison *comparison;
	struct sort_order order;
	struct sort_key own_keys[SORT_KEYS_MAX];
	bool is_by_function;
	struct rows rows;
	struct entry *entries; /* those that are shown */
	size_t count;
	size_t widths[COLUMNS], key_widths[SORT_KEYS_MAX];
	struct bytes line;
	FILE *out;
};

static uint64_t file_value(const struct node *node)
{
	return (uintptr_t)function_of(node)->file;
}

static char *file_text(const struct node *node)
{
	const struct file *file = function_of(node)->file;

	return xstrdup(file ? file->short_name->shown : "[unknown]");
}

/* Without the key dso, a function that moved to another file is still one row. */
static uint64_t name_value(const struct node *node)
{
	return (uintptr_t)node->frame.symbol->name | node->frame.kernel;
}

/* Each build may have a tree of sources of its own, so the folder does not count. */
static const char *source_name(const struct node *node)
{
	const struct source_file *source = node->frame.line ? node->frame.line->file : NULL;

	return source ? basename(source->path->shown) : "[unknown]";
}

static uint64_t source_value(const struct node *node)
{
	return hash_text(source_name(node));
}

static char *source_text(const struct node *node)
{
	return xstrdup(source_name(node));
}

static void use_common_keys(struct table *table)
{
	table->order = table->diff->order;
	for (size_t i = 0; i < table->order.count; i++) {
		struct sort_key *key = &table->own_keys[i];

		*key = *table->order.keys[i];
		table->order.keys[i] = key;
		if (!strcmp(key->name, "dso")) {
			key->value = file_value;
			key->text = file_text;
		} else if (!strcmp(key->name, "srcfile")) {
			key->value = source_value;
			key->text = source_text;
		} else if (!strcmp(key->name, "symbol")) {
			key->value = name_value;
		}
	}
	table->is_by_function =
		sort_order_has(&table->order, "symbol") || sort_order_has(&table->order, "srcfile");
	table->rows.order = &table->order;
}

static double share_of(const struct table *table, const struct entry *entry, enum side side)
{
	return percent_of(entry->change.of[side].weight,
			  table->comparison->sampling.whole[side].weight);
}

static bool is_sampled(const struct entry *entry)
{
	return entry->change.of[OLD].samples || entry->change.of[NEW].samples;
}

static bool is_shown(const struct table *table, const struct entry *entry)
{
	return is_sampled(entry) &&
	       !(table->diff->children && function_of(entry->row->node)->is_left_out) &&
	       (entry->change.of[OLD].samples || !table->diff->baseline_only) &&
	       MAX(share_of(table, entry, OLD), share_of(table, entry, NEW)) >=
		       table->diff->percent_limit;
}

static int compare_entries(const void *left, const void *right, void *state)
{
	const struct entry *a = left, *b = right;
	const struct table *table = state;
	int order = 0;

	if (change_size(&a->change) != change_size(&b->change))
		return change_size(&a->change) > change_size(&b->change) ? -1 : 1;
	if (a->change.of[NEW].weight != b->change.of[NEW].weight)
		return a->change.of[NEW].weight > b->change.of[NEW].weight ? -1 : 1;
	for (size_t i = 0; i < table->order.count && !order; i++)
		order = strcmp(a->row->cells[i], b->row->cells[i]);
	return order;
}

static void find_entries(struct table *table)
{
	size_t count = 0, tests = 0;

	for (enum side side = OLD; side < SIDES; side++) {
		rows_add_tree(&table->rows, table->comparison->trees[side]);
		while (count < table->rows.count)
			APPEND(table->entries, count) = (struct entry){ 0 };
		for (size_t i = 0; i < count; i++) {
			struct row *row = table->rows.items[i];

			table->entries[i].row = row;
			table->entries[i].change.of[side] = row->total;
			table->entries[i].self.of[side] = row->self;
			row->total = row->self = (struct tally){ 0 };
		}
	}
	for (size_t i = 0; i < count; i++)
		tests += is_sampled(&table->entries[i]);
	for (size_t i = 0; i < count; i++) {
		struct entry entry = table->entries[i];
		const struct function *function =
			table->is_by_function ? function_of(entry.row->node) : NULL;

		if (!is_shown(table, &entry))
			continue;
		judge(&entry.change, table->comparison, function, tests);
		if (table->diff->children)
			judge(&entry.self, table->comparison, function, tests);
		table->entries[table->count++] = entry;
	}
	if (table->count)
		qsort_r(table->entries, table->count, sizeof(struct entry), compare_entries, table);
}

static bool has_column(const struct diff *diff, enum column column)
{
	if (column == SELF_CHANGE)
		return diff->children;
	if (column == OLD_SAMPLES || column == NEW_SAMPLES)
		return diff->show_samples;
	if (column == GROWTH)
		return !diff->separator;
	return column != NEW_SHARE || !diff->columns || diff->columns >= WIDE_TERMINAL;
}

static struct amount_text percent_text(const struct table *table, const char *sign, double percent)
{
	struct amount_text out;

	snprintf(out.text, sizeof(out.text), "%s%.2f%s", sign, percent,
		 table->diff->separator ? "" : "%");
	return out;
}

static struct amount_text value_of(const struct table *table, const struct entry *entry,
				   enum column column)
{
	const struct comparison *comparison = table->comparison;
	bool in_full = table->diff->show_periods || table->diff->separator;
	enum side side =
		column == OLD_WEIGHT || column == OLD_SAMPLES || column == OLD_SHARE ? OLD : NEW;
	double delta = share_of(table, entry, NEW) - share_of(table, entry, OLD);

	switch (column) {
	case OLD_WEIGHT:
	case NEW_WEIGHT:
		return weight_text(comparison, entry->change.of[side].weight, in_full);
	case CHANGE:
		return change_text(comparison, &entry->change, in_full);
	case GROWTH:
		return growth_text(&entry->change);
	case SELF_CHANGE:
		return change_text(comparison, &entry->self, in_full);
	case OLD_SAMPLES:
	case NEW_SAMPLES:
		return weight_text(comparison, entry->change.of[side].samples, true);
	case OLD_SHARE:
	case NEW_SHARE:
		return percent_text(table, "", share_of(table, entry, side));
	case DELTA:
		break;
	}
	return percent_text(table, delta >= 0 ? "+" : "", delta);
}

static enum verdict verdict_of(const struct entry *entry, enum column column)
{
	if (column == DELTA)
		return entry->change.share;
	return column == SELF_CHANGE ? entry->self.weight : entry->change.weight;
}

/* With no entry, these two write the titles. */
static void write_values(const struct table *table, const struct entry *entry)
{
	struct csv csv = { table->out, table->diff->separator, false };

	fputs(entry ? "" : "# ", table->out);
	for (enum column column = 0; column < COLUMNS; column++) {
		if (!has_column(table->diff, column))
			continue;
		csv_put_field(&csv, xstrdup(entry ? value_of(table, entry, column).text
						  : columns[column].title));
		if (columns[column].verdict_title)
			csv_put_text(&csv, entry ? verdict_names[verdict_of(entry, column)]
						 : columns[column].verdict_title);
	}
	for (size_t i = 0; i < table->order.count; i++)
		csv_put_text(&csv, entry ? entry->row->cells[i] : table->order.keys[i]->title);
	fputc('\n', table->out);
}

static void add_key_cell(struct table *table, size_t key, const char *text)
{
	struct bytes cell = { 0 };
	bool is_last = key + 1 == table->order.count;

	bytes_add_text(&cell, text);
	bytes_add_text(&table->line, " ");

	size_t used = width_of(bytes_text(&table->line));

	if (table->diff->columns > used)
		name_cut(&cell, is_last ? table->diff->columns - used : table->key_widths[key]);
	bytes_add_text(&table->line, bytes_text(&cell));
	for (size_t width = width_of(cell.data); !is_last && width <= table->key_widths[key];
	     width++)
		bytes_add_char(&table->line, ' ');
	free(cell.data);
}

static void write_aligned(struct table *table, const struct entry *entry)
{
	struct bytes *line = &table->line;

	line->size = 0;
	bytes_add_char(line, entry ? ' ' : '#');
	for (enum column column = 0; column < COLUMNS; column++) {
		if (!has_column(table->diff, column))
			continue;

		struct amount_text value;
		const char *text = columns[column].title;

		if (entry) {
			value = value_of(table, entry, column);
			text = value.text;
		}
		bytes_add_padded(line, text, strlen(text), table->widths[column] + 1, ' ');
		if (columns[column].verdict_title)
			bytes_add_char(line, marks[entry ? verdict_of(entry, column) : CHANGED]);
	}
	for (size_t i = 0; i < table->order.count; i++)
		add_key_cell(table, i, entry ? entry->row->cells[i] : table->order.keys[i]->title);
	line_cut(line, table->diff->columns);
	fprintf(table->out, "%s\n", bytes_text(line));
}

static void measure(struct table *table)
{
	size_t used = 1, room = table->diff->columns;

	for (enum column column = 0; column < COLUMNS; column++) {
		if (!has_column(table->diff, column))
			continue;
		table->widths[column] = strlen(columns[column].title);
		for (size_t i = 0; i < table->count; i++) {
			size_t width = strlen(value_of(table, &table->entries[i], column).text);

			table->widths[column] = MAX(table->widths[column], width);
		}
		/* Where there is room, two spaces part the columns. */
		table->widths[column] += !room || room >= WIDE_TERMINAL;
		used += table->widths[column] + 1 + !!columns[column].verdict_title;
	}

	/* The last key is mostly the function, and gets as much as two others. */
	size_t most =
		room ? MAX(room - MIN(room, used), 24) / (table->order.count + 1) : KEY_WIDTH_MAX;

	for (size_t key = 0; key < table->order.count; key++) {
		size_t width = width_of(table->order.keys[key]->title);

		for (size_t i = 0; i < table->count; i++)
			width = MAX(width, width_of(table->entries[i].row->cells[key]));
		table->key_widths[key] = MIN(width, most);
	}
}

__attribute__((format(printf, 3, 4))) static void write_comment(const struct diff *diff, FILE *out,
								const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
	va_end(arguments);
	if (diff->separator)
		blot_separator(text, diff->separator);
	fputs("# ", out);
	put_printable(text, out);
	fputc('\n', out);
	free(text);
}

static void write_sum(const struct table *table, const char *title, struct change sum)
{
	const struct comparison *comparison = table->comparison;
	bool in_full = table->diff->show_periods || table->diff->separator;
	struct bytes words = { 0 };

	judge(&sum, comparison, NULL, 1);
	add_change_words(comparison, &sum, in_full, &words);
	write_comment(table->diff, table->out, "%s: %s; from %" PRIu64 " and %" PRIu64 " samples",
		      title, bytes_text(&words), sum.of[OLD].samples, sum.of[NEW].samples);
	free(words.data);
}

static void write_summary(const struct table *table)
{
	const struct comparison *comparison = table->comparison;
	const struct call_tree *old = comparison->trees[OLD], *new = comparison->trees[NEW];
	char *name = comparison_name(comparison);
	bool has_doubts = false, has_tags = false;

	fputs("#\n", table->out);
	write_comment(table->diff, table->out, "Event: %s", name);
	write_sum(table, "Total",
		  (struct change){ .of = { comparison->sampling.whole[OLD],
					   comparison->sampling.whole[NEW] } });
	if (old->unselected.samples || new->unselected.samples)
		write_sum(table, "Chosen",
			  (struct change){ .of = { old->root.total, new->root.total } });
	for (size_t i = 0; i < table->count; i++)
		for (enum column column = 0; column < COLUMNS; column++)
			has_doubts |= verdict_of(&table->entries[i], column) == DOUBTFUL;
	for (size_t i = 0; i < table->count && sort_order_has(&table->order, "symbol"); i++)
		has_tags |= name_has_tag(table->entries[i].row->node->frame.symbol->name);
	if (has_tags)
		write_comment(table->diff, table->out, TAGS_LEGEND);
	if (table->count && !table->diff->separator)
		fprintf(table->out, "# ~ is within sampling noise%s\n#\n",
			has_doubts ? "; ? may come from samples or names that a recording lacks"
				   : "");
	free(name);
}

void write_diff_table(const struct diff *diff, const struct comparison *comparison, FILE *out)
{
	struct table table = { .diff = diff, .comparison = comparison, .out = out };

	use_common_keys(&table);
	find_entries(&table);
	write_summary(&table);
	measure(&table);
	for (size_t i = 0; table.count && i <= table.count; i++) {
		const struct entry *entry = i ? &table.entries[i - 1] : NULL;

		if (diff->separator)
			write_values(&table, entry);
		else
			write_aligned(&table, entry);
	}
	rows_release(&table.rows);
	free(table.entries);
	free(table.line.data);
}

void write_diff_preamble(const struct diff *diff, const struct files *files, FILE *out)
{
	struct bytes gaps = { 0 };

	write_comment(diff, out, "Old: %s", diff->replays[OLD].recording->name);
	write_comment(diff, out, "New: %s", diff->replays[NEW].recording->name);
	add_gap_lines(diff, &gaps);
	for (char *rest = bytes_text(&gaps); *rest;)
		write_comment(diff, out, "%s", strsep(&rest, "\n"));
	free(gaps.data);
	for (size_t i = 0; i < files->count; i++) {
		const struct file *file = files->items[i];

		if (file->side == NEW && file->partner &&
		    file->short_name != file->partner->short_name)
			write_comment(diff, out, "Paired: %s with %s",
				      file->partner->short_name->text, file->short_name->text);
		if (file->has_merged_functions)
			write_comment(
				diff, out,
				"%s may be another build, so its functions without names are one "
				"row, [unknown]",
				file->short_name->text);
	}
}
