/* terms.c: apply bound terms to an event: whole words first, then the formats' bits. */
#include "resolve/terms.h"

#include "base/ascii.h"
#include "pmu/intel_pt.h"
#include "resolve/unknown.h"

#include <inttypes.h>

struct evs_encoding {
	struct evs_attr attr;
	struct evs_fields fields;
};

/* One list of terms on its way into an event. */
struct layer {
	struct evs_resolver *r;
	struct evs_binding *binding;
	struct evspec_event *event;
	enum evspec_origin origin;
};

static int write_bits(const struct layer *layer, struct evspec_step step)
{
	struct evspec_list *list = layer->r->list;
	struct evspec_event *event = layer->event;
	uint64_t *word = evs_attr_word(&event->attr, step.word);

	*word = (*word & ~step.mask) | evs_bits_pack(step.mask, step.value);
	if (!(list->flags & EVSPEC_RESOLVE_STEPS))
		return 0;
	step.origin = layer->origin;
	event->steps = evs_arena_grow(&list->arena, event->steps, event->step_count, sizeof(step));
	if (!event->steps)
		return evs_no_memory(layer->r->diag);
	event->steps[event->step_count++] = step;
	return 0;
}

/* What makes an event the one that its head names is not for terms to change. */
static bool is_word_fixed(const struct evspec_event *event, unsigned int word)
{
	return event->kind == EVSPEC_KIND_TOOL ||
	       ((event->tracepoint || event->is_generic) && !word) ||
	       (event->attr.bp_type && (word == 1 || word == 2));
}

static int apply_whole_word(const struct layer *layer, const struct evs_bound_term *bound)
{
	struct evspec_step step = { .term = "config", .mask = UINT64_MAX, .value = bound->value };

	if (bound->meaning == EVS_MEANS_RAW)
		return write_bits(layer, step);
	if (bound->meaning != EVS_MEANS_BUILTIN || bound->builtin->kind != EVS_CONFIG_WORD)
		return 0;
	step.term = bound->builtin->name;
	step.word = bound->builtin->target;
	if (is_word_fixed(layer->event, step.word))
		return evs_fail(layer->r, EVSPEC_E_CONFLICT, bound->term->span,
				"'%s' would make this another event than the one named", step.term);

	/* As in perf, a config word with no value is 1. */
	step.value = 1;

	int error = bound->term->value.text
			    ? evs_term_number(layer->r, bound->term, UINT64_MAX, &step.value)
			    : 0;

	return error ? error : write_bits(layer, step);
}

static bool is_parameter(const struct evspec_term *term)
{
	return term->value.text && evs_equal(term->value.text, "?");
}

static int apply_format(const struct layer *layer, struct evs_bound_term *bound)
{
	const struct evspec_term *term = bound->term;
	struct evs_format *format = bound->format;
	int error = evs_format_need_bits(format, layer->r->diag);

	if (error || (layer->origin == EVSPEC_ORIGIN_ALIAS && is_parameter(term)))
		return error;
	layer->binding->has_overlap |= (layer->binding->written_bits & format->mask) != 0;
	layer->binding->written_bits |= format->mask;
	bound->value = 1;
	if (term->value.text || format->width > 1)
		error = evs_term_number(layer->r, term, evs_format_max(format), &bound->value);
	if (error)
		return error;
	return write_bits(layer, (struct evspec_step){ .term = format->name,
						       .word = format->word,
						       .mask = format->mask,
						       .value = bound->value });
}

static int apply_layer(const struct layer *layer)
{
	struct evs_binding *binding = layer->binding;
	int error = 0;

	for (size_t i = 0; !error && i < binding->count; i++)
		error = apply_whole_word(layer, &binding->terms[i]);
	for (size_t i = 0; !error && i < binding->count; i++) {
		struct evs_bound_term *bound = &binding->terms[i];

		if (bound->meaning == EVS_MEANS_FORMAT)
			error = apply_format(layer, bound);
		else if (bound->meaning == EVS_MEANS_BUILTIN)
			error = evs_builtin_apply(layer->r, bound->builtin, bound->term,
						  layer->origin, layer->event);
		else if (bound->meaning == EVS_MEANS_DRIVER)
			layer->event->driver_text = bound->term->value.text;
	}
	return error;
}

static int refuse_erasure(struct evs_resolver *r, const struct evs_bound_term *earlier,
			  const struct evs_bound_term *later)
{
	int error = evs_fail(r, EVSPEC_E_CONFLICT, later->term->span,
			     "'%s' would erase bits that '%s' set", later->format->name,
			     earlier->format->name);

	evspec_diag_set_hint(
		r->diag, "%s is %s and %s is %s; drop one, or make them agree on the shared bits",
		later->format->name, later->format->text, earlier->format->name,
		earlier->format->text);
	return error;
}

