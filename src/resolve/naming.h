/* naming.h: give events their names, and the list its own copy of their strings. */
#ifndef EVS_NAMING_H
#define EVS_NAMING_H

#include "resolve/modifiers.h"

/* `written` is the word that held the event's own modifiers. */
int evs_name_parts(struct evs_resolver *r, const struct evspec_node *node,
		   struct evspec_word written, const struct evs_modifiers *own,
		   const struct evs_modifiers *group, struct evs_chain *parts);

#endif
