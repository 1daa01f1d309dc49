/* stack_end.h: how an unwound stack ends, and the last address of a call chain that says so. */
#ifndef TOOL_SYMBOLS_STACK_END_H
#define TOOL_SYMBOLS_STACK_END_H

#include <stdint.h>

/* The numbers are in recordings. */
enum stack_end {
	STACK_WHOLE,
	STACK_CUT, /* it goes on past the copy, or past the limit on its depth */
	STACK_BROKEN,
	STACK_BROKEN_IN_JIT,
	STACK_NOT_UNWOUND, /* the recorder was behind, and kept the kernel's chain */
	/* Under --off-cpu, these are all of a stack: */
	STACK_NOT_SEEN,	   /* of a wait */
	STACK_NOT_SAMPLED, /* of time on a CPU */
};

#define STACK_ENDS (STACK_NOT_SAMPLED + 1)

/* No code can lie here. It is none of the kernel's marks: perf drops a chain with a new one. */
#define STACK_END_BASE UINT64_C(0xdead57ac00000000)

static inline enum stack_end stack_end_of(uint64_t address)
{
	return address - STACK_END_BASE < STACK_ENDS ? (enum stack_end)(address - STACK_END_BASE)
						     : STACK_WHOLE;
}

#endif
