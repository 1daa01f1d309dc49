/* fields.c: which fields script prints for an event: the defaults, and -F. */
#include "cmd/script/fields.h"

#include "common/memory.h"
#include "common/message.h"
#include "profile/select.h"

#include <strings.h>

#define SHOW_HEAD     (SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME | SHOW_EVENT)
#define SHOW_LOCATION (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO)
#define SHOW_ACCESS                                                                                \
	(SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT | SHOW_PHYS_ADDR |                 \
	 SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE)

static const struct field_row {
	const char *name;
	unsigned int field;
	uint64_t sample_type; /* any of which the samples must hold; 0 if it needs none */
	const char *recorded_by;
} field_rows[] = {
	{ "comm", SHOW_COMM, 0, NULL },
	{ "pid", SHOW_PID, PERF_SAMPLE_TID, NULL },
	{ "tid", SHOW_TID, PERF_SAMPLE_TID, NULL },
	{ "cpu", SHOW_CPU, PERF_SAMPLE_CPU, "--sample-cpu" },
	{ "misc", SHOW_MISC, 0, NULL },
	{ "time", SHOW_TIME, PERF_SAMPLE_TIME, "-T" },
	{ "period", SHOW_PERIOD, 0, NULL },
	{ "event", SHOW_EVENT, 0, NULL },
	{ "trace", SHOW_TRACE, 0, NULL },
	{ "addr", SHOW_ADDR, PERF_SAMPLE_ADDR, "-d" },
	{ "data_src", SHOW_DATA_SRC, PERF_SAMPLE_DATA_SRC, "-d" },
	{ "weight", SHOW_WEIGHT, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "ins_lat", SHOW_INS_LAT, PERF_SAMPLE_WEIGHT_STRUCT, "-W, on a hardware event" },
	{ "retire_lat", SHOW_RETIRE_LAT, PERF_SAMPLE_WEIGHT_STRUCT, "-W, on a hardware event" },
	{ "transaction", SHOW_TRANSACTION, PERF_SAMPLE_TRANSACTION, "--transaction" },
	{ "cgroup", SHOW_CGROUP, PERF_SAMPLE_CGROUP, "--all-cgroups" },
	{ "ip", SHOW_IP, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN, NULL },
	{ "sym", SHOW_SYM, 0, NULL },
	{ "symoff", SHOW_SYMOFF, 0, NULL },
	{ "dso", SHOW_DSO, 0, NULL },
	{ "dsoff", SHOW_DSOFF, 0, NULL },
	{ "srcline", SHOW_SRCLINE, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN, NULL },
	{ "iregs", SHOW_IREGS, PERF_SAMPLE_REGS_INTR, "-I" },
	{ "uregs", SHOW_UREGS, PERF_SAMPLE_REGS_USER, "--user-regs" },
	{ "brstack", SHOW_BRSTACK, PERF_SAMPLE_BRANCH_STACK, "-b or -j" },
	{ "brstacksym", SHOW_BRSTACKSYM, PERF_SAMPLE_BRANCH_STACK, "-b or -j" },
	{ "brstackoff", SHOW_BRSTACKOFF, PERF_SAMPLE_BRANCH_STACK, "-b or -j" },
	{ "bpf-output", SHOW_BPF_OUTPUT, 0, NULL },
	{ "phys_addr", SHOW_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", SHOW_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ "code_page_size", SHOW_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
};

static const char *const unsupported_fields[] = {
	"brcntr",     "brstackdisasm", "brstackinsn", "brstackinsnlen",
	"callindent", "disasm",	       "flags",	      "insn",
	"insnlen",    "ipc",	       "machine_pid", "metric",
	"srccode",    "synth",	       "tod",	      "vcpu",
};

static const char *const class_names[] = {
	[CLASS_HW] = "hw",   [CLASS_SW] = "sw",	      [CLASS_TRACE] = "trace",
	[CLASS_RAW] = "raw", [CLASS_BREAK] = "break",
};

static int refuse_field(const char *name)
{
	struct evspec_diag *diag;

	for (size_t i = 0; i < ARRAY_SIZE(unsupported_fields); i++)
		if (!strcasecmp(name, unsupported_fields[i]))
			return fail_usage("evsel-tool script does not have perf's field '%s'",
					  name);
	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			"-F has no field named '%s'", name);
	for (size_t i = 0; i < ARRAY_SIZE(field_rows); i++)
		evspec_diag_offer(&diag, name, field_rows[i].name);
	return fail_with_diag(diag);
}

static unsigned int field_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(field_rows); i++)
		if (!strcasecmp(name, field_rows[i].name))
			return field_rows[i].field;
	return 0;
}

static bool has_sign(const char *word)
{
	return *word == '+' || *word == '-';
}

