/* debug_info.c: a file's DWARF, indexed for probes: its functions, and which of them are inlined.
 *
 * Any unit may inline a function or define a struct, so all are read, once. */
#include "probes/debug_info.h"

#include "common/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BY_ORIGIN, BY_LINKAGE_NAME, BY_NAME };

/* The values of the maps are the DIEs' addresses in memory. */
struct debug_info {
	int fd;
	Dwarf *dwarf;
	bool lacks_a_file;	 /* of those that the DWARF refers to */
	struct map functions;	 /* by entry and name's hash, and by entry and 0 */
	struct map inlined;	 /* by a number and its BY_* */
	struct map typed_units;	 /* -g1 gives functions, but no types */
	struct map definitions;	 /* of structs, by their qualified name's hash */
	struct map ambiguous;	 /* the same, where units disagree */
	struct map declarations; /* by DIE, to that hash, which is allocated */
};

uint64_t die_id(const Dwarf_Die *die)
{
	return (uintptr_t)die->addr;
}

static bool die_at(const struct debug_info *info, void *address, Dwarf_Die *die)
{
	return address && dwarf_die_addr_die(info->dwarf, address, die);
}

bool debug_info_die(const struct debug_info *info, uint64_t id, Dwarf_Die *die)
{
	return die_at(info, (void *)(uintptr_t)id, die); /* NOLINT(performance-no-int-to-ptr) */
}

bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

bool die_flag(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	bool flag;

	return !dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) && flag;
}

uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t if_missing)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? if_missing
										      : number;
}

Dwarf_Die die_origin(Dwarf_Die die)
{
	Dwarf_Attribute found;
	Dwarf_Die next;

	for (int depth = 0;
	     depth < MAX_DIE_DEPTH &&
	     dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &found), &next);
	     depth++)
		die = next;
	return die;
}

/* FNV-1a */
uint64_t hash_name(uint64_t hash, const char *name)
{
	hash ^= UINT64_C(0xcbf29ce484222325);
	for (; name && *name; name++)
		hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
	return hash;
}

static const char *linkage_name(Dwarf_Die *function)
{
	Dwarf_Attribute found;

	if (dwarf_attr_integrate(function, DW_AT_linkage_name, &found) ||
	    dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &found))
		return dwarf_formstring(&found);
	return dwarf_diename(function);
}

/* Whether other units mean the same function by its name. Rust marks none as external. */
static bool has_global_name(Dwarf_Die *function)
{
	Dwarf_Die unit;

	return die_flag(function, DW_AT_external) ||
	       dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL)) == DW_LANG_Rust;
}

static void add_function(struct debug_info *info, Dwarf_Die *function)
{
	Dwarf_Addr entry, base, end;

	/* Of a function in pieces, compilers list the one with the entry first. */
	if (dwarf_entrypc(function, &entry) && dwarf_ranges(function, 0, &base, &entry, &end) <= 0)
		return;
	map_put(&info->functions, entry, hash_name(0, linkage_name(function)), function->addr);
	if (!map_get(&info->functions, entry, 0))
		map_put(&info->functions, entry, 0, function->addr);
}

/* gcc splits a function and inlines the part again, as if called from its own name. */
static bool is_own_part(Dwarf_Die *instance, Dwarf_Die *origin, Dwarf_Die *caller)
{
	uint64_t line = die_number(origin, DW_AT_decl_line, 0);
	uint64_t column = die_number(origin, DW_AT_decl_column, 0);

	return caller && die_origin(*caller).addr == origin->addr &&
	       die_number(instance, DW_AT_call_line, line) == line &&
	       die_number(instance, DW_AT_call_column, 0) == column;
}

static void add_inlined(struct debug_info *info, Dwarf_Die *instance, Dwarf_Die *caller)
{
	Dwarf_Die origin = die_origin(*instance);

	if (map_get(&info->inlined, die_id(&origin), BY_ORIGIN) ||
	    is_own_part(instance, &origin, caller))
		return;
	map_put(&info->inlined, die_id(&origin), BY_ORIGIN, origin.addr);
	map_put(&info->inlined, hash_name(0, dwarf_diename(&origin)), BY_NAME, origin.addr);
	if (has_global_name(&origin))
		map_put(&info->inlined, hash_name(0, linkage_name(&origin)), BY_LINKAGE_NAME,
			origin.addr);
}

static void add_struct(struct debug_info *info, Dwarf_Die *type, uint64_t name)
{
	Dwarf_Die known;

	if (dwarf_hasattr(type, DW_AT_declaration)) {
		uint64_t *copy = xcalloc(1, sizeof(name));

		*copy = name;
		map_put(&info->declarations, die_id(type), 0, copy);
	} else if (!die_at(info, map_get(&info->definitions, name, 0), &known)) {
		map_put(&info->definitions, name, 0, type->addr);
	} else if (dwarf_bytesize(type) != dwarf_bytesize(&known) ||
		   die_number(type, DW_AT_decl_line, 0) != die_number(&known, DW_AT_decl_line, 0)) {
		map_put(&info->ambiguous, name, 0, type->addr);
	}
}

