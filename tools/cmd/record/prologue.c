/* prologue.c: what a file begins with: the events, the machine, and the tasks that run already. */
#include "capture/binary_cache.h"
#include "cmd/record/naming.h"
#include "cmd/record/run_state.h"
#include "common/memory.h"
#include "common/message.h"
#include "perfdata/write/features.h"

static int list_events(struct run *run)
{
	const struct events *events = run->capture.events;

	run->written = xcalloc(events->count, sizeof(*run->written));
	for (size_t i = 0; i < events->count; i++) {
		const struct open_event *event = &events->items[i];

		if (run->output.is_stream && event->id_count > WRITER_STREAM_MAX_IDS)
			return fail(
				"'%s' has %zu descriptors, and a stream can name only %zu: write "
				"to a file",
				event->name, event->id_count, (size_t)WRITER_STREAM_MAX_IDS);
		run->written[i] = (struct written_event){ event->attr, event->name, event->ids,
							  event->id_count };
	}
	return 0;
}

static bool uses_cache(const struct run *run)
{
	return !run->capture.settings->no_build_ids && !run->options->no_build_id_cache;
}

static int write_head(struct run *run)
{
	const struct events *events = run->capture.events;
	struct writer_opts opts = {
		.fd = run->output.fd,
		.is_stream = run->output.is_stream,
		.is_unsorted = events->plan.has_overwrite,
		.compression_level = (int)run->options->compression_level,
		.events = run->written,
		.event_count = events->count,
	};

	opts.annotator = naming_new(&opts, run->began, uses_cache(run));
	run->writer = writer_new(&opts);

	int status = features_of_tracepoints(run->writer, events->counters);

	if (status)
		return status;
	features_of_machine(run->writer);
	features_of_recording(run->writer, events->counters, run->argv);
	if (run->capture.settings->has_clock)
		features_of_clock(run->writer, run->capture.settings->clock);
	output_set_build_ids(run);
	return writer_begin(run->writer);
}

int prologue_write(struct run *run)
{
	clock_gettime(CLOCK_REALTIME, &run->began);
	capture_describe_kernel(&run->capture);
	if (uses_cache(run))
		cache_vdso_for_perf();

	int error = list_events(run) ?: write_head(run);

	if (!error) {
		writer_thread_connect(run->thread, run->writer);
		error = capture_describe_tasks(&run->capture);
	}
	/* An output that cannot take even this must not cost the earlier recording. */
	return output_fail(run, writer_thread_flush(run->thread) ?: error);
}

int prologue_write_again(struct run *run)
{
	struct bytes *records = &run->capture.synthesizer.records;
	int error = write_head(run) ?: writer_add(run->writer, records->data, records->size) ?: writer_end_round(run->writer);

	records->size = 0;
	return output_fail(run, error);
}
