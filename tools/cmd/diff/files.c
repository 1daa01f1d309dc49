/* files.c: pair files by ever weaker evidence, as long as it leaves only one choice. */
#include "cmd/diff/files.h"

#include "cmd/diff/plain_names.h"
#include "common/memory.h"
#include "symbols/jit.h"

#include <stdlib.h>

#define COMM_LENGTH 15

const struct name *comm_of_file(const struct file *file, struct map *names)
{
	char comm[COMM_LENGTH + 1];

	snprintf(comm, sizeof(comm), "%s", file->short_name->text);
	return name_of(names, comm);
}

static struct file *meet_dso(struct files *files, struct diff *diff, enum side side,
			     const struct dso *dso)
{
	struct file *file = map_get(&files->by_dso, (uintptr_t)dso, 0);

	if (file)
		return file;

	/* Its files are named after the process. */
	bool is_jit = dso->kind == DSO_JIT || jit_is_injected(dso->path->text);
	const struct name *path = is_jit ? name_of(&diff->names, "[JIT]") : dso->path;
	struct build_id id = dsos_recorded_id(&diff->replays[side].system.dsos, dso);

	if (!id.size && dso->image)
		id = dso->image->build_id;
	file = map_get(&files->by_path, (uintptr_t)path, side);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		*file = (struct file){ side, path, is_jit ? path : dso->short_name, id,
				       .is_elf = dso->kind == DSO_FILE && !is_jit };
		map_put(&files->by_path, (uintptr_t)path, side, file);
		APPEND(files->items, files->count) = file;
	} else if (!build_ids_equal(&file->id, &id)) {
		file->id = (struct build_id){ 0 };
	}
	map_put(&files->by_dso, (uintptr_t)dso, 0, file);
	return file;
}

static void meet_files(struct files *files, struct diff *diff, enum side side)
{
	const struct profile *profile = &diff->profiles[side];
	const struct node *heaviest = NULL;
	size_t first = files->count;

	for (size_t i = 0; i < profile->tree_count; i++) {
		for (struct node *node = &profile->trees[i]->root; node; node = node_next(node)) {
			if (node->frame.dso)
				meet_dso(files, diff, side, node->frame.dso);
			if (node->depth == THREAD_DEPTH &&
			    (!heaviest || node->total.samples > heaviest->total.samples))
				heaviest = node;
		}
	}
	for (size_t i = first; heaviest && i < files->count; i++)
		files->items[i]->is_program =
			comm_of_file(files->items[i], &diff->names) == heaviest->comm;
}

/* The files of each recording that have some key. */
struct holders {
	struct file *file[SIDES];
	bool are_several;
};

static void add_holder(struct map *holders, const void *key, struct file *file)
{
	struct holders *of_key = map_get(holders, (uintptr_t)key, 0) ?: xcalloc(1, sizeof(*of_key));

	of_key->are_several |= of_key->file[file->side] && of_key->file[file->side] != file;
	of_key->file[file->side] = file;
	map_put(holders, (uintptr_t)key, 0, of_key);
}

static bool is_a_pair(const struct holders *holders)
{
	return holders && !holders->are_several && holders->file[OLD] && holders->file[NEW];
}

static void pair(struct file *const both[SIDES])
{
	if (both[OLD]->partner || both[NEW]->partner)
		return;
	both[OLD]->partner = both[NEW];
	both[NEW]->partner = both[OLD];
}

/* NULL if the file has no such key. */
typedef const struct name *file_key(const struct file *file, struct map *names);

static void pair_by(struct files *files, file_key *key_of, struct map *names)
{
	struct map holders = { 0 };

	for (size_t i = 0; i < files->count; i++) {
		struct file *file = files->items[i];
		const struct name *key = file->partner ? NULL : key_of(file, names);

		if (key)
			add_holder(&holders, key, file);
	}
	for (size_t i = 0; i < holders.capacity; i++)
		if (is_a_pair(holders.slots[i].value))
			pair(((struct holders *)holders.slots[i].value)->file);
	map_clear(&holders, free);
}

