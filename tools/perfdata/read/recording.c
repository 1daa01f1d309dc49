/* recording.c: collect a recording's events and features, in either form of the file. */
#include "perfdata/read/recording.h"

#include "common/bytes.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/thread_state.h"
#include "perfdata/read/event_names.h"
#include "tracepoints/formats.h"

#include <inttypes.h>
#include <sys/param.h>

static void replace(char **text, const char *value)
{
	free(*text);
	*text = xstrdup(value);
}

void recording_add_event(struct recording *recording, struct cursor attr, struct cursor ids)
{
	struct recorded_event *event = xcalloc(1, sizeof(*event));

	event->index = recording->event_count;
	memcpy(&event->attr, attr.at, MIN(attr.left, sizeof(event->attr)));
	while (ids.left >= sizeof(uint64_t))
		map_put(&recording->events_by_id, cursor_u64(&ids), 0, event);
	APPEND(recording->events, recording->event_count) = event;
}

static bool add_event_names(struct recording *recording, struct cursor *bytes)
{
	uint32_t count = cursor_u32(bytes);
	uint32_t attr_size = cursor_u32(bytes);

	for (uint32_t i = 0; i < count && !bytes->overrun; i++) {
		cursor_take(bytes, attr_size, 1);

		uint32_t id_count = cursor_u32(bytes);
		const char *name = cursor_string(bytes);
		const char *ids = cursor_take(bytes, id_count, sizeof(uint64_t));
		struct recorded_event *event = NULL;

		if (ids && id_count)
			event = map_get(&recording->events_by_id, u64_at(ids, 0), 0);
		else if (count == recording->event_count)
			event = recording->events[i];
		if (event && !event->name && *name)
			event->name = xstrdup(name);
	}
	return !bytes->overrun;
}

bool recording_add_build_id(struct recording *recording, uint16_t misc, struct cursor body)
{
	struct perfdata_build_id record;
	uint16_t mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

	cursor_copy(&body, (char *)&record + sizeof(record.header),
		    sizeof(record) - sizeof(record.header));

	const char *path = cursor_text(&body);
	struct build_id id = { .size = misc & PERFDATA_MISC_BUILD_ID_SIZE ? record.id_size
									  : sizeof(record.id) };

	if (body.overrun || id.size > sizeof(record.id))
		return false;
	memcpy(id.bytes, record.id, id.size);
	if (mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER)
		APPEND(recording->files, recording->file_count) =
			(struct recorded_file){ xstrdup(path), id,
						mode == PERF_RECORD_MISC_KERNEL };
	return true;
}

static bool add_build_ids(struct recording *recording, struct cursor *bytes)
{
	while (bytes->left) {
		struct perf_event_header header;

		cursor_copy(bytes, &header, sizeof(header));
		if (header.size < sizeof(header) ||
		    !recording_add_build_id(recording, header.misc,
					    cursor_part(bytes, header.size - sizeof(header))))
			return false;
	}
	return true;
}

static bool add_pmus(struct recording *recording, struct cursor *bytes)
{
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		uint32_t type = cursor_u32(bytes);

		APPEND(recording->pmus, recording->pmu_count) =
			(struct recorded_pmu){ type, xstrdup(cursor_string(bytes)) };
	}
	return !bytes->overrun;
}

/* A group's events follow its leader. Since only --group needs this, damage here stops no read. */
static bool add_groups(struct recording *recording, struct cursor *bytes)
{
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		cursor_string(bytes);

		uint64_t leader = cursor_u32(bytes), end = leader + cursor_u32(bytes);

		if (end > recording->event_count)
			break;
		for (size_t i = leader; i < end && !recording->events[i]->leader; i++)
			recording->events[i]->leader = recording->events[leader];
	}
	return true;
}

static bool add_command_line(struct recording *recording, struct cursor *bytes)
{
	struct bytes line = { 0 };

	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		bytes_add_text(&line, cursor_string(bytes));
		if (left > 1)
			bytes_add_char(&line, ' ');
	}
	free(recording->command_line);
	recording->command_line = bytes_text(&line);
	return !bytes->overrun;
}

static bool add_host_name(struct recording *recording, struct cursor *bytes)
{
	replace(&recording->host_name, cursor_string(bytes));
	return !bytes->overrun;
}

static bool add_kernel_release(struct recording *recording, struct cursor *bytes)
{
	replace(&recording->kernel_release, cursor_string(bytes));
	return !bytes->overrun;
}

static bool add_arch(struct recording *recording, struct cursor *bytes)
{
	replace(&recording->arch, cursor_string(bytes));
	return !bytes->overrun;
}

