/* field_keys.h: sort keys that are fields of a tracepoint or a probe. */
#ifndef TOOL_PROFILE_FIELD_KEYS_H
#define TOOL_PROFILE_FIELD_KEYS_H

#include "profile/sort.h"

#include <evspec/diag.h>

/* `word` is [EVENT.]FIELD[/raw], "trace" or "trace_fields". It is not checked. */
struct sort_key *field_key_new(const char *word);
void field_key_free(struct sort_key *key);
bool is_field_key(const struct sort_key *key);

/* Whether the event's samples have what the key names. */
bool field_key_fits(const struct sort_key *key, const struct recorded_event *event);
/* Adds to an error what the user may have meant by a key that fits no event. */
void field_key_explain(const struct sort_key *key, const struct recording *recording,
		       struct evspec_diag **diag);

#endif
