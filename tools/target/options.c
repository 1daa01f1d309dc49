/* options.c: the options that choose a target, and what they add up to. */
#include "common/memory.h"
#include "common/message.h"
#include "target/state.h"
#include "target/user.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { KEY_INHERIT = OPTION_LONG_ONLY, KEY_CONTROL, KEY_FOR_EACH_CGROUP };

static const struct option_row rows[] = {
	{ 'p', "pid", "PID,...", "watch running processes, with all their threads" },
	{ 't', "tid", "TID,...", "watch running threads" },
	{ 'a', "all-cpus", NULL, "watch every task on every CPU" },
	{ 'C', "cpu", "LIST", "watch these CPUs, such as 0,2-3" },
	{ 'G', "cgroup", "NAME,...", "confine the events before it to cgroups" },
	{ 'i', "no-inherit", NULL, "do not follow new threads and children" },
	{ KEY_INHERIT, "inherit", NULL, "follow them" },
	{ 'D', "delay", "MS", "start the events this many milliseconds late; -1: stopped" },
	{ KEY_CONTROL, "control", "CHANNEL", "take commands from fifo:CTL[,ACK] or fd:CTL[,ACK]" },
	{ 0 },
};

static const struct option_row counting_rows[] = {
	{ KEY_FOR_EACH_CGROUP, "for-each-cgroup", "NAME,...",
	  "count all events in each of these cgroups; patterns too" },
	{ 0 },
};

static const struct option_row sampling_rows[] = {
	{ 'u', "uid", "USER", "watch the running processes of this user" },
	{ 0 },
};

struct target *target_new(void)
{
	struct target *target = xcalloc(1, sizeof(*target));

	workload_init(&target->workload);
	return target;
}

void target_free(struct target *target)
{
	if (!target)
		return;
	workload_end(&target->workload);
	for (size_t i = 0; i < target->named_count; i++)
		if (target->named[i].watch >= 0)
			close(target->named[i].watch);
	free(target->named);
	free(target->processes);
	free(target->threads);
	evspec_cpus_free(target->cpus);
	cgroups_clear(&target->cgroups);
	tasks_clear(&target->tasks);
	free(target->tids);
	exec_watch_free(target->exec_watch);
	free(target->fds);
	control_close(target->control);
	free(target);
}

/* White space separates too, so that -p "$(pgrep name)" works. */
static int take_tasks(struct target *target, const char *text, bool whole_process)
{
	const char *option = whole_process ? "-p" : "-t";
	char *copy = xstrdup(text), *rest = copy;
	size_t before = target->named_count;
	int status = 0;
	uint64_t id;

	for (const char *word; !status && (word = strsep(&rest, ", \t\r\n"));)
		if (*word && !(status = option_number(option, word, 1, INT_MAX, &id)))
			APPEND(target->named, target->named_count) =
				(struct named_task){ (int)id, whole_process, -1 };
	free(copy);
	if (!status && target->named_count == before)
		return fail_usage("%s needs at least one number", option);
	return status;
}

static int take_cpus(struct target *target, const char *text)
{
	struct evspec_diag *diag;

	evspec_cpus_free(target->cpus);
	target->cpus = NULL;
	if (evspec_cpus_parse(text, &target->cpus, &diag))
		return fail_with_diag(diag);
	return evspec_cpus_count(target->cpus) ? 0 : fail_usage("-C needs at least one CPU");
}

static int take_delay(struct target *target, const char *text)
{
	uint64_t delay = 0;

	target->starts_disabled = !strcmp(text, "-1");

	int status = target->starts_disabled ? 0 : option_number("-D", text, 0, INT_MAX, &delay);

	if (!status)
		target->delay_ms = delay;
	return status;
}

static int take_cgroups(struct target *target, const char *text, bool is_for_each)
{
	if (target->cgroups.name_count && target->cgroups.is_for_each != is_for_each)
		return fail_usage("--for-each-cgroup cannot go with -G");
	if (is_for_each)
		return cgroups_add_each(&target->cgroups, text);
	cgroups_add(&target->cgroups, text, target->spec_count);
	return 0;
}

