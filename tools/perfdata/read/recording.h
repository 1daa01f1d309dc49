/* recording.h: what a perf.data file says about itself: its events, and where it was made. */
#ifndef TOOL_PERFDATA_READ_RECORDING_H
#define TOOL_PERFDATA_READ_RECORDING_H

#include "common/build_id.h"
#include "common/bytes.h"
#include "common/cursor.h"
#include "common/map.h"
#include "perfdata/format.h"

#include <time.h>

struct tracepoint;
struct tracepoints;

struct recorded_event {
	size_t index;
	struct perf_event_attr attr;
	char *name;			     /* set by the time of its first sample */
	struct tracepoint *tracepoint;	     /* NULL unless it is one, and its format is known */
	const struct recorded_event *leader; /* of its group, which may be itself; or NULL */
};

struct recorded_file {
	char *path;
	struct build_id build_id;
	bool kernel;
};

struct recorded_pmu {
	uint32_t type;
	char *name;
};

/* The strings are NULL where the recording does not say. */
struct recording {
	const char *name;	 /* for messages */
	struct timespec written; /* zeros if not known */
	uint64_t seconds;	 /* from its first sample to its last; 0 if not known */
	struct recorded_event **events;
	size_t event_count;
	struct map events_by_id;
	struct recorded_file *files;
	size_t file_count;
	struct recorded_pmu *pmus;
	size_t pmu_count;
	struct tracepoints *tracepoints;
	char *host_name;
	char *kernel_release;
	char *arch;
	char *command_line;
	struct bytes names;   /* the blocks so far, each after its uint32_t size */
	uint32_t compression; /* its type; 0 if the recording does not say */
};

/* `attr` may be smaller or larger than our perf_event_attr. `ids` holds uint64_t. */
void recording_add_event(struct recording *recording, struct cursor attr, struct cursor ids);

/* Whether recording_add_feature() has a use for it. */
bool recording_wants_feature(uint64_t feature);
/* These return false if the bytes are damaged. The last two take a record less its header. */
bool recording_add_feature(struct recording *recording, uint64_t feature, struct cursor bytes);
bool recording_add_build_id(struct recording *recording, uint16_t misc, struct cursor body);
bool recording_update_event(struct recording *recording, struct cursor body);

/* Finds a name for each event that has none, and the format of each tracepoint. */
void recording_complete(struct recording *recording);

void recording_release(struct recording *recording);

bool event_is_bpf_output(const struct recorded_event *event);
bool event_is_dummy(const struct recorded_event *event);
bool event_has_stacks(const struct recorded_event *event);

/* Shows an error about damage at byte `offset`, and returns -1. */
int recording_damaged(const struct recording *recording, uint64_t offset, const char *what);

#endif
