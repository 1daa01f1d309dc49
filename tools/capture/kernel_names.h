/* kernel_names.h: the names of the running kernel, its modules and BPF programs, as they are now.
 */
#ifndef TOOL_CAPTURE_KERNEL_NAMES_H
#define TOOL_CAPTURE_KERNEL_NAMES_H

#include "symbols/system.h"

struct kernel_name {
	const char *module; /* "[name]", or NULL for the kernel itself */
	const char *text;
	uint64_t start;
};

/* It reads nothing yet. `cache` serves a user who has no runtime folder; it is lent, or NULL. */
struct kernel_names *kernel_names_new(const char *cache);
void kernel_names_free(struct kernel_names *names);
/* Modules and programs may have come and gone since the last call. */
void kernel_names_expire(struct kernel_names *names);
/* Whether the system leaves this address to kernel_names_find(). */
bool kernel_names_are_for(const struct system *system, uint64_t address);
/* The texts are valid until the next call. */
bool kernel_names_find(struct kernel_names *names, uint64_t address, struct kernel_name *found);

#endif
