/* target.h: what record and stat watch: a command, running tasks, CPUs or cgroups.
 * Calls that return int show their own errors, and return 0 or the exit status.
 *
 * A run is target_open(), target_start(), target_wait() until it says that the run is over, and
 * target_finish(). Runs may follow each other. */
#ifndef TOOL_TARGET_H
#define TOOL_TARGET_H

#include "common/clock.h"
#include "common/gaps.h"
#include "common/hooks.h"
#include "common/options.h"

#include <evspec/evspec.h>
#include <poll.h>
#include <sys/resource.h>

struct target;
struct task_list;

/* Call it first of all: it remembers the signals and limits that a command is to get. */
struct target *target_new(void);
/* A command that was never started is not run. */
void target_free(struct target *target);

/* -p -t -a -C -G -i -D --control. Its long-only keys start at 768. */
struct option_table target_options(struct target *target);
/* --for-each-cgroup, which only stat has. */
struct option_table target_counting_options(struct target *target);
/* -u, which only record has. */
struct option_table target_sampling_options(struct target *target);
/* The same options as `events`, the table with -e, so that -G knows which events precede it. */
struct option_table target_follow_events(struct target *target, struct option_table events);
/* Ends the options. `command` is the rest of argv, and may be empty. With neither a command nor
 * tasks, the target is the whole system. */
int target_set_command(struct target *target, char **command);
/* Once all events are named: repeats them for each cgroup of --for-each-cgroup. */
void target_repeat_events(struct target *target);
/* As evspec_event_source(), but the same for all those repeats. */
size_t target_spec_of(const struct target *target, const struct evspec_event *event);

/* The processes and threads of -p and -t; 0 past the last. */
int target_named_id(const struct target *target, size_t i);
bool target_has_command(const struct target *target);
bool target_is_system_wide(const struct target *target);
/* Those of -C, or NULL. */
const struct evspec_cpus *target_cpus(const struct target *target);
/* Whether the events follow the command from its exec, rather than running tasks or CPUs. */
bool target_is_command(const struct target *target);
/* Whether -t was given and -p was not. */
bool target_is_threads(const struct target *target);
/* Whether -i or --inherit was given. */
bool target_inherit_is_chosen(const struct target *target);
/* As -i. */
void target_stop_inheriting(struct target *target);
/* Whether the events may be off for some of the run, by -D or --control. */
bool target_is_switched(const struct target *target);
/* Gives the command our standard error as its standard output, which carries our data. */
void target_divert_output(struct target *target);
/* Gives the command a session of its own, without a terminal, all of which ends with the run.
 * `streams` is lent: what is to be its standard input, output and error, or -1 for ours. */
void target_detach_command(struct target *target, const int streams[3]);
/* That session, after target_open(); 0 if there is none. */
pid_t target_command_session(const struct target *target);

/* It must come before target_repeat_events() and target_open(). */
void target_set_hooks(struct target *target, struct event_hooks hooks);
/* Has target_open() call `open` after each evspec_open(), for more events on the same tasks. It
 * returns as evspec_open() does. */
void target_set_tracker(struct target *target,
			int (*open)(void *user, const struct evspec_open_opts *opts,
				    struct evspec_diag **diag),
			void *user);

/* Forks the command, which waits; raises the descriptor limit; adds the target's flags, tasks,
 * CPUs and cgroups to `opts`, lent until the next run; and calls evspec_open(). From here on,
 * SIGINT, SIGTERM and SIGHUP only end the run, and SIGPIPE and SIGXFSZ are ignored.
 * A refusal by evspec_open() is left unshown in *refusal, unless that is NULL; the call may then
 * be repeated with other events. Showing the counters' notes is left to the caller. */
int target_open(struct target *target, const struct evspec_list *list,
		struct evspec_open_opts *opts, struct evspec_counters **counters,
		struct evspec_diag **refusal);
/* Starts the counters (NULL: none), at once or after -D, and lets the command exec. The status is
 * 127 if the command was not found, and 126 if it cannot be run. */
int target_start(struct target *target, struct evspec_counters *counters);

enum target_state { TARGET_RUNNING, TARGET_ENDED, TARGET_INTERRUPTED };

/* Waits as poll() does, but also returns when the run is over, and may return early. */
enum target_state target_wait(struct target *target, struct pollfd *fds, size_t count,
			      int timeout_ms);
/* When the counters were started, by monotonic_ns(); 0 while the delay of -D lasts. */
uint64_t target_started_ns(const struct target *target);
/* Whether --control has stopped all events, and when that last changed. */
bool target_is_paused(const struct target *target, uint64_t *since_ns);
/* What the kernel has made this run's events on tasks miss so far. */
struct gaps target_gaps(const struct target *target);
/* After target_gaps(): whether they have missed the whole command. */
bool target_was_missed(const struct target *target);
/* The run is over by our own choice, so a command that still runs is no failure. */
void target_dismiss_command(struct target *target);
/* Ends the command if it still runs, and waits for it. Returns its exit status (128 + the signal
 * that killed it), or 0 if there is none or it was only there to time tasks that have ended. */
int target_finish(struct target *target);
/* What the command and its children used, after target_finish(); NULL without a command. */
const struct rusage *target_rusage(const struct target *target);
/* Runs the shell command of `option` while no run goes on, and waits for it. */
int target_run_shell(const struct target *target, const char *option, const char *command);

struct task {
	int pid;
	int tid;
	char name[64];
};

/* Before target_open(): the threads of -p are to have their names. */
void target_want_names(struct target *target);
/* The threads that the events were opened on, by process; NULL past the last. */
const struct task *target_task(const struct target *target, size_t i);
/* Adds the threads that a target other than a command has now. */
void target_list_running(const struct target *target, struct task_list *list);
/* The cgroup of an event as the user named it, or NULL. */
const char *target_cgroup_name(const struct target *target, size_t event);

#endif
