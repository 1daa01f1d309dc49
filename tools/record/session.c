/* session.c: one recording, from open events to a finished file. */
#include "record/session.h"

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

/* No sample waits longer than this for the file. */
#define ROUND_MS	  200
#define SYNTHESIZED_BATCH (256 << 10)

struct session {
	const struct settings *settings;
	struct events *events;
	struct target *target;
	struct destination output;
	struct rings rings;
	struct writer *writer;
	struct build_ids build_ids;
	struct synthesizer synthesizer;
	struct census census;
};

/* The kernel wakes us at a mark that is fixed when an event is opened, and that must lie well
 * inside the ring. So rings that have to be much smaller than planned need new events. */
static int open_events_and_rings(struct session *session)
{
	struct events *events = session->events;
	struct plan *plan = &events->plan;
	size_t page = getpagesize();

	for (;;) {
		size_t least =
			session->settings->ring_bytes ? plan->ring_bytes : 2 * plan->watermark;
		int status = events_open(events, session->target);

		if (status)
			return status;

		int error = rings_map(&session->rings, events->sources, events->source_count,
				      plan->ring_bytes, least > page ? least : page);

		if (!error)
			return 0;
		if (error != -EPERM || session->settings->ring_bytes || least <= page)
			return rings_explain(&session->rings, error);
		rings_unmap(&session->rings);
		events_close(events);
		plan_set_ring_size(plan, least / 2);
	}
}

static int check_sizes(const struct session *session)
{
	for (size_t i = 0; i < session->events->count; i++) {
		const struct written_event *event = &session->events->written[i];

		if (session->output.is_stream && event->id_count > WRITER_STREAM_MAX_IDS)
			return fail(
				"'%s' has %zu descriptors, and a stream can name only %zu: write "
				"to a file",
				event->name, event->id_count, WRITER_STREAM_MAX_IDS);
		if (event->wide.attr.sample_stack_user >= session->rings.bytes)
			return fail("a sample of '%s' does not fit a buffer of %zu KiB: raise -m",
				    event->name, session->rings.bytes >> 10);
	}
	return 0;
}

static int fail_to_write(const struct session *session, int error)
{
	return fail("cannot write to %s: %s", session->output.name, strerror(-error));
}

static void set_build_ids(struct session *session)
{
	struct bytes copy = { 0 };

	if (!session->build_ids.feature.size)
		return;
	bytes_add(&copy, session->build_ids.feature.data, session->build_ids.feature.size);
	writer_set_feature(session->writer, PERFDATA_FEATURE_BUILD_ID, &copy);
}

static int write_synthesized(struct session *session)
{
	struct bytes *records = &session->synthesizer.records;
	int error = writer_add(session->writer, records->data, records->size);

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

static void describe_kernel(struct session *session)
{
	struct kernel_layout layout;

	kernel_layout_read(&layout);
	if (!layout.start && samples_kernel(session->events)) {
		warning("the kernel hides its addresses, so its samples will have no symbols");
		hint("run as root, or set kernel.kptr_restrict=0 (it is %ld) and "
		     "kernel.perf_event_paranoid=1",
		     kernel_setting("kptr_restrict", 0));
	}
	if (session->synthesizer.build_ids)
		build_ids_add_system(&session->build_ids, &layout);
	if (session->synthesizer.build_ids && !session->settings->no_build_id_cache)
		cache_vdso_for_perf();
	synthesize_kernel(&session->synthesizer, &layout);
	kernel_layout_clear(&layout);
}

/* The tracker runs by now, so it reports whatever changes while we read. */
static int describe_running_tasks(struct session *session)
{
	struct task_list tasks = { 0 };
	const struct task *task;
	size_t hidden = 0;
	int described = 0;
	int error = evspec_counters_enable(session->events->tracker);

	if (target_is_system_wide(session->target))
		tasks_add_all(&tasks);
	for (size_t i = 0; (task = target_task(session->target, i)); i++)
		tasks_add_thread(&tasks, task->tid);
	for (size_t i = 0; !error && i < tasks.count; i++) {
		task = &tasks.items[i];
		synthesize_name(&session->synthesizer, task);
		if (task->pid != described) {
			int result = synthesize_maps(&session->synthesizer, task);

			hidden += result == -EACCES;
			described = result == -ESRCH ? 0 : task->pid;
		}
		if (session->synthesizer.records.size > SYNTHESIZED_BATCH)
			error = write_synthesized(session);
	}
	if (hidden)
		warning("%zu running processes hide their maps from us, and will have no symbols",
			hidden);
	tasks_clear(&tasks);
	return error;
}

static int begin_file(struct session *session, char **argv)
{
	const struct events *events = session->events;
	struct build_ids *build_ids = session->settings->no_build_ids ? NULL : &session->build_ids;

	session->writer = writer_new(&(struct writer_opts){
		.fd = session->output.fd,
		.is_stream = session->output.is_stream,
		.is_unsorted = events->plan.has_overwrite,
		.compression_level = session->settings->compression_level,
		.events = events->written,
		.event_count = events->count,
	});
	session->synthesizer = (struct synthesizer){
		.sample_type = events->written[0].wide.attr.sample_type,
		.with_data_maps = events->plan.wants_data_maps,
		.build_ids = build_ids,
	};
	census_init(&session->census, session->writer, events, build_ids);

	int status = features_of_tracepoints(session->writer, events);

	if (status)
		return status;
	features_of_machine(session->writer);
	features_of_recording(session->writer, events, argv);
	describe_kernel(session);
	set_build_ids(session);

	int error = writer_begin(session->writer);

	if (!error && !target_is_command(session->target))
		error = describe_running_tasks(session);
	if (!error)
		error = write_synthesized(session);
	return error ? fail_to_write(session, error) : 0;
}

/* After the fork, so that the command does not inherit it. */
static int raise_priority(int priority)
{
	if (priority && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }))
		return fail("cannot take real-time priority %d: %s", priority, strerror(errno));
	return 0;
}

