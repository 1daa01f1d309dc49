/* space.h: what is mapped where in one address space. A space of zeros is empty. */
#ifndef TOOL_SYMBOLS_SPACE_H
#define TOOL_SYMBOLS_SPACE_H

#include "symbols/dso.h"

struct mapping {
	uint64_t start, end;
	uint64_t place;	 /* of `start` in the dso: a file offset, or else `start` itself */
	struct dso *dso; /* NULL where something was unmapped */
};

/* A space and its copies share memory, so they belong to one thread. */
struct space {
	struct space_node *mappings;
	struct space_node *since_exec; /* those that will stay */
	bool in_exec;		       /* the old program's mappings are still there */
	uint64_t version;	       /* spaces of one version have the same mappings */
};

/* Covers whatever was there. */
void space_map(struct space *space, struct mapping mapping);
/* The first mapping that ends after `address`, or NULL. Valid until the space changes. */
const struct mapping *space_from(const struct space *space, uint64_t address);
/* The mapping that holds `address`, or NULL. */
const struct mapping *space_find(const struct space *space, uint64_t address);
/* The same for data, but plain memory straight after a file counts as that file's, since its .bss
 * may reach into it. */
const struct mapping *space_find_data(const struct space *space, uint64_t address);
/* Takes constant time. */
void space_copy(struct space *to, const struct space *from);
/* The mappings that are there at the first call go at the second. */
void space_begin_exec(struct space *space);
void space_end_exec(struct space *space);
void space_release(struct space *space);

#endif
