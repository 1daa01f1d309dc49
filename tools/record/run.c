/* run.c: one recording, from open events to a finished file. */
#include "record/run.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"
#include "record/census.h"
#include "record/destination.h"
#include "record/features.h"
#include "record/live_line.h"
#include "record/rings.h"
#include "record/synthesize.h"
#include "record/vdso_cache.h"
#include "target/tasks.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <unistd.h>

/* No sample waits in a ring for longer than this. */
#define ROUND_MS	  200
#define SYNTHESIZED_BATCH (256 << 10)

struct run {
	const struct settings *settings;
	struct events *events;
	struct target *target;
	struct spool *spool;
	struct destination output;
	struct rings rings;
	struct writer *writer;
	struct build_ids build_ids;
	struct synthesizer synthesizer;
	struct census census;
};

/* The kernel wakes us at a mark that is fixed when an event is opened, and that must lie well
 * inside the ring. So rings that have to be much smaller than planned need new events. */
static int open_events_and_rings(struct run *run)
{
	struct events *events = run->events;
	struct plan *plan = &events->plan;
	size_t page = getpagesize();

	for (;;) {
		size_t least = run->settings->ring_bytes ? plan->ring_bytes : 2 * plan->watermark;
		int status = events_open(events, run->target);

		if (status)
			return status;

		int error = rings_map(&run->rings, events->sources, events->source_count,
				      plan->ring_bytes, least > page ? least : page);

		if (!error)
			return 0;
		if (error != -EPERM || run->settings->ring_bytes || least <= page)
			return rings_explain(&run->rings, error);
		rings_unmap(&run->rings);
		events_close(events);
		plan_set_ring_size(plan, least / 2);
	}
}

static int check_sizes(const struct run *run)
{
	for (size_t i = 0; i < run->events->count; i++) {
		const struct written_event *event = &run->events->written[i];

		if (run->output.is_stream && event->id_count > WRITER_STREAM_MAX_IDS)
			return fail(
				"'%s' has %zu descriptors, and a stream can name only %zu: write "
				"to a file",
				event->name, event->id_count, WRITER_STREAM_MAX_IDS);
		if (event->wide.attr.sample_stack_user >= run->rings.bytes)
			return fail("a sample of '%s' does not fit a buffer of %zu KiB: raise -m",
				    event->name, run->rings.bytes >> 10);
	}
	return 0;
}

static int fail_to_write(const struct run *run, int error)
{
	return fail("cannot write to %s: %s", run->output.name, strerror(-error));
}

static void set_build_ids(struct run *run)
{
	struct bytes copy = { 0 };

	if (!run->build_ids.feature.size)
		return;
	bytes_add(&copy, run->build_ids.feature.data, run->build_ids.feature.size);
	writer_set_feature(run->writer, PERFDATA_FEATURE_BUILD_ID, &copy);
}

static int write_synthesized(struct run *run)
{
	struct bytes *records = &run->synthesizer.records;
	int error = writer_add(run->writer, records->data, records->size);

	records->size = 0;
	return error;
}

static bool samples_kernel(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (!events->written[i].wide.attr.exclude_kernel)
			return true;
	return false;
}

static void describe_kernel(struct run *run)
{
	struct kernel_layout layout;

	kernel_layout_read(&layout);
	if (!layout.start && samples_kernel(run->events)) {
		warning("the kernel hides its addresses, so its samples will have no symbols");
		hint("run as root, or set kernel.kptr_restrict=0 (it is %ld) and "
		     "kernel.perf_event_paranoid=1",
		     kernel_setting("kptr_restrict", 0));
	}
	if (run->synthesizer.build_ids)
		build_ids_add_system(&run->build_ids, &layout);
	if (run->synthesizer.build_ids && !run->settings->no_build_id_cache)
		cache_vdso_for_perf();
	synthesize_kernel(&run->synthesizer, &layout);
	kernel_layout_clear(&layout);
}

