/* sample_words.h: the codes that the kernel packs into a sample, in perf's words. */
#ifndef TOOL_PROFILE_SAMPLE_WORDS_H
#define TOOL_PROFILE_SAMPLE_WORDS_H

#include "common/bytes.h"

#include <stdbool.h>

/* The parts of a data source. */
void add_memory_operation(struct bytes *out, uint64_t source); /* "LOAD" */
void add_memory_level(struct bytes *out, uint64_t source);     /* "Remote L3 miss" */
void add_memory_snoop(struct bytes *out, uint64_t source);     /* "HitM" */
void add_memory_tlb(struct bytes *out, uint64_t source);       /* "L1 or L2 hit" */
void add_memory_lock(struct bytes *out, uint64_t source);      /* "Yes" */
void add_memory_block(struct bytes *out, uint64_t source);     /* "Data" */

void add_page_size(struct bytes *out, uint64_t size);	 /* "2M" */
void add_transaction(struct bytes *out, uint64_t flags); /* "TX SYNC :5" */

/* The texts are NULL where the CPU does not say. */
struct branch_facts {
	bool mispredicted, predicted, in_transaction, aborted;
	unsigned int cycles; /* since the branch before; 0 if not known */
	const char *type, *speculation, *privilege;
};

struct branch_facts branch_facts_of(uint64_t flags);

#endif
