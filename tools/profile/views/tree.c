/* tree.c: a row's callers or callees, as lines of text. */
#include "profile/views/tree.h"

#include "common/memory.h"
#include "common/terminal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define FORK_WIDTH    3
#define PERCENT_WIDTH 7
#define FAR_THRESHOLD 10

struct drawing {
	const struct tree_settings *settings;
	const struct tree_place *place;
	FILE *out;
	uint64_t basis; /* of which the threshold is a share */
	int value_width;
	size_t stacks_left;
	struct bytes rails; /* a piece for each fork above the line at hand */
	struct bytes line, label;
};

struct stack {
	struct tally tally;
	size_t length;
	const struct branch *frames[];
};

static void add_label(const struct drawing *drawing, const struct branch *branch, struct bytes *out)
{
	const struct sort_order *detail = &drawing->settings->branches.detail;

	if (!branch->node) {
		bytes_add_text(out, "[more frames]");
		return;
	}
	node_add_label(branch->node, out);
	for (size_t i = 0; i < detail->count; i++) {
		/* The label has said which function it is. */
		if (!detail->keys[i]->detail)
			continue;

		char *cell = sort_cell(detail, i, branch->node);
		const char *offset =
			detail->keys[i]->detail == DETAIL_ADDRESSES ? strrchr(cell, '+') : NULL;

		bytes_add_char(out, ' ');
		bytes_add_text(out, offset ?: cell);
		free(cell);
	}
	if (branch->node->frame.inlined)
		bytes_add_text(out, " (inlined)");
}

static void add_value(struct drawing *drawing, struct tally tally, uint64_t whole, int width)
{
	char text[sizeof("100.00%")];

	if (drawing->settings->value == TREE_PERCENT) {
		snprintf(text, sizeof(text), "%.2f%%", percent_of(tally.weight, whole));
		bytes_add_padded(&drawing->line, text, strlen(text), width, ' ');
	} else {
		bytes_add_decimal(&drawing->line,
				  drawing->settings->value == TREE_COUNT ? tally.samples
									 : tally.weight,
				  width, ' ');
	}
	bytes_add_char(&drawing->line, ' ');
}

static void start_line(struct drawing *drawing, size_t indent)
{
	drawing->line.size = 0;
	bytes_add_padded(&drawing->line, "", 0, indent, ' ');
}

static void end_line(struct drawing *drawing, const struct branch *branch)
{
	size_t columns = drawing->place->columns;

	drawing->label.size = 0;
	add_label(drawing, branch, &drawing->label);
	if (columns > drawing->line.size)
		name_cut(&drawing->label, columns - drawing->line.size);
	bytes_add_text(&drawing->line, bytes_text(&drawing->label));
	line_cut(&drawing->line, columns);
	fprintf(drawing->out, "%s\n", drawing->line.data);
}

/* Where the rails would leave names no room, their number stands for the first of them. */
static void add_rails(struct drawing *drawing)
{
	size_t forks = drawing->rails.size / FORK_WIDTH, hidden = 0;
	size_t room = MAX(drawing->place->columns / 3 / FORK_WIDTH, 4);

	if (drawing->place->columns && forks > room) {
		hidden = forks - room + 2;
		bytes_add_char(&drawing->line, '+');
		bytes_add_decimal(&drawing->line, hidden, 0, ' ');
		bytes_add_padded(&drawing->line, "", 0,
				 drawing->place->indent + 2 * FORK_WIDTH - drawing->line.size, ' ');
	}
	bytes_add_text(&drawing->line, bytes_text(&drawing->rails) + hidden * FORK_WIDTH);
}

/* Higher for one row's tree, or the first caller's twigs would push the second off the screen. */
double tree_far_threshold(const struct tree_settings *settings)
{
	bool is_higher = settings->is_of_row && settings->form == TREE_GRAPH &&
			 settings->branches.kind != BRANCH_STACKS;

	return MAX(settings->threshold, is_higher ? FAR_THRESHOLD : 0);
}

static bool passes(struct tally tally, uint64_t whole, double threshold)
{
	return tally.samples && percent_of(tally.weight, whole) >= threshold;
}

/* The near threshold lasts for `near_calls` more frames, of which inlined ones do not count.
 * An only child goes straight below its parent, so that only forks move the text to the right. */
static void draw_children(struct drawing *drawing, const struct branch *parent, bool is_top,
			  int near_calls)
{
	bool is_fractal = drawing->settings->form == TREE_FRACTAL;
	uint64_t whole = is_fractal ? parent->total.weight : drawing->place->whole;
	double threshold = near_calls > 0 ? drawing->settings->threshold
					  : tree_far_threshold(drawing->settings);
	size_t count = 0, rails = drawing->rails.size;

	while (count < parent->child_count &&
	       passes(parent->children[count]->total, is_fractal ? whole : drawing->basis,
		      threshold))
		count++;
	if (!count)
		drawing->stacks_left--;
	for (size_t i = 0; i < count && drawing->stacks_left; i++) {
		bool forks = count > 1 || is_top, is_last = i + 1 == count;

		if (forks)
			bytes_add_text(&drawing->rails, is_last ? "`- " : "|- ");
		start_line(drawing, drawing->place->indent);
		add_rails(drawing);
		add_value(drawing, parent->children[i]->total, whole, drawing->value_width);
		end_line(drawing, parent->children[i]);
		drawing->rails.size = rails;
		if (forks)
			bytes_add_text(&drawing->rails, is_last ? "   " : "|  ");

		const struct node *node = parent->children[i]->node;
		bool is_own_line = is_top && drawing->settings->branches.detail.count;

		draw_children(drawing, parent->children[i], false,
			      near_calls - !(is_own_line || (node && node->frame.inlined)));
		drawing->rails.size = rails;
	}
}

