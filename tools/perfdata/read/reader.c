/* reader.c: put a recording's records in time order, and hand them over one by one. */
#include "perfdata/read/reader.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/progress.h"
#include "perfdata/read/counts.h"
#include "perfdata/read/deferred.h"
#include "perfdata/read/order.h"
#include "perfdata/read/unsupported.h"
#include "perfdata/read/waits.h"

#include <inttypes.h>
#include <sys/param.h>

#define ORDER_MEMORY (32 << 20)
/* A CPU that stalls between stamping a record and writing it breaks the promise of a round.
 * Taking many short rounds as one covers that, at no cost unless somebody is watching. */
#define ROUND_MIN_BYTES	 (1 << 20)
#define PROGRESS_RECORDS 256

/* In a LOST_SAMPLES record: a BPF filter dropped them, as it was asked to. */
#define MISC_LOST_BY_FILTER (1 << 15)

struct losses {
	uint64_t by_rings;    /* from LOST records */
	uint64_t by_events;   /* the same again, as the recorder read them from each event */
	uint64_t by_hardware; /* samples that a PMU could not tell apart */
	uint64_t throttles;
	uint64_t user_stacks; /* that were deferred, and never came */
	uint64_t late;	      /* samples that came after newer ones had been handed over */
};

struct reader {
	struct recording recording;
	struct stream stream;
	struct order *order;
	struct deferred *deferred; /* comes after the order, if an event defers its chains */
	struct reader_handlers handlers;
	struct progress progress;
	size_t records_seen;
	size_t events_seen, events_completed;
	struct cursor body; /* of the record at hand */
	bool rounds_hold, hands_over_rounds;
	uint64_t round_bytes;
	uint64_t newest;	    /* the latest time that was queued */
	uint64_t newest_last_round; /* the same, when the last round ended */
	uint64_t handed_over;	    /* the time of the last sample */
	struct last_counts last_counts;
	struct losses losses;
	struct bytes wait_chain;
};

static void tick(struct reader *reader)
{
	if (++reader->records_seen % PROGRESS_RECORDS == 0)
		progress_update(&reader->progress, reader->stream.input.offset,
				reader->stream.file_size);
}

static int hand_over_counts(struct reader *reader, const struct sample *leader, uint64_t offset)
{
	struct evspec_sample_count count;

	for (size_t i = 0; !evspec_sample_count(&leader->data, i, &count); i++) {
		struct sample member = *leader;

		member.event = map_get(&reader->recording.events_by_id, count.id, 0);
		if (!member.event)
			return recording_damaged(&reader->recording, offset,
						 "a count belongs to none of the events");
		member.data.period = last_counts_advance(&reader->last_counts, leader, count);
		if (member.data.period && reader->handlers.sample(reader->handlers.state, &member))
			return -1;
	}
	return 0;
}

static int hand_over_sample(struct reader *reader, const struct recorded_event *event,
			    const struct raw_record *record)
{
	struct sample sample;
	bool is_whole = sample_decode(event, record, &sample);

	if (refuse_unsupported_sample(&reader->recording, &sample))
		return -1;
	if (!is_whole)
		return recording_damaged(&reader->recording, record->offset,
					 "a sample is shorter than its fields");
	if (reader->deferred && !deferred_complete(reader->deferred, &sample))
		reader->losses.user_stacks++;
	if (reader->events_completed < reader->recording.event_count) {
		recording_complete(&reader->recording);
		reader->events_completed = reader->recording.event_count;
	}
	if (sample.data.raw && !wait_unpack(&sample, &reader->wait_chain))
		return recording_damaged(&reader->recording, record->offset,
					 "a wait is shorter than its fields");
	if (sample.data.counts && event->attr.read_format & PERF_FORMAT_ID)
		return hand_over_counts(reader, &sample, record->offset);
	return reader->handlers.sample(reader->handlers.state, &sample);
}

static void count_losses(struct losses *losses, const struct evspec_record *record)
{
	if (record->type == PERF_RECORD_THROTTLE)
		losses->throttles++;
	else if (record->type == PERF_RECORD_LOST)
		losses->by_rings += record->lost;
	else if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_BY_FILTER))
		*(record->sample_id.time ? &losses->by_hardware : &losses->by_events) +=
			record->lost;
}

