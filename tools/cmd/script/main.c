/* main.c: evsel-tool script, which prints each sample of a recording. */
#include "cmd/script/records.h"
#include "commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "profile/replay.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#define WRITE_SIZE (64 << 10)

enum {
	OPTION_JSON = OPTION_LONG_ONLY,
	OPTION_NS,
	OPTION_RELTIME,
	OPTION_DELTATIME,
	OPTION_SOURCE_PATHS,
	OPTION_SHOW, /* and one more for each record_group */
};

static const struct option_row rows[] = {
	{ 'F', "fields", "FIELD,...", "the fields to print, or changes such as +pid,-dso" },
	{ OPTION_JSON, "json", NULL, "print each sample as a JSON object on a line" },
	{ 'G', "hide-call-graph", NULL, "leave out stacks" },
	{ OPTION_SOURCE_PATHS, "full-source-path", NULL, "print source files with their folders" },
	{ OPTION_NS, "ns", NULL, "print times to the nanosecond" },
	{ OPTION_RELTIME, "reltime", NULL, "print times since the first sample" },
	{ OPTION_DELTATIME, "deltatime", NULL, "print times since the previous sample" },
	{ OPTION_SHOW + RECORDS_LOST, "show-lost-events", NULL,
	  "print a line where records were lost" },
	{ OPTION_SHOW + RECORDS_TASK, "show-task-events", NULL,
	  "also print forks, exits and new names" },
	{ OPTION_SHOW + RECORDS_MMAP, "show-mmap-events", NULL, "also print mappings" },
	{ OPTION_SHOW + RECORDS_SWITCH, "show-switch-events", NULL, "also print context switches" },
	{ OPTION_SHOW + RECORDS_NAMESPACE, "show-namespace-events", NULL,
	  "also print tasks' namespaces" },
	{ OPTION_SHOW + RECORDS_CGROUP, "show-cgroup-events", NULL, "also print new cgroups" },
	{ OPTION_SHOW + RECORDS_BPF, "show-bpf-events", NULL, "also print loads of BPF programs" },
	{ OPTION_SHOW + RECORDS_TEXT_POKE, "show-text-poke-events", NULL,
	  "also print changes to the kernel's code" },
	{ OPTION_SHOW + RECORDS_ROUND, "show-round-events", NULL,
	  "also print the end of each pass over the buffers" },
	UNSUPPORTED("-a,--all-cpus -d,--debug-mode -D,--dump-raw-trace -g,--gen-script "
		    "-I,--show-info -L,--Latency -l,--list -s,--script -v,--verbose --addr-range "
		    "--addr2line --call-ret-trace --call-trace --demangle-kernel --dlarg "
		    "--dlfilter --dump-unsorted-raw-trace --graph-function "
		    "--guest-code --guestkallsyms --guestmodules --guestmount --guestvmlinux "
		    "--insn-trace --itrace --list-dlfilters --max-blocks --merge-callchains "
		    "--per-event-dump --show-kernel-path --show-on-off-events --stitch-lbr "
		    "--stop-bt --switch-off --switch-on --unwind-style --xed"),
	{ 0 },
};

struct script {
	struct replay replay;
	struct field_options fields;
	bool json, hide_stacks;
	uint64_t record_types; /* that are shown beside the samples */
	uint64_t types_met;
	struct printer printer;
	size_t write_size; /* output is held back until there is this much */
	bool begun;
	size_t name_width;
	struct map layouts; /* by event */
};

static int take_option(void *state, int key, const char *argument)
{
	struct script *script = state;

	switch (key) {
	case 'F':
		return fields_parse(&script->fields, argument);
	case OPTION_JSON:
		script->json = true;
		break;
	case 'G':
		script->hide_stacks = true;
		break;
	case OPTION_SOURCE_PATHS:
		script->printer.source_paths = true;
		break;
	case OPTION_NS:
		script->printer.nanoseconds = true;
		break;
	case OPTION_RELTIME:
		script->printer.time_base = TIME_SINCE_FIRST;
		break;
	case OPTION_DELTATIME:
		script->printer.time_base = TIME_SINCE_PREVIOUS;
		break;
	default:
		script->record_types |= record_group_types(key - OPTION_SHOW);
		break;
	}
	return 0;
}

static void flush(struct script *script)
{
	struct bytes *out = &script->printer.out;

	if (out->size)
		fwrite_unlocked(out->data, 1, out->size, stdout);
	out->size = 0;
}

static int write_out(struct script *script, size_t at_least)
{
	if (script->printer.out.size >= at_least)
		flush(script);
	if (!ferror_unlocked(stdout))
		return 0;
	fail("cannot write to standard output: %s", strerror(errno));
	return -1;
}

/* Not before the first sample, since the pipe form describes its events as it goes. */
static void begin(struct script *script)
{
	if (!script->begun)
		replay_print_header(&script->replay);
	script->begun = true;
}

static int meet_recording(struct script *script)
{
	const struct recording *recording = script->replay.recording;

	for (size_t i = 0; i < recording->event_count; i++)
		script->name_width =
			MAX(script->name_width, strlen(recording->events[i]->name ?: ""));
	register_names_init(&script->printer.registers, origin_arch(&script->replay.origin));
	return fields_check(&script->fields, recording);
}

