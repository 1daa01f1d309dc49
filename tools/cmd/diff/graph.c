/* graph.c: both recordings as one flame graph. A frame is as wide as both its weights together, so
 * that what is gone shows as well as what is new. */
#include "cmd/diff/views.h"

#include "common/memory.h"
#include "profile/rows.h"
#include "profile/views/flamegraph.h"

#include <stdlib.h>
#include <sys/param.h>

#define RED  4
#define BLUE 212

struct merged_node {
	struct node node; /* with the samples of both */
	struct change change;
	const struct function *function;
};

struct merged_tree {
	struct call_tree tree;
	struct change root;
	struct map nodes; /* by parent and key */
	const struct comparison *comparison;
};

static struct change *change_of(const struct merged_tree *merged, const struct node *node)
{
	return (struct change *)(node->depth ? &((const struct merged_node *)node)->change
					     : &merged->root);
}

static uintptr_t key_of(const struct node *node)
{
	const struct function *function = function_of(node);

	if (!function)
		return (uintptr_t)node->comm;
	return (function->is_nameless ? (uintptr_t)function : (uintptr_t)function->symbol.name) |
	       node->frame.kernel;
}

static struct node *child_like(struct merged_tree *merged, struct node *parent,
			       const struct node *model)
{
	struct merged_node *child = map_get(&merged->nodes, (uintptr_t)parent, key_of(model));

	if (child)
		return &child->node;
	child = xcalloc(1, sizeof(*child));
	child->function = function_of(model);
	child->node = (struct node){ .parent = parent,
				     .next_sibling = parent->first_child,
				     .comm = model->comm,
				     .frame = model->frame,
				     .depth = parent->depth + 1 };
	/* Its label is then the file's name. */
	if (child->function && child->function->is_nameless)
		child->node.frame.symbol = NULL;
	parent->first_child = &child->node;
	map_put(&merged->nodes, (uintptr_t)parent, key_of(model), child);
	return &child->node;
}

static void merge(struct merged_tree *merged, enum side side)
{
	const struct node *root = &merged->comparison->trees[side]->root;
	struct node **path = NULL; /* where each node down to the one at hand went */
	size_t deepest = 0;

	APPEND(path, deepest) = &merged->tree.root;
	merged->root.of[side] = root->total;
	for (const struct node *node = node_next(root); node; node = node_next(node)) {
		const struct function *function = function_of(node);
		struct node *to = path[node->depth - 1];

		if (!node->total.samples)
			continue;
		/* Calls within code that has no names tell nothing. */
		if (!function || !function->is_nameless || function != function_of(node->parent)) {
			to = child_like(merged, to, node);
			tally_add(&change_of(merged, to)->of[side], node->total);
		}
		tally_add(&to->self, node->self);
		if (node->depth == deepest)
			APPEND(path, deepest) = NULL;
		path[node->depth] = to;
	}
	free(path);
}

static void judge_frames(struct merged_tree *merged, const struct flamegraph *graph)
{
	size_t tests = 0;

	for (const struct node *node = &merged->tree.root; node; node = node_next(node))
		tests += flamegraph_shows(graph, node);
	judge(&merged->root, merged->comparison, NULL, 1);
	for (struct node *node = node_next(&merged->tree.root); node; node = node_next(node))
		if (flamegraph_shows(graph, node))
			judge(change_of(merged, node), merged->comparison,
			      ((struct merged_node *)node)->function, tests);
}

static void add_change(const struct flamegraph *graph, const struct node *node, struct bytes *out)
{
	const struct merged_tree *merged = graph->state;
	const struct comparison *comparison = merged->comparison;
	const struct change *change = change_of(merged, node);
	char *text = xasprintf(
		"; share %.2f%% to %.2f%%",
		percent_of(change->of[OLD].weight, comparison->sampling.whole[OLD].weight),
		percent_of(change->of[NEW].weight, comparison->sampling.whole[NEW].weight));

	add_change_words(comparison, change, false, out);
	bytes_add_text(out, text);
	free(text);
}

static struct colour colour_by_change(const struct flamegraph *graph, const struct node *node,
				      const char *name)
{
	const struct change *change = change_of(graph->state, node);
	uint64_t old = change->of[OLD].weight, new = change->of[NEW].weight;

	if (change->weight != CHANGED)
		return (struct colour){ BLUE, 6, 84 + (unsigned int)(hash_text(name) >> 20) % 6 };

	double strength = (double)change_size(change) / (double)MAX(old, new);

	return (struct colour){ new > old ? RED : BLUE, 90, (unsigned int)(90 - 28 * strength) };
}

void write_diff_graph(const struct diff *diff, const struct comparison *comparison, FILE *out)
{
	struct merged_tree merged = { .tree.merges_threads = diff->merges_threads,
				      .comparison = comparison };
	struct bytes heading = { 0 }, gaps = { 0 };
	char *name = comparison_name(comparison);
	struct flamegraph graph = {
		.tree = &merged.tree,
		.caption =
			"Red grew and blue shrank, most deeply what is new or gone; grey shows no "
			"sure change. Width is the old and the new weight together.",
		.add_numbers = add_change,
		.colour_of = colour_by_change,
		.state = &merged,
	};

	merge(&merged, OLD);
	merge(&merged, NEW);
	profile_finish(&(struct profile){ .trees = &(struct call_tree *){ &merged.tree },
					  .tree_count = 1 });
	judge_frames(&merged, &graph);
	bytes_add_text(&heading, name);
	bytes_add_text(&heading, ": ");
	add_change_words(comparison, &merged.root, false, &heading);
	graph.heading = bytes_text(&heading);
	add_gap_lines(diff, &gaps);
	graph.warnings = bytes_text(&gaps);
	flamegraph_draw(&graph, out);
	map_clear(&merged.nodes, free);
	free(heading.data);
	free(gaps.data);
	free(name);
}
