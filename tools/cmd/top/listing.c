/* listing.c: choose and order a span's rows, and write them as lines. */
#include "cmd/top/listing.h"

#include "common/terminal.h"
#include "common/text.h"
#include "profile/views/tree.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define USUAL_ENTRIES 20
#define TREE_INDENT   2
/* Of a column before the last, and of its share of a screen. */
#define COLUMN_MAX   40
#define COLUMN_PARTS 4

static struct tally tally_of(const struct row *row, bool by_total)
{
	return by_total ? row->total : row->self;
}

static int compare_selves(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;

	if (a->self.weight != b->self.weight)
		return a->self.weight > b->self.weight ? -1 : 1;
	if (a->total.weight != b->total.weight)
		return a->total.weight > b->total.weight ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

static double share_of(const struct listing *listing, struct tally tally)
{
	return percent_of(tally.weight, tree_whole(listing->tree).weight);
}

static const char *cell_of(const struct listing *listing, const struct row *row, size_t column)
{
	return row ? row->cells[column] : listing->options->order.keys[column]->title;
}

static void measure(struct listing *listing, const struct row *row)
{
	for (size_t i = 0; i < listing->options->order.count; i++)
		listing->widths[i] = MAX(listing->widths[i], width_of(cell_of(listing, row, i)));
}

static bool is_found(const struct listing *listing, const struct row *row, const char *search)
{
	const struct sort_order *order = &listing->options->order;
	const struct symbol *symbol = row->node->frame.symbol;

	if (!*search)
		return true;
	if (sort_order_has(order, "symbol"))
		return symbol && function_fit(symbol->name, search);
	for (size_t i = 0; i < order->count; i++)
		if (strcasestr(row->cells[i], search))
			return true;
	return false;
}

static bool has_partial_totals(const struct listing *listing)
{
	return listing->tree->has_stacks && sample_selection_is_by_code(&listing->options->chosen);
}

void listing_init(struct listing *listing, const struct top_options *options,
		  const struct span *span, const struct call_tree *tree, bool by_total,
		  size_t limit, const char *search)
{
	struct rows *rows = &listing->rows;

	*listing = (struct listing){ options, span, tree, .rows.order = &options->order };
	rows_add_tree(rows, tree);
	if (by_total)
		rows_sort(rows);
	else if (rows->count)
		qsort(rows->items, rows->count, sizeof(struct row *), compare_selves);
	measure(listing, NULL);
	for (size_t i = 0; i < rows->count && (!limit || listing->shown < limit); i++) {
		struct row *row = rows->items[i];
		struct tally tally = tally_of(row, by_total);

		if (tally.samples < MAX(options->least_samples, 1) ||
		    share_of(listing, tally) < options->percent_limit ||
		    !is_found(listing, row, search))
			continue;
		rows->items[i] = rows->items[listing->shown];
		rows->items[listing->shown++] = row;
		measure(listing, row);
	}
}

void listing_release(struct listing *listing)
{
	rows_release(&listing->rows);
}

void listing_write_summary(const struct listing *listing, const char *prefix, FILE *out)
{
	const struct call_tree *tree = listing->tree;
	const struct gaps *gaps = &listing->span->gaps;

	fprintf(out, "%sSamples: %" PRIu64 " of event '", prefix, tree_whole(tree).samples);
	put_printable(tree->name, out);
	fprintf(out, "' in the last %.1f s", (double)listing->span->duration_ns / NS_PER_SECOND);
	if (tree->unselected.samples)
		fprintf(out, "; %" PRIu64 " chosen", tree->root.total.samples);
	fputc('\n', out);
	if (has_partial_totals(listing))
		fprintf(out, "%s" PARTIAL_TOTAL_LEGEND "\n", prefix);
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (gaps_has(gaps, kind))
			fprintf(out, "%sIncomplete: %s\n", prefix, gaps_words_of(gaps, kind).text);
}

static int write_numbers(const struct listing *listing, const struct row *row, FILE *out)
{
	const struct top_options *options = listing->options;
	int width = row ? fprintf(out, "%7.2f%%", share_of(listing, row->self))
			: fprintf(out, "%c   Self", options->uses_screen ? ' ' : '#');

	if (listing->tree->has_stacks)
		width += row ? fprintf(out, "%7.2f%%", share_of(listing, row->total))
			     : fprintf(out, "%8s",
				       has_partial_totals(listing) ? PARTIAL_TOTAL : "Total");
	if (options->show_samples)
		width += row ? fprintf(out, "%10" PRIu64, row->self.samples)
			     : fprintf(out, "%10s", "Samples");
	if (options->show_period)
		width += row ? fprintf(out, "%16" PRIu64, row->self.weight)
			     : fprintf(out, "%16s", "Period");
	return width;
}

void listing_write_row(const struct listing *listing, const struct row *row, size_t columns,
		       FILE *out)
{
	size_t count = listing->options->order.count, used = write_numbers(listing, row, out);
	struct bytes cell = { 0 };

	for (size_t i = 0; i < count; i++) {
		size_t width =
			MIN(listing->widths[i], columns ? columns / COLUMN_PARTS : COLUMN_MAX);
		bool is_last = i + 1 == count;

		used += strlen("  ");
		cell.size = 0;
		bytes_add_text(&cell, cell_of(listing, row, i));
		if (columns > used)
			name_cut(&cell, is_last ? columns - used : width);

		size_t has = evspec_text_width(bytes_text(&cell), cell.size);

		fprintf(out, "  %s%*s", cell.data, is_last || has > width ? 0 : (int)(width - has),
			"");
		used += MAX(has, width);
	}
	fputc('\n', out);
	free(cell.data);
}

static void write_tree(const struct listing *listing, struct branches *branches,
		       const struct row *row, const struct tree_settings *settings, size_t columns,
		       FILE *out)
{
	struct tree_place place = { .whole = tree_whole(listing->tree).weight,
				    .names_function =
					    sort_order_has(&listing->options->order, "symbol"),
				    .indent = TREE_INDENT,
				    .columns = columns };

	write_call_tree(branches, row, tally_of(row, !settings->branches.only_self).weight,
			settings, &place, out);
}

void listing_write_branches(struct listing *listing, const struct row *row, enum branch_kind kind,
			    size_t columns, FILE *out)
{
	/* A part of the row's share, so that a light row has a tree too. */
	struct tree_settings settings = { .form = TREE_GRAPH,
					  .threshold = TREE_USUAL_THRESHOLD,
					  .is_of_row = true,
					  .branches = { kind, .folds_recursion = true } };
	struct branches *branches = branches_new(&listing->rows, listing->tree, &settings.branches);

	write_tree(listing, branches, row, &settings, columns, out);
	branches_free(branches);
}

static void write_rows(struct listing *listing, size_t columns, FILE *out)
{
	const struct top_options *options = listing->options;
	struct tree_settings settings = { .form = TREE_GRAPH,
					  .threshold = TREE_USUAL_THRESHOLD,
					  .branches = { BRANCH_CALLERS,
							.only_self = !options->by_total } };
	struct branches *branches = NULL;

	if (listing->tree->has_stacks && options->has_call_graph && !options->uses_screen)
		branches = branches_new(&listing->rows, listing->tree, &settings.branches);
	if (listing->shown)
		listing_write_row(listing, NULL, columns, out);
	for (size_t i = 0; i < listing->shown; i++) {
		const struct row *row = listing->rows.items[i];

		listing_write_row(listing, row, columns, out);
		if (branches)
			write_tree(listing, branches, row, &settings, columns, out);
	}
	branches_free(branches);
}

void write_span(const struct span *span, const struct top_options *options, size_t columns,
		FILE *out)
{
	for (size_t i = 0; i < span->profile.tree_count; i++) {
		const struct call_tree *tree = span->profile.trees[i];
		struct listing listing;

		if (event_is_dummy(tree->parts[0]))
			continue;
		listing_init(&listing, options, span, tree, options->by_total,
			     options->entries ?: USUAL_ENTRIES, "");
		listing_write_summary(&listing, options->uses_screen ? "" : "# ", out);
		write_rows(&listing, columns, out);
		fputc('\n', out);
		listing_release(&listing);
	}
}
