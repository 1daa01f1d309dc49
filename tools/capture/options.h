/* options.h: the options that say what to capture. */
#ifndef TOOL_CAPTURE_OPTIONS_H
#define TOOL_CAPTURE_OPTIONS_H

#include "common/options.h"

#include <evspec/resolve.h>
#include <time.h>

/* Which events have their stacks unwound while recording. */
enum unwind_choice { UNWIND_NEVER, UNWIND_UNLESS_BURSTY, UNWIND_ALWAYS };

struct settings {
	size_t ring_bytes; /* 0: our choice */
	bool unbuffered, overwrite, per_thread;
	bool no_build_ids;

	uint64_t period, frequency; /* at most one is set */
	bool max_frequency, strict_frequency;

	uint64_t sample_bits;		   /* PERF_SAMPLE_* that were asked for */
	uint64_t unwanted_bits;		   /* and those that were turned off */
	enum evspec_call_graph call_graph; /* that the kernel makes */
	enum unwind_choice unwind;
	uint32_t stack_bytes, max_stack;
	bool user_callchains, kernel_callchains;
	uint64_t branch_types;
	uint64_t user_registers, interrupt_registers;
	bool all_user, all_kernel;
	bool running_time, switch_events, off_cpu;
	bool has_clock;
	clockid_t clock;
};

struct option_table settings_options(struct settings *settings);
/* Checks the options against each other and the kernel's limits. Returns 0 or the exit status. */
int settings_check(struct settings *settings);

#endif
