/* drain.c: move the rings' records to the sink, with a record for any loss left unreported. */
#include "capture/capture.h"
#include "capture/relayed.h"

#include <stdlib.h>
#include <sys/param.h>

/* While more than this waits to be unwound, the stacks of waits are dropped. */
#define STACK_BACKLOG_BYTES (16 << 20)

static bool were_full(struct capture *capture, struct evspec_rings *rings)
{
	size_t under_half = evspec_rings_bytes(rings) / 2 - 1;
	bool was_full = evspec_rings_were_full(rings, MIN(under_half, UINT16_MAX));

	capture->was_ring_full |= was_full;
	return was_full;
}

/* Follows each run of records, whose ring can have lost none before the last of them. The kernel's
 * own record of a loss comes too late: by then, another CPU's may have ended a wait that never was.
 */
static void watch_for_lost_switches(struct capture *capture)
{
	if (!were_full(capture, capture->switch_rings))
		return;

	uint64_t lost = evspec_rings_lost(capture->switch_rings);

	if (lost > capture->lost_switches ||
	    !(capture->events->plan.read_format & READ_FORMAT_LOST))
		off_cpu_note_loss(capture->off_cpu, capture->unwinding.last_time);
	capture->lost_switches = lost;
}

static int take_stacks(void *user, const void *records, size_t size)
{
	struct capture *capture = user;
	const struct perf_event_header *header;
	int error = 0;

	for (size_t at = 0; !error && at < size; at += header->size) {
		header = (const struct perf_event_header *)((const char *)records + at);
		if (header->type == PERF_RECORD_SAMPLE &&
		    capture->unwinding.held_bytes < STACK_BACKLOG_BYTES)
			error = sink_add(&capture->first, (const char *)header, header->size);
	}
	return error;
}

static int take(void *user, const void *records, size_t size)
{
	struct capture *capture = user;

	records = late_ids_apply(&capture->events->late_ids, records, size);
	records = relayed_complete(&capture->relayed, capture->events, records, size);
	return sink_add(&capture->first, records, size);
}

static int take_switches(void *user, const void *records, size_t size)
{
	watch_for_lost_switches(user);
	return take(user, records, size);
}

static int empty_rings(void *state)
{
	struct capture *capture = state;
	int error = evspec_rings_drain(capture->rings, take, capture);

	if (!error && capture->switch_rings) {
		error = evspec_rings_drain(capture->switch_rings, take_switches, capture);
		watch_for_lost_switches(capture);
	}
	if (!error && capture->stack_rings)
		error = evspec_rings_drain(capture->stack_rings, take_stacks, capture);
	return error;
}

int capture_drain(struct capture *capture)
{
	off_cpu_begin_round(capture->off_cpu);

	int error =
		empty_rings(capture) ?: unwinding_flush(&capture->unwinding, empty_rings, capture);

	return error ? error : off_cpu_advance(capture->off_cpu);
}

int capture_round(struct capture *capture)
{
	return capture_drain(capture) ?: capture->sink.end_round(capture->sink.state);
}

int capture_drain_backward(struct capture *capture)
{
	return evspec_rings_drain_backward(capture->rings, take, capture);
}

int capture_add_synthesized(struct capture *capture, struct synthesizer *from)
{
	size_t size = from->records.size;

	from->records.size = 0;
	unwinding_follow(&capture->unwinding, from->records.data, size);
	return size ? sink_add(&capture->sink, from->records.data, size) : 0;
}

/* The kernel reports a loss ahead of the next record that fits, so never the last one. Its total
 * may also hold samples that it dropped for reasons of its own. */
static int add_unreported_loss(struct capture *capture)
{
	struct record_stats *stats = &capture->stats;
	struct synthesizer own = { .sample_type = capture->synthesizer.sample_type };
	uint64_t total = evspec_rings_lost(capture->rings);

	if (capture->switch_rings)
		total += evspec_rings_lost(capture->switch_rings);
	were_full(capture, capture->rings);
	if (total <= stats->lost)
		return 0;
	if (capture->was_ring_full) {
		synthesize_loss(&own, capture->events->descriptors[0].id, total - stats->lost);
		stats->lost_ahead += total - stats->lost;
		stats->lost = total;
	} else if (total > stats->lost + stats->dropped) {
		synthesize_drop(&own, total - stats->lost - stats->dropped);
		stats->dropped = total - stats->lost;
	}

	int error = capture_add_synthesized(capture, &own);

	free(own.records.data);
	return error;
}

int capture_drain_rest(struct capture *capture)
{
	return capture_drain(capture) ?: off_cpu_flush(capture->off_cpu) ?: add_unreported_loss(capture);
}