static int take(void *state, int key, const char *argument)
{
	struct target *target = state;

	switch (key) {
	case 'p':
	case 't':
		return take_tasks(target, argument, key == 'p');
	case 'u':
		target->has_user = true;
		return user_parse(argument, &target->user);
	case 'a':
		target->all_cpus = true;
		return 0;
	case 'C':
		return take_cpus(target, argument);
	case 'G':
	case KEY_FOR_EACH_CGROUP:
		return take_cgroups(target, argument, key != 'G');
	case 'D':
		return take_delay(target, argument);
	case KEY_CONTROL:
		return target->control ? fail_usage("--control can be given only once")
				       : control_open(argument, &target->control);
	default:
		target->no_inherit = key == 'i';
		target->inherit_is_chosen = true;
		return 0;
	}
}

struct option_table target_options(struct target *target)
{
	return (struct option_table){ rows, take, target };
}

struct option_table target_counting_options(struct target *target)
{
	return (struct option_table){ counting_rows, take, target };
}

struct option_table target_sampling_options(struct target *target)
{
	return (struct option_table){ sampling_rows, take, target };
}

static int take_event_option(void *state, int key, const char *argument)
{
	struct target *target = state;

	target->spec_count += key == 'e';
	return target->events.take(target->events.state, key, argument);
}

struct option_table target_follow_events(struct target *target, struct option_table events)
{
	target->events = events;
	return (struct option_table){ events.rows, take_event_option, target };
}

int target_set_command(struct target *target, char **command)
{
	target->workload.argv = command && command[0] ? command : NULL;
	if (target->starts_disabled && !target->control)
		return fail_usage("-D -1 needs --control, or nothing could start the events");
	if (target->has_user && (target->all_cpus || target->named_count))
		return fail_usage("-u cannot go with -a, -p or -t");
	if (target->all_cpus && target->named_count)
		return fail_usage("-a watches every task, so it cannot go with -p or -t");
	if (target->cgroups.name_count && !target_is_system_wide(target))
		return fail_usage("%s watches CPUs, not tasks: use it with -a or -C",
				  target->cgroups.is_for_each ? "--for-each-cgroup" : "-G");
	return 0;
}

void target_repeat_events(struct target *target)
{
	if (target->cgroups.is_for_each)
		target->cgroups.spec_count =
			target->hooks.repeat(target->hooks.state, target->cgroups.name_count);
}

size_t target_spec_of(const struct target *target, const struct evspec_event *event)
{
	size_t spec = evspec_event_source(event);

	return target->cgroups.is_for_each ? spec % target->cgroups.spec_count : spec;
}

bool target_has_command(const struct target *target)
{
	return target->workload.argv;
}

bool target_is_system_wide(const struct target *target)
{
	return !target_is_running_tasks(target) &&
	       (target->all_cpus || target->cpus || !target_has_command(target));
}

const struct evspec_cpus *target_cpus(const struct target *target)
{
	return target->cpus;
}

bool target_is_command(const struct target *target)
{
	return !target_is_running_tasks(target) && !target_is_system_wide(target);
}

bool target_is_threads(const struct target *target)
{
	for (size_t i = 0; i < target->named_count; i++)
		if (target->named[i].whole_process)
			return false;
	return target->named_count;
}

bool target_inherit_is_chosen(const struct target *target)
{
	return target->inherit_is_chosen;
}

void target_stop_inheriting(struct target *target)
{
	target->no_inherit = true;
}

void target_divert_output(struct target *target)
{
	target->workload.output_to_stderr = true;
}

void target_detach_command(struct target *target, const int streams[3])
{
	target->workload.streams = streams;
}

pid_t target_command_session(const struct target *target)
{
	return target->workload.session;
}

void target_set_hooks(struct target *target, struct event_hooks hooks)
{
	target->hooks = hooks;
}

void target_set_tracker(struct target *target,
			int (*open)(void *user, const struct evspec_open_opts *opts,
				    struct evspec_diag **diag),
			void *user)
{
	target->open_tracker = open;
	target->tracker_user = user;
}
