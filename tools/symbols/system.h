/* system.h: the recorded machine at one moment: its tasks, their mappings, and the kernel's. */
#ifndef TOOL_SYMBOLS_SYSTEM_H
#define TOOL_SYMBOLS_SYSTEM_H

#include "symbols/stored.h"
#include "symbols/tasks.h"

#include <evspec/sample.h>

struct system {
	struct dsos dsos;
	struct stored_names stored;
	struct tasks tasks;
	struct space kernel_space; /* modules and BPF programs; the kernel itself is dsos.kernel */
	struct map cgroups;	   /* their names, by id */
};

/* The system must stay where it is, and the rest outlive it. Systems may share their names. */
void system_init(struct system *system, const struct origin *origin,
		 const struct symbol_settings *settings, struct map *names);
void system_release(struct system *system);

/* Applies any record of the kernel's that is no sample. */
void system_update(struct system *system, const struct evspec_record *record);
/* For an address that comes without a mode, and lies in none of its process's mappings. */
bool system_may_be_kernel(const struct system *system, uint64_t address);
/* The file that a process maps by this record, or NULL if it is none. */
struct dso *system_file_of(struct system *system, const struct evspec_record *map);
/* While recording: holds on to the files that name the JIT code of this executable mapping. */
void system_foresee(struct system *system, const struct evspec_record *map);

#endif
