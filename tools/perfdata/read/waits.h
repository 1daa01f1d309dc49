/* waits.h: the samples of `record --off-cpu`, ours and perf's, whose periods are lengths of time.
 */
#ifndef TOOL_PERFDATA_READ_WAITS_H
#define TOOL_PERFDATA_READ_WAITS_H

#include "common/thread_state.h"
#include "perfdata/read/sample.h"

/* perf adds up its shorter waits over the whole run, and gives the sums times from here up. */
#define TIME_OF_SUMMED_WAITS (UINT64_MAX << 32)

/* Whether it is one of thread_state_event(). Its samples end at their times. */
bool event_is_measured(const struct recorded_event *event);
/* Any other event's samples are of threads that run. */
enum thread_state event_state(const struct recorded_event *event);
bool event_is_clock(const struct recorded_event *event);
bool recording_has_waits(const struct recording *recording);

/* Newer perf keeps a wait's thread, length and stack in the raw data. This moves them to their
 * usual members, with the chain in `room`. Returns false if they do not fit the data. */
bool wait_unpack(struct sample *sample, struct bytes *room);

#endif
