/* settings.c: stat's own options. */
#include "cmd/stat/settings.h"

#include "common/csv.h"
#include "common/memory.h"
#include "common/message.h"

#include <evspec/metric.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
	KEY_PER_CORE = OPTION_LONG_ONLY,
	KEY_PER_DIE,
	KEY_PER_SOCKET,
	KEY_PER_NODE,
	KEY_PER_THREAD,
	KEY_NO_MERGE,
	KEY_MERGE,
	KEY_SCALE,
	KEY_NO_SCALE,
	KEY_ALL_USER,
	KEY_ALL_KERNEL,
	KEY_TABLE,
	KEY_INTERVAL_COUNT,
	KEY_INTERVAL_CLEAR,
	KEY_SUMMARY,
	KEY_BARE_SUMMARY,
	KEY_TIMEOUT,
	KEY_APPEND,
	KEY_LOG_FD,
	KEY_NO_BIG_NUM,
	KEY_QUIET,
	KEY_PRE,
	KEY_POST,
	KEY_FORMULA,
	KEY_TOPDOWN,
	KEY_TOPDOWN_LEVEL,
	KEY_METRIC_ONLY,
	KEY_METRIC_NO_GROUP,
	KEY_METRIC_NO_MERGE,
	KEY_METRIC_NO_THRESHOLD,
};

static const struct option_row rows[] = {
	{ 'M', "metrics", "NAMES", "metrics or groups of them, as in IPC:u,TopdownL1" },
	{ KEY_FORMULA, "metric", "NAME=FORMULA", "a metric of your own; may be repeated" },
	{ KEY_TOPDOWN, "topdown", NULL, "show where the pipeline's slots went" },
	{ KEY_TOPDOWN_LEVEL, "td-level", "N", "down to this level of TopDown" },
	{ KEY_METRIC_ONLY, "metric-only", NULL, "show the metrics, and no counts" },
	{ KEY_METRIC_NO_GROUP, "metric-no-group", NULL, "put no metric's events in a group" },
	{ KEY_METRIC_NO_MERGE, "metric-no-merge", NULL, "give each metric a group of its own" },
	{ KEY_METRIC_NO_THRESHOLD, "metric-no-threshold", NULL, "count nothing for thresholds" },
	{ 'd', "detailed", NULL, "add cache events; up to three times" },
	{ 'n', "null", NULL, "count nothing, only take the time" },
	{ KEY_ALL_USER, "all-user", NULL, "count in user space only" },
	{ KEY_ALL_KERNEL, "all-kernel", NULL, "count in the kernel only" },
	{ 'A', "no-aggr", NULL, "a row for each CPU" },
	{ KEY_PER_CORE, "per-core", NULL, "a row for each core" },
	{ KEY_PER_DIE, "per-die", NULL, "a row for each die" },
	{ KEY_PER_SOCKET, "per-socket", NULL, "a row for each socket" },
	{ KEY_PER_NODE, "per-node", NULL, "a row for each NUMA node" },
	{ KEY_PER_THREAD, "per-thread", NULL, "a row for each thread of -p or -t" },
	{ KEY_NO_MERGE, "no-merge", NULL, "a row for each core type or uncore box" },
	{ KEY_MERGE, "hybrid-merge", NULL, "add those up (the default)" },
	{ KEY_NO_SCALE, "no-scale", NULL, "do not scale for multiplexing" },
	{ KEY_SCALE, "scale", NULL, "scale (the default)" },
	{ 'r', "repeat", "N", "show the mean and spread of N runs; 0: run forever" },
	{ KEY_TABLE, "table", NULL, "with -r, show the time of each run" },
	{ 'S', "sync", NULL, "call sync() before each run" },
	{ KEY_PRE, "pre", "COMMAND", "run this shell command before each run" },
	{ KEY_POST, "post", "COMMAND", "and this one after it" },
	{ 'I', "interval-print", "MS", "show what each interval adds" },
	{ KEY_INTERVAL_COUNT, "interval-count", "N", "stop after N intervals" },
	{ KEY_INTERVAL_CLEAR, "interval-clear", NULL, "clear the screen before each" },
	{ KEY_SUMMARY, "summary", NULL, "show the totals after the last" },
	{ KEY_BARE_SUMMARY, "no-csv-summary", NULL, "with -x, give those no 'summary' field" },
	{ KEY_TIMEOUT, "timeout", "MS", "stop after this time" },
	{ 'x', "field-separator", "SEP", "write CSV" },
	{ 'j', "json-output", NULL, "write a JSON object for each row" },
	{ 'B', "big-num", NULL, "put commas between thousands" },
	{ KEY_NO_BIG_NUM, "no-big-num", NULL, "do not" },
	{ 'o', "output", "FILE", "write there, and not to standard error" },
	{ KEY_APPEND, "append", NULL, "keep what that file holds" },
	{ KEY_LOG_FD, "log-fd", "FD", "write to this descriptor" },
	{ 'v', "verbose", NULL, "show raw counts, and each refusal in full" },
	{ KEY_QUIET, "quiet", NULL, "show neither counts nor notes" },

	IGNORED("affinity", NULL),
	IGNORED("bpf-attr-map", "FILE"),
	IGNORED("bpf-counters", NULL),
	IGNORED("no-affinity", NULL),

	UNSUPPORTED("-b,--bpf-prog -g,--group -T,--transaction --cputype "
		    "--hide-zero-events --iostat --per-cache --per-cluster "
		    "--percore-show-thread --pfm-events --pmu-filter --record-tpebs --smi-cost "
		    "--tpebs-mode"),
	{ 0 },
};