static int apply_words(struct field_options *options, enum event_class class,
		       const struct word_list *list)
{
	bool replaces = !list->count || !has_sign(list->words[0]);

	if (replaces) {
		options->classes[class].replaces_defaults = true;
		options->classes[class].added = options->classes[class].removed = 0;
	}
	for (size_t i = 0; i < list->count; i++) {
		const char *word = list->words[i];
		unsigned int field = field_named(word + has_sign(word));

		if (has_sign(word) == replaces)
			return fail_usage("-F takes a list of fields, or one of +field and -field, "
					  "but not both");
		if (!field)
			return refuse_field(word + has_sign(word));
		if (*word == '-') {
			options->classes[class].removed |= field;
			options->classes[class].added &= ~field;
		} else {
			options->classes[class].added |= field;
			options->classes[class].removed &= ~field;
		}
	}
	return 0;
}

static bool is_class(enum event_class class, const char *name, size_t length)
{
	return class < ARRAY_SIZE(class_names) && strlen(class_names[class]) == length &&
	       !strncasecmp(name, class_names[class], length);
}

int fields_parse(struct field_options *options, const char *text)
{
	const char *colon = strchr(text, ':');
	struct word_list list = { 0 };
	bool applied = false;
	int status = 0;

	options->given = true;
	word_list_add(&list, colon ? colon + 1 : text);
	if (!colon && !list.count)
		status = fail_usage("-F needs a field");
	for (enum event_class class = 0; class < CLASSES && !status; class ++) {
		if (!colon || is_class(class, text, colon - text)) {
			status = apply_words(options, class, &list);
			applied = true;
		}
	}
	word_list_release(&list);
	if (!status && !applied)
		return fail_usage("-F takes hw, sw, trace, raw or break before a colon, not '%.*s'",
				  (int)(colon - text), text);
	return status;
}

bool fields_add(const struct field_options *options, unsigned int fields)
{
	for (enum event_class class = 0; class < CLASSES; class ++)
		if (options->classes[class].added & fields)
			return true;
	return false;
}

bool fields_only_add(const struct field_options *options, unsigned int fields)
{
	for (enum event_class class = 0; class < CLASSES; class ++)
		if (options->classes[class].replaces_defaults || options->classes[class].removed ||
		    options->classes[class].added != fields)
			return false;
	return true;
}

static enum event_class class_of(const struct recorded_event *event)
{
	switch (event->attr.type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_HW_CACHE:
		return CLASS_HW;
	case PERF_TYPE_SOFTWARE:
		return CLASS_SW;
	case PERF_TYPE_TRACEPOINT:
		return CLASS_TRACE;
	case PERF_TYPE_RAW:
		return CLASS_RAW;
	case PERF_TYPE_BREAKPOINT:
		return CLASS_BREAK;
	default:
		return CLASS_OTHER;
	}
}

static unsigned int default_fields(enum event_class class, bool with_stacks)
{
	if (class == CLASS_TRACE)
		return SHOW_HEAD | SHOW_TRACE | (with_stacks ? SHOW_LOCATION : 0);
	return SHOW_HEAD | SHOW_LOCATION | SHOW_PERIOD | SHOW_BPF_OUTPUT |
	       (class == CLASS_RAW ? SHOW_ACCESS : 0);
}

static bool holds(const struct recorded_event *event, const struct field_row *row)
{
	return !row->sample_type || event->attr.sample_type & row->sample_type;
}

unsigned int fields_of_event(const struct field_options *options,
			     const struct recorded_event *event, bool with_stacks)
{
	enum event_class class = class_of(event);
	unsigned int fields = options->classes[class].added;

	if (!options->classes[class].replaces_defaults)
		fields |= default_fields(class, with_stacks) & ~options->classes[class].removed;
	for (size_t i = 0; i < ARRAY_SIZE(field_rows); i++)
		if (!holds(event, &field_rows[i]))
			fields &= ~field_rows[i].field;
	if (fields & SHOW_SRCLINE)
		fields |= SHOW_IP;
	return fields & SHOW_DSOFF ? fields | SHOW_DSO : fields;
}

static bool is_asked_in_vain(const struct field_options *options, const struct recording *recording,
			     const struct field_row *row)
{
	bool asked = false;

	for (size_t i = 0; i < recording->event_count; i++) {
		const struct recorded_event *event = recording->events[i];

		if (event_is_dummy(event) ||
		    !(options->classes[class_of(event)].added & row->field))
			continue;
		if (holds(event, row))
			return false;
		asked = true;
	}
	return asked;
}

int fields_check(const struct field_options *options, const struct recording *recording)
{
	for (size_t i = 0; i < ARRAY_SIZE(field_rows); i++) {
		if (is_asked_in_vain(options, recording, &field_rows[i])) {
			fail("the samples of %s do not hold the field '%s'", recording->name,
			     field_rows[i].name);
			if (field_rows[i].recorded_by)
				hint("record with %s", field_rows[i].recorded_by);
			return -1;
		}
	}
	return 0;
}
