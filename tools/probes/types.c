/* types.c: DWARF's types and members, as a symbol provider tells them. */
#include "probes/types.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

static bool is_struct(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_pointer(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

bool type_of(const struct debug_info *info, Dwarf_Die *owner, Dwarf_Die *type)
{
	if (!die_follow(owner, DW_AT_type, type) || dwarf_peel_type(type, type))
		return false;
	if (is_struct(type))
		debug_info_define(info, type);
	return true;
}

static enum evspec_type_kind kind_of_encoding(uint64_t encoding)
{
	switch (encoding) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return EVSPEC_TYPE_SIGNED;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_boolean:
	case DW_ATE_UTF:
		return EVSPEC_TYPE_UNSIGNED;
	default:
		return EVSPEC_TYPE_OTHER;
	}
}

enum evspec_type_kind type_kind(const struct debug_info *info, Dwarf_Die *type)
{
	Dwarf_Die base;

	if (is_pointer(type))
		return EVSPEC_TYPE_POINTER;
	if (is_struct(type))
		return EVSPEC_TYPE_STRUCT;
	switch (dwarf_tag(type)) {
	case DW_TAG_array_type:
		return die_flag(type, DW_AT_GNU_vector) ? EVSPEC_TYPE_OTHER : EVSPEC_TYPE_ARRAY;
	case DW_TAG_enumeration_type:
		return kind_of_encoding(die_number(type_of(info, type, &base) ? &base : type,
						   DW_AT_encoding, DW_ATE_signed));
	case DW_TAG_base_type:
		return kind_of_encoding(die_number(type, DW_AT_encoding, DW_ATE_void));
	default:
		return EVSPEC_TYPE_OTHER;
	}
}

uint64_t type_length(Dwarf_Die *type)
{
	Dwarf_Word length;

	return dwarf_aggregate_size(type, &length) ? 0 : length;
}

/* As C would write the type of `owner`. Free it. */
static char *type_name(Dwarf_Die *owner, int depth)
{
	Dwarf_Die type;

	if (depth == MAX_DIE_DEPTH || !die_follow(owner, DW_AT_type, &type))
		return xstrdup("void");

	int tag = dwarf_tag(&type);
	const char *name = dwarf_diename(&type), *before = "", *after = "";

	if (tag == DW_TAG_subroutine_type)
		return xstrdup("function");
	if (name || is_struct(&type) || tag == DW_TAG_enumeration_type)
		return xasprintf("%s%s",
				 tag == DW_TAG_structure_type	  ? "struct "
				 : tag == DW_TAG_union_type	  ? "union "
				 : tag == DW_TAG_enumeration_type ? "enum "
								  : "",
				 name ?: "{...}");

	char *inner = type_name(&type, depth + 1);
	bool ends_in_star = *inner && inner[strlen(inner) - 1] == '*';

	if (tag == DW_TAG_pointer_type)
		after = ends_in_star ? "*" : " *";
	else if (is_pointer(&type))
		after = " &";
	else if (tag == DW_TAG_array_type)
		after = "[]";
	else if (tag == DW_TAG_const_type && !ends_in_star)
		before = "const ";

	char *whole = xasprintf("%s%s%s", before, inner, after);

	free(inner);
	return whole;
}

static enum evspec_contents contents_of(Dwarf_Die type)
{
	if (!is_pointer(&type) && dwarf_tag(&type) != DW_TAG_array_type)
		return EVSPEC_CONTENTS_UNKNOWN;
	for (int depth = 0;
	     !depth || (dwarf_tag(&type) == DW_TAG_array_type && depth < MAX_DIE_DEPTH); depth++)
		if (!die_follow(&type, DW_AT_type, &type) || dwarf_peel_type(&type, &type))
			return EVSPEC_CONTENTS_UNKNOWN;
	return !is_struct(&type) && type_length(&type) == 1 &&
			       die_number(&type, DW_AT_encoding, DW_ATE_void) != DW_ATE_boolean
		       ? EVSPEC_CONTENTS_CHARS
		       : EVSPEC_CONTENTS_OTHER;
}

int type_visit_variable(const struct debug_info *info, Dwarf_Die *owner,
			struct evspec_variable variable, evspec_variable_visitor *visit,
			void *state)
{
	char *name = type_name(owner, 0);
	Dwarf_Die type;

	variable.size = sizeof(variable);
	variable.type_name = name;
	if (type_of(info, owner, &type)) {
		variable.kind = type_kind(info, &type);
		variable.length = type_length(&type);
		variable.contents = contents_of(type);
		if ((!is_pointer(&type) || type_of(info, &type, &type)) && is_struct(&type) &&
		    !dwarf_hasattr(&type, DW_AT_declaration))
			variable.struct_id = die_id(&type);
	}

	int result = visit(&variable, state);

	free(name);
	return result;
}

/* Before DWARF 4, a bit field is counted from the most significant bit of a unit of storage. */
static uint64_t old_bit_offset(const struct debug_info *info, Dwarf_Die *member)
{
	uint64_t from_top = die_number(member, DW_AT_bit_offset, 0);
	const char *ident = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(member->cu)), NULL);
	Dwarf_Die type;

	if (ident && ident[EI_DATA] == ELFDATA2MSB)
		return from_top;
	return 8 * die_number(member, DW_AT_byte_size,
			      type_of(info, member, &type) ? type_length(&type) : 0) -
	       from_top - die_number(member, DW_AT_bit_size, 0);
}

