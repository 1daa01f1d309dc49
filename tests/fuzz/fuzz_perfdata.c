/* fuzz_perfdata.c: any bytes as a recording, through each command that reads one. */
#include "commands.h"
#include "fuzz/run_command.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EVERY_RECORD                                                                               \
	"--show-task-events", "--show-mmap-events", "--show-switch-events",                        \
		"--show-namespace-events", "--show-cgroup-events", "--show-bpf-events",            \
		"--show-text-poke-events", "--show-round-events", "--show-lost-events"
#define OPTIONS_MAX 10

static const struct {
	int (*run)(int argc, char **argv);
	char *options[OPTIONS_MAX];
	bool against_app; /* of diff, which otherwise compares the recording with itself */
} commands[] = {
	{ cmd_script, .options = { EVERY_RECORD } },
	{ cmd_script, .options = { "--json", EVERY_RECORD } },
	{ cmd_script, .options = { "-F+misc,+pid,+ip,+sym" } },
	{ cmd_report, .options = { "--sort=pid,dso,symbol" } },
	{ cmd_report, .options = { "--folded" } },
	{ cmd_report, .options = { "--flamegraph=-" } },
	{ cmd_report, .options = { "--pprof=-" } },
	/* A field that the recording lacks ends the run, so each list is short. */
	{ cmd_script, .options = { "-F+iregs,+uregs,+cgroup,+transaction,+dsoff" } },
	{ cmd_script, .options = { "-F+brstacksym" } },
	{ cmd_script, .options = { "-Fbrstackoff,dso" } },
	{ cmd_report, .options = { "--mem-mode" } },
	{ cmd_report,
	  .options = { "--sort=variable,dcacheline,weight,cgroup,transaction,data_page_size" } },
	{ cmd_report, .options = { "--sort=trace,trace_fields" } },
	{ cmd_report, .options = { "--sort=.filename,.pid,.old_pid/raw" } },
	{ cmd_diff, .options = { "--children" } },
	{ cmd_diff, .options = { "--flamegraph=-" } },
	{ cmd_diff, .options = { "--sort=comm,srcfile,cpu", "-n", "-t," } },
	{ cmd_diff, .options = { "--children" }, .against_app = true },
	{ cmd_report, .options = { "-gcaller,0", "--short-names", "--inline" } },
	{ cmd_report, .options = { "-gfractal,callee,srcline,count", "--no-children", "-U" } },
	{ cmd_report, .options = { "-gfolded,address,period", "--full-names" } },
	{ cmd_report,
	  .options = { "-gflat,5,2", "--sort=state,symbol", "--time=0.000000002,9999999" } },
	{ cmd_report, .options = { "--callers=churn,middle", "--percentage=relative" } },
	{ cmd_report, .options = { "--callees=main" } },
	{ cmd_report, .options = { "--group", "-n", "--show-total-period", "-t," } },
	{ cmd_report, .options = { "--hierarchy", "--group", "-g" } },
	{ cmd_report, .options = { "--sort=srcfile,srcline,symoff", "--inline" } },
	{ cmd_script, .options = { "-F+srcline", "--inline" } },
	{ cmd_annotate, .options = { "--no-source", "--percent-limit=30" } },
};

static const char kallsyms[] = "ffffffff81000000 T _text\n"
			       "ffffffff81400000 t middle\n"
			       "ffffffff83000000 T _etext\n"
			       "ffffffffc0000000 t inside\t[module]\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *kallsyms_path, *app_path;
	static int fd;

	if (!kallsyms_path) {
		kallsyms_path = path_of(memfd_create("kallsyms", 0), kallsyms, strlen(kallsyms));
		app_path = in_home(APP_RECORDING);
		fd = memfd_create("recording", 0);
	}

	char *path = path_of(fd, data, size);
	size_t which = size ? data[size - 1] % ARRAY_SIZE(commands) : 0;
	/* With this symfs, no path in the input leads to a file; only seeds/app's build id does. */
	char *argv[6 + OPTIONS_MAX + 1] = { "fuzz",	  "-i",		path, "--symfs=/dev/null",
					    "--kallsyms", kallsyms_path };
	int argc = 6;

	/* It has no -i. */
	if (commands[which].run == cmd_diff)
		argv[1] = commands[which].against_app ? app_path : path;
	for (size_t i = 0; i < OPTIONS_MAX && commands[which].options[i]; i++)
		argv[argc++] = commands[which].options[i];
	run_silently(commands[which].run, argv);
	free(path);
	return 0;
}
