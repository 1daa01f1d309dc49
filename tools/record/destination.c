/* destination.c: where a recording goes, and what becomes of the one that was there. */
#include "record/destination.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRIVATE_MODE 0600
#define MAX_LINKS    40
#define PIPE_BYTES   (1 << 20)
/* Deleting a file above this size takes long enough for a ring to fill. */
#define SLOW_TO_DELETE (1 << 20)

static int cannot_write(const struct destination *output)
{
	return fail("cannot write to %s: %s", output->name, strerror(errno));
}

static int start_stream(struct destination *output, int fd)
{
	output->is_stream = true;
	output->fd = fd;
	if (fd < 0)
		return cannot_write(output);
	if (isatty(fd))
		return fail_usage("%s is a terminal, and a recording is not text", output->name);
	/* A larger pipe rides out the reader's pauses. Other files refuse this. */
	fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
	return 0;
}

static int use_standard_output(struct destination *output)
{
	output->name = "standard output";
	output->is_standard_output = true;
	return start_stream(output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

static int open_stream(struct destination *output, const struct stat *info)
{
	int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
	int fd = open(output->name, flags | (S_ISFIFO(info->st_mode) ? O_NONBLOCK : 0));

	if (fd < 0 && errno == ENXIO && S_ISFIFO(info->st_mode)) {
		note("waiting for a reader of %s", output->name);
		fd = open(output->name, flags);
	}
	return start_stream(output, fd);
}

static char *beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	return xasprintf("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

/* Unlike realpath(), this follows a link to a file that is not there yet. */
static char *follow_links(const char *name)
{
	char *path = xstrdup(name), link[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MAX_LINKS && (length = readlink(path, link, sizeof(link) - 1)) > 0;
	     i++) {
		link[length] = '\0';

		char *next = link[0] == '/' ? xstrdup(link) : beside(path, link);

		free(path);
		path = next;
	}
	return path;
}

/* An empty file holds nothing to keep, and may be the only thing here that we can write to. */
static int open_in_place(struct destination *output)
{
	output->fd = open(output->name, O_RDWR | O_CLOEXEC);
	return output->fd < 0 || fchmod(output->fd, PRIVATE_MODE) ? cannot_write(output) : 0;
}

/* Finds out now, not once the command runs, if the earlier recording cannot be moved aside. */
static int check_old_name(const struct destination *output)
{
	char *old = xasprintf("%s.old", output->path);
	struct stat info;
	int status = 0;

	if (lstat(old, &info))
		status = errno == ENOENT ? 0 : fail("cannot use %s: %s", old, strerror(errno));
	else if (!S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode))
		status = fail("cannot keep the earlier recording: %s is not a plain file", old);
	free(old);
	return status;
}

static int open_temporary(struct destination *output, bool has_earlier)
{
	output->path = follow_links(output->name);
	/* A link in /proc can lead to a file that has no name. */
	if (has_earlier && access(output->path, F_OK))
		return cannot_write(output);
	if (has_earlier && check_old_name(output))
		return EXIT_FAILURE;

	char *temporary = beside(output->path, ".evsel-tool.XXXXXX");

	output->fd = mkostemp(temporary, O_CLOEXEC);
	if (output->fd < 0) {
		cannot_write(output);
		free(temporary);
		return EXIT_FAILURE;
	}
	output->temporary = temporary;
	return 0;
}

int destination_open(struct destination *output, const char *path)
{
	struct stat info;

	*output = (struct destination){ .name = path ? path : "perf.data", .fd = -1 };
	if (path && !strcmp(path, "-"))
		return use_standard_output(output);
	/* stat() refuses a link that the kernel would not let us follow. */
	if (stat(output->name, &info)) {
		if (errno != ENOENT || output->name[strlen(output->name) - 1] == '/')
			return cannot_write(output);
		return open_temporary(output, false);
	}
	if (!S_ISCHR(info.st_mode) && is_open_on(STDOUT_FILENO, &info))
		return use_standard_output(output);
	if (!S_ISCHR(info.st_mode) && is_open_on(STDERR_FILENO, &info))
		return fail("cannot record to %s: it is also standard error", output->name);
	if (!S_ISREG(info.st_mode))
		return open_stream(output, &info);
	if (!info.st_size && info.st_uid == geteuid())
		return open_in_place(output);
	return open_temporary(output, true);
}

static void *close_discarded(void *user)
{
	const struct destination *output = user;

	close(output->discarded);
	return NULL;
}

/* The command runs by now, so a thread does the slow part: the blocks go at the last close. */
static void discard(struct destination *output, const char *path)
{
	struct stat info;

	output->discarded = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (output->discarded < 0)
		return;
	/* Not left to rename(), before which ext4 would write the whole earlier recording out. */
	unlink(path);
	output->has_remover = !fstat(output->discarded, &info) && info.st_size > SLOW_TO_DELETE &&
			      !thread_start(&output->remover, close_discarded, output);
	if (!output->has_remover)
		close(output->discarded);
}

static int move_earlier_aside(struct destination *output)
{
	struct stat info;

	if (lstat(output->path, &info) || !info.st_size)
		return 0;

	char *old = xasprintf("%s.old", output->path);

	discard(output, old);

	int result = rename(output->path, old), error = errno;

	free(old);
	errno = error;
	return result;
}

int destination_publish(struct destination *output)
{
	output->is_published = true;
	if (!output->temporary ||
	    (!move_earlier_aside(output) && !rename(output->temporary, output->path)))
		return 0;
	fail("cannot replace %s: %s", output->name, strerror(errno));
	hint("the recording goes to %s instead", output->temporary);
	output->name = output->temporary;
	return EXIT_FAILURE;
}

int destination_close(struct destination *output)
{
	int error = 0;

	if (output->fd >= 0 && !output->is_published && !output->is_stream)
		error = output->temporary ? unlink(output->temporary) : ftruncate(output->fd, 0);
	if (output->fd >= 0)
		error |= close(output->fd);
	error = error ? -errno : 0;
	if (output->has_remover)
		pthread_join(output->remover, NULL);
	free(output->path);
	free(output->temporary);
	*output = (struct destination){ .fd = -1 };
	return error;
}
