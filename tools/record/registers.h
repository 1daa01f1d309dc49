/* registers.h: the registers that a sample can hold on this architecture. */
#ifndef TOOL_RECORD_REGISTERS_H
#define TOOL_RECORD_REGISTERS_H

#include <stdint.h>

/* All that the kernel allows; 0 on an architecture that we do not know. */
uint64_t registers_all(void);
/* Takes names with commas between, or NULL for all. Returns 0 or the exit status. */
int registers_parse(const char *option, const char *text, uint64_t *mask);

#endif
