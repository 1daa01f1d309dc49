/* functions.c: rewrite both profiles in common terms, and select among their samples in those. */
#include "cmd/diff/functions.h"

#include "cmd/diff/plain_names.h"
#include "common/memory.h"
#include "common/message.h"
#include "profile/function_words.h"

#include <stdlib.h>

struct pairing {
	struct functions *functions;
	struct diff *diff;
	struct map by_symbol;	 /* and by dso */
	uint32_t selected_depth; /* of the outermost selected frame above the node at hand, or 0 */
};

typedef void node_visitor(struct pairing *pairing, struct call_tree *tree, struct node *node);

static void visit_all(struct pairing *pairing, node_visitor *visit)
{
	for (enum side side = OLD; side < SIDES; side++) {
		const struct profile *profile = &pairing->diff->profiles[side];

		for (size_t i = 0; i < profile->tree_count; i++)
			for (struct node *node = node_next(&profile->trees[i]->root); node;
			     node = node_next(node))
				visit(pairing, profile->trees[i], node);
	}
}

static uint64_t start_of(const struct frame *frame)
{
	return frame->place - frame->offset;
}

/* One recording of a build may have had its debug file, and the other not. */
static void learn_name(struct pairing *pairing, struct call_tree *tree, struct node *node)
{
	const struct frame *frame = &node->frame;
	struct file *file = files_find(&pairing->functions->files, frame->dso);

	(void)tree;
	if (file && file->is_elf && frame->symbol && !frame->inlined && is_one_build(file) &&
	    !address_in_name(frame->symbol->name))
		map_put(&pairing->functions->names_by_place, (uintptr_t)file, start_of(frame),
			(void *)frame->symbol->name);
}

/* NULL if the other recording could not know the frame's function by any. */
static const struct name *common_name(struct pairing *pairing, const struct frame *frame,
				      struct file *file)
{
	struct map *names = &pairing->diff->names;

	if (!frame->symbol)
		return NULL;

	const char *address = file ? address_in_name(frame->symbol->name) : NULL;

	if (!address)
		return plain_function_name(frame->symbol->name, names);
	if (!is_one_build(file)) {
		file->has_merged_functions = true;
		return NULL;
	}

	const struct name *name =
		map_get(&pairing->functions->names_by_place, (uintptr_t)file, start_of(frame));

	if (name)
		return plain_function_name(name, names);

	char *text = xasprintf("%s%s", file->short_name->text, address);

	name = name_of(names, text);
	free(text);
	return name;
}

static struct function *find_function(struct pairing *pairing, const struct frame *frame)
{
	struct functions *functions = pairing->functions;
	struct file *file = files_find(&functions->files, frame->dso);
	const struct name *name = common_name(pairing, frame, file);
	struct function *function = map_get(&functions->by_name, (uintptr_t)name, (uintptr_t)file);

	if (!function) {
		function = xcalloc(1, sizeof(*function));
		function->symbol.name = name ?: name_of(&pairing->diff->names, "[unknown]");
		function->file = file;
		function->is_nameless = !name;
		map_put(&functions->by_name, (uintptr_t)name, (uintptr_t)file, function);
	}
	return function;
}

static const struct name *new_comm(const struct functions *functions, const struct name *comm)
{
	return map_get(&functions->new_comms, (uintptr_t)comm, 0) ?: comm;
}

static void rewrite(struct pairing *pairing, struct call_tree *tree, struct node *node)
{
	struct frame *frame = &node->frame;
	const struct word_list *dsos = &pairing->diff->dsos;

	(void)tree;
	if (node->depth == THREAD_DEPTH) {
		node->comm = new_comm(pairing->functions, node->comm);
		return;
	}

	uintptr_t symbol = (uintptr_t)frame->symbol, dso = (uintptr_t)frame->dso;
	struct function *function = map_get(&pairing->by_symbol, symbol, dso);

	if (!function) {
		function = find_function(pairing, frame);
		map_put(&pairing->by_symbol, symbol, dso, function);
		if (function->file)
			function->file->is_selected |=
				word_list_has(dsos, frame->dso->path) ||
				word_list_has(dsos, frame->dso->short_name) ||
				word_list_has(dsos, function->file->short_name);
	}
	node->comm = node->parent->comm;
	frame->symbol = &function->symbol;
}

