/* space.c: what is mapped where in one address space.
 *
 * The mappings are a treap, sorted by address and without overlap. A fork shares its parent's
 * nodes, and a change copies only the shared ones on its way down.
 */
#include "symbols/space.h"

#include "common/memory.h"

#include <stdlib.h>

struct space_node {
	struct mapping mapping;
	struct space_node *left, *right;
	uint64_t priority; /* no lower than its children's */
	size_t references;
};

static uint64_t next_number(void)
{
	static _Atomic uint64_t last;

	return ++last;
}

static struct space_node *node_new(struct mapping mapping)
{
	struct space_node *node = xcalloc(1, sizeof(*node));
	uint64_t priority = next_number();

	for (int round = 0; round < 3; round++) {
		priority *= UINT64_C(0x9e3779b97f4a7c15);
		priority ^= priority >> 32;
	}
	*node = (struct space_node){ mapping, .priority = priority, .references = 1 };
	return node;
}

static struct space_node *share(struct space_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void drop(struct space_node *node)
{
	if (!node || --node->references)
		return;
	drop(node->left);
	drop(node->right);
	free(node);
}

/* Trades a reference for a node that may be changed. */
static struct space_node *unshare_node(struct space_node *node)
{
	if (node->references == 1)
		return node;

	struct space_node *copy = xcalloc(1, sizeof(*copy));

	node->references--;
	*copy = (struct space_node){ node->mapping, share(node->left), share(node->right),
				     node->priority, 1 };
	return copy;
}

/* Parts the mappings that start below `address` from the others, and ends them there. */
static void split(struct space_node *tree, uint64_t address, struct space_node **below,
		  struct space_node **above)
{
	while (tree) {
		tree = unshare_node(tree);
		if (tree->mapping.start < address) {
			if (tree->mapping.end > address)
				tree->mapping.end = address;
			*below = tree;
			below = &tree->right;
			tree = tree->right;
		} else {
			*above = tree;
			above = &tree->left;
			tree = tree->left;
		}
	}
	*below = *above = NULL;
}

static struct space_node *join(struct space_node *below, struct space_node *above)
{
	if (!below || !above)
		return below ? below : above;
	if (below->priority > above->priority) {
		below = unshare_node(below);
		below->right = join(below->right, above);
		return below;
	}
	above = unshare_node(above);
	above->left = join(below, above->left);
	return above;
}

static const struct mapping *first_ending_after(const struct space_node *node, uint64_t address)
{
	const struct mapping *first = NULL;

	while (node) {
		if (node->mapping.end > address) {
			first = &node->mapping;
			node = node->left;
		} else {
			node = node->right;
		}
	}
	return first;
}

static struct space_node *cover(struct space_node *tree, struct mapping mapping)
{
	const struct mapping *last = first_ending_after(tree, mapping.end);
	struct space_node *below, *covered, *above, *rest = NULL;

	if (last && last->start < mapping.end)
		rest = node_new((struct mapping){ mapping.end, last->end,
						  last->place + (mapping.end - last->start),
						  last->dso });
	split(tree, mapping.start, &below, &above);
	split(above, mapping.end, &covered, &above);
	drop(covered);
	return join(join(below, node_new(mapping)), join(rest, above));
}

const struct mapping *space_from(const struct space *space, uint64_t address)
{
	return first_ending_after(space->mappings, address);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_from(space, address);

	return mapping && mapping->start <= address && mapping->dso ? mapping : NULL;
}

const struct mapping *space_find_data(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_find(space, address);
	const struct mapping *before = mapping && mapping->dso->kind == DSO_PLAIN
					       ? space_find(space, mapping->start - 1)
					       : NULL;

	return before && before->dso->kind == DSO_FILE ? before : mapping;
}

void space_map(struct space *space, struct mapping mapping)
{
	if (mapping.end <= mapping.start)
		return;
	space->mappings = cover(space->mappings, mapping);
	if (space->in_exec)
		space->since_exec = cover(space->since_exec, mapping);
	space->version = next_number();
}

void space_copy(struct space *to, const struct space *from)
{
	struct space copy = { share(from->mappings), share(from->since_exec), from->in_exec,
			      from->version };

	space_release(to);
	*to = copy;
}

void space_begin_exec(struct space *space)
{
	space_end_exec(space);
	space->in_exec = true;
}

void space_end_exec(struct space *space)
{
	if (!space->in_exec)
		return;
	drop(space->mappings);
	*space = (struct space){ space->since_exec, .version = next_number() };
}

void space_release(struct space *space)
{
	drop(space->mappings);
	drop(space->since_exec);
	*space = (struct space){ 0 };
}
