/* units.c: index DWARF by address, each part when it is first hit.
 *
 * libdw's own search by address needs an index that clang does not write, and misses functions in
 * namespaces. So units are indexed here, then one unit's functions, then one function's calls.
 */
#include "symbols/units.h"

#include "common/memory.h"
#include "common/message.h"
#include "symbols/saved_debug.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define NESTING_MAX 256
#define UNMAP_BYTES (4 << 20)

/* Entries by address: each range is a nameless symbol whose rank is its entry's index. Of
 * overlapping ones the later holds, which among calls is the inner. */
struct entry_index {
	struct symtab ranges;
	struct inlined_call **entries;
	size_t count;
	uint64_t dropped_end; /* how far the code that the linker dropped seems to reach */
};

struct units {
	Dwfl *dwfl;
	const char *path;
	bool has_warned;
	Dwarf_Addr bias;
	struct entry_index all;
	struct map inner;   /* an entry_index for each unit or function */
	struct map symbols; /* by name */
};

/* Returns NULL if the entry has no code. */
static struct inlined_call *index_entry(struct entry_index *index, Dwarf_Die *entry)
{
	struct symbol range = { .rank = index->count, .sized = true };
	size_t before = index->ranges.count;
	Dwarf_Addr base;

	/* The linker leaves the code that it drops at address 0. */
	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(entry, at, &base, &range.start, &range.end)) > 0;) {
		if (!range.start)
			index->dropped_end = MAX(index->dropped_end, range.end);
		else if (range.end > range.start)
			symtab_add(&index->ranges, range, "", 0);
	}
	if (index->ranges.count == before)
		return NULL;

	struct inlined_call *indexed = xcalloc(1, sizeof(*indexed));

	indexed->entry = *entry;
	APPEND(index->entries, index->count) = indexed;
	return indexed;
}

static struct inlined_call *find_entry(const struct entry_index *index, uint64_t address)
{
	const struct symbol *range = symtab_find(&index->ranges, address);

	return range ? index->entries[range->rank] : NULL;
}

/* In C and C++, only the types that are local to a function hold code, as a lambda does. */
static bool has_code_in_types(Dwarf_Die *unit)
{
	static const int c_family[] = { DW_LANG_C89,	       DW_LANG_C,
					DW_LANG_C99,	       DW_LANG_C11,
					DW_LANG_C_plus_plus,   DW_LANG_C_plus_plus_11,
					DW_LANG_C_plus_plus_14 };

	for (size_t i = 0; i < ARRAY_SIZE(c_family); i++)
		if (dwarf_srclang(unit) == c_family[i])
			return false;
	return true;
}

static bool may_hold_functions(Dwarf_Die *entry, int tag, bool in_types)
{
	if (tag == DW_TAG_subprogram)
		return !dwarf_hasattr(entry, DW_AT_declaration);
	if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block)
		return true;
	return in_types && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
			    tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type ||
			    tag == DW_TAG_interface_type);
}

static void index_functions(struct entry_index *index, Dwarf_Die *scope, bool in_types, int depth)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (!may_hold_functions(&child, tag, in_types))
			continue;
		if (tag == DW_TAG_subprogram)
			index_entry(index, &child);
		if (depth < NESTING_MAX)
			index_functions(index, &child, in_types || tag == DW_TAG_subprogram,
					depth + 1);
	}
}

static void index_calls(struct entry_index *index, Dwarf_Die *scope, struct inlined_call *outer,
			int depth)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		struct inlined_call *call =
			tag == DW_TAG_inlined_subroutine ? index_entry(index, &child) : NULL;

		if (call)
			call->outer = outer;
		if (tag != DW_TAG_subprogram && depth < NESTING_MAX)
			index_calls(index, &child, call ?: outer, depth + 1);
	}
}

/* The kernel maps far more than is read of each unit. This gives the file's pages from `*kept` up
 * to the unit back, and they come again if they are needed. */
static void unmap_before(const Dwarf_Die *unit, Elf *elf, size_t *kept)
{
	size_t size, page = getpagesize();
	char *file = elf_rawfile(elf, &size);
	size_t offset = (uintptr_t)unit->addr - (uintptr_t)file;

	/* A section that libelf has expanded, or a file that it has read, is not mapped. */
	if (!file || (uintptr_t)file % page || offset >= size)
		return;
	if (!*kept || offset < *kept) {
		*kept = roundup(offset, page);
	} else if (offset - *kept >= UNMAP_BYTES) {
		madvise(file + *kept, (offset - *kept) / page * page, MADV_DONTNEED);
		*kept = offset / page * page;
	}
}

struct units *units_new(struct image *image)
{
	struct units *units = xcalloc(1, sizeof(*units));

	units->dwfl = image_new_dwfl();
	units->path = image->path;
	image->expand = saved_debug_open;

	Dwarf *dwarf = dwfl_module_getdwarf(image_report(image, units->dwfl, 0), &units->bias);
	Dwarf_Die entry;
	size_t kept = 0;

