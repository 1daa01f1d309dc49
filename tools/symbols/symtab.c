/* symtab.c: symbols sorted by address. libdw's own search by address walks every symbol. */
#include "symbols/symtab.h"

#include "common/memory.h"

#include <stdlib.h>

void symtab_add(struct symtab *symtab, struct symbol symbol, const char *name, size_t length)
{
	symbol.text = symtab->strings.size;
	bytes_add(&symtab->strings, name, length);
	bytes_add_char(&symtab->strings, '\0');
	APPEND(symtab->symbols, symtab->count) = symbol;
}

const char *symtab_text(const struct symtab *symtab, const struct symbol *symbol)
{
	return symtab->strings.data + symbol->text;
}

uint64_t symtab_address_of(const struct symtab *symtab, const char *name)
{
	for (size_t i = 0; i < symtab->count; i++)
		if (!strcmp(symtab_text(symtab, &symtab->symbols[i]), name))
			return symtab->symbols[i].start;
	return 0;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->text > b->text) - (a->text < b->text);
}

static void sort(struct symtab *symtab)
{
	for (size_t i = 1; i < symtab->count; i++) {
		if (symtab->symbols[i - 1].start > symtab->symbols[i].start) {
			qsort(symtab->symbols, symtab->count, sizeof(struct symbol),
			      compare_symbols);
			return;
		}
	}
}

static void drop_aliases(struct symtab *symtab)
{
	struct symbol *symbols = symtab->symbols;
	size_t kept = 0;

	for (size_t i = 0; i < symtab->count; i++) {
		if (!kept || symbols[kept - 1].start != symbols[i].start)
			symbols[kept++] = symbols[i];
		else if (symbols[i].rank > symbols[kept - 1].rank)
			symbols[kept - 1] = symbols[i];
	}
	symtab->count = kept;
}

void symtab_finish(struct symtab *symtab)
{
	struct symbol *symbols = symtab->symbols;
	size_t kept = 0;

	sort(symtab);
	drop_aliases(symtab);
	for (size_t i = 0; i < symtab->count; i++) {
		struct symbol symbol = symbols[i];

		if (!symbol.sized && i + 1 < symtab->count && symbols[i + 1].start < symbol.end)
			symbol.end = symbols[i + 1].start;
		symbol.outer = kept;
		while (symbol.outer && symbols[symbol.outer - 1].end <= symbol.start)
			symbol.outer = symbols[symbol.outer - 1].outer;
		/* A label inside a function is no function. */
		if (symbol.sized || !symbol.outer)
			symbols[kept++] = symbol;
	}
	symtab->count = kept;
}

struct symbol *symtab_find(const struct symtab *symtab, uint64_t address)
{
	struct symbol *best = NULL;
	size_t low = 0, high = symtab->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symtab->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low && (!best || symtab->ranks_decide); low = symtab->symbols[low - 1].outer) {
		struct symbol *symbol = &symtab->symbols[low - 1];

		if (address < symbol->end && (!best || symbol->rank > best->rank))
			best = symbol;
	}
	return best;
}

void symtab_release(struct symtab *symtab)
{
	free(symtab->symbols);
	free(symtab->strings.data);
	*symtab = (struct symtab){ 0 };
}