/* The tracker runs by now, so it reports whatever changes while we read. */
static int describe_running_tasks(struct run *run)
{
	struct task_list tasks = { 0 };
	const struct task *task;
	size_t hidden = 0;
	int described = 0;
	int error = evspec_counters_enable(run->events->tracker);

	if (target_is_system_wide(run->target))
		tasks_add_all(&tasks);
	for (size_t i = 0; (task = target_task(run->target, i)); i++)
		tasks_add_thread(&tasks, task->tid);
	for (size_t i = 0; !error && i < tasks.count; i++) {
		task = &tasks.items[i];
		synthesize_name(&run->synthesizer, task);
		if (task->pid != described) {
			int result = synthesize_maps(&run->synthesizer, task);

			hidden += result == -EACCES;
			described = result == -ESRCH ? 0 : task->pid;
		}
		if (run->synthesizer.records.size > SYNTHESIZED_BATCH)
			error = write_synthesized(run);
	}
	if (hidden)
		warning("%zu running processes hide their maps from us, and will have no symbols",
			hidden);
	tasks_clear(&tasks);
	return error;
}

static int begin_file(struct run *run, char **argv)
{
	const struct events *events = run->events;
	struct build_ids *build_ids = run->settings->no_build_ids ? NULL : &run->build_ids;

	run->writer = writer_new(&(struct writer_opts){
		.fd = run->output.fd,
		.is_stream = run->output.is_stream,
		.is_unsorted = events->plan.has_overwrite,
		.compression_level = run->settings->compression_level,
		.events = events->written,
		.event_count = events->count,
	});
	run->synthesizer = (struct synthesizer){
		.sample_type = events->written[0].wide.attr.sample_type,
		.with_data_maps = events->plan.wants_data_maps,
		.build_ids = build_ids,
	};
	census_init(&run->census, run->spool, events, build_ids);

	int status = features_of_tracepoints(run->writer, events);

	if (status)
		return status;
	features_of_machine(run->writer);
	features_of_recording(run->writer, events, argv);
	describe_kernel(run);
	set_build_ids(run);

	int error = writer_begin(run->writer);

	if (!error && !target_is_command(run->target))
		error = describe_running_tasks(run);
	if (!error)
		error = write_synthesized(run);
	spool_connect(run->spool, run->writer);
	return error ? fail_to_write(run, error) : 0;
}

/* After the fork, so that the command does not inherit it, nor does the thread that writes. */
static int raise_priority(int priority)
{
	if (priority && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }))
		return fail("cannot take real-time priority %d: %s", priority, strerror(errno));
	return 0;
}

static int write_round(struct run *run)
{
	int error = rings_drain(&run->rings, census_records, &run->census);

	return error ? error : spool_end_round(run->spool);
}

static bool is_large_enough(const struct run *run)
{
	struct spool_progress progress = spool_progress(run->spool);
	uint64_t max_size = run->settings->max_size;

	if (!max_size || progress.written + progress.waiting < max_size)
		return false;
	/* What waits may yet be compressed. */
	spool_flush(run->spool);
	return spool_progress(run->spool).written >= max_size;
}

static int record_until_end(struct run *run)
{
	const struct census *census = &run->census;
	uint64_t next_tick_ns = 0;
	struct live_line line;
	int error = 0;

	live_line_start(&line);
	while (!error && !is_large_enough(run) &&
	       target_wait(run->target, run->rings.fds, run->rings.count, ROUND_MS) ==
		       TARGET_RUNNING) {
		error = write_round(run);
		live_line_update(&line, census->samples, spool_progress(run->spool).written,
				 census->lost + census->dropped);
		if (monotonic_ns() >= next_tick_ns) {
			next_tick_ns = monotonic_ns() + (uint64_t)NS_PER_MS * ROUND_MS / 2;
			selection_tick(run->events->selection);
		}
	}
	live_line_clear(&line);
	return error;
}