/* Looks only at the last value of each format, since it replaces the earlier ones. */
static int check_no_erasure(struct evs_resolver *r, const struct evs_binding *binding)
{
	struct evs_arena mark = r->scratch;
	const struct evs_bound_term **later =
		evs_arena_alloc(&r->scratch, binding->count * sizeof(void *));
	size_t later_count = 0;

	if (!later)
		return evs_no_memory(r->diag);
	for (size_t i = binding->count; i--;) {
		const struct evs_bound_term *bound = &binding->terms[i];
		size_t same = 0;

		if (bound->meaning != EVS_MEANS_FORMAT)
			continue;
		while (same < later_count && later[same]->format != bound->format)
			same++;
		if (same < later_count)
			continue;
		for (size_t j = 0; j < later_count; j++) {
			const struct evs_format *format = later[j]->format;
			uint64_t shared = format->word == bound->format->word
						  ? format->mask & bound->format->mask
						  : 0;

			if (shared && (shared & evs_bits_pack(bound->format->mask, bound->value) &
				       ~evs_bits_pack(format->mask, later[j]->value)))
				return refuse_erasure(r, bound, later[j]);
		}
		later[later_count++] = bound;
	}
	evs_arena_rewind(&r->scratch, mark);
	return 0;
}

const struct evspec_term *evs_missing_parameter(const struct evspec_term *alias,
						const struct evspec_term *user)
{
	for (; alias; alias = alias->next) {
		const struct evspec_term *given = user;

		if (!alias->key.text || !is_parameter(alias))
			continue;
		while (given && !(given->key.text && evs_equal(given->key.text, alias->key.text)))
			given = given->next;
		if (!given)
			break;
	}
	return alias;
}

static int check_parameters(struct evs_resolver *r, const struct evs_binding *user)
{
	const struct evspec_term *missing =
		evs_missing_parameter(user->alias->terms, user->written);

	if (!missing)
		return 0;

	char text[256];
	struct evs_buffer all = evs_buffer_in(text, sizeof(text));
	int error = evs_fail(r, EVSPEC_E_MISSING_PARAMETER, user->event.span,
			     "'%s' needs a value for its parameter '%s'", user->alias->name,
			     missing->key.text);

	for (missing = user->alias->terms; (missing = evs_missing_parameter(missing, NULL));
	     missing = missing->next)
		evs_buffer_printf(&all, ",%s=NUMBER", missing->key.text);
	evspec_diag_set_hint(r->diag, "write %s/%s%s/", user->pmu->name, user->alias->name, text);
	return error;
}

/* An error in an alias's own terms would point into a text that the user never wrote. */
static int blame_alias(struct evs_resolver *r, const struct evs_binding *user, int error)
{
	const struct evs_alias *alias = user->alias;
	struct evspec_diag *cause = evs_diag_mutable(r->diag);

	if (error != -EINVAL && error != -ERANGE && error != -ENOENT)
		return error;
	error = evs_fail(r, alias->from_vendor ? EVSPEC_E_UNSUPPORTED : EVSPEC_E_BAD_SYSFS,
			 user->event.span, "'%s' stands for '%s', which does not work on %s: %s",
			 alias->name, alias->text, alias->pmu->name, cause ? cause->message : "");
	evspec_diag_free(cause);
	return error;
}

static int copy_encoding(const struct evs_reader *in, void *subject)
{
	const struct evspec_event *event = subject;
	struct evs_encoding *encoding = EVS_NEW(in->arena, struct evs_encoding);

	if (!encoding)
		return evs_no_memory(in->diag);
	*encoding = (struct evs_encoding){ event->attr, event->fields };
	((struct evs_alias *)event->alias)->encoding = encoding;
	return 0;
}

static int expand_alias(struct evs_resolver *r, const struct evs_binding *user,
			struct evspec_event *event)
{
	struct evs_alias *alias = (struct evs_alias *)user->alias;
	struct evs_binding own;
	int error = evs_binding_init(r, &own, alias->terms);

	error = error ? error : evs_bind_plainly(r, &own, user->pmu);
	if (!error && own.lacking)
		error = evs_fail(r, EVSPEC_E_UNKNOWN_TERM, user->event.span,
				 "the PMU has no term '%s'", own.lacking->key.text);
	for (size_t i = 0; !error && i < own.count; i++)
		if (own.terms[i].meaning == EVS_MEANS_BUILTIN &&
		    own.terms[i].builtin->kind == EVS_CPU)
			error = evs_fail(r, EVSPEC_E_CONFLICT, user->event.span,
					 "an alias cannot choose CPUs");
	error = error ? error : apply_layer(&(struct layer){ r, &own, event, EVSPEC_ORIGIN_ALIAS });
	if (error)
		return blame_alias(r, user, error);
	if (event->name || event->metric_id || event->driver_text)
		return 0;
	return evs_once(r->machine, &alias->has_encoding, copy_encoding, event, r->diag);
}

static int apply_alias(struct evs_resolver *r, const struct evs_binding *user,
		       struct evspec_event *event)
{
	const struct evs_alias *alias = user->alias;
	int error = 0;

