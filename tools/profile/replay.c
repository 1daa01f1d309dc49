/* replay.c: the walk over a recording, with the machine as it was at each sample. */
#include "profile/replay.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "perfdata/read/default_path.h"
#include "perfdata/read/waits.h"
#include "profile/function_words.h"
#include "symbols/lines.h"
#include "tracepoints/formats.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

void replay_attach(struct replay *replay, struct reader *reader)
{
	replay->reader = reader;
	replay->recording = reader_recording(reader);
	system_init(&replay->system, &replay->origin, &replay->settings, replay->names);
	replay->frames = frames_new(&replay->system);
}

int replay_open(struct replay *replay, bool inlines)
{
	if (!replay->path)
		replay->path = default_recording_path();
	if (!strcmp(replay->path, "-") && isatty(STDIN_FILENO))
		return fail_usage("-i - reads a recording from a pipe, not from a terminal");
	replay->settings.inlines =
		replay->inline_option ? replay->inline_option == INLINES_ON : inlines;
	replay->settings.inlines_in_chains =
		replay->settings.inlines &&
		(replay->inline_option || replay->settings.detail == DETAIL_LINES);
	function_words_prepare(&replay->selection.symbols, &replay->settings);

	struct reader *reader = reader_open(replay->path);

	if (!reader)
		return EXIT_FAILURE;
	replay_attach(replay, reader);
	return 0;
}

/* The pipe form may say more of its origin at any time. */
static inline __attribute__((always_inline)) void update_origin(struct replay *replay)
{
	const struct recording *recording = replay->recording;
	struct origin *origin = &replay->origin;

	origin->arch = recording->arch;
	origin->kernel_release = recording->kernel_release;
	origin->written = recording->written;
	origin->seconds = recording->seconds;
	for (; replay->files_met < recording->file_count; replay->files_met++) {
		const struct recorded_file *file = &recording->files[replay->files_met];

		origin_add_build_id(origin, name_of(replay->names, file->path), file->build_id,
				    file->kernel);
	}
	while (replay->names_met < recording->names.size) {
		struct cursor rest = { recording->names.data + replay->names_met,
				       recording->names.size - replay->names_met, false };

		stored_read(&replay->system.stored, &replay->system.dsos,
			    cursor_part(&rest, cursor_u32(&rest)));
		replay->names_met = recording->names.size - rest.left;
	}
}

static const char *name_kernel_address(void *frames, uint64_t address, uint64_t *start)
{
	struct frame frame = frames_of_kernel(frames, address);

	*start = address - frame.offset;
	return frame.symbol ? frame.symbol->name->text : NULL;
}

static int meet_event(struct replay *replay, const struct recorded_event *event)
{
	const struct replay_handlers *handlers = replay->handlers;

	map_put(&replay->events_met, event->index, 0, replay);
	if (event->tracepoint)
		tracepoints_set_namer(replay->recording->tracepoints, name_kernel_address,
				      replay->frames);
	if (sample_selection_check(&replay->selection, replay->recording, event))
		return -1;
	return handlers->event ? handlers->event(handlers->state, event) : 0;
}

/* Some versions of perf swap the two ids of a long wait. */
static void correct_ids(const struct tasks *tasks, struct evspec_sample *wait)
{
	const struct thread *other = map_get(&tasks->threads, wait->pid, 0);

	if (other && other->process->pid == wait->tid) {
		wait->pid = other->process->pid;
		wait->tid = other->tid;
	}
}

/* The name of the sample's function, unless it has none or was met before. */
static const struct name *meet_function(struct replay *replay, const struct sample *sample,
					const struct thread *thread)
{
	const struct symbol *symbol = frames_of_ip(replay->frames, thread, &sample->data).symbol;

	if (!symbol || map_get(&replay->functions_met, 0, (uintptr_t)symbol->name))
		return NULL;
	map_put(&replay->functions_met, 0, (uintptr_t)symbol->name, (void *)symbol->name);
	return symbol->name;
}

struct scout {
	struct replay replay;
	struct sample_selection *selection;
};