static int hand_over(struct reader *reader, const struct raw_record *record)
{
	const struct recorded_event *event = record_event(&reader->recording, record);
	struct evspec_record decoded;

	if (!event)
		return recording_damaged(&reader->recording, record->offset,
					 "a record belongs to none of the events");
	if (record->header.type == PERF_RECORD_SAMPLE)
		return hand_over_sample(reader, event, record);
	if (!record_decode(event, record, &decoded))
		return recording_damaged(&reader->recording, record->offset,
					 "a record is shorter than its fields");
	if (reader->deferred)
		deferred_follow(reader->deferred, &decoded);
	last_counts_follow(&reader->last_counts, &decoded);
	count_losses(&reader->losses, &decoded);
	reader->body = (struct cursor){ record->bytes + sizeof(record->header),
					record->header.size - sizeof(record->header), false };
	reader->handlers.record(reader->handlers.state, event, &decoded);
	return 0;
}

static int hand_over_deferred(struct reader *reader)
{
	struct raw_record record;
	int got;

	while ((got = deferred_take(reader->deferred, &record)) > 0) {
		tick(reader);
		if (hand_over(reader, &record))
			return -1;
	}
	return got;
}

static int hand_over_until(struct reader *reader, uint64_t limit)
{
	struct timed_record record;
	int got;

	while ((got = order_take(reader->order, limit, &record)) > 0) {
		tick(reader);
		if (record.raw.header.type == PERF_RECORD_SAMPLE) {
			reader->losses.late += record.time < reader->handed_over;
			reader->handed_over = record.time;
		} else if (record.raw.header.type == PERFDATA_RECORD_FINISHED_ROUND) {
			reader->handlers.record(
				reader->handlers.state, NULL,
				&(struct evspec_record){ .type = PERFDATA_RECORD_FINISHED_ROUND });
			continue;
		}
		if (reader->deferred ? deferred_add(reader->deferred, &record.raw) ||
					       hand_over_deferred(reader)
				     : hand_over(reader, &record.raw))
			return -1;
	}
	return got;
}

/* The pipe form may bring new ones at any time. */
static int meet_events(struct reader *reader)
{
	for (; reader->events_seen < reader->recording.event_count; reader->events_seen++) {
		const struct recorded_event *event = reader->recording.events[reader->events_seen];

		if (refuse_unsupported_event(&reader->recording, event))
			return -1;
		/* An overwritten ring is read late, and holds records of any age. */
		if (event->attr.write_backward)
			reader->rounds_hold = false;
		if (event_defers_chains(event) && !reader->deferred)
			reader->deferred = deferred_new(&reader->recording, ORDER_MEMORY);
	}
	return 0;
}

int reader_end_round(struct reader *reader)
{
	uint64_t limit = reader->newest_last_round;

	if (!reader->rounds_hold ||
	    (reader->stream.input.seekable && reader->round_bytes < ROUND_MIN_BYTES))
		return 0;
	reader->round_bytes = 0;
	reader->newest_last_round = reader->newest;
	return hand_over_until(reader, limit);
}

static int find_time(struct reader *reader, struct timed_record *record)
{
	const struct recorded_event *event = record_event(&reader->recording, &record->raw);

	if (!event)
		return recording_damaged(&reader->recording, record->raw.offset,
					 "a record belongs to none of the events");
	/* One without a time stays behind those that were written before it. So does one of a kind
	 * that we do not know, whose last bytes may be anything. */
	if (record->raw.header.type > EVSPEC_RECORD_CALLCHAIN_DEFERRED ||
	    evspec_record_time(&event->attr, sizeof(event->attr), record->raw.bytes,
			       record->raw.header.size, &record->time) ||
	    record->time == UINT64_MAX)
		record->time = reader->newest;
	reader->newest = MAX(reader->newest, record->time);
	reader->round_bytes += record->raw.header.size;
	return 0;
}

int reader_add(struct reader *reader, const void *records, size_t size)
{
	if (meet_events(reader))
		return -1;
	for (struct cursor rest = { records, size, false }; rest.left;) {
		struct timed_record record = { .raw = { .bytes = rest.at,
							.offset = size - rest.left } };
		struct perf_event_header *header = &record.raw.header;

		cursor_copy(&rest, header, sizeof(*header));
		if (header->size < sizeof(*header) ||
		    !cursor_take(&rest, header->size - sizeof(*header), 1))
			return recording_damaged(&reader->recording, record.raw.offset,
						 "a record is not whole");
		if (find_time(reader, &record) || order_add(reader->order, &record))
			return -1;
	}
	return 0;
}

