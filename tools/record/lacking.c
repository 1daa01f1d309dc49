/* lacking.c: the options of perf record that we do not have, so that each is refused by name. */
#include "record/settings.h"

static const struct option_row rows[] = {
	{ 'n', "no-samples", NULL, NULL },
	{ 's', "stat", NULL, NULL },
	{ 'S', "snapshot", "[VALUE]", NULL },
	{ 'u', "uid", "[VALUE]", NULL },
	LACKING("affinity"),
	LACKING("aio"),
	LACKING("all-cgroups"),
	LACKING("aux-sample"),
	LACKING("bpf-event"),
	LACKING("control"),
	LACKING("data-mmap"),
	LACKING("debuginfod"),
	LACKING("group"),
	LACKING("kcore"),
	LACKING("latency"),
	LACKING("mmap-flush"),
	LACKING("namespaces"),
	LACKING("num-thread-synthesize"),
	LACKING("off-cpu"),
	LACKING("off-cpu-thresh"),
	LACKING("per-thread"),
	LACKING("proc-map-timeout"),
	LACKING("sample-mem-info"),
	LACKING("setup-filter"),
	LACKING("switch-max-files"),
	LACKING("switch-output"),
	LACKING("switch-output-event"),
	LACKING("synth"),
	LACKING("tail-synthesize"),
	LACKING("threads"),
	LACKING("timestamp-boundary"),
	LACKING("timestamp-filename"),
	LACKING("vmlinux"),
	{ 0 },
};

struct option_table lacking_options(void)
{
	return (struct option_table){ .rows = rows };
}
