/* select.h: the options of script and report that select among a recording's samples. */
#ifndef TOOL_PROFILE_SELECT_H
#define TOOL_PROFILE_SELECT_H

#include "common/options.h"
#include "perfdata/read/sample.h"
#include "symbols/frames.h"
#include "symbols/spellings.h"

#include <evspec/cpus.h>

struct word_list {
	char **words;
	size_t count;
};

/* Zeros select every sample. */
struct sample_selection {
	struct word_list comms, dsos, symbols;
	enum fit
		*symbol_fits; /* how well each of `symbols` must fit; NULL if a last part will do */
	struct map pids, tids;
	struct evspec_cpus *cpus;
	unsigned int states; /* a bit for each enum thread_state */
	bool has_span;
	uint64_t from, until;
};

enum {
	SELECTION_OPTION_DSOS = OPTION_LONG_ONLY,
	SELECTION_OPTION_PID,
	SELECTION_OPTION_TID,
	SELECTION_OPTION_TIME,
	SELECTION_OPTION_STATE
};

struct option_table sample_selection_options(struct sample_selection *selection);
/* For a command that has its own short form of an option. Returns as a table's `take` does. */
int sample_selection_take(void *state, int key, const char *argument);
void sample_selection_release(struct sample_selection *selection);

/* Shows an error and returns -1 if the event's samples lack what they would be selected by. */
int sample_selection_check(const struct sample_selection *selection,
			   const struct recording *recording, const struct recorded_event *event);

/* By time and CPU, which narrow the recording itself. */
bool sample_selection_spans(const struct sample_selection *selection, const struct sample *sample);
/* Cuts a wait down to its part within the span of time, if it has one. */
void sample_selection_clip(const struct sample_selection *selection, struct evspec_sample *wait);
bool sample_selection_has_task(const struct sample_selection *selection, const struct name *comm,
			       int32_t pid, int32_t tid);
/* Whether a sample's own file or function decides, so that totals lack what callees took. */
bool sample_selection_is_by_code(const struct sample_selection *selection);
#define PARTIAL_TOTAL "Total*"
#define PARTIAL_TOTAL_LEGEND                                                                       \
	PARTIAL_TOTAL " is of the chosen samples only, not a function's whole total"
/* By thread, file and function. */
bool sample_selection_matches(const struct sample_selection *selection, struct frames *frames,
			      const struct thread *thread, const struct sample *sample);

/* Adds the words of "a, b,c". A comma inside <> or () is part of a C++ name, but "operator<" opens
 * no list. */
void word_list_add(struct word_list *list, const char *text);
/* The same for the value of an option. Shows an error and returns the exit status if it has none.
 */
int word_list_take(struct word_list *list, const char *option, const char *text);
bool word_list_has(const struct word_list *list, const struct name *name);
void word_list_release(struct word_list *list);

#endif