	image->expand = NULL;
	/* Asking for no more than this keeps libdw from opening every .dwo file. */
	for (Dwarf_CU *unit = NULL;
	     dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL);) {
		index_entry(&units->all, &entry);
		unmap_before(&entry, dwarf_getelf(dwarf), &kept);
	}
	symtab_finish(&units->all.ranges);
	return units;
}

struct units *dso_units(struct dso *dso)
{
	struct image *image = dso_code(dso);

	if (!dso->units && image)
		dso->units = units_new(image);
	return dso->units;
}

bool units_are_none(const struct units *units)
{
	return !units->all.count;
}

/* With -gsplit-dwarf a unit is only a skeleton, and its functions are in a .dwo file. */
static Dwarf_Die whole_unit(struct units *units, Dwarf_Die *unit)
{
	Dwarf_Attribute name;
	Dwarf_Die split;
	uint8_t type;

	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return *unit;
	if (split.addr)
		return split;
	if (!units->has_warned) {
		warning("inlined calls in %s are left out: %s is missing, or from another build",
			units->path,
			dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &name)
						 ?: dwarf_attr(unit, DW_AT_GNU_dwo_name, &name))
				?: "a .dwo file");
		hint("keep the .dwo files where the compiler wrote them");
	}
	units->has_warned = true;
	return *unit;
}

static const struct entry_index *functions_of(struct units *units, Dwarf_Die *unit)
{
	struct entry_index *functions = map_get(&units->inner, (uintptr_t)unit, 0);

	if (!functions) {
		Dwarf_Die whole = whole_unit(units, unit);

		functions = xcalloc(1, sizeof(*functions));
		index_functions(functions, &whole, has_code_in_types(&whole), 0);
		symtab_finish(&functions->ranges);
		map_put(&units->inner, (uintptr_t)unit, 0, functions);
	}
	return functions;
}

static const struct entry_index *calls_of(struct units *units, Dwarf_Die *function)
{
	struct entry_index *calls = map_get(&units->inner, (uintptr_t)function, 0);

	if (!calls) {
		calls = xcalloc(1, sizeof(*calls));
		calls->ranges.ranks_decide = true;
		index_calls(calls, function, NULL, 0);
		symtab_finish(&calls->ranges);
		map_put(&units->inner, (uintptr_t)function, 0, calls);
	}
	return calls;
}

Dwarf_Die *units_find(struct units *units, uint64_t address)
{
	struct inlined_call *unit = find_entry(&units->all, address - units->bias);

	return unit ? &unit->entry : NULL;
}

/* libdw sorts the rows of dropped functions in among those of the code that lies that low. */
static bool is_among_dropped(struct units *units, Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Lines *lines;
	Dwarf_Addr first;
	size_t count;

	return !dwarf_getsrclines(unit, &lines, &count) &&
	       !dwarf_lineaddr(dwarf_onesrcline(lines, 0), &first) && !first &&
	       address < functions_of(units, unit)->dropped_end;
}

Dwarf_Line *units_line_at(struct units *units, uint64_t address)
{
	Dwarf_Die *unit = units_find(units, address);

	address -= units->bias;
	return unit && !is_among_dropped(units, unit, address) ? dwarf_getsrc_die(unit, address)
							       : NULL;
}

struct inlined_call *units_call_at(struct units *units, uint64_t address)
{
	Dwarf_Die *unit = units_find(units, address);
	struct inlined_call *function =
		unit ? find_entry(functions_of(units, unit), address - units->bias) : NULL;

	return function ? find_entry(calls_of(units, &function->entry), address - units->bias)
			: NULL;
}

const struct symbol *inlined_callee(struct dsos *dsos, struct units *units,
				    struct inlined_call *call)
{
	if (call->callee)
		return call->callee;

	Dwarf_Attribute attribute;
	const char *text = dwarf_formstring(
		dwarf_attr_integrate(&call->entry, DW_AT_linkage_name, &attribute));
	const struct name *name =
		dsos_symbol_name(dsos, text ?: dwarf_diename(&call->entry) ?: "[unknown]");
	struct symbol *symbol = map_get(&units->symbols, (uintptr_t)name, 0);

	if (!symbol) {
		symbol = xcalloc(1, sizeof(*symbol));
		symbol->name = name;
		map_put(&units->symbols, (uintptr_t)name, 0, symbol);
	}
	call->callee = symbol;
	return symbol;
}

static void release_index(struct entry_index *index)
{
	symtab_release(&index->ranges);
	for (size_t i = 0; i < index->count; i++)
		free(index->entries[i]);
	free(index->entries);
}

static void free_index(void *index)
{
	release_index(index);
	free(index);
}

void units_free(struct units *units)
{
	if (!units)
		return;
	map_clear(&units->inner, free_index);
	map_clear(&units->symbols, free);
	release_index(&units->all);
	dwfl_end(units->dwfl);
	free(units);
}