static int choose_split(struct stat_settings *settings, enum stat_split split, const char *option)
{
	if (settings->split != SPLIT_NONE && settings->split != split)
		return fail_usage("%s cannot go with %s", option, settings->split_option);
	settings->split = split;
	settings->split_option = option;
	return 0;
}

/* In perf, 0 asks for the default. */
static int take_level(struct stat_settings *settings, const char *text)
{
	int status = option_number("--td-level", text, 0, 9, &settings->topdown_level);

	settings->topdown_level += !settings->topdown_level;
	return status;
}

static void take_switch(struct stat_settings *settings, int key)
{
	settings->detail += key == 'd';
	settings->no_events |= key == 'n';
	settings->sync |= key == 'S';
	settings->json |= key == 'j';
	settings->all_user |= key == KEY_ALL_USER;
	settings->all_kernel |= key == KEY_ALL_KERNEL;
	settings->run_table |= key == KEY_TABLE;
	settings->clear_screen |= key == KEY_INTERVAL_CLEAR;
	settings->summary |= key == KEY_SUMMARY;
	settings->bare_summary |= key == KEY_BARE_SUMMARY;
	settings->append |= key == KEY_APPEND;
	settings->metric_only |= key == KEY_METRIC_ONLY;
	settings->metric_flags |= key == KEY_METRIC_NO_GROUP ? EVSPEC_METRIC_NO_GROUP : 0;
	settings->metric_flags |= key == KEY_METRIC_NO_MERGE ? EVSPEC_METRIC_NO_MERGE : 0;
	settings->metric_flags |= key == KEY_METRIC_NO_THRESHOLD ? EVSPEC_METRIC_NO_THRESHOLD : 0;
	if (key == KEY_TOPDOWN && !settings->topdown_level)
		settings->topdown_level = 1;
	if (key == KEY_NO_MERGE || key == KEY_MERGE)
		settings->no_merge = key == KEY_NO_MERGE;
	if (key == KEY_NO_SCALE || key == KEY_SCALE)
		settings->no_scale = key == KEY_NO_SCALE;
	if (key == 'B' || key == KEY_NO_BIG_NUM)
		settings->thousands = settings->thousands_asked = key == 'B';
	if (key == 'v' || key == KEY_QUIET)
		verbosity = key == 'v' ? 1 : -1;
}

