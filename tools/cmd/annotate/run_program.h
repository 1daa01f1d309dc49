/* run_program.h: pass bytes through another program. No shell sees its arguments. */
#ifndef TOOL_CMD_ANNOTATE_RUN_PROGRAM_H
#define TOOL_CMD_ANNOTATE_RUN_PROGRAM_H

#include <stddef.h>

/* Its standard input is a plain file of these bytes. Returns what it wrote, to be freed, or shows
 * an error and returns NULL. */
char *run_program(const char *const argv[], const void *input, size_t size);

#endif
