/* inlines.h: which functions the compiler inlined at an address. */
#ifndef TOOL_SYMBOLS_INLINES_H
#define TOOL_SYMBOLS_INLINES_H

#include "symbols/dso.h"

struct inlined_calls {
	size_t count;
	const struct symbol **symbols; /* outermost first; only their names are set */
};

/* The dso must have an image. The result lives as long as it does. */
const struct inlined_calls *inlines_at(struct dsos *dsos, struct dso *dso, uint64_t address);
void inlines_free(struct inlines *inlines);

#endif
