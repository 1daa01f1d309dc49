/* options.c: the options that say what to capture. */
#include "capture/options.h"

#include "capture/registers.h"
#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <evspec/sample.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>
#include <unistd.h>

#define MAX_RING_BYTES	(UINT64_C(1) << 30)
#define MAX_STACK_BYTES 65528

#define BRANCH_LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV)

enum {
	KEY_CALL_GRAPH = OPTION_LONG_ONLY,
	KEY_USER_CALLCHAINS,
	KEY_KERNEL_CALLCHAINS,
	KEY_STRICT_FREQ,
	KEY_PHYS_DATA,
	KEY_DATA_PAGE_SIZE,
	KEY_CODE_PAGE_SIZE,
	KEY_TRANSACTION,
	KEY_SAMPLE_CPU,
	KEY_SAMPLE_IDENTIFIER,
	KEY_NO_TIMESTAMP,
	KEY_NO_PERIOD,
	KEY_USER_REGS,
	KEY_RUNNING_TIME,
	KEY_ALL_USER,
	KEY_ALL_KERNEL,
	KEY_SWITCH_EVENTS,
	KEY_ALL_CGROUPS,
	KEY_PER_THREAD,
	KEY_OVERWRITE,
	KEY_NO_BUFFERING,
	KEY_BUILDID_ALL,
	KEY_BUILDID_MMAP,
	KEY_NO_BPF_EVENT,
};

static const struct option_row rows[] = {
	{ 'F', "freq", "HZ", "samples a second (4000; 999 with -g), or 'max'" },
	{ 'c', "count", "N", "one sample for every N events" },
	{ KEY_STRICT_FREQ, "strict-freq", NULL, "fail if -F is above the kernel's limit" },
	{ 'g', NULL, NULL, "record whole call chains, unwound while recording" },
	{ KEY_CALL_GRAPH, "call-graph", "MODE",
	  "unwind[,BYTES], fp[,DEPTH], dwarf[,BYTES] or lbr" },
	{ KEY_USER_CALLCHAINS, "user-callchains", NULL, "only the user's part of call chains" },
	{ KEY_KERNEL_CALLCHAINS, "kernel-callchains", NULL, "only the kernel's part" },
	{ 'b', "branch-any", NULL, "record the last taken branches" },
	{ 'j', "branch-filter", "TYPE,...", "record branches of these types, such as any_call,u" },
	{ 'd', "data", NULL, "record data addresses and sources" },
	{ KEY_PHYS_DATA, "phys-data", NULL, "record physical addresses" },
	{ KEY_DATA_PAGE_SIZE, "data-page-size", NULL, "record the page size of the data" },
	{ KEY_CODE_PAGE_SIZE, "code-page-size", NULL, "record the page size of the code" },
	{ 'W', "weight", NULL, "record each sample's cost" },
	{ KEY_TRANSACTION, "transaction", NULL, "record transaction flags" },
	{ 'T', "timestamp", NULL, "record times (the default)" },
	{ KEY_NO_TIMESTAMP, "no-timestamp", NULL, "do not" },
	{ 'P', "period", NULL, "record each sample's period" },
	{ KEY_NO_PERIOD, "no-period", NULL, "do not" },
	{ KEY_SAMPLE_CPU, "sample-cpu", NULL, "record the CPU" },
	{ KEY_SAMPLE_IDENTIFIER, "sample-identifier", NULL, "record the event's id" },
	{ 'R', "raw-samples", NULL, "record raw data for every event" },
	{ 'I', "intr-regs", "[REG,...]", "record the registers at the interrupt; ? lists them" },
	{ KEY_USER_REGS, "user-regs", "[REG,...]", "record the user's registers" },
	{ KEY_RUNNING_TIME, "running-time", NULL, "record enabled and running times under :S" },
	{ KEY_ALL_USER, "all-user", NULL, "as :u, for events that name no level" },
	{ KEY_ALL_KERNEL, "all-kernel", NULL, "as :k, for events that name no level" },
	{ KEY_SWITCH_EVENTS, "switch-events", NULL, "record context switches" },
	{ KEY_ALL_CGROUPS, "all-cgroups", NULL, "record each sample's cgroup, and their names" },
	{ 'k', "clockid", "CLOCK", "monotonic, monotonic_raw, realtime, boottime or tai" },
	{ 'm', "mmap-pages", "SIZE", "each CPU's buffer, in pages or with K, M or G" },
	{ KEY_PER_THREAD, "per-thread", NULL,
	  "a buffer for each thread; new ones are not followed" },
	{ KEY_OVERWRITE, "overwrite", NULL, "keep only the newest samples that the buffers hold" },
	{ KEY_NO_BUFFERING, "no-buffering", NULL, "write each sample at once" },
	{ 'B', "no-buildid", NULL, "record no build ids" },
	{ KEY_BUILDID_ALL, "buildid-all", NULL, "build ids of all mapped files (the default)" },
	{ KEY_BUILDID_MMAP, "buildid-mmap", NULL, "build ids in map records (the default)" },
	{ KEY_NO_BPF_EVENT, "no-bpf-event", NULL, "no records of BPF loads (the default)" },
	{ 'q', "quiet", NULL, "show only warnings and errors" },
	{ 'v', "verbose", NULL, "say more" },
	{ 0 },
};

