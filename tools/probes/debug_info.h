/* debug_info.h: a file's DWARF, indexed for probes: its functions, and which of them are inlined.
 */
#ifndef TOOL_PROBES_DEBUG_INFO_H
#define TOOL_PROBES_DEBUG_INFO_H

#include "common/map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <evspec/probe.h>

/* Past this, DIEs that nest or refer to each other are taken for damaged. */
#define MAX_DIE_DEPTH 64

#define INLINED_ANYWHERE UINT64_MAX

/* With a name of 0: the function at this entry is also inlined. With the hash of a linkage name:
 * the opposite holds for that one of the functions that were folded here. With INLINED_ANYWHERE as
 * the entry: some function of this unqualified name is inlined. */
struct inlined_mark {
	uint64_t entry, name;
};

struct debug_info;

/* Goes on from `hash`, which is that of the scope, or 0. */
uint64_t hash_name(uint64_t hash, const char *name);

/* `debug_path` may be NULL. A file with no DWARF gives one that knows nothing. */
struct debug_info *debug_info_read(const char *path, const char *debug_path);
void debug_info_free(void *info);

/* The DIE of the code that starts at the symbol, if it has types. */
bool debug_info_function(const struct debug_info *info, const struct evspec_symbol *symbol,
			 Dwarf_Die *function);
/* Appends the marks. Returns false if they may change without the file: when there is no DWARF, or
 * a file that it refers to is missing. */
bool debug_info_list_inlined(const struct debug_info *info, struct inlined_mark **marks,
			     size_t *count);
/* Replaces a struct's declaration by its definition. Returns false unless there is just one. */
bool debug_info_define(const struct debug_info *info, Dwarf_Die *type);

/* A DIE as a number that is not 0, and back. */
uint64_t die_id(const Dwarf_Die *die);
bool debug_info_die(const struct debug_info *info, uint64_t id, Dwarf_Die *die);

/* These look through DW_AT_abstract_origin and DW_AT_specification. `target` may be `die`. */
bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);
bool die_flag(Dwarf_Die *die, unsigned int attribute);
uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t if_missing);
/* The end of its chain of abstract origins. */
Dwarf_Die die_origin(Dwarf_Die die);

#define FOR_EACH_CHILD(child, parent)                                                              \
	for (int child##_end = dwarf_child(parent, &(child)); !child##_end;                        \
	     child##_end = dwarf_siblingof(&(child), &(child)))

#endif
