/* event_names.h: what to call a recorded event, and which events are parts of one count. */
#ifndef TOOL_PERFDATA_READ_EVENT_NAMES_H
#define TOOL_PERFDATA_READ_EVENT_NAMES_H

#include "perfdata/read/recording.h"

/* A name for an event that the recording gives none. Free it. */
char *event_name_from_attr(const struct recorded_event *event);

/* The name without its core type: "cycles:u" for "cpu_atom/cycles/u". Free it. */
char *event_count_name(const struct recorded_event *event);

/* The type of the PMU that counted it. */
uint32_t event_pmu_type(const struct recorded_event *event);
/* That PMU's name; NULL for a tracepoint, or if the recording does not say. */
const char *event_pmu_name(const struct recording *recording, const struct recorded_event *event);

/* False for the kinds of event that never have parts. */
bool event_may_be_part(const struct recorded_event *event);
/* True if the two mean the same on different PMUs, or probe overloads of one function, so that
 * their samples may be added up. */
bool events_are_one_count(const struct recording *recording, const struct recorded_event *a,
			  const struct recorded_event *b);

#endif
