/* source_files.c: give each source file one path, and a short label that no other has. */
#include "symbols/source_files.h"

#include "common/bytes.h"
#include "common/memory.h"

#include <dwarf.h>
#include <stdlib.h>

static bool ends_in_folder(const struct bytes *path)
{
	const char *slash = memrchr(path->data, '/', path->size);
	size_t length = slash ? path->size - (slash + 1 - path->data) : path->size;

	return length && (length != 2 || memcmp(path->data + path->size - 2, "..", 2) != 0);
}

/* Without ".", "//" and "folder/..". Free it. */
static char *tidy_path(const char *path)
{
	size_t root = *path == '/';
	struct bytes tidy = { 0 };

	bytes_add(&tidy, path, root);
	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		if (length == 2 && !strncmp(path, "..", 2) && ends_in_folder(&tidy)) {
			while (tidy.size > root && tidy.data[--tidy.size] != '/')
				continue;
		} else if (length > (*path == '.')) {
			bytes_add(&tidy, "/", tidy.size > root);
			bytes_add(&tidy, path, length);
		}
	}
	return bytes_text(&tidy);
}

/* Free it. */
static char *path_of(Dwarf_Die *unit, const char *name)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?: "";
	size_t length = strlen(folder);
	/* libdw has already put the folder before the files that lie in it. */
	bool is_whole =
		*name == '/' || !length || (!strncmp(name, folder, length) && name[length] == '/');
	char *joined = is_whole ? xstrdup(name) : xasprintf("%s/%s", folder, name);
	/* Past a link, ".." does not lead back: clang reaches headers through /bin/../lib. */
	char *path = *joined == '/' && strstr(joined, "/../") ? realpath(joined, NULL) : NULL;

	if (!path)
		path = tidy_path(joined);
	free(joined);
	return path;
}

static size_t *tail_count(const struct source_files *files, const char *tail)
{
	return map_get(&files->tails, hash_text(tail), strlen(tail));
}

/* The start of the part before the one at `tail`, which is not the first. */
static const char *longer_tail(const char *path, const char *tail)
{
	const char *slash = memrchr(path, '/', tail - 1 - path);

	return slash ? slash + 1 : path;
}

static void count_tails(struct source_files *files, const char *path)
{
	for (const char *tail = path + strlen(path) + 1; tail > path;) {
		tail = longer_tail(path, tail);
		if (!tail_count(files, tail))
			map_put(&files->tails, hash_text(tail), strlen(tail),
				xcalloc(1, sizeof(size_t)));
		++*tail_count(files, tail);
	}
}

const struct source_file *source_files_get(struct source_files *files, struct map *names,
					   Dwarf_Die *unit, const char *name)
{
	struct source_file *file = map_get(&files->by_entry, (uintptr_t)unit, (uintptr_t)name);

	if (file)
		return file;

	char *text = path_of(unit, name);
	const struct name *path = name_of(names, text);

	free(text);
	file = map_get(&files->by_path, (uintptr_t)path, 0);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		*file = (struct source_file){ path, files };
		map_put(&files->by_path, (uintptr_t)path, 0, file);
		count_tails(files, path->shown);
	}
	map_put(&files->by_entry, (uintptr_t)unit, (uintptr_t)name, file);
	return file;
}

const char *source_file_label(const struct source_file *file)
{
	const char *path = file->path->shown, *tail = path + strlen(path) + 1;

	do
		tail = longer_tail(path, tail);
	while (tail > path && (file->all->shows_paths || *tail_count(file->all, tail) > 1));
	return tail;
}

void source_files_release(struct source_files *files)
{
	map_clear(&files->by_entry, NULL);
	map_clear(&files->by_path, free);
	map_clear(&files->tails, free);
}
