/* units.h: a file's DWARF by address: its compile units, and the calls inlined in them. */
#ifndef TOOL_SYMBOLS_UNITS_H
#define TOOL_SYMBOLS_UNITS_H

#include "symbols/dso.h"

struct inlined_call {
	Dwarf_Die entry;
	struct inlined_call *outer;  /* the call that holds it, or NULL */
	const struct symbol *callee; /* see inlined_callee() */
};

/* The image must outlive the result, with which all that the calls below return is freed. */
struct units *units_new(struct image *image);
void units_free(struct units *units);
bool units_are_none(const struct units *units);

/* Addresses are those that the image was linked at. These return NULL where there is none. */

/* The unit that has the line table: of split DWARF, the skeleton. */
Dwarf_Die *units_find(struct units *units, uint64_t address);
Dwarf_Line *units_line_at(struct units *units, uint64_t address);
/* The innermost. */
struct inlined_call *units_call_at(struct units *units, uint64_t address);

/* Only its name is set. Calls of one name have one symbol. */
const struct symbol *inlined_callee(struct dsos *dsos, struct units *units,
				    struct inlined_call *call);

/* The dso's own, made on the first call; NULL if it has no image. It must be loaded. */
struct units *dso_units(struct dso *dso);

#endif
