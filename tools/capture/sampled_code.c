/* sampled_code.c: the addresses of code that a sample's ip and chain hold. */
#include "capture/sampled_code.h"

#include <linux/perf_event.h>

void sampled_code_walk(const struct evspec_sample *sample,
		       void (*take)(void *state, uint64_t address, enum code_kind kind),
		       void *state)
{
	uint16_t mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	uint64_t context = 0;

	if (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_KERNEL)
		take(state, sample->ip,
		     mode == PERF_RECORD_MISC_USER ? CODE_OF_USER : CODE_OF_KERNEL);
	for (size_t i = 0, first = 0; i < sample->chain_length; i++) {
		uint64_t entry = sample->chain[i];

		if (entry >= (uint64_t)PERF_CONTEXT_MAX) {
			context = entry;
			first = i + 1;
		} else if (context == (uint64_t)PERF_CONTEXT_KERNEL) {
			take(state, entry, CODE_OF_KERNEL);
		} else if (context == (uint64_t)PERF_CONTEXT_USER) {
			take(state, entry, i > first ? CODE_OF_USERS_CALLER : CODE_OF_USER);
		}
	}
}
