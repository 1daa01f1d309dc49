/* topdown.h: Intel's topdown metric events count only in a group that `slots` leads. */
#ifndef EVS_TOPDOWN_H
#define EVS_TOPDOWN_H

#include "resolve/group.h"

/* Gives the group in which an ungrouped `slots` or metric event belongs; NULL for other events. */
int evs_topdown_gather(struct evs_resolver *r, const struct evspec_event *event,
		       struct evs_group **group);
/* If the group has a metric event, puts `slots` first, and adds it if it is missing. */
int evs_topdown_arrange(struct evs_resolver *r, struct evs_group *group);

#endif
