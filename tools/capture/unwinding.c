/* unwinding.c: take records out of the rings at once, and unwind them in the order of time.
 *
 * A sample may need a map that lies in another CPU's ring, so none is unwound until all the rings
 * have been emptied again. They are also emptied between samples, so that slow unwinding costs
 * memory and then whole stacks, but no samples. */
#include "capture/unwinding.h"

#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#define DRAIN_EVERY_NS (2 * (uint64_t)NS_PER_MS)
/* While more than this waits, samples keep the kernel's chains. */
#define BACKLOG_BYTES (64 << 20)
#define BATCH_BYTES   (256 << 10)

struct held_record {
	uint64_t time, arrival;
	const struct open_event *event;
	struct perf_event_header header; /* and the rest of the record */
};

static bool has_copy(const struct open_event *event, const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SAMPLE && event->is_unwound;
}

static struct perf_event_header *record_of(struct held_record *held)
{
	return (void *)((char *)held + offsetof(struct held_record, header));
}

/* Of the room that the kernel's copy of a stack did not fill, mostly the larger part, it keeps only
 * a word, to show that there was some. */
static struct held_record *copy_record(const struct open_event *event,
				       const struct perf_event_header *record)
{
	struct evspec_sample sample = { .size = sizeof(sample) };
	size_t stack = 0, room = 0, kept = 0;

	if (has_copy(event, record) &&
	    !evspec_sample_decode(event->kernel_attr, EVSPEC_ATTR_VIEW_SIZE, record, record->size,
				  &sample)) {
		stack = (const char *)sample.stack - (const char *)record;
		room = room_for_stack(&sample);
		kept = MIN(room, roundup(sample.stack_size + 1, sizeof(uint64_t)));
	}

	size_t size = record->size - (room - kept);
	struct held_record *held = allocated(malloc(sizeof(*held) + size));
	char *copy = (char *)record_of(held);

	memcpy(copy, record, stack + kept);
	memcpy(copy + stack + kept, (const char *)record + stack + room, size - stack - kept);
	if (room)
		((uint64_t *)(copy + stack))[-1] = kept;
	record_of(held)->size = size;
	held->event = event;
	return held;
}

static int hold(void *state, const char *records, size_t size)
{
	struct unwinding *unwinding = state;
	const struct events *events = unwinding->events;
	const struct perf_event_header *record;

	for (size_t at = 0; at < size; at += record->size) {
		record = (const struct perf_event_header *)(records + at);

		struct held_record *held =
			copy_record(&events->items[events_find(events, record)], record);

		/* One that has no time stays behind the one before it. */
		if (evspec_record_time(held->event->attr, EVSPEC_ATTR_VIEW_SIZE, record,
				       record->size, &held->time))
			held->time = unwinding->last_time;
		unwinding->last_time = held->time;
		held->arrival = unwinding->arrivals++;
		APPEND(unwinding->held, unwinding->held_count) = held;
		unwinding->held_bytes += record_of(held)->size;
	}
	return 0;
}

static int compare_held(const void *left, const void *right)
{
	const struct held_record *a = *(struct held_record *const *)left;
	const struct held_record *b = *(struct held_record *const *)right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->arrival < b->arrival ? -1 : 1;
}

static void release(struct unwinding *unwinding, struct held_record *held)
{
	const struct perf_event_header *record = record_of(held);

	if (record->type != PERF_RECORD_SAMPLE)
		chains_follow(unwinding->chains, held->event, record);
	if (has_copy(held->event, record))
		chains_convert(unwinding->chains, held->event, record,
			       unwinding->held_bytes > BACKLOG_BYTES, &unwinding->out);
	else
		bytes_add(&unwinding->out, record, record->size);
	unwinding->held_bytes -= record->size;
	free(held);
}

static int pass_on(struct unwinding *unwinding)
{
	size_t size = unwinding->out.size;

	unwinding->out.size = 0;
	return size ? sink_add(&unwinding->next, unwinding->out.data, size) : 0;
}

int unwinding_flush(struct unwinding *unwinding, int (*drain)(void *state), void *state)
{
	uint64_t newest = 0;
	size_t done = 0;

	if (!unwinding->held_count)
		return 0;
	for (size_t i = 0; i < unwinding->held_count; i++)
		newest = MAX(newest, unwinding->held[i]->time);

	int error = drain(state);
	size_t sorted = unwinding->held_count;
	uint64_t drained_ns = monotonic_ns();

	qsort(unwinding->held, sorted, sizeof(struct held_record *), compare_held);
	while (!error && done < sorted && unwinding->held[done]->time <= newest) {
		release(unwinding, unwinding->held[done++]);
		if (unwinding->out.size >= BATCH_BYTES)
			error = pass_on(unwinding);
		/* Past twice the backlog, we cannot even copy as fast as the kernel does. */
		if (!error && monotonic_ns() - drained_ns >= DRAIN_EVERY_NS &&
		    unwinding->held_bytes / 2 < BACKLOG_BYTES) {
			error = drain(state);
			drained_ns = monotonic_ns();
		}
	}
	unwinding->held_count -= done;
	memmove(unwinding->held, unwinding->held + done,
		unwinding->held_count * sizeof(struct held_record *));
	return error ? error : pass_on(unwinding);
}

void unwinding_follow(struct unwinding *unwinding, const char *records, size_t size)
{
	const struct perf_event_header *record;

	for (size_t at = 0; unwinding->chains && at < size; at += record->size) {
		record = (const struct perf_event_header *)(records + at);
		chains_follow(unwinding->chains, unwinding->events->items, record);
	}
}

struct sink unwinding_start(struct unwinding *unwinding, const struct events *events,
			    struct sink next)
{
	if (!events->plan.unwinds && !events->plan.settings->off_cpu)
		return next;
	*unwinding = (struct unwinding){ .events = events, .next = next, .chains = chains_new() };
	return (struct sink){ .add = hold, .state = unwinding };
}

void unwinding_clear(struct unwinding *unwinding)
{
	for (size_t i = 0; i < unwinding->held_count; i++)
		free(unwinding->held[i]);
	free(unwinding->held);
	free(unwinding->out.data);
	if (unwinding->chains)
		chains_free(unwinding->chains);
}
