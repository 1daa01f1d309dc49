/* run_program.c: run a program between files in memory. */
#include "cmd/annotate/run_program.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STREAMS 3

/* Free it. */
static char *text_of(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char *text = xcalloc(size + 1, 1);

	if (size > 0 && pread(fd, text, size, 0) != size)
		*text = '\0';
	return text;
}

/* Returns 0 or an errno. */
static int run_on(const char *const argv[], const int streams[STREAMS], int *status)
{
	posix_spawn_file_actions_t actions;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < STREAMS; i++)
		posix_spawn_file_actions_adddup2(&actions, streams[i], i);

	int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	return error ?: waitpid(child, status, 0) < 0 ? errno : 0;
}

char *run_program(const char *const argv[], const void *input, size_t size)
{
	int streams[STREAMS], error = 0, status = 0;
	char *output = NULL;

	for (int i = 0; i < STREAMS; i++)
		if ((streams[i] = memfd_create("stream", MFD_CLOEXEC)) < 0)
			error = errno;
	error = error ?: -write_all(streams[STDIN_FILENO], input, size);
	lseek(streams[STDIN_FILENO], 0, SEEK_SET);
	error = error ?: run_on(argv, streams, &status);
	if (error) {
		fail("cannot run %s: %s", argv[0], strerror(error));
	} else if (status) {
		char *complaint = text_of(streams[STDERR_FILENO]);

		fail("%s failed%s%.*s", argv[0], *complaint ? ": " : "",
		     (int)strcspn(complaint, "\n"), complaint);
		free(complaint);
	} else {
		output = text_of(streams[STDOUT_FILENO]);
	}
	for (int i = 0; i < STREAMS; i++)
		close(streams[i]);
	return output;
}
