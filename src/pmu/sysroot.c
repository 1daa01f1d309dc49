/* sysroot.c: the one way to a machine's files. */
#include "pmu/sysroot.h"

#include "base/ascii.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "base/io.h"
#include "base/util.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SMALL_BYTES    256
#define HEAD_BYTES     4096
#define MAX_FILE_BYTES (1 << 20)

struct path {
	size_t length;
	bool too_long;
	/* The same file, for calls such as openat(). */
	int folder;
	const char *rest;
	char text[PATH_MAX];
};

/* What getdents64(2) calls linux_dirent64. */
struct entry {
	uint64_t inode;
	int64_t offset;
	unsigned short size;
	unsigned char type;
	char name[];
};

#define MAKE_PATH(path, in, format)                                                                \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		make_path(path, in, format, args);                                                 \
		va_end(args);                                                                      \
	} while (0)

/* In a new process, the first vsnprintf() costs about as much as the reads of a first event. */
EVSPEC_PRINTF(3, 0)
static void make_path(struct path *path, const struct evs_reader *in, const char *format,
		      va_list args)
{
	struct evs_buffer text = evs_buffer_in(path->text, sizeof(path->text));

	evs_buffer_puts(&text, in->root);
	for (const char *mark; (mark = strchr(format, '%')); format = mark + strlen("%s")) {
		if (mark[1] != 's')
			__builtin_trap();
		evs_buffer_add(&text, format, (size_t)(mark - format));
		evs_buffer_puts(&text, va_arg(args, const char *));
	}
	evs_buffer_puts(&text, format);
	path->length = text.length;
	path->too_long = text.length >= sizeof(path->text);
	path->folder = in->within ? in->within->fd : AT_FDCWD;
	path->rest = path->text + (in->within ? in->within->path_length : 0);
}

EVSPEC_PRINTF(3, 4)
static void set_path(struct path *path, const struct evs_reader *in, const char *format, ...)
{
	MAKE_PATH(path, in, format);
}

static int report(const struct evs_reader *in, const struct path *path, int error)
{
	if (error == -ENOENT || error == -ENOTDIR)
		return -ENOENT;
	return error ? evs_diag_file(in->diag, error, path->text) : 0;
}

static int open_path(const struct path *path, int flags)
{
	if (path->too_long)
		return -ENAMETOOLONG;
	/* Without O_NONBLOCK, a FIFO in a saved machine would hang us. */
	return evs_open_to_read(path->folder, path->rest, flags | O_NONBLOCK | O_NOCTTY);
}

static int read_open_file(struct evs_arena *arena, int fd, bool only_head, struct evs_file *file)
{
	char small[SMALL_BYTES];
	char *bytes = small;
	size_t size = 0, room = sizeof(small);

	for (;;) {
		ssize_t got = evs_read_fully(fd, bytes + size, room - size);

		if (got < 0)
			return (int)got;
		size += (size_t)got;
		if (size < room || (only_head && size == HEAD_BYTES))
			break;
		if (room >= MAX_FILE_BYTES)
			return -EFBIG;
		room = room < HEAD_BYTES ? HEAD_BYTES : room * 2;

		char *larger = evs_arena_alloc(arena, room + 1);

		if (!larger)
			return -ENOMEM;
		bytes = memcpy(larger, bytes, size);
	}
	bytes[size] = '\0';
	*file = (struct evs_file){ bytes == small ? evs_arena_strndup(arena, small, size) : bytes,
				   size };
	return file->bytes ? 0 : -ENOMEM;
}

static int read_path(const struct evs_reader *in, const struct path *path, bool only_head,
		     struct evs_file *file)
{
	int fd = open_path(path, 0);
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

	set_path(&whole, in, "%s", path);

	int error = read_path(in, &whole, true, &file);

	if (file.bytes)
		*text = trim(file.bytes);
	return error;
}

int evs_check_exists(const struct evs_reader *in, const char *format, ...)
{
	struct stat status;
	struct path path;

	MAKE_PATH(&path, in, format);
	if (path.too_long)
		return report(in, &path, -ENAMETOOLONG);
	return report(in, &path, fstatat(path.folder, path.rest, &status, 0) ? -errno : 0);
}

struct evs_reader evs_enter_folder(const struct evs_reader *in, struct evs_folder *folder,
				   const char *path)
{
	struct evs_reader inside = *in;
	struct path whole;

	set_path(&whole, in, "%s/", path);
	*folder = (struct evs_folder){ open_path(&whole, O_PATH | O_DIRECTORY), whole.length };
	inside.within = folder->fd < 0 ? NULL : folder;
	return inside;
}

void evs_leave_folder(const struct evs_folder *folder)
{
	if (folder->fd >= 0)
		close(folder->fd);
}

bool evs_is_entry_name(const char *name)
{
	size_t length = 0;

	while (name[length] && name[length] != '/' && length < NAME_MAX)
		length++;
	return length && !name[length] && *name != '.';
}

int evs_bad_file(const struct evs_reader *in, const char *text, const char *expected,
		 const char *format, ...)
{
	struct path path;

	MAKE_PATH(&path, in, format);
	return evspec_diag_new(in->diag, EVSPEC_E_BAD_SYSFS, NULL, EVS_NO_SPAN,
			       "%s holds '%.80s', which is not %s", path.text, text, expected);
}

/* readdir() cannot start from an open folder without three more system calls and 32 KiB of heap,
 * and a first alias lists a folder of every PMU. */
static int read_entries(struct evs_arena *arena, int fd, struct evs_names *list)
{
	_Alignas(struct entry) char entries[HEAD_BYTES];
	long size;

	while ((size = syscall(SYS_getdents64, fd, entries, sizeof(entries))) > 0) {
		for (const char *at = entries; at < entries + size;) {
			const struct entry *entry = (const struct entry *)at;

			if (entry->name[0] != '.' &&
			    !evs_names_add(arena, list, evs_arena_strdup(arena, entry->name)))
				return -ENOMEM;
			at += entry->size;
		}
	}
	return size ? -errno : 0;
}

int evs_list_folder(const struct evs_reader *in, struct evs_names *list, const char *format, ...)
{
	struct evs_names found = { 0 };
	struct path path;

	MAKE_PATH(&path, in, format);
	*list = found;

	int fd = open_path(&path, O_DIRECTORY);
	int error = fd < 0 ? fd : read_entries(in->arena, fd, &found);

	if (fd >= 0)
		close(fd);
	if (!error) {
		evs_names_sort(&found);
		*list = found;
	}
	return report(in, &path, error);
}
