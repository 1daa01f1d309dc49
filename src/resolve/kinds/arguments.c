/* arguments.c: follow each of a probe's arguments, from its register or parameter to its value. */
#include "resolve/kinds/arguments.h"

#include "resolve/kinds/field.h"
#include "resolve/kinds/registers.h"
#include "util/ascii.h"
#include "util/util.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_SOURCE_BYTES    1024
#define MAX_ARGUMENT_NUMBER 32
#define MAX_HINT_DEPTH	    3
#define FETCH_BYTES	    "abcdefghijklmnopqrstuvwxyzABCDEF0123456789_%$@\\+-()"

struct variables {
	struct evs_arena *arena;
	struct evspec_variable *all;
	size_t count;
};

struct fetching {
	struct evs_probing *p;
	struct evs_resolver *r;
	const struct evspec_symbol *function;
	uint64_t offset;
	struct evs_site *site;
	bool has_asked, has_types;
	struct variables parameters;
	const struct evspec_variable *result;
};

static int keep_variable(const struct evspec_variable *given, void *state)
{
	struct variables *list = state;

	list->all = evs_arena_grow(list->arena, list->all, list->count, sizeof(*list->all));
	if (!list->all)
		return -ENOMEM;

	struct evspec_variable *kept = &list->all[list->count++];
	const char **strings[] = { &kept->name, &kept->type_name, &kept->fetch };

	evs_copy_sized(kept, sizeof(*kept), given);
	kept->type_name = kept->type_name ? kept->type_name : "its type";
	/* It goes into a command for the kernel. */
	if (kept->fetch && (!*kept->fetch || kept->fetch[strspn(kept->fetch, FETCH_BYTES)]))
		kept->fetch = NULL;
	for (size_t i = 0; i < EVS_COUNT(strings); i++) {
		if (!*strings[i])
			continue;
		*strings[i] = evs_arena_strdup(list->arena, *strings[i]);
		if (!*strings[i])
			return -ENOMEM;
	}
	return 0;
}

static int need_parameters(struct fetching *f, struct evspec_span span)
{
	const struct evspec_symbol_provider *provider = evs_provider(f->p);
	struct variables *list = &f->parameters;

	if (f->has_asked || !provider->parameters || !f->function->name)
		return 0;
	f->has_asked = true;

	int error = provider->parameters(provider->user, f->p->lent, f->function, f->offset,
					 keep_variable, list, f->r->diag);

	f->has_types = !error;
	if (error)
		list->count = 0;
	if (list->count && !list->all[list->count - 1].name)
		f->result = &list->all[--list->count];
	return error == -ENODATA ? 0 : evs_provider_result(f->p, error, span);
}

static const char *function_name(const struct fetching *f)
{
	const struct evspec_symbol *function = f->function;

	return function->signature ? function->signature
	       : function->name	   ? function->name
				   : f->p->probe.public.name;
}

static void start_raw(struct evs_value *value, const char *name, const char *fetch)
{
	value->type =
		(struct evspec_variable){ .kind = EVSPEC_TYPE_POINTER, .length = EVS_WORD_BYTES };
	value->is_raw = true;
	value->name = name;
	value->fetch = fetch;
}

static int start_at_register(struct fetching *f, struct evspec_word word, struct evs_value *value)
{
	const struct evs_registers *registers;
	int error = evs_find_registers(f->p, &registers);
	/* Elsewhere the kernel alone judges. */
	const char *name =
		registers ? evs_register_name(registers, word.text + 1, false) : word.text + 1;

	if (error)
		return error;
	if (name) {
		start_raw(value, word.text + 1, evs_probing_text(f->p, "%%%s", name));
		return 0;
	}
	error = evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, word.span, "no register is named '%s'",
			 word.text);
	name = evs_register_name(registers, word.text + 1, true);
	if (name)
		evspec_diag_set_hint(f->r->diag,
				     "name the whole register and a type, as in %%%s:u32", name);
	for (const char *const *near = registers->names; !name && *near; near++)
		evspec_diag_offer(f->r->diag, word.text, evs_probing_text(f->p, "%%%s", *near));
	return error;
}

/* Why the calling convention does not say where the arguments are, or NULL. */
static const char *convention_fault(const struct fetching *f)
{
	if (f->p->probe.public.is_return || f->offset)
		return "it holds only at a function's first instruction";
	if (f->function->remarks & EVSPEC_REMARK_CLONE)
		return "the compiler changed this function's parameters";
	return f->p->binary && f->p->binary->is_go ? "Go has a calling convention of its own"
						   : NULL;
}

