/* live.c: replay records as they come, into a profile for each interval. */
#include "cmd/top/live.h"

#include "cmd/top/naming.h"
#include "common/memory.h"
#include "common/message.h"

static bool is_hidden(const struct top_options *options, const struct sample *sample)
{
	bool in_kernel =
		(sample->data.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;

	return in_kernel ? options->hides_kernel : options->hides_user;
}

static int take_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	struct live *live = state;
	struct frames *frames = live->replay.frames;

	if (is_hidden(live->options, sample))
		return 0;

	/* What a reader of recordings says of missing names does not help here. */
	bool was_muted = messages_mute(true);

	live_names_see_sample(live->naming, &sample->data);
	if (sample_selection_matches(&live->options->chosen, frames, thread, sample))
		profile_add(&live->profile, frames, sample, thread);
	else
		profile_add_unselected(&live->profile, sample);
	messages_mute(was_muted);
	live->samples++;
	return 0;
}

static void begin_interval(struct live *live)
{
	live->profile = (struct profile){ .key_of = live_frame_key, .weight_of = weight_by_period };
	sort_order_apply(&live->options->order, &live->profile, &live->names);
	profile_place_events(&live->profile, live->replay.recording);
	live->samples = 0;
}

static struct recording recording_of(const struct events *events)
{
	struct recording recording = { .name = "the stream of samples" };

	for (size_t i = 0; i < events->count; i++) {
		const struct open_event *event = &events->items[i];

		recording_add_event(
			&recording,
			(struct cursor){ (const char *)event->attr, EVSPEC_ATTR_VIEW_SIZE, false },
			(struct cursor){ (const char *)event->ids,
					 event->id_count * sizeof(uint64_t), false });
		recording.events[i]->name = xstrdup(event->name);
	}
	return recording;
}

static int check_events(const struct live *live)
{
	const struct recording *recording = live->replay.recording;

	for (size_t i = 0; i < recording->event_count; i++) {
		const struct recorded_event *event = recording->events[i];

		if (event->attr.write_backward)
			return fail_usage("'%s' overwrites its samples, so top would see none",
					  event->name);
	}
	return 0;
}

int live_init(struct live *live, const struct top_options *options, const struct events *events)
{
	struct replay *replay = &live->replay;

	*live = (struct live){ .options = options,
			       .handlers = { .sample = take_sample, .state = live } };
	replay_init(replay, &live->names);
	replay->settings = options->symbols;
	clock_gettime(CLOCK_REALTIME, &replay->origin.began);
	replay_attach(replay, reader_new(recording_of(events)));
	replay_start(replay, &live->handlers);
	live->naming = live_names_new(&replay->system);
	live->history = (struct history){ .options = options, .recording = replay->recording };
	begin_interval(live);
	return check_events(live);
}

void live_release(struct live *live)
{
	history_release(&live->history);
	profile_release(&live->profile);
	live_names_free(live->naming);
	replay_release(&live->replay);
	map_clear(&live->names, free);
}

static void see_mappings(struct live *live, const struct bytes *records)
{
	struct raw_record raw = { 0 };
	struct evspec_record map;

	for (size_t at = 0; at < records->size; at += raw.header.size) {
		raw.bytes = records->data + at;
		memcpy(&raw.header, raw.bytes, sizeof(raw.header));
		if (raw.header.type != PERF_RECORD_MMAP2)
			continue;

		const struct recorded_event *event = record_event(live->replay.recording, &raw);

		if (event && record_decode(event, &raw, &map))
			live_names_see_mapping(live->naming, &map);
	}
}

int live_add(struct live *live, const struct batch *batch)
{
	struct reader *reader = live->replay.reader;

	live->gaps = batch->gaps;
	live->reached_ns = batch->end_ns;
	see_mappings(live, &batch->records);
	if (reader_add(reader, batch->records.data, batch->records.size))
		return -1;
	return batch->is_last ? reader_flush(reader) : reader_end_round(reader);
}

void live_end_interval(struct live *live)
{
	struct replay *replay = &live->replay;

	live_names_refresh(live->naming);
	history_add(&live->history, &live->profile, live_names_function, live->naming,
		    live->reached_ns - live->began_ns,
		    gaps_since(&live->gaps, &live->earlier_gaps));
	live->earlier_gaps = gaps_that_pass(&live->gaps);
	live->began_ns = live->reached_ns;

	profile_release(&live->profile);
	frames_free(replay->frames);
	live_names_let_go(live->naming);
	replay->frames = frames_new(&replay->system);
	begin_interval(live);
}
