/* field_keys.c: sort keys that are fields of a tracepoint or a probe. */
#include "profile/field_keys.h"

#include "common/memory.h"
#include "tracepoints/formats.h"

#include <stdlib.h>
#include <strings.h>

#define RAW_SUFFIX     "/raw"
#define FIELDS_IN_HINT 24

struct field_key {
	struct sort_key key; /* comes first */
	char *word, *field;
	char *event; /* NULL for any */
	enum { ONE_FIELD, ALL_FIELDS, WHOLE_TRACE } shows;
	bool is_raw;
	struct map by_event; /* to a struct fit */
};

struct fit {
	struct tracepoint *tracepoint; /* NULL if the event lacks the field */
	const char *field;	       /* as the format spells it */
};

static bool can_decode(const struct recorded_event *event)
{
	return event->tracepoint && event->attr.sample_type & PERF_SAMPLE_RAW &&
	       tracepoint_can_decode(event->tracepoint);
}

/* By any part of its name, or as "%1" for the first. */
static bool names_event(const char *word, const struct recorded_event *event)
{
	if (!word)
		return true;
	if (*word == '%')
		return strtoull(word + 1, NULL, 10) == event->index + 1;
	return strcasestr(event->name, word);
}

static const char *field_named(const struct tracepoint *tracepoint, const char *wanted)
{
	const char *name, *found = NULL;

	for (size_t i = 0; (name = tracepoint_field_name(tracepoint, i)); i++)
		if (!strcmp(name, wanted) || (!found && !strcasecmp(name, wanted)))
			found = name;
	return found;
}

static const struct fit *fit_of(const struct sort_key *sort_key, const struct recorded_event *event)
{
	struct field_key *key = (struct field_key *)sort_key;
	struct fit *fit = map_get(&key->by_event, event->index, 0);

	if (fit)
		return fit;
	fit = xcalloc(1, sizeof(*fit));
	map_put(&key->by_event, event->index, 0, fit);
	if (names_event(key->event, event) && can_decode(event)) {
		fit->field = field_named(event->tracepoint, key->field);
		if (fit->field || key->shows != ONE_FIELD)
			fit->tracepoint = event->tracepoint;
	}
	return fit;
}

bool field_key_fits(const struct sort_key *key, const struct recorded_event *event)
{
	return fit_of(key, event)->tracepoint;
}

static void add_field(const void *state, const struct moment *moment, struct bytes *out)
{
	const struct field_key *key = state;
	const struct fit *fit = fit_of(&key->key, moment->sample->event);
	const struct evspec_sample *data = &moment->sample->data;

	if (!fit->tracepoint || !data->raw)
		bytes_add_text(out, "N/A");
	else if (key->shows == ONE_FIELD)
		tracepoint_print_field(fit->tracepoint, fit->field, key->is_raw, data->raw,
				       data->raw_size, out);
	else if (key->shows == ALL_FIELDS || key->is_raw)
		tracepoint_print_pairs(fit->tracepoint, data->raw, data->raw_size, out);
	else
		tracepoint_print(fit->tracepoint, data->raw, data->raw_size, out);
}

bool is_field_key(const struct sort_key *key)
{
	return key->label.add == add_field;
}

struct sort_key *field_key_new(const char *word)
{
	struct field_key *key = xcalloc(1, sizeof(*key));
	const char *dot = strrchr(word, '.');

	key->word = xstrdup(word);
	key->event = dot ? allocated(strndup(word, dot - word)) : NULL;
	key->field = xstrdup(dot ? dot + 1 : word);

	char *suffix = strrchr(key->field, '/');

	key->is_raw = suffix && !strcasecmp(suffix, RAW_SUFFIX);
	if (key->is_raw)
		*suffix = '\0';
	key->key =
		(struct sort_key){ key->word, key->word, key->field, .label = { add_field, key } };
	if (!dot && !strcasecmp(key->field, "trace")) {
		key->shows = WHOLE_TRACE;
		key->key.title = "Trace output";
	} else if (!strcmp(key->field, "*") || !strcasecmp(key->field, "trace_fields")) {
		key->shows = ALL_FIELDS;
		key->key.title = "Fields";
	}
	return &key->key;
}

void field_key_free(struct sort_key *sort_key)
{
	struct field_key *key = (struct field_key *)sort_key;

	map_clear(&key->by_event, free);
	free(key->word);
	free(key->event);
	free(key->field);
	free(key);
}

/* Offers each field of the event, and lists those that are new. */
static void offer_fields(const struct field_key *key, const struct tracepoint *tracepoint,
			 struct map *seen, struct bytes *list, struct evspec_diag **diag)
{
	const char *name;

	for (size_t i = 0; (name = tracepoint_field_name(tracepoint, i)); i++) {
		size_t before = seen->count;

		name_of(seen, name);
		if (seen->count == before)
			continue;
		evspec_diag_offer(diag, key->field, name);
		if (before <= FIELDS_IN_HINT) {
			bytes_add_text(list, before ? ", " : "the fields are ");
			bytes_add_text(list, before < FIELDS_IN_HINT ? name : "...");
		}
	}
}

void field_key_explain(const struct sort_key *sort_key, const struct recording *recording,
		       struct evspec_diag **diag)
{
	const struct field_key *key = (const struct field_key *)sort_key;
	struct bytes list = { 0 };
	struct map seen = { 0 };
	bool has_tracepoints = false;

	for (size_t i = 0; i < recording->event_count; i++) {
		const struct recorded_event *event = recording->events[i];

		has_tracepoints |= event->tracepoint != NULL;
		if (names_event(key->event, event) && can_decode(event))
			offer_fields(key, event->tracepoint, &seen, &list, diag);
	}
	if (list.size)
		evspec_diag_set_hint(diag, "%s", bytes_text(&list));
	else if (has_tracepoints && key->event)
		evspec_diag_set_hint(diag, "no event with fields has '%s' in its name", key->event);
	map_clear(&seen, free);
	free(list.data);
}