static int start_at_number(struct fetching *f, struct evspec_word word, struct evs_value *value)
{
	const char *digits = evs_after(word.text, "$arg"), *fault = convention_fault(f);
	const struct evs_registers *registers;
	uint64_t number;
	int error;

	if (!digits || evs_parse_digits(digits, 10, &number) || !number ||
	    number > MAX_ARGUMENT_NUMBER) {
		error = evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, word.span, "'%s' is no argument",
				 word.text);
		evspec_diag_set_hint(f->r->diag,
				     "they are $arg1 to $arg%d; a return probe has retval",
				     MAX_ARGUMENT_NUMBER);
		return error;
	}
	error = evs_find_registers(f->p, &registers);
	if (error)
		return error;
	if (!fault && !registers && f->p->binary)
		fault = "this architecture's calling convention is not known";
	if (fault) {
		error = evs_fail(f->r, EVSPEC_E_CONFLICT, word.span,
				 "'%s' cannot be found in %s: %s", word.text, function_name(f),
				 fault);
		evspec_diag_set_hint(f->r->diag, "name a parameter or a register");
		return error;
	}

	unsigned int index = (unsigned int)number - 1;

	if (!registers)
		start_raw(value, word.text + 1, evs_probing_text(f->p, "$arg%u", index + 1));
	else if (index < registers->parameter_count)
		start_raw(value, word.text + 1,
			  evs_probing_text(f->p, "%%%s", registers->parameters[index]));
	else
		start_raw(value, word.text + 1,
			  evs_probing_text(f->p, "+%u(%%sp)",
					   registers->stack_parameters +
						   (index - registers->parameter_count) *
							   EVS_WORD_BYTES));
	return 0;
}

static int start_at_parameter(struct fetching *f, const struct evspec_variable *parameter,
			      struct evs_value *value)
{
	const char *fetch = parameter->fetch;
	char *rest;

	if (!fetch) {
		int error = evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, value->span,
				     "'%s' cannot be read at this place in %s", value->name,
				     function_name(f));

		evspec_diag_set_hint(f->r->diag,
				     "the compiler optimised it away, or keeps it where "
				     "a probe cannot reach");
		return error;
	}
	value->type = *parameter;
	value->fetch = evs_probing_text(f->p, "%s", fetch);
	if (parameter->kind != EVSPEC_TYPE_STRUCT)
		return 0;

	long long offset = strtoll(fetch, &rest, 0);

	if (*rest != '(' || !evs_ends_with(rest, ")") || offset < INT32_MIN || offset > INT32_MAX)
		return evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, value->span,
				"'%s' is a struct that is passed in registers", value->name);
	value->is_in_memory = true;
	value->bit_offset = offset * 8;
	value->fetch = evs_probing_text(f->p, "%.*s", (int)strlen(rest) - 2, rest + 1);
	return 0;
}

static int refuse_parameter(struct fetching *f, struct evspec_word word)
{
	const char *digits = evs_after(word.text, "arg");
	char text[400];
	struct evs_buffer names = evs_buffer_in(text, sizeof(text));
	uint64_t number;
	int error = f->has_types ? evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, word.span,
					    "%s has no parameter named '%s'", function_name(f),
					    word.text)
				 : evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, word.span,
					    "the parameters of %s are not known: that needs %s",
					    function_name(f), f->p->binary ? "DWARF" : "BTF");

	for (size_t i = 0; i < f->parameters.count; i++) {
		const char *name = f->parameters.all[i].name;

		if (name && *name) {
			evspec_diag_offer(f->r->diag, word.text, name);
			evs_buffer_join(&names, ", ", name);
		}
	}
	if (digits && !evs_parse_digits(digits, 10, &number) && number < MAX_ARGUMENT_NUMBER)
		evspec_diag_set_hint(
			f->r->diag, "$arg1 is the first argument, so bpftrace's %s is $arg%" PRIu64,
			word.text, number + 1);
	else if (!strcmp(word.text, "retval"))
		evspec_diag_set_hint(f->r->diag, "only a return probe has retval");
	else
		evspec_diag_set_hint(f->r->diag, "%s%s%s",
				     f->has_types   ? "its parameters are: "
				     : f->p->binary ? "compile with -g, or install the debug file; "
						    : "",
				     !f->has_types  ? "$arg1, $arg2 and registers need no types"
				     : names.length ? text
						    : "none",
				     f->function->signature
					     ? ";\nto choose an overload by its types, put its "
					       "whole name in 'quotes'"
					     : "");
	return error;
}

static int refuse_at_return(struct fetching *f, struct evspec_span span)
{
	int error = evs_fail(f->r, EVSPEC_E_CONFLICT, span,
			     "the parameters are gone when a function returns");

	evspec_diag_set_hint(f->r->diag, "a return probe has retval; probe the entry for the rest");
	return error;
}

