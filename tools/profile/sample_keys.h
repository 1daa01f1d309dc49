/* sample_keys.h: the sort keys for what the CPU or the kernel has put into a sample. */
#ifndef TOOL_PROFILE_SAMPLE_KEYS_H
#define TOOL_PROFILE_SAMPLE_KEYS_H

#include "profile/sort.h"

/* As in perf. */
#define SORT_MEMORY_DEFAULT                                                                        \
	"local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_"   \
	"lat"

/* It ends with a key that has no name. */
extern const struct sort_key sample_keys[];

/* The sample's latency, or 1 if it has none. As in perf, the period does not count. */
uint64_t weight_by_latency(const struct sample *sample);

#endif
