/* row_choice.c: which rows a table shows, by the names of their functions. */
#include "profile/row_choice.h"

#include "common/memory.h"
#include "common/message.h"
#include "profile/function_words.h"

#include <sys/param.h>

/* A function's clones come with it. */
static void add_fitting(struct row_choice *choice, const struct map *functions, const char *word,
			enum fit best)
{
	for (size_t i = 0; i < functions->capacity; i++) {
		struct name *name = functions->slots[i].value;

		if (name && function_fit(name, word) >= MIN(best, FIT_KIN))
			map_put(&choice->names, (uintptr_t)name, 0, name);
	}
}

bool row_choice_add_named(struct row_choice *choice, const struct map *functions, const char *word)
{
	enum fit best = best_function_fit(functions, word);

	if (best >= FIT_LAST_PART)
		add_fitting(choice, functions, word, best);
	return best >= FIT_LAST_PART;
}

static int resolve_word(struct row_choice *choice, const struct map *functions, const char *word)
{
	enum fit best = best_function_fit(functions, word);

	if (!best) {
		fail("no sample has a function named '%s' on its stack", word);
		hint_at_functions(functions, word,
				  "if the compiler has inlined it, --inline may find it");
		return EXIT_FAILURE;
	}
	if (best == FIT_PIECE)
		note("no function is named '%s', so these are all whose names hold it", word);
	add_fitting(choice, functions, word, best);
	return 0;
}

int row_choice_resolve(struct row_choice *choice, const struct call_tree *const *trees,
		       size_t tree_count)
{
	struct map functions = { 0 };
	int status = 0;

	for (size_t i = 0; i < tree_count && choice->wanted.count; i++)
		for (const struct node *node = &trees[i]->root; node; node = node_next(node))
			if (node->frame.symbol)
				map_put(&functions, 0, (uintptr_t)node->frame.symbol->name,
					(void *)node->frame.symbol->name);
	for (size_t i = 0; i < choice->wanted.count && !status; i++)
		status = resolve_word(choice, &functions, choice->wanted.words[i]);
	map_clear(&functions, NULL);
	return status;
}

bool row_choice_is_all(const struct row_choice *choice)
{
	return !choice->part && !choice->wanted.count;
}

bool row_choice_has(const struct row_choice *choice, const struct frame *frame)
{
	const struct name *name = frame->symbol ? frame->symbol->name : NULL;

	if (choice->wanted.count && !map_get(&choice->names, (uintptr_t)name, 0))
		return false;
	return !choice->part ||
	       (name && (strstr(name->text, choice->part) || strstr(name->shown, choice->part)));
}

struct tally row_choice_tally(const struct row_choice *choice, const struct call_tree *tree,
			      bool only_self)
{
	struct tally sum = { 0 };
	uint32_t counted_depth = UINT32_MAX; /* of the chosen node that the walk is below */

	for (const struct node *node = &tree->root; node; node = node_next(node)) {
		if (node->depth <= counted_depth)
			counted_depth =
				row_choice_has(choice, &node->frame) ? node->depth : UINT32_MAX;
		if (only_self ? row_choice_has(choice, &node->frame) : counted_depth != UINT32_MAX)
			tally_add(&sum, node->self);
	}
	return sum;
}

void row_choice_release(struct row_choice *choice)
{
	word_list_release(&choice->wanted);
	map_clear(&choice->names, NULL);
}