static int write_round(struct session *session)
{
	int error = rings_drain(&session->rings, census_records, &session->census);

	return error ? error : writer_end_round(session->writer);
}

static bool is_large_enough(const struct session *session)
{
	return session->settings->max_size &&
	       writer_size(session->writer) >= session->settings->max_size;
}

static int record_until_end(struct session *session)
{
	const struct census *census = &session->census;
	uint64_t next_tick_ns = 0;
	struct live_line line;
	int error = 0;

	live_line_start(&line);
	while (!error && !is_large_enough(session) &&
	       target_wait(session->target, session->rings.fds, session->rings.count, ROUND_MS) ==
		       TARGET_RUNNING) {
		error = write_round(session);
		live_line_update(&line, census->samples, writer_size(session->writer),
				 census->lost + census->dropped);
		if (monotonic_ns() >= next_tick_ns) {
			next_tick_ns = monotonic_ns() + UINT64_C(1000000) * ROUND_MS / 2;
			selection_tick(session->events->selection);
		}
	}
	live_line_clear(&line);
	return error;
}

/* The kernel reports a loss ahead of the next record that fits, so never the last one. Its total
 * may also hold samples that it dropped for reasons of its own. */
static int write_unreported_loss(struct session *session)
{
	struct census *census = &session->census;
	uint64_t total = events_lost(session->events);

	if (total <= census->lost)
		return 0;
	if (session->rings.was_full) {
		synthesize_loss(&session->synthesizer, session->events->sources[0].id,
				total - census->lost);
		census->lost = total;
	} else if (total > census->lost + census->dropped) {
		synthesize_drop(&session->synthesizer, total - census->lost - census->dropped);
		census->dropped = total - census->lost;
	}
	return write_synthesized(session);
}

static int finish_file(struct session *session)
{
	struct census *census = &session->census;
	struct bytes times = { 0 };
	int error = rings_drain(&session->rings, census_records, census);

	if (!error)
		error = rings_drain_backward(&session->rings, census_records, census);
	if (!error)
		error = write_unreported_loss(session);
	if (error)
		return error;
	set_build_ids(session);
	if (census->samples && census->time_word) {
		payload_add_u64(&times, census->first_time);
		payload_add_u64(&times, census->last_time);
		writer_set_feature(session->writer, PERFDATA_FEATURE_SAMPLE_TIME, &times);
	}
	return writer_finish(session->writer);
}

static void report(const struct session *session, int error)
{
	struct size_text size = size_text(writer_size(session->writer));
	uint64_t samples = session->census.samples;

	census_report(&session->census, session->rings.bytes);
	if (error) {
		fail_to_write(session, error);
		if (!session->output.is_stream)
			hint("the file is valid, and holds the %s that fitted", size.text);
		return;
	}
	if (is_large_enough(session))
		note("stopped at --max-size");
	if (!target_started_ns(session->target))
		warning("the run ended before the delay of -D did");
	note("wrote %" PRIu64 " sample%s (%s) to %s", samples, samples == 1 ? "" : "s", size.text,
	     session->output.name);
}

static int run(struct session *session)
{
	int status = destination_publish(&session->output);
	int error = record_until_end(session);
	bool is_cut_short = is_large_enough(session);

	events_stop(session->events);
	if (!error)
		error = finish_file(session);
	if (is_cut_short)
		target_dismiss_command(session->target);

	int command_status = target_finish(session->target);

	status |= selection_finish(session->events->selection);
	report(session, error);
	if (error)
		return EXIT_FAILURE;
	return status ? status : command_status;
}

static int start(struct session *session, char **argv)
{
	if (session->output.is_standard_output) {
		target_divert_output(session->target);
		selection_divert_output(session->events->selection);
	}

	int status = open_events_and_rings(session);

	if (status || (status = check_sizes(session)))
		return status;
	events_show_notes(session->events);
	if (verbosity > 0)
		note("%zu descriptors write into %zu buffers of %zu KiB",
		     session->events->source_count, session->rings.count,
		     session->rings.bytes >> 10);
	if ((status = raise_priority(session->settings->realtime_priority)) ||
	    (status = begin_file(session, argv)))
		return status;
	return target_start(session->target, session->events->counters);
}

int session_record(struct events *events, struct target *target, char **argv)
{
	struct session session = { events->plan.settings, events, target, .writer = NULL };
	int status = destination_open(&session.output, session.settings->output);

	if (!status)
		status = start(&session, argv);
	if (!status)
		status = run(&session);

	int error = destination_close(&session.output);

	if (error)
		status = fail("cannot close the recording: %s", strerror(-error));
	census_clear(&session.census);
	build_ids_clear(&session.build_ids);
	free(session.synthesizer.records.data);
	writer_free(session.writer);
	rings_unmap(&session.rings);
	return status;
}
