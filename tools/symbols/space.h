/* space.h: what is mapped where in one address space. A space of zeros is empty. */
#ifndef TOOL_SYMBOLS_SPACE_H
#define TOOL_SYMBOLS_SPACE_H

#include "symbols/dso.h"

struct mapping {
	uint64_t start, end;
	uint64_t place;	 /* of `start` in the dso: a file offset, or else `start` itself */
	struct dso *dso; /* NULL where something was unmapped */
	bool before_exec;
};

struct space {
	struct mapping *mappings; /* sorted, and without overlap */
	size_t count;
	uint64_t version; /* spaces of one version have the same mappings */
};

/* Covers whatever was there. */
void space_map(struct space *space, struct mapping mapping);
/* The first mapping that ends after `address`, or NULL. */
const struct mapping *space_from(const struct space *space, uint64_t address);
/* The mapping that holds `address`, or NULL. */
const struct mapping *space_find(const struct space *space, uint64_t address);
void space_copy(struct space *to, const struct space *from);
void space_drop_before_exec(struct space *space);

#endif