/* Stops once no word can fit better. */
static int scout_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	struct scout *scout = state;
	const struct name *name = meet_function(&scout->replay, sample, thread);
	enum fit *fits = scout->selection->symbol_fits, worst = FIT_NAME;

	for (size_t i = 0; name && i < scout->selection->symbols.count; i++) {
		enum fit fit = function_fit(name, scout->selection->symbols.words[i]);

		fits[i] = MAX(fits[i], fit);
		worst = MIN(worst, fits[i]);
	}
	return name && worst == FIT_NAME ? -1 : 0;
}

/* "read" means "file::read" only if no sample is in "read" itself, which later ones may be. A pipe
 * cannot be read twice, so there only whole names count. */
static void look_ahead(struct replay *replay)
{
	struct scout scout = { .selection = &replay->selection };
	const struct replay_handlers handlers = { .sample = scout_sample, .state = &scout };
	struct map names = { 0 };
	struct stat status;

	replay->has_looked_ahead = true;
	if (!strcmp(replay->path, "-") || stat(replay->path, &status) || S_ISFIFO(status.st_mode))
		return;

	bool was_muted = messages_mute(true);

	for (size_t i = 0; i < replay->selection.symbols.count; i++)
		replay->selection.symbol_fits[i] = FIT_LAST_PART;
	replay_init(&scout.replay, &names);
	scout.replay.path = replay->path;
	scout.replay.settings = replay->settings;
	if (!replay_open(&scout.replay, false))
		replay_run(&scout.replay, &handlers, false);
	replay_release(&scout.replay);
	map_clear(&names, free);
	messages_mute(was_muted);
}

static void settle_symbols(struct replay *replay, const struct name *function)
{
	const struct word_list *words = &replay->selection.symbols;

	for (size_t i = 0; function && !replay->has_looked_ahead && i < words->count; i++) {
		enum fit fit = function_fit(function, words->words[i]);

		if (fit >= FIT_LAST_PART && fit < FIT_NAME)
			look_ahead(replay);
	}
}