static const struct name *its_path(const struct file *file, struct map *names)
{
	(void)names;
	return file->path;
}

static const struct name *its_build_id(const struct file *file, struct map *names)
{
	char text[BUILD_ID_TEXT_SIZE];

	return file->id.size ? name_of(names, build_id_text(&file->id, text)) : NULL;
}

static const struct name *its_short_name(const struct file *file, struct map *names)
{
	(void)names;
	return file->short_name;
}

static const struct name *its_name_without_version(const struct file *file, struct map *names)
{
	return file->is_elf ? name_without_version(file->short_name, names) : NULL;
}

static const struct name *its_being_the_program(const struct file *file, struct map *names)
{
	return file->is_program ? name_of(names, "") : NULL;
}

static void add_functions(struct map *holders, const struct files *files,
			  const struct call_tree *tree, struct map *names)
{
	for (const struct node *node = &tree->root; node; node = node_next(node)) {
		struct file *file = map_get(&files->by_dso, (uintptr_t)node->frame.dso, 0);

		if (file && file->is_elf && !file->partner && node->frame.symbol &&
		    !node->frame.inlined && tells_of_its_file(node->frame.symbol->name))
			add_holder(holders, plain_function_name(node->frame.symbol->name, names),
				   file);
	}
}

struct candidate {
	struct file *file[SIDES];
	size_t shared; /* names of functions that only these two have */
};

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = *(struct candidate *const *)left;
	const struct candidate *b = *(struct candidate *const *)right;

	if (a->shared != b->shared)
		return a->shared > b->shared ? -1 : 1;
	return strcmp(a->file[OLD]->path->text, b->file[OLD]->path->text)
		       ?: strcmp(a->file[NEW]->path->text, b->file[NEW]->path->text);
}

static void pair_by_functions(struct files *files, struct diff *diff)
{
	struct map holders = { 0 }, by_files = { 0 };
	struct candidate **candidates = NULL;
	size_t count = 0;

	for (enum side side = OLD; side < SIDES; side++)
		for (size_t i = 0; i < diff->profiles[side].tree_count; i++)
			add_functions(&holders, files, diff->profiles[side].trees[i], &diff->names);
	for (size_t i = 0; i < holders.capacity; i++) {
		const struct holders *of_name = holders.slots[i].value;

		if (!is_a_pair(of_name))
			continue;

		struct file *old = of_name->file[OLD], *new = of_name->file[NEW];
		struct candidate *candidate = map_get(&by_files, (uintptr_t)old, (uintptr_t) new);

		if (!candidate) {
			candidate = xcalloc(1, sizeof(*candidate));
			*candidate = (struct candidate){ { old, new }, 0 };
			map_put(&by_files, (uintptr_t)old, (uintptr_t) new, candidate);
			APPEND(candidates, count) = candidate;
		}
		candidate->shared++;
	}
	if (count)
		qsort(candidates, count, sizeof(struct candidate *), compare_candidates);
	for (size_t i = 0; i < count; i++)
		pair(candidates[i]->file);
	free(candidates);
	map_clear(&by_files, free);
	map_clear(&holders, free);
}

void files_pair(struct files *files, struct diff *diff)
{
	meet_files(files, diff, OLD);
	meet_files(files, diff, NEW);
	pair_by(files, its_path, &diff->names);
	pair_by(files, its_build_id, &diff->names);
	pair_by(files, its_short_name, &diff->names);
	pair_by(files, its_name_without_version, &diff->names);
	pair_by_functions(files, diff);
	pair_by(files, its_being_the_program, &diff->names);
}

struct file *files_find(const struct files *files, const struct dso *dso)
{
	struct file *file = map_get(&files->by_dso, (uintptr_t)dso, 0);

	return file && file->side == OLD && file->partner ? file->partner : file;
}

bool is_one_build(const struct file *file)
{
	return !file->partner || build_ids_equal(&file->id, &file->partner->id);
}

void files_release(struct files *files)
{
	free(files->items);
	map_clear(&files->by_dso, NULL);
	map_clear(&files->by_path, free);
}