/* The kernel reports a loss ahead of the next record that fits, so never the last one. Its total
 * may also hold samples that it dropped for reasons of its own. */
static int write_unreported_loss(struct run *run)
{
	struct census *census = &run->census;
	uint64_t total = events_lost(run->events);

	if (total <= census->lost)
		return 0;
	if (run->rings.was_full) {
		synthesize_loss(&run->synthesizer, run->events->sources[0].id,
				total - census->lost);
		census->lost = total;
	} else if (total > census->lost + census->dropped) {
		synthesize_drop(&run->synthesizer, total - census->lost - census->dropped);
		census->dropped = total - census->lost;
	}
	return write_synthesized(run);
}

static int finish_file(struct run *run)
{
	struct census *census = &run->census;
	struct bytes times = { 0 };
	int error = rings_drain(&run->rings, census_records, census);

	if (!error)
		error = rings_drain_backward(&run->rings, census_records, census);
	if (!error)
		error = spool_flush(run->spool);
	if (!error)
		error = write_unreported_loss(run);
	if (error)
		return error;
	set_build_ids(run);
	if (census->samples && census->time_word) {
		payload_add_u64(&times, census->first_time);
		payload_add_u64(&times, census->last_time);
		writer_set_feature(run->writer, PERFDATA_FEATURE_SAMPLE_TIME, &times);
	}
	return writer_finish(run->writer);
}

static void report(const struct run *run, bool is_cut_short, int error)
{
	struct size_text size = size_text(writer_size(run->writer));
	uint64_t samples = run->census.samples;

	census_report(&run->census, run->rings.bytes);
	if (error) {
		fail_to_write(run, error);
		if (!run->output.is_stream)
			hint("the file is valid, and holds the %s that fitted", size.text);
		return;
	}
	if (is_cut_short)
		note("stopped at --max-size");
	if (!target_started_ns(run->target))
		warning("the run ended before the delay of -D did");
	note("wrote %" PRIu64 " sample%s (%s) to %s", samples, samples == 1 ? "" : "s", size.text,
	     run->output.name);
}

static int record(struct run *run)
{
	int status = destination_publish(&run->output);
	int error = record_until_end(run);
	bool is_cut_short = is_large_enough(run);

	events_stop(run->events);
	if (!error)
		error = finish_file(run);
	/* After an error too, the writer is ours only once the thread is done with it. */
	spool_flush(run->spool);
	if (is_cut_short)
		target_dismiss_command(run->target);

	int command_status = target_finish(run->target);

	status |= selection_finish(run->events->selection);
	report(run, is_cut_short, error);
	if (error)
		return EXIT_FAILURE;
	return status ? status : command_status;
}

static int start(struct run *run, char **argv)
{
	if (run->output.is_standard_output) {
		target_divert_output(run->target);
		selection_divert_output(run->events->selection);
	}

	int status = open_events_and_rings(run);

	if (status || (status = check_sizes(run)))
		return status;
	events_show_notes(run->events);
	if (verbosity > 0)
		note("%zu descriptors write into %zu buffers of %zu KiB", run->events->source_count,
		     run->rings.count, run->rings.bytes >> 10);
	if ((status = spool_start(run->spool)) ||
	    (status = raise_priority(run->settings->realtime_priority)) ||
	    (status = begin_file(run, argv)))
		return status;
	return target_start(run->target, run->events->counters);
}

int record_run(struct events *events, struct target *target, struct spool *spool, char **argv)
{
	struct run run = { events->plan.settings, events, target, spool, .writer = NULL };
	int status = destination_open(&run.output, run.settings->output);

	if (!status)
		status = start(&run, argv);
	if (!status)
		status = record(&run);

	int error = destination_close(&run.output);

	if (error)
		status = fail("cannot close the recording: %s", strerror(-error));
	census_clear(&run.census);
	build_ids_clear(&run.build_ids);
	free(run.synthesizer.records.data);
	writer_free(run.writer);
	rings_unmap(&run.rings);
	return status;
}