static const struct {
	int key;
	uint64_t bits;
} sample_options[] = {
	{ 'd', PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC },
	{ KEY_PHYS_DATA, PERF_SAMPLE_PHYS_ADDR },
	{ KEY_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE },
	{ KEY_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE },
	{ 'W', PERF_SAMPLE_WEIGHT },
	{ KEY_TRANSACTION, PERF_SAMPLE_TRANSACTION },
	{ KEY_ALL_CGROUPS, PERF_SAMPLE_CGROUP },
	{ 'T', PERF_SAMPLE_TIME },
	{ 'P', PERF_SAMPLE_PERIOD },
	{ KEY_SAMPLE_CPU, PERF_SAMPLE_CPU },
	{ KEY_SAMPLE_IDENTIFIER, PERF_SAMPLE_IDENTIFIER },
	{ 'R', PERF_SAMPLE_RAW | PERF_SAMPLE_CPU },
};

static const struct {
	int key;
	size_t offset;
} flag_options[] = {
	{ KEY_STRICT_FREQ, offsetof(struct settings, strict_frequency) },
	{ KEY_USER_CALLCHAINS, offsetof(struct settings, user_callchains) },
	{ KEY_KERNEL_CALLCHAINS, offsetof(struct settings, kernel_callchains) },
	{ KEY_RUNNING_TIME, offsetof(struct settings, running_time) },
	{ KEY_ALL_USER, offsetof(struct settings, all_user) },
	{ KEY_ALL_KERNEL, offsetof(struct settings, all_kernel) },
	{ KEY_SWITCH_EVENTS, offsetof(struct settings, switch_events) },
	{ KEY_PER_THREAD, offsetof(struct settings, per_thread) },
	{ KEY_OVERWRITE, offsetof(struct settings, overwrite) },
	{ KEY_NO_BUFFERING, offsetof(struct settings, unbuffered) },
	{ 'B', offsetof(struct settings, no_build_ids) },
};

static const struct {
	const char *name;
	clockid_t id;
} clocks[] = {
	{ "monotonic", CLOCK_MONOTONIC },
	{ "mono", CLOCK_MONOTONIC },
	{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
	{ "raw", CLOCK_MONOTONIC_RAW },
	{ "realtime", CLOCK_REALTIME },
	{ "real", CLOCK_REALTIME },
	{ "boottime", CLOCK_BOOTTIME },
	{ "boot", CLOCK_BOOTTIME },
	{ "tai", CLOCK_TAI },
};

static int take_ring_size(struct settings *settings, const char *text)
{
	uint64_t bytes = 0;

	if (strchr(text, ','))
		return fail_usage("the second size of -m is for AUX traces, which evsel-tool does "
				  "not record");

	int status = option_size("-m", text, getpagesize(), MAX_RING_BYTES, &bytes);

	/* The kernel takes only a power of two of pages. */
	for (settings->ring_bytes = getpagesize(); settings->ring_bytes < bytes;)
		settings->ring_bytes *= 2;
	return status;
}

static int take_call_graph(struct settings *settings, const char *text)
{
	enum { MODE_UNWIND = EVSPEC_CALL_GRAPH_LBR + 1 };
	static const char *const modes[] = { [EVSPEC_CALL_GRAPH_NO] = "no",
					     [EVSPEC_CALL_GRAPH_FP] = "fp",
					     [EVSPEC_CALL_GRAPH_DWARF] = "dwarf",
					     [EVSPEC_CALL_GRAPH_LBR] = "lbr",
					     [MODE_UNWIND] = "unwind" };
	size_t length = strcspn(text, ", "), mode = 0;
	const char *rest = text + length + strspn(text + length, " ");
	uint64_t number = 0;
	int status;

	while (mode < ARRAY_SIZE(modes) &&
	       (strlen(modes[mode]) != length || strncasecmp(text, modes[mode], length) != 0))
		mode++;
	if (mode == EVSPEC_CALL_GRAPH_FP && *rest == ',') {
		status = option_number("--call-graph fp", rest + 1, 1, UINT16_MAX, &number);
		settings->max_stack = number;
	} else if ((mode == EVSPEC_CALL_GRAPH_DWARF || mode == MODE_UNWIND) && *rest == ',') {
		status = option_number(mode == MODE_UNWIND ? "--call-graph unwind"
							   : "--call-graph dwarf",
				       rest + 1, 1, MAX_STACK_BYTES, &number);
		settings->stack_bytes = number;
	} else if (mode == ARRAY_SIZE(modes) || *rest) {
		return fail_usage("--call-graph takes unwind[,BYTES], fp[,DEPTH], dwarf[,BYTES] or "
				  "lbr, not '%s'",
				  text);
	} else {
		status = 0;
	}
	settings->call_graph = mode == MODE_UNWIND ? EVSPEC_CALL_GRAPH_FP : mode;
	settings->unwind = mode == MODE_UNWIND ? UNWIND_ALWAYS : UNWIND_NEVER;
	return status;
}

static int take_branch_types(struct settings *settings, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	struct evspec_diag *diag;
	int status = 0;
	uint64_t bits;

	for (const char *word; !status && (word = strsep(&rest, ", "));) {
		if (*word && evspec_branch_type(word, &bits, &diag))
			status = fail_with_diag(diag);
		else if (*word)
			settings->branch_types |= bits;
	}
	free(copy);
	if (!(settings->branch_types & ~(uint64_t)BRANCH_LEVELS))
		settings->branch_types |= PERF_SAMPLE_BRANCH_ANY;
	return status;
}

static int take_clock(struct settings *settings, const char *text)
{
	const char *name = strncasecmp(text, "CLOCK_", 6) ? text : text + 6;

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		char number[12];

		snprintf(number, sizeof(number), "%d", (int)clocks[i].id);
		if (!strcasecmp(name, clocks[i].name) || !strcmp(text, number)) {
			settings->has_clock = true;
			settings->clock = clocks[i].id;
			return 0;
		}
	}
	return fail_usage("-k takes monotonic, monotonic_raw, realtime, boottime or tai, not '%s'",
			  text);
}

