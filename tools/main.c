/* main.c: pick the subcommand. */
#include "commands.h"
#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <evspec/evspec.h>
#include <stdio.h>
#include <string.h>

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "record", cmd_record, "sample events into a perf.data file" },
	{ "stat", cmd_stat, "count events" },
	{ "top", cmd_top, "show where samples fall, live" },
	{ "script", cmd_script, "print each sample of a recording" },
	{ "report", cmd_report, "show where a recording's samples fall" },
	{ "annotate", cmd_annotate, "show the lines and instructions that samples fall on" },
	{ "diff", cmd_diff, "show what changed from one recording to another" },
	{ "explain", cmd_explain, "show what an event string means, bit by bit" },
	{ "list", cmd_list, "list the events of a machine" },
	{ "snapshot", cmd_snapshot, "save this machine's PMUs, for use with --sysroot" },
	{ "tables", cmd_tables, "compile the CPU vendors' event names" },
};

static void print_usage(FILE *out)
{
	fputs("usage: evsel-tool COMMAND [OPTION...]\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
	fputs("\n'evsel-tool COMMAND --help' lists a command's options.\n", out);
}

/* The commands of perf's that we lack. */
static const struct lacking {
	const char *name;
	const char *nearest; /* what we have instead */
	const char *example;
} lacking[] = {
	{ "archive", "a recording keeps its names, so copy that file alone",
	  "evsel-tool report -i perf.data" },
	{ "bench", "time a program of your own", "evsel-tool stat -r 5 COMMAND" },
	{ "buildid-cache", "record fills ~/.debug itself, and other copies can be named",
	  "evsel-tool report --symfs DIR" },
	{ "buildid-list", "list the files that have samples", "evsel-tool report -s dso" },
	{ "c2c", "sample data addresses, with a memory event if the CPU has one",
	  "evsel-tool record -d -W COMMAND && evsel-tool report --mem-mode" },
	{ "check", "no feature is optional in a build; see what this machine has",
	  "evsel-tool list" },
	{ "config", "every setting is an option", "evsel-tool record --help" },
	{ "daemon", "one recording can go on for good, in a series of files",
	  "evsel-tool record --switch-output=60s --switch-max-files 10 COMMAND" },
	{ "data", "export the samples as JSON", "evsel-tool script --json" },
	{ "evlist", "the header names a recording's events", "evsel-tool report --header-only" },
	{ "ftrace", "trace a kernel function with a probe",
	  "evsel-tool record -g -e kprobe:FUNCTION COMMAND && evsel-tool script" },
	{ "inject", "build ids and the names of JIT code need no second step",
	  "evsel-tool record COMMAND && evsel-tool report" },
	{ "iostat", "stat takes the events of uncore_iio PMUs; any machine can count disk requests",
	  "evsel-tool stat -e block:block_rq_issue COMMAND" },
	{ "kallsyms", "list the kernel's functions by name", "evsel-tool list 'kprobe:FUNCTION*'" },
	{ "kmem", "sample the kernel's allocations",
	  "evsel-tool record -g -e kmem:kmalloc COMMAND && evsel-tool report" },
	{ "kvm", "count the tracepoints of a guest's process",
	  "evsel-tool stat -e 'kvm:*' -p PID" },
	{ "kwork", "trace interrupts and work queues",
	  "evsel-tool record -e 'irq:*,workqueue:*' COMMAND && evsel-tool script" },
	{ "lock", "sample the waits for the kernel's locks",
	  "evsel-tool record -g -e lock:contention_begin COMMAND && evsel-tool report" },
	{ "mem", "sample data addresses, with a memory event if the CPU has one",
	  "evsel-tool record -d -W COMMAND && evsel-tool report --mem-mode" },
	{ "probe",
	  "a function or a marker is an event as it stands: write -e 'kprobe:FUNCTION(ARGS)', "
	  "-e 'uprobe:PATH:FUNCTION(ARGS)' or -e usdt:PATH:PROVIDER:NAME; see evspec-probes(7)",
	  "evsel-tool list 'uprobe:PATH:*'" },
	{ "sched", "see where a program waits, and for how long",
	  "evsel-tool record --off-cpu COMMAND && evsel-tool report" },
	{ "test", "see whether this machine counts", "evsel-tool stat COMMAND" },
	{ "timechart", "list the scheduler's switches by time",
	  "evsel-tool record -e sched:sched_switch COMMAND && evsel-tool script" },
	{ "trace", "trace system calls, all as here or some as syscalls:sys_enter_openat",
	  "evsel-tool record -e 'raw_syscalls:*' COMMAND && evsel-tool script" },
};

static int refuse_lacking(const struct lacking *command)
{
	fail_usage("evsel-tool does not have perf's command '%s'", command->name);
	hint("%s", command->nearest);
	hint("try: %s", command->example);
	return EXIT_USAGE;
}

static int run_command(int argc, char **argv)
{
	struct evspec_diag *diag;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++)
		if (!strcmp(argv[0], lacking[i].name))
			return refuse_lacking(&lacking[i]);

	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			"no command named '%s'", argv[0]);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		evspec_diag_offer(&diag, argv[0], commands[i].name);
	evspec_diag_set_hint(&diag, "'evsel-tool --help' lists the commands");
	return fail_with_diag(diag);
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version")) {
		printf("evsel-tool %s\n", evspec_version());
		return 0;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return run_command(2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		print_usage(stdout);
		return 0;
	}
	return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	if ((fflush(stdout) || ferror(stdout)) && !status)
		return fail("cannot write to standard output: %s", strerror(errno));
	return status;
}
