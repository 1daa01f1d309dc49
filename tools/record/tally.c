/* tally.c: count the records on their way from the rings to the writer. */
#include "record/tally.h"

#include "common/memory.h"
#include "common/message.h"

#include <inttypes.h>
#include <sys/ioctl.h>

/* The words of a record, with its header as word 0. */
enum { SAMPLE_IDENTIFIER = 1, LOST_SAMPLES_COUNT = 1, LOST_COUNT = 2, SAMPLE_TIME = 3 };

static void find_quotas(struct tally *tally)
{
	const struct events *events = tally->events;
	const struct evspec_event *event;
	uint64_t limit;

	tally->remaining = xcalloc(events->count, sizeof(*tally->remaining));
	for (size_t i = 0; (event = evspec_list_get(events->plan.list, i)); i++) {
		/* The parts of one count share its quota. */
		uint64_t *quota = &tally->remaining[evspec_event_first_part(event)];

		if (evspec_event_field(event, EVSPEC_FIELD_NR, &limit) == EVSPEC_ORIGIN_DEFAULT)
			continue;
		*quota = limit;
		for (size_t j = 0; j < events->written[i].id_count; j++)
			map_put(&tally->quotas, events->written[i].ids[j], 0, quota);
	}
}

void tally_init(struct tally *tally, struct writer *writer, const struct events *events,
		struct build_ids *build_ids)
{
	uint64_t in_all = UINT64_MAX;

	*tally = (struct tally){ .writer = writer, .events = events, .build_ids = build_ids };
	for (size_t i = 0; i < events->count; i++)
		in_all &= events->written[i].wide.attr.sample_type;
	if (in_all & PERF_SAMPLE_TIME)
		tally->time_word = SAMPLE_TIME + !!(in_all & PERF_SAMPLE_IDENTIFIER);
	tally->first_time = UINT64_MAX;
	find_quotas(tally);
}

static void stop_event(const struct tally *tally, const uint64_t *quota)
{
	const struct events *events = tally->events;

	for (size_t i = 0; i < events->source_count; i++) {
		const struct source *source = &events->sources[i];

		/* To stop a leader would stop its group. */
		if (map_get(&tally->quotas, source->id, 0) == quota &&
		    evspec_counters_leader(events->counters, source->event + 1) != source->event)
			ioctl(source->fd, PERF_EVENT_IOC_DISABLE, 0);
	}
}

static bool is_within_quota(const struct tally *tally, const uint64_t *sample)
{
	uint64_t *quota = tally->events->count == 1
				  ? tally->remaining
				  : map_get(&tally->quotas, sample[SAMPLE_IDENTIFIER], 0);

	if (!quota)
		return true;
	if (!*quota)
		return false;
	if (!--*quota)
		stop_event(tally, quota);
	return true;
}

static void count_sample(struct tally *tally, const uint64_t *sample)
{
	uint64_t time = sample[tally->time_word];

	tally->samples++;
	if (time < tally->first_time)
		tally->first_time = time;
	if (time > tally->last_time)
		tally->last_time = time;
}

static void count_other(struct tally *tally, const struct perf_event_header *header)
{
	const uint64_t *words = (const uint64_t *)header;
	const struct map_record *map = (const struct map_record *)header;

	if (header->type == PERF_RECORD_LOST)
		tally->lost += words[LOST_COUNT];
	else if (header->type == PERF_RECORD_LOST_SAMPLES)
		tally->lost_by_pmu += words[LOST_SAMPLES_COUNT];
	else if (header->type == PERF_RECORD_THROTTLE)
		tally->throttles++;
	else if (header->type == PERF_RECORD_MMAP2 && tally->build_ids)
		build_ids_add_map(tally->build_ids, map, (const char *)(map + 1));
}

int tally_records(void *user, const char *records, size_t size)
{
	struct tally *tally = user;
	const char *kept = records, *end = records + size;
	const struct perf_event_header *header;
	int error = 0;

	for (const char *next = records; next < end; next += header->size) {
		header = (const struct perf_event_header *)next;
		if (header->type != PERF_RECORD_SAMPLE) {
			count_other(tally, header);
		} else if (!tally->quotas.count || is_within_quota(tally, (const uint64_t *)next)) {
			count_sample(tally, (const uint64_t *)next);
		} else {
			error = writer_add(tally->writer, kept, next - kept);
			kept = next + header->size;
		}
	}
	return error ? error : writer_add(tally->writer, kept, end - kept);
}

static double share(uint64_t lost, uint64_t kept)
{
	return 100.0 * (double)lost / ((double)lost + (double)kept);
}

void tally_report(const struct tally *tally, size_t ring_bytes)
{
	if (tally->lost) {
		warning("lost %" PRIu64
			" samples (%.3g%%): they came faster than they could be written",
			tally->lost, share(tally->lost, tally->samples));
		hint("enlarge the buffers with -m %zuK, or take fewer samples with -c or -F",
		     4 * (ring_bytes >> 10));
	}
	if (tally->lost_by_pmu) {
		warning("the PMU dropped %" PRIu64 " samples (%.3g%%)", tally->lost_by_pmu,
			share(tally->lost_by_pmu, tally->samples));
		hint("take fewer samples with -c or -F, or sample fewer precise events at once");
	}
	if (tally->throttles) {
		warning("the kernel throttled sampling %" PRIu64
			" times, so busy spells have too few "
			"samples",
			tally->throttles);
		hint("lower -F or raise -c; kernel.perf_event_max_sample_rate allows %" PRIu64
		     " samples a second",
		     kernel_max_sample_rate());
	}
}

void tally_clear(struct tally *tally)
{
	free(tally->remaining);
	map_clear(&tally->quotas, NULL);
}
