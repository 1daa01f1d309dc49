/* branches.c: merge the stacks that pass through a row into a tree of its callers or callees. */
#include "profile/branches.h"

#include "common/memory.h"

#include <stdlib.h>

/* A frame of a row, and the samples that the row's tree takes from there. */
struct start {
	const struct node *node;
	struct tally tally;
};

struct starts {
	struct start *items;
	size_t count;
	size_t innermost; /* during the walk: 1 + the index of the last that is on the stack, or 0
			   */
};

/* Some samples on their way from a start, a frame at each step. */
struct walker {
	const struct node *node;
	struct tally tally;
	uint32_t steps;
	uint32_t rest; /* of BRANCH_STACKS: 1 + the next frame's index in `paths`, or 0 */
	bool has_host; /* of callees: it came through the function that holds this frame's code */
};

struct branches {
	const struct branch_settings *settings;
	struct starts *starts; /* by the row's index */
	size_t row_count;
	struct rows details;
	struct branch root;
	struct map children; /* by parent and frame */
	/* A node knows only its caller, so the way in is laid out beforehand. */
	struct path_step {
		const struct node *node;
		uint32_t rest;
	} * paths;
	size_t path_length;
};

static void add_start(const struct branch_settings *settings, struct starts *starts,
		      const struct node *node)
{
	bool is_inwards = settings->kind == BRANCH_CALLEES;
	struct start start = { node,
			       settings->only_self && !is_inwards ? node->self : node->total };

	if (starts->innermost && is_inwards)
		return;
	/* Under recursion, a sample moves on to the inner frame. */
	if (starts->innermost && !settings->only_self) {
		struct tally *outer = &starts->items[starts->innermost - 1].tally;

		outer->samples -= node->total.samples;
		outer->weight -= node->total.weight;
		outer->squares -= node->total.squares;
	}
	APPEND(starts->items, starts->count) = start;
	starts->innermost = starts->count;
}

struct branches *branches_new(struct rows *rows, const struct call_tree *tree,
			      const struct branch_settings *settings)
{
	struct branches *branches = xcalloc(1, sizeof(*branches));
	struct step {
		struct starts *starts;
		size_t innermost_before;
	} *path = NULL;
	size_t depth = 0, deepest = 0;

	branches->settings = settings;
	branches->details.order = &settings->detail;
	branches->row_count = rows->count;
	branches->starts = xcalloc(rows->count, sizeof(struct starts));
	for (const struct node *node = &tree->root; node; node = node_next(node)) {
		if (node->depth <= THREAD_DEPTH)
			continue;
		for (; depth >= node->depth - THREAD_DEPTH; depth--)
			path[depth - 1].starts->innermost = path[depth - 1].innermost_before;

		struct starts *starts = &branches->starts[rows_find(rows, node)->index];

		if (depth == deepest)
			APPEND(path, deepest) = (struct step){ 0 };
		path[depth++] = (struct step){ starts, starts->innermost };
		add_start(settings, starts, node);
	}
	free(path);
	return branches;
}

static struct branch *child_by_key(struct branches *branches, struct branch *parent, uint64_t key,
				   const struct node *node)
{
	if (branches->settings->folds_recursion && parent->node && parent->key == key)
		return parent;

	struct branch *child = map_get(&branches->children, (uintptr_t)parent, key);

	if (!child) {
		child = xcalloc(1, sizeof(*child));
		child->node = node;
		child->key = key;
		APPEND(parent->children, parent->child_count) = child;
		map_put(&branches->children, (uintptr_t)parent, key, child);
	}
	return child;
}

/* A NULL node stands for all that are too far away. Returns the parent for a hidden frame. */
static struct branch *child_for(struct branches *branches, struct branch *parent,
				const struct node *node)
{
	if (!node)
		return child_by_key(branches, parent, UINT64_MAX, NULL);
	if (branches->settings->hides_unnamed && !node->frame.symbol)
		return parent;

	const void *key = branches->settings->detail.count ? rows_find(&branches->details, node)
							   : key_by_function(&node->frame);

	/* The lowest bit of an address is free for the mode. */
	return child_by_key(branches, parent, (uintptr_t)key | node->frame.kernel, node);
}

static void go_on(struct branches *branches, struct branch *branch, const struct walker *walker);

static void arrive(struct branches *branches, struct branch *parent, struct walker walker)
{
	bool is_too_far =
		walker.steps >= BRANCH_DEPTH_MAX && branches->settings->kind != BRANCH_STACKS;
	struct branch *branch = child_for(branches, parent, is_too_far ? NULL : walker.node);

	if (branch == parent) {
		go_on(branches, parent, &walker);
		return;
	}
	tally_add(&branch->total, walker.tally);
	if (is_too_far)
		tally_add(&branch->ending, walker.tally);
	else
		APPEND(branch->walkers, branch->walker_count) = walker;
}

/* The frame from which a function called itself, perhaps through inlined code; or NULL. */
static const struct node *recursive_caller(const struct node *node)
{
	const struct node *host = node->parent;

	if (node->frame.inlined || !node->frame.symbol)
		return NULL;
	while (host->depth > THREAD_DEPTH && host->frame.inlined)
		host = host->parent;
	return host->depth > THREAD_DEPTH && host->frame.symbol == node->frame.symbol ? host : NULL;
}