struct stacks {
	const struct branch *path[BRANCH_DEPTH_MAX + 1];
	struct stack **items;
	size_t count;
};

static void gather_stacks(const struct drawing *drawing, const struct branch *branch, size_t length,
			  struct stacks *stacks)
{
	if (length && passes(branch->ending, drawing->basis, drawing->settings->threshold)) {
		size_t size = length * sizeof(struct branch *);
		struct stack *stack = xcalloc(1, sizeof(*stack) + size);

		*stack = (struct stack){ branch->ending, length };
		memcpy(stack->frames, stacks->path, size);
		APPEND(stacks->items, stacks->count) = stack;
	}
	for (size_t i = 0; i < branch->child_count; i++) {
		stacks->path[length] = branch->children[i];
		gather_stacks(drawing, branch->children[i], length + 1, stacks);
	}
}

static int compare_stacks(const void *left, const void *right)
{
	uint64_t a = (*(struct stack *const *)left)->tally.weight;
	uint64_t b = (*(struct stack *const *)right)->tally.weight;

	return (a < b) - (a > b);
}

static void draw_flat(struct drawing *drawing, const struct stack *stack)
{
	start_line(drawing, drawing->place->indent);
	add_value(drawing, stack->tally, drawing->place->whole, drawing->value_width);
	for (size_t i = 0; i < stack->length; i++) {
		end_line(drawing, stack->frames[i]);
		start_line(drawing, drawing->place->indent + drawing->value_width + 1);
	}
}

/* Never cut, since the line is the stack. A semicolon in a name becomes a colon. */
static void draw_folded(struct drawing *drawing, const struct stack *stack)
{
	start_line(drawing, 0);
	add_value(drawing, stack->tally, drawing->place->whole, 0);
	for (size_t i = 0; i < stack->length; i++) {
		size_t start = drawing->line.size;

		add_label(drawing, stack->frames[i], &drawing->line);
		for (char *at = bytes_text(&drawing->line) + start; (at = strchr(at, ';'));)
			*at = ':';
		bytes_add_char(&drawing->line, i + 1 < stack->length ? ';' : '\n');
	}
	fputs(bytes_text(&drawing->line), drawing->out);
}

static void draw_stacks(struct drawing *drawing, const struct branch *root)
{
	struct stacks stacks = { 0 };

	gather_stacks(drawing, root, 0, &stacks);
	if (stacks.count)
		qsort(stacks.items, stacks.count, sizeof(struct stack *), compare_stacks);
	for (size_t i = 0; i < stacks.count; i++) {
		if (i < drawing->stacks_left && drawing->settings->form == TREE_FLAT)
			draw_flat(drawing, stacks.items[i]);
		else if (i < drawing->stacks_left)
			draw_folded(drawing, stacks.items[i]);
		free(stacks.items[i]);
	}
	free(stacks.items);
}

bool write_call_tree(struct branches *branches, const struct row *row, uint64_t row_weight,
		     const struct tree_settings *settings, const struct tree_place *place,
		     FILE *out)
{
	uint64_t basis = settings->is_of_row ? row_weight : place->whole;
	/* Rounded down, since it only saves work. */
	uint64_t least = settings->form == TREE_FRACTAL
				 ? 0
				 : (uint64_t)((double)basis * settings->threshold / 101);

	if (row_weight < least)
		return false;

	const struct branch *root = branches_of(branches, row, least);
	struct drawing drawing = { .settings = settings,
				   .basis = basis,
				   .place = place,
				   .out = out,
				   .value_width = PERCENT_WIDTH,
				   .stacks_left = settings->limit ?: SIZE_MAX };
	bool starts_at_row = place->names_function && settings->branches.kind != BRANCH_STACKS &&
			     root->child_count == 1 && !settings->branches.detail.count;

	if (settings->value != TREE_PERCENT)
		drawing.value_width = snprintf(NULL, 0, "%" PRIu64,
					       settings->value == TREE_COUNT ? root->total.samples
									     : root->total.weight);
	if (settings->form == TREE_FLAT || settings->form == TREE_FOLDED)
		draw_stacks(&drawing, root);
	else
		draw_children(&drawing, starts_at_row ? root->children[0] : root, true, 1);

	bool has_written = drawing.line.size;

	free(drawing.rails.data);
	free(drawing.line.data);
	free(drawing.label.data);
	return has_written;
}
