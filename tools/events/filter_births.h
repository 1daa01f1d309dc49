/* filter_births.h: notice a child that inherited the events before their filters were attached.
 * It would keep its copies, unfiltered, and the kernel offers no way to mend them. */
#ifndef TOOL_FILTER_BIRTHS_H
#define TOOL_FILTER_BIRTHS_H

#include <evspec/evspec.h>

struct filter_births {
	struct birth_guard *guards;
	size_t count;
};

/* Call it before the events are opened with `opts`. Returns 0 or -errno. */
int filter_births_watch(struct filter_births *births, const struct evspec_open_opts *opts);
/* Ends the watch. Returns whether a child or thread that was started since may be alive. */
bool filter_births_end(struct filter_births *births);

#endif
