/* select.c: the options of script and report that select among a recording's samples. */
#include "profile/select.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"
#include "perfdata/read/waits.h"
#include "symbols/short_names.h"

#include <ctype.h>
#include <strings.h>
#include <sys/param.h>

#define WAITING_STATES (1U << THREAD_RUNNABLE | 1U << THREAD_SLEEPING)

static const struct option_row rows[] = {
	{ 'c', "comms", "NAME,...", "only samples of threads with these names" },
	{ SELECTION_OPTION_PID, "pid", "PID,...", "only samples of these processes" },
	{ SELECTION_OPTION_TID, "tid", "TID,...", "only samples of these threads" },
	{ SELECTION_OPTION_DSOS, "dsos", "FILE,...", "only samples taken in these files" },
	{ 'S', "symbols", "NAME,...", "only samples taken in these functions" },
	{ 'C', "cpu", "LIST", "only samples taken on these CPUs" },
	{ SELECTION_OPTION_TIME, "time", "START,STOP", "only samples of this span, in seconds" },
	{ SELECTION_OPTION_STATE, "state", "STATE,...",
	  "only time spent running, sleeping, runnable or waiting" },
	{ 0 },
};

static void add_word(struct word_list *list, const char *start, const char *end)
{
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	if (start < end)
		APPEND(list->words, list->count) = allocated(strndup(start, end - start));
}

void word_list_add(struct word_list *list, const char *text)
{
	const char *start = text;
	int depth = 0;

	for (; *text; text++) {
		size_t length = operator_length(start, text);

		if (length) {
			text += length - 1;
		} else if (strchr("<(", *text)) {
			depth++;
		} else if (strchr(">)", *text) && depth) {
			depth--;
		} else if (*text == ',' && !depth) {
			add_word(list, start, text);
			start = text + 1;
		}
	}
	add_word(list, start, text);
}

void word_list_release(struct word_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->words[i]);
	free(list->words);
}

int word_list_take(struct word_list *list, const char *option, const char *text)
{
	size_t before = list->count;

	word_list_add(list, text);
	return list->count > before ? 0 : fail_usage("%s needs a value", option);
}

static int take_ids(struct map *ids, const char *option, const char *text)
{
	struct word_list list = { 0 };
	int status = word_list_take(&list, option, text);

	for (size_t i = 0; i < list.count && !status; i++) {
		uint64_t id;

		status = option_number(option, list.words[i], 0, INT32_MAX, &id);
		if (!status)
			map_put(ids, id, 0, ids);
	}
	word_list_release(&list);
	return status;
}

/* Reads "12.5", if it is there. */
static const char *parse_seconds(const char *text, uint64_t *ns)
{
	uint64_t seconds = 0, unit = NS_PER_SECOND;

	text += strspn(text, " ");
	if (!isdigit((unsigned char)*text))
		return text;
	for (; isdigit((unsigned char)*text) && seconds < UINT32_MAX / 4; text++)
		seconds = 10 * seconds + (*text - '0');
	*ns = seconds * NS_PER_SECOND;
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text) && unit > 1; text++)
			*ns += (*text - '0') * (unit /= 10);
	return text + strspn(text, " ");
}

static int take_span(struct sample_selection *selection, const char *text)
{
	const char *at = parse_seconds(text, &selection->from);

	selection->has_span = true;
	selection->until = UINT64_MAX;
	if (*at == ',')
		at = parse_seconds(at + 1, &selection->until);
	if (*at || selection->from > selection->until)
		return fail_usage(
			"--time takes START,STOP in seconds as script prints them, not '%s'", text);
	return 0;
}

static int take_cpus(struct sample_selection *selection, const char *text)
{
	struct evspec_diag *diag;

	evspec_cpus_free(selection->cpus);
	selection->cpus = NULL;
	return evspec_cpus_parse(text, &selection->cpus, &diag) ? fail_with_diag(diag) : 0;
}

static int take_states(struct sample_selection *selection, const char *text)
{
	struct word_list list = { 0 };
	int status = word_list_take(&list, "--state", text);

	for (size_t i = 0; i < list.count && !status; i++) {
		int state = 0;

		while (state < THREAD_STATES &&
		       strcasecmp(list.words[i], thread_state_name(state)) != 0)
			state++;
		if (state == THREAD_STATES)
			status = fail_usage(
				"--state takes running, sleeping, runnable or waiting, not '%s'",
				list.words[i]);
		selection->states |= 1U << state;
	}
	if (selection->states >> THREAD_WAITING & 1)
		selection->states |= WAITING_STATES;
	word_list_release(&list);
	return status;
}

