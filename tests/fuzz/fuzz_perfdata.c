/* fuzz_perfdata.c: any bytes as a recording, through script and report in each of their forms. */
#include "commands.h"
#include "common/memory.h"

#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EVERY_RECORD                                                                               \
	"--show-task-events", "--show-mmap-events", "--show-switch-events",                        \
		"--show-namespace-events", "--show-cgroup-events", "--show-bpf-events",            \
		"--show-text-poke-events", "--show-round-events", "--show-lost-events"
#define OPTIONS_MAX 10

static const struct {
	int (*run)(int argc, char **argv);
	char *options[OPTIONS_MAX];
} commands[] = {
	{ cmd_script, { EVERY_RECORD } },
	{ cmd_script, { "--json", EVERY_RECORD } },
	{ cmd_script, { "-F+misc,+pid,+ip,+sym" } },
	{ cmd_report, { "--sort=pid,dso,symbol" } },
	{ cmd_report, { "--folded" } },
	{ cmd_report, { "--flamegraph=-" } },
	{ cmd_report, { "--pprof=-" } },
	/* A field that the recording lacks ends the run, so each list is short. */
	{ cmd_script, { "-F+iregs,+uregs,+cgroup,+transaction,+dsoff" } },
	{ cmd_script, { "-F+brstacksym" } },
	{ cmd_script, { "-Fbrstackoff,dso" } },
	{ cmd_report, { "--mem-mode" } },
	{ cmd_report, { "--sort=variable,dcacheline,weight,cgroup,transaction,data_page_size" } },
	{ cmd_report, { "--sort=trace,trace_fields" } },
	{ cmd_report, { "--sort=.filename,.pid,.old_pid/raw" } },
	{ cmd_diff, { "--children" } },
	{ cmd_diff, { "--flamegraph=-" } },
};

static const char kallsyms[] = "ffffffff81000000 T _text\n"
			       "ffffffff81400000 t middle\n"
			       "ffffffff83000000 T _etext\n"
			       "ffffffffc0000000 t inside\t[module]\n";

static char *path_of(int fd, const void *data, size_t size)
{
	if (fd < 0 || ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return xasprintf("/proc/self/fd/%d", fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *kallsyms_path;
	static FILE *nowhere;
	static int fd;

	if (!kallsyms_path) {
		kallsyms_path = path_of(memfd_create("kallsyms", 0), kallsyms, strlen(kallsyms));
		fd = memfd_create("recording", 0);
		nowhere = allocated(fopen("/dev/null", "w"));
	}

	char *path = path_of(fd, data, size);
	size_t which = size ? data[size - 1] % ARRAY_SIZE(commands) : 0;
	/* With this symfs, no path in the input leads to a file. */
	char *argv[6 + OPTIONS_MAX + 1] = { "fuzz",	  "-i",		path, "--symfs=/dev/null",
					    "--kallsyms", kallsyms_path };
	int argc = 6;
	FILE *out = stdout, *errors = stderr;

	/* It has no -i, and compares the recording with itself. */
	if (commands[which].run == cmd_diff)
		argv[1] = path;
	for (size_t i = 0; i < OPTIONS_MAX && commands[which].options[i]; i++)
		argv[argc++] = commands[which].options[i];
	stdout = stderr = nowhere;
	optind = 0;
	commands[which].run(argc, argv);
	stdout = out;
	stderr = errors;
	free(path);
	return 0;
}
