/* builtin.c: the terms that every event takes: one table, and what each sets. */
#include "resolve/builtin.h"

#include "base/ascii.h"
#include "base/util.h"
#include "resolve/choices.h"

#include <inttypes.h>

/* The kernel wants a multiple of 8 that fits a record's 16-bit size. */
#define STACK_ALIGN    8
#define MAX_STACK_SIZE (UINT16_MAX / STACK_ALIGN * STACK_ALIGN)

static const struct evs_builtin builtins[] = {
	{ "period", EVS_NUMBER, EVSPEC_FIELD_PERIOD, INT64_MAX, "10000" },
	{ "freq", EVS_NUMBER, EVSPEC_FIELD_FREQ, INT64_MAX, "1000" },
	{ "name", EVS_NAME, 0, 0, "misses" },
	{ "config", EVS_CONFIG_WORD, 0, UINT64_MAX, "0x1" },
	{ "config1", EVS_CONFIG_WORD, 1, UINT64_MAX, "0x1" },
	{ "config2", EVS_CONFIG_WORD, 2, UINT64_MAX, "0x1" },
	{ "config3", EVS_CONFIG_WORD, 3, UINT64_MAX, "0x1" },
	{ "config4", EVS_CONFIG_WORD, 4, UINT64_MAX, "0x1" },
	{ "time", EVS_SWITCH, EVSPEC_FIELD_TIME, 1, "1" },
	{ "call-graph", EVS_CALL_GRAPH, EVSPEC_FIELD_CALL_GRAPH, 0, "fp" },
	{ "stack-size", EVS_NUMBER, EVSPEC_FIELD_STACK_SIZE, MAX_STACK_SIZE, "8192" },
	{ "max-stack", EVS_NUMBER, EVSPEC_FIELD_MAX_STACK, UINT16_MAX, "16" },
	{ "nr", EVS_NUMBER, EVSPEC_FIELD_NR, UINT64_MAX, "10" },
	{ "branch_type", EVS_BRANCH_TYPE, EVSPEC_FIELD_BRANCH_TYPE, 0, "any" },
	{ "inherit", EVS_SWITCH, EVSPEC_FIELD_INHERIT, 1, "1" },
	{ "no-inherit", EVS_NEGATED_SWITCH, EVSPEC_FIELD_INHERIT, 1, "1" },
	{ "overwrite", EVS_SWITCH, EVSPEC_FIELD_OVERWRITE, 1, "1" },
	{ "no-overwrite", EVS_NEGATED_SWITCH, EVSPEC_FIELD_OVERWRITE, 1, "1" },
	{ "percore", EVS_SWITCH, EVSPEC_FIELD_PERCORE, 1, "1" },
	{ "metric-id", EVS_METRIC_ID, 0, 0, "m1" },
	{ "aux-output", EVS_SWITCH, EVSPEC_FIELD_AUX_OUTPUT, 1, "1" },
	{ "aux-sample-size", EVS_NUMBER, EVSPEC_FIELD_AUX_SAMPLE_SIZE, UINT32_MAX, "4096" },
	{ "aux-action", EVS_AUX_ACTION, EVSPEC_FIELD_AUX_ACTION, 0, "pause" },
	{ "cpu", EVS_CPU, 0, 0, "0-3" },
};

#define BRANCH_LEVELS 0x7U
#define BRANCH_ANY    0x8U

const struct evs_builtin *evs_builtin_find(const char *name)
{
#pragma GCC unroll 32
	for (size_t i = 0; i < EVS_COUNT(builtins); i++)
		if (evs_is_row_name(name, builtins[i].name))
			return &builtins[i];
	return NULL;
}

void evs_builtin_offer(struct evspec_diag **diag, const char *word)
{
	for (size_t i = 0; i < EVS_COUNT(builtins); i++)
		evspec_diag_offer(diag, word, builtins[i].name);
}

static int refuse_missing(struct evs_resolver *r, const struct evspec_term *term)
{
	const struct evs_builtin *builtin = evs_builtin_find(term->key.text);
	int error = evs_fail(r, EVSPEC_E_MISSING_VALUE, term->span, "'%s' needs a value",
			     term->key.text);

	evspec_diag_set_hint(r->diag, "for example, %s=%s", term->key.text,
			     builtin ? builtin->example : "1");
	return error;
}

static int refuse_number(struct evs_resolver *r, const struct evspec_term *term, bool is_number,
			 uint64_t max)
{
	const char *key = term->key.text, *text = term->value.text;
	uint64_t unused;
	int error;

	if (is_number) {
		error = evs_fail(r, EVSPEC_E_RANGE, term->value.span, "%s is too large for '%s'",
				 text, key);
		evspec_diag_set_hint(r->diag,
				     "the largest value that fits is %" PRIu64 " (%#" PRIx64 ")",
				     max, max);
		return error;
	}
	error = evs_fail(r, EVSPEC_E_BAD_VALUE, term->value.span, "'%s' takes a number, not '%s'",
			 key, text);
	if (!evs_parse_digits(text, 16, &unused))
		evspec_diag_set_hint(r->diag, "hexadecimal numbers start with 0x: write 0x%s",
				     text);
	else
		evspec_diag_set_hint(r->diag, "numbers are whole and not negative, in decimal or "
					      "in hexadecimal after 0x");
	return error;
}

