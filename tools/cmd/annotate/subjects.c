/* subjects.c: sort a tree's instructions out by function. */
#include "cmd/annotate/subjects.h"

#include "common/memory.h"
#include "common/message.h"
#include "profile/function_words.h"

static bool is_code(const struct node *node)
{
	return node->depth > THREAD_DEPTH && node->frame.symbol && node->frame.dso;
}

const struct source_line *line_of_frame(struct dsos *dsos, const struct frame *frame)
{
	return line_at(dsos, frame->dso, frame->place - frame->is_return);
}

static void add_name(struct map *names, const struct name *name)
{
	map_put(names, 0, (uintptr_t)name, (void *)name);
}

/* Where the function is known, inlined copies are sought only in its own files, so that no other
 * debug information is read. */
static void mark_files(struct map *files, const struct call_tree *tree,
		       const struct row_choice *choice)
{
	for (const struct node *node = &tree->root; node; node = node_next(node))
		if (is_code(node) &&
		    map_get(&choice->names, (uintptr_t)node->frame.symbol->name, 0))
			map_put(files, (uintptr_t)node->frame.dso, 0, node->frame.dso);
}

/* Returns NULL for a file that is not searched. */
static const struct source_line *searched_line(struct dsos *dsos, const struct map *files,
					       const struct frame *frame)
{
	if (files->count && !map_get(files, (uintptr_t)frame->dso, 0))
		return NULL;
	return line_of_frame(dsos, frame);
}

static void add_inlined_names(struct map *names, struct dsos *dsos, const struct call_tree *tree,
			      const struct map *files)
{
	for (const struct node *node = &tree->root; node; node = node_next(node))
		for (const struct source_line *line =
			     is_code(node) ? searched_line(dsos, files, &node->frame) : NULL;
		     line && line->inlined; line = line->caller)
			add_name(names, line->inlined->name);
}

static int refuse_function(const struct map *names, const char *word)
{
	fail("no sample fell in the code of a function named '%s'", word);
	hint_at_functions(names, word,
			  "'evsel-tool report' lists those that have samples, and "
			  "'record -g' adds their callers");
	return EXIT_FAILURE;
}

int subjects_resolve(struct row_choice *choice, struct dsos *dsos,
		     const struct call_tree *const *trees, size_t tree_count, const char *word)
{
	struct map names = { 0 }, files = { 0 };

	for (size_t i = 0; i < tree_count; i++)
		for (const struct node *node = &trees[i]->root; node; node = node_next(node))
			if (is_code(node))
				add_name(&names, node->frame.symbol->name);
	row_choice_add_named(choice, &names, word);
	for (size_t i = 0; i < tree_count; i++)
		mark_files(&files, trees[i], choice);
	for (size_t i = 0; i < tree_count; i++)
		add_inlined_names(&names, dsos, trees[i], &files);
	map_clear(&choice->names, NULL);

	int status = row_choice_add_named(choice, &names, word) ? 0 : refuse_function(&names, word);

	map_clear(&names, NULL);
	map_clear(&files, NULL);
	return status;
}

static void add_node(struct subjects *subjects, const struct node *node, const struct name *inlined)
{
	const struct frame *frame = &node->frame;
	struct subject *subject =
		map_get(&subjects->by_function, (uintptr_t)frame->symbol, (uintptr_t)inlined);

	if (!subject) {
		subject = xcalloc(1, sizeof(*subject));
		*subject = (struct subject){ .frame = *frame, .inlined = inlined };
		map_put(&subjects->by_function, (uintptr_t)frame->symbol, (uintptr_t)inlined,
			subject);
		APPEND(subjects->items, subjects->count) = subject;
	}
	APPEND(subject->nodes, subject->node_count) = node;
	subject->has_callees |= node->first_child != NULL;
	if (!node->self.samples)
		return;
	subject->frame = *frame;
	APPEND(subject->spots, subject->spot_count) = (struct spot){ frame->place, node->self };
	tally_add(&subject->total, node->self);
}

