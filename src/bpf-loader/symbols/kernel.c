/* kernel.c: the parameters and members of the running kernel and its modules, from BTF. */
#include "symbols/kernel.h"

#include "common/arch.h"
#include "common/btf_type.h"
#include "common/libbpf_log.h"
#include "util/buffer.h"

#include <errno.h>
#include <stdio.h>

#define MAX_TYPE_NAME 256

/* A struct's id has its type in the lower half, and which BTF it is of in the upper. */
struct walk {
	const struct btf *btf;
	uint64_t source;
	evspec_variable_visitor *visit;
	void *state;
};

static void write_type_name(struct evs_buffer *text, const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);
	const char *name = btf__name_by_offset(btf, type->name_off);

	if (btf_is_ptr(type)) {
		write_type_name(text, btf, type->type);
		evs_buffer_puts(text, btf_is_ptr(btf__type_by_id(btf, type->type)) ? "*" : " *");
	} else if (btf_is_mod(type)) {
		if (btf_is_const(type) && !btf_is_ptr(btf__type_by_id(btf, type->type)))
			evs_buffer_puts(text, "const ");
		write_type_name(text, btf, type->type);
	} else if (btf_is_array(type)) {
		write_type_name(text, btf, btf_array(type)->type);
		evs_buffer_printf(text, "[%u]", btf_array(type)->nelems);
	} else if (!id || btf_is_func_proto(type)) {
		evs_buffer_puts(text, id ? "function" : "void");
	} else {
		evs_buffer_printf(text, "%s%s",
				  btf_is_struct(type) || btf_is_fwd(type) ? "struct "
				  : btf_is_union(type)			  ? "union "
				  : btf_is_any_enum(type)		  ? "enum "
									  : "",
				  *name ? name : "{...}");
	}
}

static enum evspec_type_kind kind_of(const struct btf_type *type)
{
	if (btf_is_int(type) || btf_is_any_enum(type))
		return evs_btf_is_signed(type) ? EVSPEC_TYPE_SIGNED : EVSPEC_TYPE_UNSIGNED;
	if (btf_is_ptr(type))
		return EVSPEC_TYPE_POINTER;
	if (btf_is_array(type))
		return EVSPEC_TYPE_ARRAY;
	return btf_is_composite(type) ? EVSPEC_TYPE_STRUCT : EVSPEC_TYPE_OTHER;
}

static enum evspec_contents contents_of(const struct btf *btf, const struct btf_type *type)
{
	if (btf_is_ptr(type))
		type = evs_plain_type(btf, type->type);
	else if (!btf_is_array(type))
		return EVSPEC_CONTENTS_UNKNOWN;
	while (btf_is_array(type))
		type = evs_plain_type(btf, btf_array(type)->type);
	if (btf_is_void(type))
		return EVSPEC_CONTENTS_UNKNOWN;
	return btf_is_int(type) && type->size == 1 && btf_int_encoding(type) != BTF_INT_BOOL
		       ? EVSPEC_CONTENTS_CHARS
		       : EVSPEC_CONTENTS_OTHER;
}

static int visit_typed(const struct walk *walk, struct evspec_variable variable, uint32_t id)
{
	const struct btf_type *type = evs_plain_type(walk->btf, id);
	uint32_t target = btf_is_ptr(type) ? type->type : id;
	int64_t length = btf__resolve_size(walk->btf, id);
	char name[MAX_TYPE_NAME];
	struct evs_buffer text = evs_buffer_in(name, sizeof(name));

	write_type_name(&text, walk->btf, id);
	variable.size = sizeof(variable);
	variable.kind = kind_of(type);
	variable.contents = contents_of(walk->btf, type);
	variable.type_name = name;
	variable.length = length > 0 ? (uint64_t)length : 0;
	if (btf_is_composite(evs_plain_type(walk->btf, target)))
		variable.struct_id = walk->source << 32 | target;
	return walk->visit(&variable, walk->state);
}

static void write_fetch(const struct evs_arch *arch, size_t position, char *fetch, size_t size)
{
	if (position < arch->parameter_count)
		snprintf(fetch, size, "%%%s", arch->registers[arch->parameters[position]]);
	else
		snprintf(fetch, size, "+%zu(%%%s)", evs_arch_stack_offset(arch, position),
			 arch->registers[arch->stack]);
}

static int visit_parameters(const struct walk *walk, const struct btf_type *prototype,
			    bool is_at_entry)
{
	const struct evs_arch *arch = evs_arch_native();
	size_t in_place = evs_btf_parameters_in_place(walk->btf, prototype);
	int error = 0;

	/* The "..." of a prototype is a parameter with no type. */
	for (size_t i = 0; !error && i < btf_vlen(prototype) && btf_params(prototype)[i].type;
	     i++) {
		const struct btf_param *own = &btf_params(prototype)[i];
		struct evspec_variable parameter = {
			.name = btf__name_by_offset(walk->btf, own->name_off),
		};
		char fetch[32];

		if (is_at_entry && arch->registers && i < in_place &&
		    !btf_is_composite(evs_plain_type(walk->btf, own->type))) {
			write_fetch(arch, i, fetch, sizeof(fetch));
			parameter.fetch = fetch;
		}
		error = visit_typed(walk, parameter, own->type);
	}
	return error ? error : visit_typed(walk, (struct evspec_variable){ 0 }, prototype->type);
}

int evs_kernel_parameters(struct evs_kernel_btf *kernel, const struct evspec_symbol *function,
			  uint64_t offset, evspec_variable_visitor *visit, void *state,
			  struct evspec_diag **diag)
{
	struct evs_libbpf_log log;
	struct evs_prototype found;

	if (!evs_kernel_has_btf())
		return -ENODATA;
	evs_libbpf_enter(&log);

	int error = evs_kernel_btf_read(kernel, "", diag);

	if (!error)
		error = evs_kernel_btf_function(
			kernel, function->module ? function->module : EVS_KERNEL_ITSELF,
			function->name, &found, diag);
	evs_libbpf_leave();
	if (error || !found.type)
		return error ? error : -ENODATA;
	return visit_parameters(&(struct walk){ found.btf, found.source, visit, state }, found.type,
				!offset);
}

static int visit_member(const struct evs_btf_member *member, void *walk)
{
	return visit_typed(walk,
			   (struct evspec_variable){ .name = member->name,
						     .bit_offset = member->bit_offset,
						     .bit_length = member->bit_length },
			   member->type);
}

int evs_kernel_members(const struct evs_kernel_btf *kernel, uint64_t struct_id,
		       evspec_variable_visitor *visit, void *state)
{
	struct walk walk = { evs_kernel_btf_of(kernel, struct_id >> 32), struct_id >> 32, visit,
			     state };

	return evs_btf_visit_members(walk.btf, evs_plain_type(walk.btf, (uint32_t)struct_id),
				     visit_member, &walk);
}