static bool is_comm_selected(const struct pairing *pairing, const struct name *comm)
{
	struct diff *diff = pairing->diff;

	for (size_t i = 0; i < diff->comms.count; i++)
		if (new_comm(pairing->functions, name_of(&diff->names, diff->comms.words[i])) ==
		    comm)
			return true;
	return !diff->comms.count || word_list_has(&diff->comms, comm);
}

static void select_named(struct diff *diff, const struct map *names, const char *typed,
			 struct map *selected)
{
	const char *word = plain_function_name(name_of(&diff->names, typed), &diff->names)->text;
	enum fit best = best_function_fit(names, word);

	if (best < FIT_LAST_PART) {
		note_unsampled_function(names, typed,
					diff->children ? "nor is it on a stack"
						       : "--children also searches the stacks");
		return;
	}
	for (size_t i = 0; i < names->capacity; i++) {
		struct name *name = names->slots[i].value;

		if (name && function_fit(name, word) == best)
			map_put(selected, 0, (uintptr_t)name, name);
	}
}

static void select_functions(struct functions *functions, struct diff *diff)
{
	const struct map *all = &functions->by_name;
	struct map names = { 0 }, selected = { 0 };

	for (size_t i = 0; i < all->capacity; i++) {
		const struct function *function = all->slots[i].value;

		if (function)
			map_put(&names, 0, (uintptr_t)function->symbol.name,
				(void *)function->symbol.name);
	}
	for (size_t i = 0; i < diff->symbols.count; i++)
		select_named(diff, &names, diff->symbols.words[i], &selected);
	for (size_t i = 0; i < all->capacity; i++) {
		struct function *function = all->slots[i].value;

		if (function)
			function->is_left_out =
				(diff->dsos.count &&
				 !(function->file && function->file->is_selected)) ||
				(diff->symbols.count &&
				 !map_get(&selected, 0, (uintptr_t)function->symbol.name));
	}
	map_clear(&names, NULL);
	map_clear(&selected, NULL);
}

static void select_samples(struct pairing *pairing, struct call_tree *tree, struct node *node)
{
	const struct node *holder = node;

	if (!pairing->selected_depth || node->depth <= pairing->selected_depth)
		pairing->selected_depth =
			function_of(node) && !function_of(node)->is_left_out ? node->depth : 0;
	if (!node->self.samples)
		return;
	while ((holder->frame.inlined || holder->wait) && holder->parent->depth > THREAD_DEPTH)
		holder = holder->parent;
	if (is_comm_selected(pairing, node->comm) &&
	    (pairing->diff->children ? pairing->selected_depth : !function_of(holder)->is_left_out))
		return;
	tally_add(&tree->unselected, node->self);
	node->self = (struct tally){ 0 };
}

/* One build may inline what the other calls. */
static void forget_inlining(struct pairing *pairing, struct call_tree *tree, struct node *node)
{
	(void)pairing, (void)tree;
	node->frame.inlined = false;
}

static void find_new_comms(struct functions *functions, struct map *names)
{
	for (size_t i = 0; i < functions->files.count; i++) {
		const struct file *file = functions->files.items[i];

		if (file->side == OLD && file->partner &&
		    file->short_name != file->partner->short_name)
			map_put(&functions->new_comms, (uintptr_t)comm_of_file(file, names), 0,
				(void *)comm_of_file(file->partner, names));
	}
}

void functions_pair(struct functions *functions, struct diff *diff)
{
	struct pairing pairing = { functions, diff, .selected_depth = 0 };

	files_pair(&functions->files, diff);
	find_new_comms(functions, &diff->names);
	visit_all(&pairing, learn_name);
	visit_all(&pairing, rewrite);
	map_clear(&pairing.by_symbol, NULL);
	if (diff->comms.count || diff->dsos.count || diff->symbols.count) {
		select_functions(functions, diff);
		visit_all(&pairing, select_samples);
		profile_finish(&diff->profiles[OLD]);
		profile_finish(&diff->profiles[NEW]);
	}
	visit_all(&pairing, forget_inlining);
}

void functions_release(struct functions *functions)
{
	files_release(&functions->files);
	map_clear(&functions->by_name, free);
	map_clear(&functions->names_by_place, NULL);
	map_clear(&functions->new_comms, NULL);
}