/* The samples of a callee, but for those in which its caller's function is entered again. These go
 * on from `caller`, if that is given. */
static struct tally split_recursion(struct branches *branches, struct branch *caller,
				    const struct node *node, uint32_t steps)
{
	struct tally rest = node->self;

	if (node->frame.inlined) {
		for (node = node->first_child; node; node = node->next_sibling)
			tally_add(&rest, split_recursion(branches, caller, node, steps));
		return rest;
	}
	if (!recursive_caller(node))
		return node->total;
	if (caller)
		arrive(branches, caller, (struct walker){ node, node->total, .steps = steps });
	return (struct tally){ 0 };
}

static void go_inwards(struct branches *branches, struct branch *branch,
		       const struct walker *walker)
{
	const struct branch_settings *settings = branches->settings;
	const struct node *node = walker->node;
	struct branch *caller = node->frame.inlined ? NULL : branch;
	/* Folded, the callees of one line would seem to be those of another. */
	bool folds = settings->folds_recursion && !settings->detail.count &&
		     (caller || walker->has_host);
	uint32_t steps = walker->steps + 1;

	tally_add(&branch->ending, node->self);
	for (node = node->first_child; node; node = node->next_sibling) {
		struct tally tally =
			folds ? split_recursion(branches, caller, node, steps) : node->total;

		if (tally.samples)
			arrive(branches, branch, (struct walker){ node, tally, steps, 0, folds });
	}
}

static void go_on(struct branches *branches, struct branch *branch, const struct walker *walker)
{
	enum branch_kind kind = branches->settings->kind;
	const struct node *node = walker->node, *outer;
	uint32_t steps = walker->steps + 1;

	while (kind == BRANCH_CALLERS && branches->settings->folds_recursion &&
	       steps < BRANCH_DEPTH_MAX && (outer = recursive_caller(node))) {
		node = outer;
		steps++;
	}
	if (kind == BRANCH_CALLEES) {
		go_inwards(branches, branch, walker);
	} else if (kind == BRANCH_CALLERS && node->parent->depth > THREAD_DEPTH) {
		arrive(branches, branch,
		       (struct walker){ node->parent, walker->tally, .steps = steps });
	} else if (walker->rest) {
		struct path_step next = branches->paths[walker->rest - 1];

		arrive(branches, branch,
		       (struct walker){ next.node, walker->tally, steps, .rest = next.rest });
	} else {
		tally_add(&branch->ending, walker->tally);
	}
}

static struct walker set_out(struct branches *branches, const struct start *start)
{
	struct walker walker = { start->node, start->tally, .steps = 0 };

	for (size_t length = 1; branches->settings->kind == BRANCH_STACKS && walker.node &&
				walker.node->parent->depth > THREAD_DEPTH;
	     length++) {
		APPEND(branches->paths, branches->path_length) =
			(struct path_step){ walker.node, walker.rest };
		walker.rest = branches->path_length;
		walker.node = length < BRANCH_DEPTH_MAX ? walker.node->parent : NULL;
	}
	return walker;
}

static const char *name_of_branch(const struct branch *branch)
{
	return branch->node && branch->node->frame.symbol ? branch->node->frame.symbol->name->text
							  : "";
}

static int compare_branches(const void *left, const void *right)
{
	const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;

	if (a->total.weight != b->total.weight)
		return a->total.weight > b->total.weight ? -1 : 1;
	return strcmp(name_of_branch(a), name_of_branch(b));
}

static void grow(struct branches *branches, struct branch *branch, uint64_t least)
{
	if (branch->total.weight < least)
		return;
	for (size_t i = 0; i < branch->walker_count; i++)
		go_on(branches, branch, &branch->walkers[i]);
	free(branch->walkers);
	branch->walkers = NULL;
	if (branch->child_count > 1)
		qsort(branch->children, branch->child_count, sizeof(struct branch *),
		      compare_branches);
	for (size_t i = 0; i < branch->child_count; i++)
		grow(branches, branch->children[i], least);
}

static void free_branch(void *branch)
{
	free(((struct branch *)branch)->children);
	free(((struct branch *)branch)->walkers);
	free(branch);
}

static void clear_root(struct branches *branches)
{
	map_clear(&branches->children, free_branch);
	free(branches->root.children);
	branches->root = (struct branch){ 0 };
	free(branches->paths);
	branches->paths = NULL;
	branches->path_length = 0;
}

const struct branch *branches_of(struct branches *branches, const struct row *row, uint64_t least)
{
	const struct starts *starts = &branches->starts[row->index];

	clear_root(branches);
	for (size_t i = 0; i < starts->count; i++) {
		if (!starts->items[i].tally.samples)
			continue;
		tally_add(&branches->root.total, starts->items[i].tally);
		arrive(branches, &branches->root, set_out(branches, &starts->items[i]));
	}
	grow(branches, &branches->root, least);
	return &branches->root;
}

void branches_free(struct branches *branches)
{
	if (!branches)
		return;
	clear_root(branches);
	for (size_t i = 0; i < branches->row_count; i++)
		free(branches->starts[i].items);
	free(branches->starts);
	rows_release(&branches->details);
	free(branches);
}