static int start_at_result(struct fetching *f, struct evs_value *value)
{
	start_raw(value, "retval", "$retval");
	if (!f->result)
		return 0;
	value->type = *f->result;
	value->is_raw = false;
	if (evs_is_scalar(f->result))
		return 0;
	return evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, value->span,
			"%s returns %s, which no field can hold", function_name(f),
			f->result->type_name);
}

static int start_value(struct fetching *f, struct evspec_word word, struct evs_value *value)
{
	*value = (struct evs_value){ .name = word.text, .source = word.text, .span = word.span };
	if (*word.text == '%')
		return start_at_register(f, word, value);
	if (*word.text == '$' && strcmp(word.text, "$retval") != 0)
		return start_at_number(f, word, value);

	int error = need_parameters(f, word.span);

	if (error)
		return error;
	if (f->p->probe.public.is_return)
		return !strcmp(word.text + (*word.text == '$'), "retval")
			       ? start_at_result(f, value)
			       : refuse_at_return(f, word.span);
	for (size_t i = 0; i < f->parameters.count; i++)
		if (f->parameters.all[i].name && !strcmp(f->parameters.all[i].name, word.text))
			return start_at_parameter(f, &f->parameters.all[i], value);
	return refuse_parameter(f, word);
}

/* There are none if the type is no struct that the provider knows. */
static int read_members(struct fetching *f, const struct evspec_variable *type,
			struct evspec_span span, struct variables *members)
{
	const struct evspec_symbol_provider *provider = evs_provider(f->p);

	*members = (struct variables){ .arena = &f->r->scratch };
	if (!type->struct_id || !provider->members)
		return 0;
	return evs_provider_result(f->p,
				   provider->members(provider->user, f->p->lent, type->struct_id,
						     keep_variable, members, f->r->diag),
				   span);
}

static const struct evspec_variable *find_member(const struct variables *members, const char *name)
{
	for (size_t i = 0; i < members->count; i++)
		if (members->all[i].name && !strcmp(members->all[i].name, name))
			return &members->all[i];
	return NULL;
}

/* Either of "->" and "." does, since the type tells which is meant. */
static int follow_member(struct fetching *f, const struct evspec_member *member,
			 struct evs_value *value)
{
	struct evspec_word word = member->name;
	struct variables members;

	if (!value->type.struct_id || !evs_provider(f->p)->members)
		return evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, member->span,
				"'%s' has no known members: %s%s", value->source,
				value->is_raw ? "it has no type" : "it is ",
				value->is_raw ? "" : value->type.type_name);

	int error = read_members(f, &value->type, word.span, &members);
	const struct evspec_variable *found = find_member(&members, word.text);

	if (error)
		return error;
	if (!found) {
		error = evs_fail(f->r, EVSPEC_E_UNKNOWN_FIELD, word.span,
				 "'%s' (%s) has no member named '%s'", value->source,
				 value->type.type_name, word.text);
		for (size_t i = 0; i < members.count; i++)
			if (members.all[i].name)
				evspec_diag_offer(f->r->diag, word.text, members.all[i].name);
		return error;
	}
	if (value->type.kind != EVSPEC_TYPE_STRUCT) {
		value->fetch = evs_value_fetch(f->p, value);
		value->is_in_memory = true;
		value->bit_offset = 0;
	}
	value->span.end = word.span.end;
	if (strlen(value->fetch) > EVS_MAX_FETCH_BYTES || found->bit_offset > UINT32_MAX * 8ULL ||
	    strlen(value->source) > MAX_SOURCE_BYTES)
		return evs_refuse_long_fetch(f->p, value->span);
	value->bit_offset += (int64_t)found->bit_offset;
	value->type = *found;
	value->name = word.text;
	value->source = evs_probing_text(f->p, "%s%s%s", value->source,
					 member->has_arrow ? "->" : ".", word.text);
	return 0;
}

/* Sets `path` to a member that is text, as "name" or "peer.host", if there is one. */
static int find_text_member(struct fetching *f, const struct variables *members, int depth,
			    struct evspec_span span, const char **path)
{
	int error = 0;

	for (size_t i = 0; !error && !*path && i < members->count; i++) {
		const struct evspec_variable *member = &members->all[i];
		struct variables inner;

		if (member->name && member->contents == EVSPEC_CONTENTS_CHARS) {
			*path = member->name;
		} else if (member->name && member->kind == EVSPEC_TYPE_STRUCT && depth > 1) {
			error = read_members(f, member, span, &inner);
			error = error ? error : find_text_member(f, &inner, depth - 1, span, path);
			if (*path)
				*path = evs_probing_text(f->p, "%s.%s", member->name, *path);
		}
	}
	return error;
}