int sample_selection_take(void *state, int key, const char *argument)
{
	struct sample_selection *selection = state;

	switch (key) {
	case 'c':
		return word_list_take(&selection->comms, "--comms", argument);
	case SELECTION_OPTION_DSOS:
		return word_list_take(&selection->dsos, "--dsos", argument);
	case 'S':
		return word_list_take(&selection->symbols, "--symbols", argument);
	case SELECTION_OPTION_PID:
		return take_ids(&selection->pids, "--pid", argument);
	case SELECTION_OPTION_TID:
		return take_ids(&selection->tids, "--tid", argument);
	case SELECTION_OPTION_STATE:
		return take_states(selection, argument);
	case 'C':
		return take_cpus(selection, argument);
	default:
		return take_span(selection, argument);
	}
}

struct option_table sample_selection_options(struct sample_selection *selection)
{
	return (struct option_table){ rows, sample_selection_take, selection };
}

void sample_selection_release(struct sample_selection *selection)
{
	word_list_release(&selection->comms);
	word_list_release(&selection->dsos);
	word_list_release(&selection->symbols);
	free(selection->symbol_fits);
	map_clear(&selection->pids, NULL);
	map_clear(&selection->tids, NULL);
	evspec_cpus_free(selection->cpus);
}

int sample_selection_check(const struct sample_selection *selection,
			   const struct recording *recording, const struct recorded_event *event)
{
	if (selection->states && !recording_has_waits(recording)) {
		fail("--state cannot choose: %s holds no waits", recording->name);
		hint("record with --off-cpu");
		return -1;
	}
	if (selection->states & WAITING_STATES && !(selection->states >> THREAD_WAITING & 1) &&
	    event_state(event) == THREAD_WAITING) {
		fail("--state cannot choose: perf does not record why a thread waits");
		hint("--state waiting chooses all its waits");
		return -1;
	}
	if (selection->cpus && !(event->attr.sample_type & PERF_SAMPLE_CPU)) {
		fail("--cpu cannot choose: the samples of %s do not hold their CPU", event->name);
		hint("record with --sample-cpu");
		return -1;
	}
	if (selection->has_span && !(event->attr.sample_type & PERF_SAMPLE_TIME)) {
		fail("--time cannot choose: the samples of %s do not hold their time", event->name);
		return -1;
	}
	return 0;
}

bool sample_selection_spans(const struct sample_selection *selection, const struct sample *sample)
{
	return (!selection->cpus || evspec_cpus_has(selection->cpus, sample->data.cpu)) &&
	       (!selection->has_span ||
		(sample->data.time >= selection->from && sample->data.time <= selection->until));
}

void sample_selection_clip(const struct sample_selection *selection, struct evspec_sample *wait)
{
	uint64_t start = MAX(wait->time - MIN(wait->period, wait->time), selection->from);
	uint64_t end = MIN(wait->time, selection->until);

	if (selection->has_span && wait->time < TIME_OF_SUMMED_WAITS && start < end) {
		wait->time = end;
		wait->period = end - start;
	} else if (selection->has_span && wait->time == selection->from) {
		wait->period = 0;
	}
}

bool word_list_has(const struct word_list *list, const struct name *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->words[i], name->text) || !strcmp(list->words[i], name->shown))
			return true;
	return false;
}

static bool lists_function(const struct sample_selection *selection, const struct name *name)
{
	for (size_t i = 0; i < selection->symbols.count; i++)
		if (function_fit(name, selection->symbols.words[i]) >=
		    (selection->symbol_fits ? selection->symbol_fits[i] : FIT_LAST_PART))
			return true;
	return false;
}

inline bool sample_selection_has_task(const struct sample_selection *selection,
				      const struct name *comm, int32_t pid, int32_t tid)
{
	return (!selection->comms.count || word_list_has(&selection->comms, comm)) &&
	       (!selection->pids.count || map_get(&selection->pids, pid, 0)) &&
	       (!selection->tids.count || map_get(&selection->tids, tid, 0));
}

bool sample_selection_is_by_code(const struct sample_selection *selection)
{
	return selection->dsos.count || selection->symbols.count;
}

bool sample_selection_matches(const struct sample_selection *selection, struct frames *frames,
			      const struct thread *thread, const struct sample *sample)
{
	if (!sample_selection_has_task(selection, thread->comm, sample->data.pid, sample->data.tid))
		return false;
	if (!sample_selection_is_by_code(selection))
		return true;

	struct frame frame = frames_of_ip(frames, thread, &sample->data);

	if (selection->symbols.count &&
	    !(frame.symbol && lists_function(selection, frame.symbol->name)))
		return false;
	return !selection->dsos.count ||
	       (frame.dso && (word_list_has(&selection->dsos, frame.dso->path) ||
			      word_list_has(&selection->dsos, frame.dso->short_name)));
}
