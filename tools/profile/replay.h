/* replay.h: what script and report share: their common options, and a walk over the selected
 * samples of a recording, each with the machine as it was at that moment. */
#ifndef TOOL_PROFILE_REPLAY_H
#define TOOL_PROFILE_REPLAY_H

#include "perfdata/read/reader.h"
#include "profile/select.h"

/* A record that is no sample, after it has taken effect. */
struct replayed_record {
	const struct evspec_record *decoded;
	struct cursor body;	     /* what follows its header */
	struct sample place;	     /* what ran where; the end of a round has no event */
	const struct thread *thread; /* the task that it is about, or else the one that ran */
};

/* The kernel's types are small numbers. The end of a round takes the bit that none has. */
#define RECORD_BIT(type) (UINT64_C(1) << ((type) == PERFDATA_RECORD_FINISHED_ROUND ? 0 : (type)))

/* They return 0, or -1 to stop after showing an error. Only `sample` must be there. */
struct replay_handlers {
	/* Before an event's first sample. */
	int (*event)(void *state, const struct recorded_event *event);
	int (*sample)(void *state, const struct sample *sample, const struct thread *thread);
	/* For a sample within the selected time and CPUs that other options leave out. */
	void (*unselected)(void *state, const struct sample *sample);
	/* For the selected records whose RECORD_BIT() is in `record_types`. */
	void (*record)(void *state, const struct replayed_record *record);
	uint64_t record_types;
	void *state;
};

struct replay {
	struct map *names;
	const char *path;
	struct symbol_settings settings;
	struct sample_selection selection;
	enum { INLINES_UNSAID, INLINES_ON, INLINES_OFF } inline_option;
	bool header, header_only, no_pager;
	/* Once it is open: */
	struct reader *reader;
	const struct recording *recording;
	struct origin origin;
	size_t files_met; /* of the recording's, which the origin has */
	size_t names_met; /* bytes of the recording's, which the system has */
	struct system system;
	struct frames *frames;
	const struct replay_handlers *handlers;
	struct map events_met;
	struct map functions_met; /* under --symbols, the names of those that have samples */
	bool has_looked_ahead;
};

/* The replay must stay where it is. Names of threads, files and functions go into `names`, which
 * outlives it; replays that share it can compare them by address. */
void replay_init(struct replay *replay, struct map *names);
void replay_release(struct replay *replay);

/* Reads the command line with the common options added to the command's own. Returns as
 * options_parse() does. */
bool replay_parse(struct replay *replay, struct option_table own, int argc, char **argv,
		  int *status);
/* The same for a command that takes other words, which it leaves from argv[optind] on. */
bool replay_parse_with_words(struct replay *replay, struct option_table own, const char *usage,
			     int argc, char **argv, int *status);
/* Those of them that say how names are found and shown, for a command that has no use for all. */
struct option_table replay_symbol_options(struct replay *replay);

/* For output that people read. On a terminal it makes names short and calls pager_prepare(), as far
 * as the options allow. Returns the columns that rows should be cut to, or 0. */
size_t replay_use_terminal(struct replay *replay);

/* These return the exit status. `inlines` is the default of --inline. */
int replay_open(struct replay *replay, bool inlines);
int replay_run(struct replay *replay, const struct replay_handlers *handlers, bool show_progress);
/* Takes the place of replay_run() under --header-only. */
int replay_header_only(struct replay *replay);

/* For records in memory, these take the place of replay_open() and replay_run(). The replay takes
 * over the reader, and the handlers get what is then added to that. */
void replay_attach(struct replay *replay, struct reader *reader);
void replay_start(struct replay *replay, const struct replay_handlers *handlers);

/* Writes to standard output, if --header was given. */
void replay_print_header(const struct replay *replay);

#endif