/* For :string. Goes on to the characters of libstdc++'s std::string, and refuses what is no text.
 */
static int reach_text(struct fetching *f, struct evspec_span span, struct evs_value *value)
{
	const struct evs_value start = *value;
	struct variables members;
	const char *path = NULL;
	int error = read_members(f, &start.type, span, &members);

	if (!error && find_member(&members, "_M_dataplus")) {
		struct evspec_member step = { .name = { "_M_dataplus", span }, .span = span };

		error = follow_member(f, &step, value);
		step.name.text = "_M_p";
		error = error ? error : follow_member(f, &step, value);
		value->name = start.name;
		value->source = start.source;
	}
	if (error || (value->type.contents != EVSPEC_CONTENTS_OTHER && !value->type.struct_id))
		return error;
	error = find_text_member(f, &members, MAX_HINT_DEPTH, span, &path);
	if (error)
		return error;
	error = evs_fail(f->r, EVSPEC_E_CONFLICT, span, "'%s' is %s, which %s no string of char",
			 start.source, start.type.type_name,
			 start.type.kind == EVSPEC_TYPE_POINTER ? "points at" : "is");
	if (path)
		evspec_diag_set_hint(f->r->diag, "name a member that is one, as in %s%s%s:string",
				     start.source,
				     start.type.kind == EVSPEC_TYPE_STRUCT ? "." : "->", path);
	else if (!members.count && strstr(start.type.type_name, "string"))
		evspec_diag_set_hint(f->r->diag, "clang describes the members of std::string only "
						 "with -fstandalone-debug");
	else if (start.type.kind == EVSPEC_TYPE_POINTER)
		evspec_diag_set_hint(f->r->diag, "to read text there all the same, use $argN or a "
						 "register, which have no type");
	return error;
}

static int add_argument(struct fetching *f, const struct evspec_argument *argument)
{
	struct evs_value value;
	int error = start_value(f, argument->source, &value);

	for (const struct evspec_member *member = argument->members; !error && member;
	     member = member->next)
		error = follow_member(f, member, &value);
	if (!error && argument->type.text && !evs_casecmp(argument->type.text, "string"))
		error = reach_text(f, argument->type.span, &value);
	value.name = argument->name.text ? argument->name.text : value.name;
	value.span = argument->span;
	return error ? error : evs_site_add_field(f->p, f->site, &value, argument->type);
}

static int add_all_parameters(struct fetching *f, struct evspec_span span)
{
	int error =
		f->p->probe.public.is_return ? refuse_at_return(f, span) : need_parameters(f, span);

	if (!error && !f->has_types)
		return refuse_parameter(f, (struct evspec_word){ "*", span });
	for (size_t i = 0; !error && i < f->parameters.count; i++) {
		const struct evspec_variable *parameter = &f->parameters.all[i];
		struct evs_value value = { .name = parameter->name, .span = span };

		if (!value.name || !*value.name)
			value.name = evs_probing_text(f->p, "arg%zu", i + 1);
		value.source = value.name;
		error = start_at_parameter(f, parameter, &value);
		error = error ? error
			      : evs_site_add_field(f->p, f->site, &value,
						   (struct evspec_word){ 0 });
	}
	return error;
}

/* A function that is known to return nothing in that register gets no field. */
static int add_result(struct fetching *f)
{
	struct evs_value value = { .source = "retval", .span = f->p->node->name.span };
	int error = need_parameters(f, value.span);

	if (error || evs_site_has_field(f->site, "retval") ||
	    (f->result && !evs_is_scalar(f->result)))
		return error;
	error = start_at_result(f, &value);
	return error ? error : evs_site_add_field(f->p, f->site, &value, (struct evspec_word){ 0 });
}

int evs_resolve_arguments(struct evs_probing *p, const struct evspec_symbol *function,
			  uint64_t offset, struct evs_site *site)
{
	const struct evspec_place *place = p->node->place;
	struct fetching f = { .p = p,
			      .r = p->r,
			      .function = function,
			      .offset = offset,
			      .site = site,
			      .parameters.arena = &p->r->scratch };
	int error = place->parentheses.end && !place->arguments
			    ? add_all_parameters(&f, place->parentheses)
			    : 0;

	for (const struct evspec_argument *argument = place->arguments; !error && argument;
	     argument = argument->next)
		error = add_argument(&f, argument);
	return error || !p->probe.public.is_return ? error : add_result(&f);
}