/* The outermost chosen function that is inlined there, or NULL. */
static const struct name *chosen_inlined(const struct source_line *line,
					 const struct row_choice *choice)
{
	const struct name *chosen = NULL;

	for (; line && line->inlined; line = line->caller)
		if (map_get(&choice->names, (uintptr_t)line->inlined->name, 0))
			chosen = line->inlined->name;
	return chosen;
}

static int compare_spots(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;

	return (a->place > b->place) - (a->place < b->place);
}

static int compare_subjects(const void *left, const void *right)
{
	const struct subject *a = *(struct subject *const *)left,
			     *b = *(struct subject *const *)right;

	if (a->total.weight != b->total.weight)
		return a->total.weight > b->total.weight ? -1 : 1;
	return strcmp(a->frame.symbol->name->text, b->frame.symbol->name->text)
		       ?: (a->frame.place > b->frame.place) - (a->frame.place < b->frame.place);
}

/* An instruction has a spot for each stack that leads to it. */
static void merge_spots(struct subject *subject)
{
	size_t last = 0;

	if (!subject->spot_count)
		return;
	qsort(subject->spots, subject->spot_count, sizeof(struct spot), compare_spots);
	for (size_t i = 1; i < subject->spot_count; i++)
		if (subject->spots[i].place == subject->spots[last].place)
			tally_add(&subject->spots[last].tally, subject->spots[i].tally);
		else
			subject->spots[++last] = subject->spots[i];
	subject->spot_count = last + 1;
}

static void drop_mere_callers(struct subjects *subjects)
{
	size_t kept = 0;

	for (size_t i = 0; i < subjects->count; i++)
		if (subjects->items[i]->spot_count)
			subjects->items[kept++] = subjects->items[i];
	subjects->count = kept;
}

static void finish(struct subjects *subjects)
{
	struct map by_name = { 0 };

	for (size_t i = 0; i < subjects->count; i++) {
		struct subject *subject = subjects->items[i];
		uintptr_t name = (uintptr_t)subject->frame.symbol->name;
		struct subject *twin = map_get(&by_name, name, 0);

		merge_spots(subject);
		if (twin)
			twin->has_twin = subject->has_twin = true;
		map_put(&by_name, name, 0, subject);
	}
	map_clear(&by_name, NULL);
	if (subjects->count)
		qsort(subjects->items, subjects->count, sizeof(struct subject *), compare_subjects);
}

void subjects_gather(struct subjects *subjects, const struct call_tree *tree, struct dsos *dsos,
		     const struct row_choice *choice)
{
	for (const struct node *node = &tree->root; node; node = node_next(node)) {
		const struct frame *frame = &node->frame;
		const struct name *inlined;

		if (!is_code(node))
			continue;
		if (!choice->names.count ||
		    map_get(&choice->names, (uintptr_t)frame->symbol->name, 0))
			add_node(subjects, node, NULL);
		/* subjects_resolve() has opened the files that are worth a search. */
		else if (frame->dso->units &&
			 (inlined = chosen_inlined(line_of_frame(dsos, frame), choice)))
			add_node(subjects, node, inlined);
	}
	if (!choice->names.count)
		drop_mere_callers(subjects);
	finish(subjects);
}

const struct source_line *subject_own_line(const struct subject *subject,
					   const struct source_line *innermost)
{
	const struct source_line *own = NULL;

	for (const struct source_line *line = innermost; line; line = line->caller)
		if ((line->inlined ? line->inlined->name : NULL) == subject->inlined)
			own = line;
	return own;
}

static void free_subject(void *value)
{
	struct subject *subject = value;

	free(subject->spots);
	free(subject->nodes);
	free(subject);
}

void subjects_release(struct subjects *subjects)
{
	free(subjects->items);
	map_clear(&subjects->by_function, free_subject);
}