bool member_bit_offset(const struct debug_info *info, Dwarf_Die *member, uint64_t *bit_offset)
{
	Dwarf_Attribute place;
	Dwarf_Op *ops;
	size_t count;

	if ((dwarf_tag(member) != DW_TAG_member && dwarf_tag(member) != DW_TAG_inheritance) ||
	    dwarf_hasattr(member, DW_AT_declaration))
		return false;
	*bit_offset = die_number(member, DW_AT_data_bit_offset, 0);
	/* libdw gives a constant as this operation too. A virtual base class has a longer one. */
	if (dwarf_attr(member, DW_AT_data_member_location, &place)) {
		if (dwarf_getlocation(&place, &ops, &count) || count != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		*bit_offset += 8 * ops->number;
	}
	if (dwarf_hasattr(member, DW_AT_bit_offset))
		*bit_offset += old_bit_offset(info, member);
	return true;
}

struct member_walk {
	const struct debug_info *info;
	evspec_variable_visitor *visit;
	void *state;
	size_t structs_left; /* damaged DWARF may nest without end */
};

/* Its own come first, since they hide those of a base class. */
static int visit_members(struct member_walk *walk, Dwarf_Die *parent, uint64_t start)
{
	Dwarf_Die member, type;
	uint64_t bit_offset;
	int result = 0;

	if (!walk->structs_left)
		return 0;
	walk->structs_left--;
	for (int is_nested = 0; is_nested <= 1; is_nested++) {
		FOR_EACH_CHILD(member, parent)
		{
			const char *name = dwarf_diename(&member);

			if (!member_bit_offset(walk->info, &member, &bit_offset))
				continue;
			if (!is_nested && name)
				result = type_visit_variable(
					walk->info, &member,
					(struct evspec_variable){
						.name = name,
						.bit_offset = start + bit_offset,
						.bit_length =
							die_number(&member, DW_AT_bit_size, 0) },
					walk->visit, walk->state);
			else if (is_nested && !name && type_of(walk->info, &member, &type))
				result = visit_members(walk, &type, start + bit_offset);
			if (result)
				return result;
		}
	}
	return 0;
}

int type_visit_members(const struct debug_info *info, uint64_t struct_id,
		       evspec_variable_visitor *visit, void *state)
{
	struct member_walk walk = { info, visit, state, MAX_NESTED_STRUCTS };
	Dwarf_Die type;

	return debug_info_die(info, struct_id, &type) ? visit_members(&walk, &type, 0) : 0;
}
