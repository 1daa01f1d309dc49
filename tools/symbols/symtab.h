/* symtab.h: symbols sorted by address. A table of zeros is empty. */
#ifndef TOOL_SYMBOLS_SYMTAB_H
#define TOOL_SYMBOLS_SYMTAB_H

#include "common/bytes.h"
#include "common/names.h"

#include <stdbool.h>

struct symbol {
	uint64_t start, end;
	const struct name *name; /* set when it is first needed */
	size_t text;		 /* where its mangled name is, in the table's strings */
	uint32_t rank;		 /* of several at one address, the highest stays */
	uint32_t outer;		 /* 1 + the index of an earlier one that covers its start, or 0 */
	bool sized;		 /* if not, it ends at the next symbol, or else at `end` */
};

struct symtab {
	struct symbol *symbols;
	size_t count;
	struct bytes strings;
	bool ranks_decide;	   /* also between symbols that only overlap */
	struct stretch *stretches; /* then, which symbol holds from where on */
	size_t stretch_count;
	void *mapping; /* of a finished table that came from a file: it holds all of that */
	size_t mapped_size;
};

/* `symbol` gives the start, the end, the rank and whether it is sized. */
void symtab_add(struct symtab *symtab, struct symbol symbol, const char *name, size_t length);
/* The address of a name, or 0. Call it before aliases are dropped by symtab_finish(). */
uint64_t symtab_address_of(const struct symtab *symtab, const char *name);
/* Call it after the last symtab_add(). */
void symtab_finish(struct symtab *symtab);

struct symbol *symtab_find(const struct symtab *symtab, uint64_t address);
const char *symtab_text(const struct symtab *symtab, const struct symbol *symbol);
void symtab_release(struct symtab *symtab);

#endif