static int take_sample(void *state, const struct sample *recorded)
{
	struct replay *replay = state;
	const struct sample *sample = recorded;
	struct sample wait;

	if (event_is_measured(recorded->event)) {
		wait = *recorded;
		correct_ids(&replay->system.tasks, &wait.data);
		sample_selection_clip(&replay->selection, &wait.data);
		sample = &wait;
	}

	const struct replay_handlers *handlers = replay->handlers;
	const struct thread *thread =
		tasks_thread(&replay->system.tasks, sample->data.pid, sample->data.tid);

	update_origin(replay);
	if (!map_get(&replay->events_met, sample->event->index, 0) &&
	    meet_event(replay, sample->event))
		return -1;
	if ((sample->data.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		process_runs(thread->process);
	if (replay->selection.symbols.count)
		settle_symbols(replay, meet_function(replay, sample, thread));
	if (!sample_selection_spans(&replay->selection, sample) ||
	    (replay->selection.states &&
	     !(replay->selection.states >> event_state(sample->event) & 1)))
		return 0;
	if (sample_selection_matches(&replay->selection, replay->frames, thread, sample))
		return handlers->sample(handlers->state, sample, thread);
	if (handlers->unselected)
		handlers->unselected(handlers->state, sample);
	return 0;
}

static struct sample place_of(const struct recorded_event *event,
			      const struct evspec_record *record)
{
	const struct evspec_sample_id *id = &record->sample_id;
	uint64_t fields = event->attr.sample_id_all ? event->attr.sample_type : 0;
	bool has_task = fields & PERF_SAMPLE_TID;

	return (struct sample){ event,
				{ .fields = fields | (record->tid != -1 ? PERF_SAMPLE_TID : 0),
				  .misc = record->misc,
				  .pid = has_task ? id->pid : record->pid,
				  .tid = has_task ? id->tid : record->tid,
				  .cpu = id->cpu,
				  .time = id->time } };
}

static const struct thread *subject_of(struct tasks *tasks, const struct replayed_record *record)
{
	int32_t task[2] = { record->decoded->pid, record->decoded->tid };
	struct cursor body = record->body;

	if (record->decoded->type == PERF_RECORD_NAMESPACES)
		cursor_copy(&body, task, sizeof(task));
	if (task[1] > 0)
		return tasks_thread(tasks, task[0], task[1]);
	return tasks_thread(tasks, record->place.data.pid, record->place.data.tid);
}

/* What was lost may be any task's, and a fork is its parent's too. */
static bool is_of_selected_task(struct replay *replay, const struct evspec_record *record,
				const struct thread *thread)
{
	const struct sample_selection *selection = &replay->selection;

	return record->type == PERF_RECORD_LOST ||
	       sample_selection_has_task(selection, thread->comm, thread->process->pid,
					 thread->tid) ||
	       (record->type == PERF_RECORD_FORK &&
		sample_selection_has_task(selection, thread->comm, record->other_pid,
					  record->other_tid));
}

static void show_record(struct replay *replay, const struct recorded_event *event,
			const struct evspec_record *record)
{
	struct replayed_record shown = { .decoded = record };

	if (event) {
		shown.body = reader_record_body(replay->reader);
		shown.place = place_of(event, record);
		shown.thread = subject_of(&replay->system.tasks, &shown);
		if (!sample_selection_spans(&replay->selection, &shown.place) ||
		    !is_of_selected_task(replay, record, shown.thread))
			return;
	}
	update_origin(replay);
	replay->handlers->record(replay->handlers->state, &shown);
}

/* perf writes most waits after the exits of all their threads. */
static bool has_late_waits(const struct recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++)
		if (event_state(recording->events[i]) == THREAD_WAITING)
			return true;
	return false;
}

static void take_record(void *state, const struct recorded_event *event,
			const struct evspec_record *record)
{
	struct replay *replay = state;
	bool has_bit = !event || (record->type && record->type < 64);

	if (record->type != PERF_RECORD_EXIT || !has_late_waits(replay->recording))
		system_update(&replay->system, record);
	if (has_bit && replay->handlers->record_types & RECORD_BIT(record->type))
		show_record(replay, event, record);
}

void replay_start(struct replay *replay, const struct replay_handlers *handlers)
{
	replay->handlers = handlers;
	if (handlers->record_types & RECORD_BIT(PERFDATA_RECORD_FINISHED_ROUND))
		reader_hand_over_rounds(replay->reader);
	reader_start(replay->reader, (struct reader_handlers){ take_sample, take_record, replay });
}

int replay_run(struct replay *replay, const struct replay_handlers *handlers, bool show_progress)
{
	struct sample_selection *selection = &replay->selection;
	size_t count = 0;

	while (count < selection->symbols.count)
		APPEND(selection->symbol_fits, count) = FIT_NAME;
	replay_start(replay, handlers);
	if (reader_run(replay->reader, show_progress))
		return EXIT_FAILURE;
	for (size_t i = 0; i < count && replay->events_met.count && !replay->header_only; i++)
		if (best_function_fit(&replay->functions_met, selection->symbols.words[i]) <
		    selection->symbol_fits[i])
			note_unsampled_function(&replay->functions_met, selection->symbols.words[i],
						"report --callers also searches the stacks");
	lines_explain(&replay->system.dsos);
	return 0;
}

static void print_header_line(const char *label, const char *value)
{
	if (value)
		print_safely("# %s%s\n", label, value);
}

void replay_print_header(const struct replay *replay)
{
	const struct recording *recording = replay->recording;

	if (!replay->header)
		return;
	puts("# ========");
	print_header_line("hostname : ", recording->host_name);
	print_header_line("os release : ", recording->kernel_release);
	print_header_line("arch : ", recording->arch);
	print_header_line("cmdline : ", recording->command_line);
	for (size_t i = 0; i < recording->event_count; i++)
		print_header_line("event : name = ", recording->events[i]->name);
	puts("# ========\n#");
}

static int skip_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	(void)state, (void)sample, (void)thread;
	return 0;
}

int replay_header_only(struct replay *replay)
{
	static const struct replay_handlers handlers = { .sample = skip_sample };
	/* The pipe form describes itself among its records. */
	int status = replay->recording->event_count ? 0 : replay_run(replay, &handlers, true);

	if (!status)
		replay_print_header(replay);
	return status;
}

void replay_release(struct replay *replay)
{
	if (replay->reader) {
		frames_free(replay->frames);
		system_release(&replay->system);
		reader_close(replay->reader);
	}
	origin_release(&replay->origin);
	map_clear(&replay->events_met, NULL);
	map_clear(&replay->functions_met, NULL);
	sample_selection_release(&replay->selection);
}