int evs_term_number(struct evs_resolver *r, const struct evspec_term *term, uint64_t max,
		    uint64_t *value)
{
	if (!term->value.text || !*term->value.text)
		return refuse_missing(r, term);

	int error = evs_parse_number(term->value.text, value);

	return error || *value > max ? refuse_number(r, term, error != -EINVAL, max) : 0;
}

void evs_event_set_field(struct evspec_event *event, enum evspec_field field, uint64_t value,
			 enum evspec_origin origin)
{
	struct evs_attr *attr = &event->attr;

	switch (field) {
	case EVSPEC_FIELD_PERIOD:
	case EVSPEC_FIELD_FREQ:
		event->fields.values[EVSPEC_FIELD_PERIOD] =
			event->fields.values[EVSPEC_FIELD_FREQ] = 0;
		event->fields.origins[EVSPEC_FIELD_PERIOD] =
			event->fields.origins[EVSPEC_FIELD_FREQ] = 0;
		attr->sample_period = value;
		attr->freq = field == EVSPEC_FIELD_FREQ;
		break;
	case EVSPEC_FIELD_STACK_SIZE:
		value = (value + STACK_ALIGN - 1) / STACK_ALIGN * STACK_ALIGN;
		break;
	case EVSPEC_FIELD_MAX_STACK:
		attr->sample_max_stack = (uint16_t)value;
		break;
	case EVSPEC_FIELD_BRANCH_TYPE:
		/* Levels alone choose no branches, and the kernel would refuse them. */
		attr->branch_sample_type =
			value && !(value & ~BRANCH_LEVELS) ? value | BRANCH_ANY : value;
		break;
	case EVSPEC_FIELD_INHERIT:
		attr->inherit = value & 1;
		break;
	case EVSPEC_FIELD_OVERWRITE:
		attr->write_backward = value & 1;
		break;
	case EVSPEC_FIELD_AUX_OUTPUT:
		attr->aux_output = value & 1;
		break;
	case EVSPEC_FIELD_AUX_SAMPLE_SIZE:
		attr->aux_sample_size = (uint32_t)value;
		break;
	case EVSPEC_FIELD_AUX_ACTION:
		attr->aux_start_paused = value == EVS_AUX_START_PAUSED;
		attr->aux_pause = value == EVS_AUX_PAUSE;
		attr->aux_resume = value == EVS_AUX_RESUME;
		break;
	case EVSPEC_FIELD_TIME:
	case EVSPEC_FIELD_CALL_GRAPH:
	case EVSPEC_FIELD_NR:
	case EVSPEC_FIELD_PERCORE:
		break;
	}
	event->fields.values[field] = value;
	event->fields.origins[field] = (unsigned char)origin;
}

int evs_builtin_apply(struct evs_resolver *r, const struct evs_builtin *builtin,
		      const struct evspec_term *term, enum evspec_origin origin,
		      struct evspec_event *event)
{
	bool may_be_bare = builtin->kind == EVS_SWITCH || builtin->kind == EVS_NEGATED_SWITCH ||
			   builtin->kind == EVS_CONFIG_WORD;
	uint64_t value = 1;
	int error = 0;

	if (!may_be_bare && (!term->value.text || !*term->value.text))
		return refuse_missing(r, term);
	switch (builtin->kind) {
	case EVS_NUMBER:
	case EVS_SWITCH:
	case EVS_NEGATED_SWITCH:
		if (term->value.text)
			error = evs_term_number(r, term, builtin->max, &value);
		if (!error && !value && builtin->target == EVSPEC_FIELD_FREQ)
			return evs_fail(r, EVSPEC_E_BAD_VALUE, term->value.span,
					"a frequency of 0 would never sample");
		value ^= builtin->kind == EVS_NEGATED_SWITCH;
		break;
	case EVS_AUX_ACTION:
		return evs_apply_aux_action(r, term, origin, event);
	case EVS_CALL_GRAPH:
		return evs_apply_call_graph(r, term, origin, event);
	case EVS_BRANCH_TYPE:
		return evs_apply_branch_types(r, term, origin, event);
	case EVS_NAME:
		event->name = term->value.text;
		return 0;
	case EVS_METRIC_ID:
		event->metric_id = term->value.text;
		return 0;
	case EVS_CONFIG_WORD:
	case EVS_CPU:
		return 0;
	}
	if (!error)
		evs_event_set_field(event, builtin->target, value, origin);
	return error;
}

void evs_builtin_describe(const struct evs_attr *attr, struct evs_buffer *terms)
{
	if (attr->sample_period)
		evs_buffer_printf(terms, ",%s=%" PRIu64, attr->freq ? "freq" : "period",
				  attr->sample_period);
	if (attr->sample_max_stack)
		evs_buffer_printf(terms, ",max-stack=%u", attr->sample_max_stack);
	if (attr->aux_sample_size)
		evs_buffer_printf(terms, ",aux-sample-size=%" PRIu32, attr->aux_sample_size);
	evs_buffer_puts(terms, attr->inherit ? ",inherit" : "");
	evs_buffer_puts(terms, attr->write_backward ? ",overwrite" : "");
	evs_buffer_puts(terms, attr->aux_output ? ",aux-output" : "");
	evs_describe_choices(attr, terms);
}