/* Returns whether it met a type or a parameter. */
static bool index_children(struct debug_info *info, Dwarf_Die *parent, Dwarf_Die *caller,
			   uint64_t scope, int depth)
{
	bool has_types = false;
	Dwarf_Die die;

	FOR_EACH_CHILD(die, parent)
	{
		Dwarf_Die *function = caller;
		uint64_t inner = scope;

		switch (dwarf_tag(&die)) {
		case DW_TAG_base_type:
		case DW_TAG_formal_parameter:
			has_types = true;
			continue;
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration))
				continue;
			add_function(info, &die);
			function = &die;
			inner = die_id(&die);
			break;
		case DW_TAG_inlined_subroutine:
			add_inlined(info, &die, caller);
			break;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
			inner = hash_name(scope, dwarf_diename(&die));
			if (dwarf_diename(&die))
				add_struct(info, &die, inner);
			break;
		case DW_TAG_namespace:
			inner = hash_name(scope, dwarf_diename(&die));
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_module:
			break;
		default:
			continue;
		}
		if (depth < MAX_DIE_DEPTH)
			has_types |= index_children(info, &die, function, inner, depth + 1);
	}
	return has_types;
}

static void index_units(struct debug_info *info, Dwarf *dwarf)
{
	Dwarf_Die unit, split;
	uint8_t kind;

	for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, &kind, &unit, &split);) {
		Dwarf_Die *root = kind == DW_UT_skeleton && split.addr ? &split : &unit;

		info->lacks_a_file |= kind == DW_UT_skeleton && !split.addr;
		if (root->addr && index_children(info, root, NULL, 0, 0))
			map_put(&info->typed_units, (uintptr_t)root->cu, 0, root->addr);
	}
}

static bool open_dwarf(struct debug_info *info, const char *path)
{
	Dwarf_CU *first;

	info->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (info->fd < 0)
		return false;
	info->dwarf = dwarf_begin(info->fd, DWARF_C_READ);
	if (info->dwarf && !dwarf_get_units(info->dwarf, NULL, &first, NULL, NULL, NULL, NULL))
		return true;
	dwarf_end(info->dwarf);
	close(info->fd);
	*info = (struct debug_info){ .fd = -1 };
	return false;
}

struct debug_info *debug_info_read(const char *path, const char *debug_path)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));
	const char *shared_name;
	const void *shared_id;

	if (!open_dwarf(info, path) && !(debug_path && open_dwarf(info, debug_path)))
		return info;
	index_units(info, info->dwarf);
	/* dwz moves the structs that several files share to one more file. */
	if (dwarf_getalt(info->dwarf))
		index_units(info, dwarf_getalt(info->dwarf));
	else if (dwelf_dwarf_gnu_debugaltlink(info->dwarf, &shared_name, &shared_id))
		info->lacks_a_file = true;
	return info;
}

void debug_info_free(void *info)
{
	struct debug_info *own = info;

	map_clear(&own->functions, NULL);
	map_clear(&own->inlined, NULL);
	map_clear(&own->typed_units, NULL);
	map_clear(&own->definitions, NULL);
	map_clear(&own->ambiguous, NULL);
	map_clear(&own->declarations, free);
	dwarf_end(own->dwarf);
	if (own->fd >= 0)
		close(own->fd);
	free(own);
}

/* Functions that the linker has folded start at one address. */
static bool find_function(const struct debug_info *info, const struct evspec_symbol *symbol,
			  Dwarf_Die *function)
{
	void *named = map_get(&info->functions, symbol->address, hash_name(0, symbol->name));

	return die_at(info, named ?: map_get(&info->functions, symbol->address, 0), function);
}

bool debug_info_function(const struct debug_info *info, const struct evspec_symbol *symbol,
			 Dwarf_Die *function)
{
	return find_function(info, symbol, function) &&
	       map_get(&info->typed_units, (uintptr_t)function->cu, 0);
}

static bool is_inlined(const struct debug_info *info, void *address)
{
	Dwarf_Die function;

	if (!die_at(info, address, &function))
		return false;
	function = die_origin(function);
	return map_get(&info->inlined, die_id(&function), BY_ORIGIN) ||
	       (has_global_name(&function) &&
		map_get(&info->inlined, hash_name(0, linkage_name(&function)), BY_LINKAGE_NAME));
}

bool debug_info_list_inlined(const struct debug_info *info, struct inlined_mark **marks,
			     size_t *count)
{
	for (size_t i = 0; i < info->functions.capacity; i++) {
		const struct map_slot *slot = &info->functions.slots[i];

		if (!slot->value)
			continue;

		void *first = slot->b ? map_get(&info->functions, slot->a, 0) : NULL;

		if (first != slot->value &&
		    is_inlined(info, slot->value) != is_inlined(info, first))
			APPEND(*marks, *count) = (struct inlined_mark){ slot->a, slot->b };
	}
	for (size_t i = 0; i < info->inlined.capacity; i++) {
		const struct map_slot *slot = &info->inlined.slots[i];

		if (slot->value && slot->b == BY_NAME)
			APPEND(*marks, *count) = (struct inlined_mark){ INLINED_ANYWHERE, slot->a };
	}
	return info->dwarf && !info->lacks_a_file;
}

bool debug_info_define(const struct debug_info *info, Dwarf_Die *type)
{
	if (die_follow(type, DW_AT_signature, type) || !dwarf_hasattr(type, DW_AT_declaration))
		return true;

	const uint64_t *name = map_get(&info->declarations, die_id(type), 0);

	return name && !map_get(&info->ambiguous, *name, 0) &&
	       die_at(info, map_get(&info->definitions, *name, 0), type);
}
