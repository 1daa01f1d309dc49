/* kernel.h: the symbols of the kernel that was recorded, which need not be the one that runs. */
#ifndef TOOL_SYMBOLS_KERNEL_H
#define TOOL_SYMBOLS_KERNEL_H

#include "symbols/dso.h"

struct kernel {
	struct dso *dso;
	uint64_t start, end;
	/* A symbol and its address at the time, which give away where the kernel was loaded. */
	const char *anchor;
	uint64_t anchor_address;
	enum { MODULES_UNKNOWN, MODULES_RUNNING, MODULES_SAVED } modules_are;
	bool are_modules_unread; /* the kernel's own symbols came from an earlier run */
	struct map modules;	 /* symbol tables that no dso has taken yet, by name */
};

/* Sets dsos->kernel from the kernel's own mapping. */
void kernel_set(struct dsos *dsos, const char *name, const struct file_identity *identity,
		uint64_t start, uint64_t length, uint64_t anchor_address);
void kernel_free(struct kernel *kernel);

/* False if anything in the recording says that it comes from another kernel. */
bool kernel_is_running(struct dsos *dsos);

/* For dso_load(). A module comes after the kernel. */
void kernel_load(struct dsos *dsos, struct dso *dso);
void kernel_load_module(struct dsos *dsos, struct dso *dso);

#endif
