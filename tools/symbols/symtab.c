/* symtab.c: symbols sorted by address. libdw's own search by address walks every symbol. */
#include "symbols/symtab.h"

#include "common/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

struct stretch {
	uint64_t start;
	struct symbol *symbol; /* or NULL */
};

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

static bool is_sorted(const struct symtab *symtab)
{
	for (size_t i = 1; i < symtab->count; i++)
		if (symtab->symbols[i - 1].start > symtab->symbols[i].start)
			return false;
	return true;
}

struct sort_key {
	uint64_t start;
	size_t index;
};

/* Keys with the same byte keep their order. */
static void sort_by_byte(const struct sort_key *from, struct sort_key *to, size_t count,
			 unsigned int shift)
{
	size_t places[UINT8_MAX + 2] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[(uint8_t)(from[i].start >> shift) + 1]++;
	for (size_t i = 1; i <= UINT8_MAX; i++)
		places[i] += places[i - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(uint8_t)(from[i].start >> shift)]++] = from[i];
}

/* Moves each symbol to the place of its key, cycle by cycle. */
static void permute(struct symbol *symbols, struct sort_key *keys, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct symbol first = symbols[i];
		size_t at = i;

		for (size_t next; (next = keys[at].index) != i; at = next) {
			symbols[at] = symbols[next];
			keys[at].index = at;
		}
		symbols[at] = first;
		keys[at].index = at;
	}
}

/* A radix sort, since the addresses of one file differ in three or four bytes. */
static void sort(struct symtab *symtab)
{
	if (is_sorted(symtab))
		return;

	size_t count = symtab->count;
	struct sort_key *room = xreallocarray(NULL, count, 2 * sizeof(*room));
	struct sort_key *keys = room, *spare = room + count;
	uint64_t differing = 0;

	for (size_t i = 0; i < count; i++) {
		keys[i] = (struct sort_key){ symtab->symbols[i].start, i };
		differing |= keys[i].start ^ keys[0].start;
	}
	for (unsigned int shift = 0; shift < 64; shift += 8) {
		struct sort_key *sorted = spare;

		if (!(uint8_t)(differing >> shift))
			continue;
		sort_by_byte(keys, sorted, count, shift);
		spare = keys;
		keys = sorted;
	}
	permute(symtab->symbols, keys, count);
	free(room);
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

/* A heap, with the highest rank first. */
struct by_rank {
	struct symbol **symbols;
	size_t count;
};

static void push(struct by_rank *heap, struct symbol *symbol)
{
	size_t at = heap->count++;

	for (; at && heap->symbols[(at - 1) / 2]->rank < symbol->rank; at = (at - 1) / 2)
		heap->symbols[at] = heap->symbols[(at - 1) / 2];
	heap->symbols[at] = symbol;
}

static void pop(struct by_rank *heap)
{
	struct symbol **symbols = heap->symbols, *last = symbols[--heap->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && symbols[child + 1]->rank > symbols[child]->rank;
		if (symbols[child]->rank <= last->rank)
			break;
		symbols[at] = symbols[child];
	}
	symbols[at] = last;
}

/* Settles all overlaps in one sweep, so that a search does not depend on how deep they nest. */
static void find_stretches(struct symtab *symtab)
{
	struct by_rank open = { .symbols = xcalloc(symtab->count + 1, sizeof(struct symbol *)) };
	struct symbol *best = NULL;

	symtab->stretch_count = 0;
	for (size_t next = 0; next < symtab->count || best;) {
		uint64_t at = best ? best->end : UINT64_MAX;

		if (next < symtab->count && symtab->symbols[next].start <= at) {
			at = symtab->symbols[next].start;
			push(&open, &symtab->symbols[next++]);
		}
		while (open.count && open.symbols[0]->end <= at)
			pop(&open);
		best = open.count ? open.symbols[0] : NULL;
		APPEND(symtab->stretches, symtab->stretch_count) = (struct stretch){ at, best };
	}
	free(open.symbols);
}

void symtab_finish(struct symtab *symtab)
{
	struct symbol *symbols = symtab->symbols;
	size_t kept = 0;

	if (symtab->mapping)
		return;
	sort(symtab);
	if (symtab->ranks_decide) {
		find_stretches(symtab);
		return;
	}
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

/* How many items start at or below the address. Each begins with its start. */
static size_t count_up_to(const void *items, size_t count, size_t size, uint64_t address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)((const char *)items + middle * size) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct symbol *symtab_find(const struct symtab *symtab, uint64_t address)
{
	size_t at;

	if (symtab->ranks_decide) {
		at = count_up_to(symtab->stretches, symtab->stretch_count, sizeof(struct stretch),
				 address);
		return at ? symtab->stretches[at - 1].symbol : NULL;
	}
	at = count_up_to(symtab->symbols, symtab->count, sizeof(struct symbol), address);
	while (at && symtab->symbols[at - 1].end <= address)
		at = symtab->symbols[at - 1].outer;
	return at ? &symtab->symbols[at - 1] : NULL;
}

void symtab_release(struct symtab *symtab)
{
	if (symtab->mapping) {
		munmap(symtab->mapping, symtab->mapped_size);
	} else {
		free(symtab->symbols);
		free(symtab->strings.data);
	}
	free(symtab->stretches);
	*symtab = (struct symtab){ 0 };
}