static struct event_layout layout_of(const struct script *script,
				     const struct recorded_event *event)
{
	bool with_stack = event_has_stacks(event) && !script->hide_stacks;
	unsigned int fields = fields_of_event(&script->fields, event, with_stack);

	return (struct event_layout){ fields, .with_stack = with_stack && fields & SHOW_IP };
}

static int take_event(void *state, const struct recorded_event *event)
{
	struct script *script = state;

	if (!script->layouts.count && meet_recording(script))
		return -1;
	begin(script);

	struct event_layout *layout = xcalloc(1, sizeof(*layout));
	size_t length = strlen(event->name);

	*layout = layout_of(script, event);
	bytes_add_padded(&layout->label, "", 0, MAX(script->name_width, length) - length, ' ');
	bytes_add_printable(&layout->label, event->name);
	bytes_add_text(&layout->label, ": ");
	map_put(&script->layouts, event->index, 0, layout);
	if (event->attr.type == PERF_TYPE_TRACEPOINT && !event->tracepoint)
		warning("the recording lacks the format of %s, so its samples are shown as bytes",
			event->name);
	return 0;
}

static int take_sample(void *state, const struct sample *sample, const struct thread *thread)
{
	struct script *script = state;
	const struct event_layout *layout = map_get(&script->layouts, sample->event->index, 0);

	if (script->json)
		print_json(&script->printer, layout, sample, thread);
	else
		print_text(&script->printer, layout, sample, thread);
	return write_out(script, script->write_size);
}

static void take_record(void *state, const struct replayed_record *record)
{
	struct script *script = state;
	struct event_layout layout = { 0 };

	begin(script);
	script->types_met |= RECORD_BIT(record->decoded->type);
	if (script->json) {
		print_record_json(&script->printer, record);
		return;
	}
	if (record->place.event)
		layout = layout_of(script, record->place.event);
	if (!(record->place.data.fields & PERF_SAMPLE_CPU))
		layout.fields &= ~SHOW_CPU;
	if (!(record->place.data.fields & PERF_SAMPLE_TIME))
		layout.fields &= ~SHOW_TIME;
	print_record_text(&script->printer, &layout, record);
	/* The next sample, or the end, reports a failure. */
	if (script->printer.out.size >= script->write_size)
		flush(script);
}

/* Their absence would otherwise read as "there were none". */
static void note_records_not_kept(const struct script *script)
{
	const struct recording *recording = script->replay.recording;
	bool has_switches = script->types_met & record_group_types(RECORDS_SWITCH);
	bool has_cgroups = script->types_met & record_group_types(RECORDS_CGROUP);

	for (size_t i = 0; i < recording->event_count; i++) {
		has_switches |= recording->events[i]->attr.context_switch;
		has_cgroups |= recording->events[i]->attr.cgroup;
	}
	if (!has_switches && script->record_types & record_group_types(RECORDS_SWITCH))
		note("%s was recorded without context switches; record --switch-events adds them",
		     recording->name);
	if (!has_cgroups && script->record_types & record_group_types(RECORDS_CGROUP))
		note("%s was recorded without cgroups; record --all-cgroups adds them",
		     recording->name);
}

static const char *option_against_json(const struct script *script)
{
	if (script->fields.given && !fields_only_add(&script->fields, SHOW_SRCLINE))
		return "-F";
	if (script->printer.time_base != TIME_ABSOLUTE)
		return script->printer.time_base == TIME_SINCE_FIRST ? "--reltime" : "--deltatime";
	return script->replay.header ? "--header" : NULL;
}

static int run(struct script *script)
{
	const struct replay_handlers handlers = { .event = take_event,
						  .sample = take_sample,
						  .record = take_record,
						  .record_types = script->record_types,
						  .state = script };
	bool on_terminal = isatty(STDOUT_FILENO);

	if (script->json && option_against_json(script))
		return fail_usage("%s changes the text layout, and does not go with --json",
				  option_against_json(script));

	if (fields_add(&script->fields, SHOW_SRCLINE))
		script->replay.settings.detail = DETAIL_LINES;

	int status = replay_open(&script->replay, true);

	if (status)
		return status;
	if (script->replay.header_only)
		return replay_header_only(&script->replay);
	script->printer.frames = script->replay.frames;
	/* From a pipe, samples may come live, and messages should fall between the right lines. */
	if (!on_terminal && script->replay.recording->written.tv_sec)
		script->write_size = WRITE_SIZE;
	status = replay_run(&script->replay, &handlers, !on_terminal);
	if (!status)
		begin(script);
	if ((!status || !ferror(stdout)) && write_out(script, 0))
		return EXIT_FAILURE;
	if (!status)
		note_records_not_kept(script);
	return status;
}

static void free_layout(void *value)
{
	struct event_layout *layout = value;

	free(layout->label.data);
	free(layout);
}

int cmd_script(int argc, char **argv)
{
	struct script script = { 0 };
	struct map names = { 0 };
	int status;

	replay_init(&script.replay, &names);
	if (replay_parse(&script.replay, (struct option_table){ rows, take_option, &script }, argc,
			 argv, &status))
		status = run(&script);
	map_clear(&script.layouts, free_layout);
	free(script.printer.out.data);
	replay_release(&script.replay);
	map_clear(&names, free);
	return status;
}