static void take_plain_option(struct settings *settings, int key)
{
	for (size_t i = 0; i < ARRAY_SIZE(sample_options); i++) {
		if (sample_options[i].key == key) {
			settings->sample_bits |= sample_options[i].bits;
			settings->unwanted_bits &= ~sample_options[i].bits;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(flag_options); i++)
		if (flag_options[i].key == key)
			*(bool *)((char *)settings + flag_options[i].offset) = true;
	if (key == KEY_NO_TIMESTAMP || key == KEY_NO_PERIOD)
		settings->unwanted_bits |=
			key == KEY_NO_PERIOD ? PERF_SAMPLE_PERIOD : PERF_SAMPLE_TIME;
	if (key == 'g' && settings->call_graph == EVSPEC_CALL_GRAPH_NO) {
		settings->call_graph = EVSPEC_CALL_GRAPH_FP;
		settings->unwind = UNWIND_UNLESS_BURSTY;
	}
	if (key == 'b')
		settings->branch_types |= PERF_SAMPLE_BRANCH_ANY;
	if (key == 'q' || key == 'v')
		verbosity = key == 'q' ? -1 : verbosity + 1;
}

static int take(void *state, int key, const char *argument)
{
	struct settings *settings = state;

	switch (key) {
	case 'F':
		settings->max_frequency = !strcasecmp(argument, "max");
		return settings->max_frequency
			       ? 0
			       : option_number("-F", argument, 1, INT32_MAX, &settings->frequency);
	case 'c':
		return option_number("-c", argument, 1, INT64_MAX, &settings->period);
	case KEY_CALL_GRAPH:
		return take_call_graph(settings, argument);
	case 'j':
		return take_branch_types(settings, argument);
	case 'I':
		return registers_parse("-I", argument, &settings->interrupt_registers);
	case KEY_USER_REGS:
		return registers_parse("--user-regs", argument, &settings->user_registers);
	case 'k':
		return take_clock(settings, argument);
	case 'm':
		return take_ring_size(settings, argument);
	default:
		take_plain_option(settings, key);
		return 0;
	}
}

struct option_table settings_options(struct settings *settings)
{
	return (struct option_table){ rows, take, settings };
}

static int limit_frequency(struct settings *settings)
{
	uint64_t limit = evspec_max_sample_rate();

	if (settings->max_frequency) {
		note("-F max is %" PRIu64 " samples a second", limit);
		settings->frequency = limit;
	}
	if (settings->frequency <= limit)
		return 0;
	if (settings->strict_frequency)
		fail("-F %" PRIu64 " is above the highest sample rate, %" PRIu64,
		     settings->frequency, limit);
	else
		warning("-F %" PRIu64 " is above the highest sample rate: sampling at %" PRIu64,
			settings->frequency, limit);
	hint("use -F max, or raise the limit: sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
	     settings->frequency);
	settings->frequency = limit;
	return settings->strict_frequency ? EXIT_FAILURE : 0;
}

int settings_check(struct settings *settings)
{
	bool has_frequency = settings->frequency || settings->max_frequency;

	if (settings->off_cpu)
		take_plain_option(settings, 'g');
	if (settings->period && has_frequency)
		return fail_usage("-c and -F both set how often to sample: give one of them");
	if (settings->all_user && settings->all_kernel)
		return fail_usage("--all-user and --all-kernel exclude each other");
	if (settings->user_callchains && settings->kernel_callchains)
		return fail_usage("--user-callchains and --kernel-callchains exclude each other");
	return has_frequency ? limit_frequency(settings) : 0;
}
