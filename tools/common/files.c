/* files.c: whole files. */
#include "common/files.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int read_text_file(const char *path, char **text)
{
	FILE *file = fopen(path, "re");
	char *bytes = NULL;
	size_t room = 0;

	if (!file)
		return fail("cannot read %s: %s", path, strerror(errno));

	ssize_t length = getdelim(&bytes, &room, '\0', file);
	int status = 0;

	if (ferror(file))
		status = fail("cannot read %s: %s", path, strerror(errno));
	else if (length > 0 && !bytes[length - 1])
		status = fail("%s holds NUL bytes; if it is UTF-16, save it as UTF-8", path);
	else if (length <= 0)
		*text = xstrdup("");
	else
		*text = xstrdup(bytes + byte_order_mark_length(bytes));
	free(bytes);
	fclose(file);
	return status;
}

static void make_parents(const char *path)
{
	char *copy = xstrdup(path);

	/* A failure shows when the file is opened. */
	for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(copy, 0777);
		*slash = '/';
	}
	free(copy);
}

/* Returns 0 or an errno. */
static int write_bytes(const char *path, const char *mode, const void *bytes, size_t size)
{
	FILE *file = fopen(path, mode);

	if (!file && errno == ENOENT) {
		make_parents(path);
		file = fopen(path, mode);
	}
	if (!file)
		return errno;

	int error = size && fwrite(bytes, size, 1, file) != 1 ? errno : 0;

	return fclose(file) && !error ? errno : error;
}

int write_file(const char *path, const void *bytes, size_t size)
{
	int error = write_bytes(path, "we", bytes, size);

	return error ? fail("cannot write %s: %s", path, strerror(error)) : 0;
}

int replace_file(const char *path, const void *bytes, size_t size)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return write_file(path, bytes, size);

	char *target = realpath(path, NULL);
	char *draft = xasprintf("%s.%d.new", target ? target : path, getpid());
	int error = write_bytes(draft, "wxe", bytes, size);

	if (!error && rename(draft, target ? target : path))
		error = errno;
	if (error && error != EEXIST)
		unlink(draft);
	free(draft);
	free(target);
	return error ? fail("cannot write %s: %s", path, strerror(error)) : 0;
}

bool is_open_on(int fd, const struct stat *file)
{
	struct stat opened;

	return !fstat(fd, &opened) && opened.st_dev == file->st_dev &&
	       opened.st_ino == file->st_ino;
}
