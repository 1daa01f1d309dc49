/* run_command.h: run one of the tool's commands within a fuzzer, on files in memory. */
#ifndef FUZZ_RUN_COMMAND_H
#define FUZZ_RUN_COMMAND_H

#include "common/memory.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* These come from seeds/app, in the home folder. */
#define APP_RECORDING  "app.data"
#define CACHED_PROGRAM ".debug/.build-id/aa/bbccddeeff00112233445566778899aabbccdd/elf"

/* Free it. */
static inline char *in_home(const char *name)
{
	return xasprintf("%s/%s", getenv("HOME"), name);
}

/* Fills the file, and returns a path for it. Free that. */
static inline char *path_of(int fd, const void *data, size_t size)
{
	if (fd < 0 || ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return xasprintf("/proc/self/fd/%d", fd);
}

static inline void run_silently(int (*command)(int argc, char **argv), char **argv)
{
	static FILE *nowhere;
	FILE *out = stdout, *errors = stderr;
	int argc = 0;

	while (argv[argc])
		argc++;
	nowhere = nowhere ?: allocated(fopen("/dev/null", "w"));
	stdout = stderr = nowhere;
	optind = 0;
	command(argc, argv);
	stdout = out;
	stderr = errors;
}

#endif
