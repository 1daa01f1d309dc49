/* sysroot.c: the one way to a machine's files. */
#include "pmu/sysroot.h"

#include "base/ascii.h"
#include "base/diag.h"
#include "base/io.h"
#include "base/util.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define HEAD_BYTES     4096
#define MAX_FILE_BYTES (1 << 20)

struct path {
	char text[PATH_MAX];
	bool too_long;
};

#define MAKE_PATH(path, in, format)                                                                \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		make_path(path, in, format, args);                                                 \
		va_end(args);                                                                      \
	} while (0)

EVSPEC_PRINTF(3, 0)
static void make_path(struct path *path, const struct evs_reader *in, const char *format,
		      va_list args)
{
	size_t used = strnlen(in->root, sizeof(path->text) - 1);
	size_t room = sizeof(path->text) - used;

	memcpy(path->text, in->root, used);
	path->too_long = (size_t)vsnprintf(path->text + used, room, format, args) >= room;
}

static int report(const struct evs_reader *in, const struct path *path, int error)
{
	if (error == -ENOENT || error == -ENOTDIR)
		return -ENOENT;
	return error ? evs_diag_file(in->diag, error, path->text) : 0;
}

static int open_path(const struct path *path)
{
	if (path->too_long)
		return -ENAMETOOLONG;
	/* Without O_NONBLOCK, a FIFO in a saved machine would hang us. */
	return evs_open_to_read(path->text, O_NONBLOCK | O_NOCTTY);
}

static int read_open_file(struct evs_arena *arena, int fd, bool only_head, struct evs_file *file)
{
	char head[HEAD_BYTES];
	char *bytes = head;
	size_t size = 0;

	for (size_t room = sizeof(head);; room *= 2) {
		ssize_t got = evs_read_fully(fd, bytes + size, room - size);

		if (got < 0)
			return (int)got;
		size += (size_t)got;
		if (size < room || only_head)
			break;
		if (room >= MAX_FILE_BYTES)
			return -EFBIG;

		char *larger = evs_arena_alloc(arena, room * 2);

		if (!larger)
			return -ENOMEM;
		bytes = memcpy(larger, bytes, size);
	}
	*file = (struct evs_file){ evs_arena_strndup(arena, bytes, size), size };
	return file->bytes ? 0 : -ENOMEM;
}

static int read_path(const struct evs_reader *in, const struct path *path, bool only_head,
		     struct evs_file *file)
{
	int fd = open_path(path);
	int error = fd < 0 ? fd : read_open_file(in->arena, fd, only_head, file);

	if (fd >= 0)
		close(fd);
	return report(in, path, error);
}

int evs_read_file(const struct evs_reader *in, struct evs_file *file, const char *format, ...)
{
	struct path path;

	MAKE_PATH(&path, in, format);
	return read_path(in, &path, false, file);
}

static const char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && evs_is_space(text[length - 1]))
		text[--length] = '\0';
	if (evs_after(text, EVS_BYTE_ORDER_MARK))
		text += strlen(EVS_BYTE_ORDER_MARK);
	return evs_skip_spaces(text);
}

int evs_read_text(const struct evs_reader *in, const char **text, const char *format, ...)
{
	struct evs_file file = { 0 };
	struct path path;

	MAKE_PATH(&path, in, format);

	int error = read_path(in, &path, false, &file);

	if (file.bytes)
		*text = trim(file.bytes);
	return error;
}

int evs_read_head(const struct evs_reader *in, const char **text, const char *path)
{
	struct evs_file file = { 0 };
	struct path whole;

	whole.too_long = snprintf(whole.text, PATH_MAX, "%s%s", in->root, path) >= PATH_MAX;

	int error = read_path(in, &whole, true, &file);

	if (file.bytes)
		*text = trim(file.bytes);
	return error;
}

int evs_check_exists(const struct evs_reader *in, const char *format, ...)
{
	struct path path;

	MAKE_PATH(&path, in, format);
	if (path.too_long)
		return report(in, &path, -ENAMETOOLONG);
	return report(in, &path, access(path.text, F_OK) ? -errno : 0);
}

int evs_bad_file(const struct evs_reader *in, const char *text, const char *expected,
		 const char *format, ...)
{
	struct path path;

	MAKE_PATH(&path, in, format);
	return evspec_diag_new(in->diag, EVSPEC_E_BAD_SYSFS, NULL, EVS_NO_SPAN,
			       "%s holds '%.80s', which is not %s", path.text, text, expected);
}

static int read_entries(struct evs_arena *arena, DIR *folder, struct evs_names *list)
{
	for (;;) {
		errno = 0;

		const struct dirent *entry = readdir(folder);

		if (!entry)
			return -errno;
		if (entry->d_name[0] != '.' &&
		    !evs_names_add(arena, list, evs_arena_strdup(arena, entry->d_name)))
			return -ENOMEM;
	}
}

int evs_list_folder(const struct evs_reader *in, struct evs_names *list, const char *format, ...)
{
	struct evs_names found = { 0 };
	struct path path;

	MAKE_PATH(&path, in, format);
	*list = found;
	if (path.too_long)
		return report(in, &path, -ENAMETOOLONG);

	DIR *folder = opendir(path.text);

	if (!folder)
		return report(in, &path, -errno);

	int error = read_entries(in->arena, folder, &found);

	closedir(folder);
	if (!error) {
		evs_names_sort(&found);
		*list = found;
	}
	return report(in, &path, error);
}
