/* events.h: the open events of a recording. Calls that return int show their own errors, and
 * return 0 or the exit status. */
#ifndef TOOL_CAPTURE_EVENTS_H
#define TOOL_CAPTURE_EVENTS_H

#include "capture/attrs.h"
#include "capture/late_ids.h"
#include "capture/off_cpu/sources.h"
#include "common/gaps.h"
#include "events/selection.h"
#include "target/target.h"

#include <evspec/sample.h>

struct open_event {
	char *name;
	struct perf_event_attr *attr; /* as readers are to see it; of EVSPEC_ATTR_VIEW_SIZE bytes */
	struct perf_event_attr *kernel_attr; /* of the records in the rings */
	bool is_unwound;		     /* so the two differ in what samples hold */
	uint64_t *ids;			     /* that its records may hold */
	size_t id_count;
};

struct descriptor {
	int fd;
	uint64_t id;  /* that its records hold */
	size_t event; /* in `items` */
};

struct events {
	struct plan plan;
	struct selection *selection;
	bool may_fall_back; /* no event was named, and the default has not been tried */
	bool tracks_from_exec;
	struct evspec_list *tracker_list;
	struct evspec_open_opts opts; /* of `counters` */
	struct evspec_counters *counters, *tracker;
	struct off_cpu_sources off_cpu;

	struct open_event *items; /* those of the list, the tracker, then the state events */
	size_t count;
	/* Under --off-cpu, in `items`: those whose samples we make, by enum thread_state; and past
	 * `count`, the sources, whose records reach no reader. */
	const struct open_event *state_events, *source_events;
	struct descriptor *descriptors;
	size_t descriptor_count;
	struct map by_id; /* to an entry of `items` */
	struct late_ids late_ids;
	uint64_t cpu_gap_ns; /* as far as it is in `gaps` */

	struct gaps gaps; /* what they missed so far */
};

/* Picks the default event if need be, resolves the selection and plans the attrs. */
int events_prepare(struct events *events, struct selection *selection,
		   const struct settings *settings, const struct target *target);
/* Opens them, stopped. It may follow events_close(). */
int events_open(struct events *events, struct target *target);
/* Takes in a descriptor that was opened during the run, for the event `items[event]`. */
int events_add_descriptor(struct events *events, size_t event,
			  const struct evspec_descriptor *opened);
/* The event that wrote a record; the first if that cannot be told. */
size_t events_find(const struct events *events, const struct perf_event_header *record);
void events_show_notes(const struct events *events);
void events_stop(struct events *events);
void events_close(struct events *events);
void events_clear(struct events *events);

#endif