static bool add_sample_time(struct recording *recording, struct cursor *bytes)
{
	uint64_t first = cursor_u64(bytes), last = cursor_u64(bytes);

	recording->seconds = (MAX(first, last) - first) / NS_PER_SECOND;
	return !bytes->overrun;
}

static bool add_compression(struct recording *recording, struct cursor *bytes)
{
	cursor_u32(bytes);
	recording->compression = cursor_u32(bytes);
	return !bytes->overrun;
}

static bool add_tracing_data(struct recording *recording, struct cursor *bytes)
{
	if (!recording->tracepoints)
		recording->tracepoints = tracepoints_new(*bytes);
	return recording->tracepoints;
}

static bool add_names(struct recording *recording, struct cursor *bytes)
{
	cursor_string(bytes);

	const char *magic = cursor_take(bytes, strlen(PERFDATA_NAMES_MAGIC), 1);

	if (!magic || memcmp(magic, PERFDATA_NAMES_MAGIC, strlen(PERFDATA_NAMES_MAGIC)) != 0)
		return true;
	bytes_add(&recording->names, bytes->at, bytes->left);
	while (bytes->left)
		cursor_part(bytes, cursor_u32(bytes));
	return !bytes->overrun;
}

static bool (*const feature_readers[])(struct recording *recording, struct cursor *bytes) = {
	[PERFDATA_FEATURE_TRACING_DATA] = add_tracing_data,
	[PERFDATA_FEATURE_BUILD_ID] = add_build_ids,
	[PERFDATA_FEATURE_HOSTNAME] = add_host_name,
	[PERFDATA_FEATURE_OSRELEASE] = add_kernel_release,
	[PERFDATA_FEATURE_ARCH] = add_arch,
	[PERFDATA_FEATURE_CMDLINE] = add_command_line,
	[PERFDATA_FEATURE_EVENT_DESC] = add_event_names,
	[PERFDATA_FEATURE_PMU_MAPPINGS] = add_pmus,
	[PERFDATA_FEATURE_GROUP_DESC] = add_groups,
	[PERFDATA_FEATURE_SAMPLE_TIME] = add_sample_time,
	[PERFDATA_FEATURE_COMPRESSED] = add_compression,
	[PERFDATA_FEATURE_VERSION] = add_names,
};

bool recording_wants_feature(uint64_t feature)
{
	return feature < ARRAY_SIZE(feature_readers) && feature_readers[feature];
}

bool recording_add_feature(struct recording *recording, uint64_t feature, struct cursor bytes)
{
	/* An empty one is what a recorder could not find out, such as the PMUs of a machine
	 * without. */
	return !bytes.left || !recording_wants_feature(feature) ||
	       feature_readers[feature](recording, &bytes);
}

bool recording_update_event(struct recording *recording, struct cursor body)
{
	uint64_t kind = cursor_u64(&body);
	struct recorded_event *event = map_get(&recording->events_by_id, cursor_u64(&body), 0);

	if (event && !event->name && kind == PERFDATA_UPDATE_NAME)
		event->name = xstrdup(cursor_text(&body));
	return !body.overrun;
}

void recording_complete(struct recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++) {
		struct recorded_event *event = recording->events[i];

		if (event->attr.type == PERF_TYPE_TRACEPOINT && recording->tracepoints)
			event->tracepoint =
				tracepoints_find(recording->tracepoints, event->attr.config);
		if (!event->name)
			event->name = event_name_from_attr(event);
	}
}

void recording_release(struct recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++) {
		free(recording->events[i]->name);
		free(recording->events[i]);
	}
	for (size_t i = 0; i < recording->file_count; i++)
		free(recording->files[i].path);
	for (size_t i = 0; i < recording->pmu_count; i++)
		free(recording->pmus[i].name);
	map_clear(&recording->events_by_id, NULL);
	tracepoints_free(recording->tracepoints);
	free(recording->names.data);
	free(recording->events);
	free(recording->files);
	free(recording->pmus);
	free(recording->host_name);
	free(recording->kernel_release);
	free(recording->arch);
	free(recording->command_line);
}

bool event_is_bpf_output(const struct recorded_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_BPF_OUTPUT;
}

bool event_is_dummy(const struct recorded_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

bool event_has_stacks(const struct recorded_event *event)
{
	/* Newer perf keeps those of waits in the raw data. */
	return event->attr.sample_type & PERF_SAMPLE_CALLCHAIN ||
	       (event_is_bpf_output(event) && event->name &&
		!strcmp(event->name, thread_state_event(THREAD_WAITING)));
}

int recording_damaged(const struct recording *recording, uint64_t offset, const char *what)
{
	fail("%s is damaged at offset %" PRIu64 " (%#" PRIx64 "): %s", recording->name, offset,
	     offset, what);
	return -1;
}
