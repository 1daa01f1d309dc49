/* filter_twins.h: count the hits that a tracepoint's filter drops, which the kernel does not. */
#ifndef TOOL_FILTER_TWINS_H
#define TOOL_FILTER_TWINS_H

#include <evspec/evspec.h>

/* For each descriptor of one event, a counter of the same tracepoint without the filter. */
struct filter_twins {
	int *fds;
	size_t count;
};

/* Opens all of them or, where the hits cannot be counted exactly, none. */
void filter_twins_open(struct filter_twins *twins, const struct evspec_open_opts *opts,
		       const struct evspec_counters *counters, size_t event);
/* Adds to *kept and *dropped. Returns false if the hits were not counted. */
bool filter_twins_read(const struct filter_twins *twins, const struct evspec_counters *counters,
		       size_t event, uint64_t *kept, uint64_t *dropped);
void filter_twins_close(struct filter_twins *twins);

#endif