int reader_flush(struct reader *reader)
{
	if (hand_over_until(reader, UINT64_MAX))
		return -1;
	if (!reader->deferred)
		return 0;
	deferred_finish(reader->deferred);
	return hand_over_deferred(reader);
}

/* Returns as stream_next() does. */
static int read_record(struct reader *reader, struct timed_record *record)
{
	int got = stream_next(&reader->stream, &record->raw);

	if (got <= 0)
		return got;
	if (meet_events(reader))
		return -1;
	if (record->raw.header.type == PERFDATA_RECORD_FINISHED_ROUND) {
		record->time = reader->newest;
		return 1;
	}
	return find_time(reader, record) ?: 1;
}

static int read_all(struct reader *reader)
{
	struct timed_record record;
	int got;

	while ((got = read_record(reader, &record)) > 0) {
		bool ends_round = record.raw.header.type == PERFDATA_RECORD_FINISHED_ROUND;

		tick(reader);
		if ((!ends_round || reader->hands_over_rounds) && order_add(reader->order, &record))
			return -1;
		if (ends_round && reader_end_round(reader))
			return -1;
	}
	return reader_flush(reader) ?: got;
}

struct gaps reader_gaps(const struct reader *reader)
{
	const struct stream *stream = &reader->stream;
	const struct losses *losses = &reader->losses;
	struct gaps gaps = stream->gaps;
	/* Only perf counts the same losses twice. */
	uint64_t lost =
		stream->lists_gaps ? losses->by_rings : MAX(losses->by_rings, losses->by_events);
	uint64_t dropped = losses->by_hardware + (stream->lists_gaps ? losses->by_events : 0);

	if (stream->unfinished || stream->was_growing || stream->cut_short)
		gaps_add(&gaps, GAP_UNFINISHED, 0);
	if (lost)
		gaps_add(&gaps, GAP_LOST_SAMPLES, lost);
	if (dropped)
		gaps_add(&gaps, GAP_DROPPED_SAMPLES, dropped);
	if (losses->throttles)
		gaps_add(&gaps, GAP_THROTTLED, losses->throttles);
	if (losses->user_stacks)
		gaps_add(&gaps, GAP_USER_STACKS, losses->user_stacks);
	return gaps;
}

static void say_what_is_missing(const struct reader *reader)
{
	const char *name = reader->recording.name;
	struct gaps gaps = reader_gaps(reader);

	gaps_warn(&gaps, name);
	if (reader->stream.has_auxtrace)
		warning("%s holds a hardware trace, which evsel-tool does not decode", name);
	if (reader->losses.late)
		warning("%" PRIu64 " times, a sample was written too late to be put in time order",
			reader->losses.late);
}

void reader_start(struct reader *reader, struct reader_handlers handlers)
{
	reader->handlers = handlers;
}

void reader_hand_over_rounds(struct reader *reader)
{
	reader->hands_over_rounds = true;
}

struct cursor reader_record_body(const struct reader *reader)
{
	return reader->body;
}

int reader_run(struct reader *reader, bool show_progress)
{
	if (show_progress)
		progress_start(&reader->progress);

	int failed = read_all(reader);

	progress_clear(&reader->progress);
	recording_complete(&reader->recording);
	if (!failed)
		say_what_is_missing(reader);
	return failed;
}

struct reader *reader_new(struct recording recording)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	reader->recording = recording;
	reader->order = order_new(ORDER_MEMORY);
	reader->rounds_hold = true;
	return reader;
}

struct reader *reader_open(const char *path)
{
	struct reader *reader = reader_new((struct recording){ 0 });

	if (stream_open(&reader->stream, path, &reader->recording)) {
		reader_close(reader);
		return NULL;
	}
	reader->rounds_hold = !reader->stream.parts.gl_pathc;
	return reader;
}

const struct recording *reader_recording(const struct reader *reader)
{
	return &reader->recording;
}

void reader_close(struct reader *reader)
{
	last_counts_clear(&reader->last_counts);
	deferred_free(reader->deferred);
	order_free(reader->order);
	free(reader->wait_chain.data);
	if (reader->stream.recording)
		stream_close(&reader->stream);
	recording_release(&reader->recording);
	free(reader);
}