	event->alias = alias;
	event->flags |= (alias->per_pkg ? EVSPEC_FLAG_PER_PKG : 0) |
			(alias->snapshot ? EVSPEC_FLAG_SNAPSHOT : 0);
	if (!(r->list->flags & EVSPEC_RESOLVE_STEPS) &&
	    atomic_load_explicit(&alias->has_encoding, memory_order_acquire)) {
		event->attr = alias->encoding->attr;
		event->fields = alias->encoding->fields;
	} else {
		error = expand_alias(r, user, event);
	}
	return error || !alias->has_parameters ? error : check_parameters(r, user);
}

static int apply_defaults(struct evs_resolver *r, struct evs_pmu *pmu, struct evspec_event *event)
{
	struct evs_binding defaults;
	int error = evs_pmu_need_defaults(pmu, r->diag);

	error = error ? error : evs_binding_init(r, &defaults, pmu->defaults);
	error = error ? error : evs_bind_plainly(r, &defaults, pmu);
	return error ? error
		     : apply_layer(&(struct layer){ r, &defaults, event, EVSPEC_ORIGIN_DEFAULT });
}

int evs_apply_generic(struct evs_resolver *r, const struct evs_generic *generic,
		      struct evspec_span span, struct evspec_event *event)
{
	event->is_generic = true;
	event->attr.type = generic->type;
	event->attr.config = generic->config;
	/* With several core PMUs, the kernel finds the one that is meant in the upper half. */
	if (event->pmu && r->machine->core_count > 1)
		event->attr.config |= (uint64_t)event->pmu->type << EVS_PMU_TYPE_SHIFT;
	if (!generic->says_l2)
		return 0;
	return evs_note(r, EVSPEC_N_LAST_LEVEL, span,
			"as in perf, 'L2' means the last-level cache, whatever its level");
}

static int apply_generic_term(struct evs_resolver *r, struct evs_binding *binding,
			      struct evspec_event *event)
{
	for (size_t i = 0; i < binding->count; i++)
		if (binding->terms[i].meaning == EVS_MEANS_FORMAT ||
		    binding->terms[i].meaning == EVS_MEANS_RAW)
			return evs_format_on_generic(r, binding->terms[i].term, binding->pmu);

	int error = evs_machine_need_cores(r->machine, r->diag);

	error = error ? error : evs_apply_generic(r, &binding->generic, binding->event.span, event);
	return error ? error
		     : apply_layer(&(struct layer){ r, binding, event, EVSPEC_ORIGIN_SPEC });
}

int evs_apply_terms(struct evs_resolver *r, struct evs_binding *binding, struct evspec_event *event)
{
	int error = binding->pmu->is_aux ? apply_defaults(r, binding->pmu, event) : 0;

	if (!error && binding->event.text && !binding->alias)
		return apply_generic_term(r, binding, event);
	if (!error && binding->alias)
		error = apply_alias(r, binding, event);
	error = error ? error
		      : apply_layer(&(struct layer){ r, binding, event, EVSPEC_ORIGIN_SPEC });
	return error || !binding->has_overlap ? error : check_no_erasure(r, binding);
}

/* Keeps the last term of each name, so that many terms on many events cost the sum of the two. */
static void drop_replaced_terms(struct evs_binding *binding)
{
	const struct evs_bound_term *end = binding->terms + binding->count;
	struct evs_bound_term *kept = binding->terms + binding->count;

	for (size_t i = binding->count; i--;) {
		struct evs_bound_term bound = binding->terms[i];
		const struct evs_bound_term *same = kept;

		while (same < end && same->builtin != bound.builtin)
			same++;
		if (same == end)
			*--kept = bound;
	}
	binding->terms = kept;
	binding->count = (size_t)(end - kept);
}

int evs_apply_builtin_terms(struct evs_resolver *r, const struct evspec_term *terms,
			    struct evs_chain *parts)
{
	struct evs_binding binding;

	if (!terms)
		return 0;

	int error = evs_binding_init(r, &binding, terms);

	error = error ? error : evs_bind_plainly(r, &binding, NULL);
	if (!error && binding.lacking)
		return evs_unknown_builtin(r, binding.lacking, parts->first);
	for (struct evspec_event *event = parts->first; !error && event; event = event->next) {
		error = apply_layer(&(struct layer){ r, &binding, event, EVSPEC_ORIGIN_SPEC });
		if (event == parts->first && event->next)
			drop_replaced_terms(&binding);
		/* These terms add up, so the last alone would not do. */
		else if (parts->first->fields.origins[EVSPEC_FIELD_BRANCH_TYPE])
			evs_event_set_field(event, EVSPEC_FIELD_BRANCH_TYPE,
					    parts->first->fields.values[EVSPEC_FIELD_BRANCH_TYPE],
					    EVSPEC_ORIGIN_SPEC);
	}
	return error;
}
