/* choices.h: the built-in terms whose values are names, such as call-graph=dwarf. */
#ifndef EVS_CHOICES_H
#define EVS_CHOICES_H

#include "base/buffer.h"
#include "resolve/resolver.h"

enum { EVS_AUX_START_PAUSED = 1, EVS_AUX_PAUSE = 2, EVS_AUX_RESUME = 4 };

/* The term must have a value. */
int evs_apply_call_graph(struct evs_resolver *r, const struct evspec_term *term,
			 enum evspec_origin origin, struct evspec_event *event);
int evs_apply_branch_types(struct evs_resolver *r, const struct evspec_term *term,
			   enum evspec_origin origin, struct evspec_event *event);
int evs_apply_aux_action(struct evs_resolver *r, const struct evspec_term *term,
			 enum evspec_origin origin, struct evspec_event *event);

/* Writes the terms of this kind that give the attr's fields, each after a comma. */
void evs_describe_choices(const struct evs_attr *attr, struct evs_buffer *terms);

#endif