static int take(void *state, int key, const char *argument)
{
	struct stat_settings *settings = state;

	switch (key) {
	case 'M':
		APPEND(settings->metric_names, settings->metric_name_count) = argument;
		return 0;
	case KEY_FORMULA:
		APPEND(settings->formulas, settings->formula_count) = argument;
		return 0;
	case KEY_TOPDOWN_LEVEL:
		return take_level(settings, argument);
	case 'A':
		return choose_split(settings, SPLIT_CPU, "-A");
	case KEY_PER_CORE:
		return choose_split(settings, SPLIT_CORE, "--per-core");
	case KEY_PER_DIE:
		return choose_split(settings, SPLIT_DIE, "--per-die");
	case KEY_PER_SOCKET:
		return choose_split(settings, SPLIT_SOCKET, "--per-socket");
	case KEY_PER_NODE:
		return choose_split(settings, SPLIT_NODE, "--per-node");
	case KEY_PER_THREAD:
		return choose_split(settings, SPLIT_THREAD, "--per-thread");
	case 'r':
		return option_number("-r", argument, 0, INT_MAX, &settings->runs);
	case 'I':
		return option_number("-I", argument, 1, INT_MAX, &settings->interval_ms);
	case KEY_INTERVAL_COUNT:
		return option_number("--interval-count", argument, 1, INT_MAX,
				     &settings->interval_count);
	case KEY_TIMEOUT:
		return option_number("--timeout", argument, 1, INT_MAX, &settings->timeout_ms);
	case KEY_LOG_FD:
		return option_number("--log-fd", argument, 1, INT_MAX, &settings->log_fd);
	case KEY_PRE:
		settings->pre_command = argument;
		return 0;
	case KEY_POST:
		settings->post_command = argument;
		return 0;
	case 'x':
		return csv_take_separator("-x", argument, &settings->separator);
	case 'o':
		settings->path = strcmp(argument, "-") ? argument : NULL;
		return 0;
	default:
		take_switch(settings, key);
		return 0;
	}
}

/* Scripts that read perf's table run it in the C locale, where it does not group digits. */
static bool has_plain_locale(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_NUMERIC", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *name = getenv(variables[i]);

		if (name && *name)
			return !strcmp(name, "C") || !strcmp(name, "POSIX") ||
			       !strncmp(name, "C.", 2);
	}
	return true;
}

struct option_table stat_options(struct stat_settings *settings)
{
	*settings = (struct stat_settings){
		.runs = 1,
		.log_fd = STDERR_FILENO,
		.thousands = !has_plain_locale(),
	};
	return (struct option_table){ rows, take, settings };
}

void stat_settings_clear(struct stat_settings *settings)
{
	free(settings->metric_names);
	free(settings->formulas);
}

int stat_settings_check(const struct stat_settings *s, const struct target *target)
{
	bool on_tasks = !target_is_command(target) && !target_is_system_wide(target);
	bool is_table = !s->separator && !s->json;
	const struct {
		bool broken;
		const char *rule;
	} rules[] = {
		{ s->separator && s->json, "-x cannot go with -j" },
		{ s->thousands_asked && !is_table, "-B cannot go with -x or -j" },
		{ s->all_user && s->all_kernel, "--all-user cannot go with --all-kernel" },
		{ s->path && s->log_fd != STDERR_FILENO, "-o cannot go with --log-fd" },
		{ !s->interval_ms && s->interval_count, "--interval-count needs -I" },
		{ !s->interval_ms && s->clear_screen, "--interval-clear needs -I" },
		{ s->run_table && (s->runs < 2 || !is_table), "--table needs -r, and no -x or -j" },
		{ s->runs != 1 && !target_has_command(target), "-r needs a command" },
		{ s->no_events && !target_has_command(target), "-n needs a command" },
		{ s->no_events && (s->interval_ms || s->split || s->detail || !is_table),
		  "-n counts nothing, so it cannot go with options for counts" },
		{ s->no_events && (stat_wants_metrics(s) || s->metric_only),
		  "-n counts nothing, so it cannot go with metrics" },
		{ s->split == SPLIT_THREAD && !on_tasks, "--per-thread needs -p or -t" },
		{ s->split == SPLIT_THREAD && s->runs != 1, "--per-thread cannot go with -r" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i].broken)
			return fail_usage("%s", rules[i].rule);
	if (s->split != SPLIT_NONE && s->split != SPLIT_THREAD && !target_is_system_wide(target))
		return fail_usage("%s needs -a or -C", s->split_option);
	return 0;
}
