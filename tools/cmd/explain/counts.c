/* counts.c: the saved counts of --counts: the rows that `stat -j` wrote, or one object from each
 * event to its count. */
#include "cmd/explain/counts.h"

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"

#include <json.h>
#include <math.h>
#include <sys/param.h>

/* stat rounds a share that is less to 0, though the event ran. */
#define LEAST_COVERAGE 1e-5

/* The sum of an event's rows. */
struct saved_count {
	char *name;
	double value, coverage;
	enum evspec_metric_status status;
	bool is_counted;
	bool is_unscaled; /* in the unit of formulas already */
};

struct saved_counts {
	struct saved_count *items;
	size_t count;
	struct json_object *indexes; /* by name */
	struct json_object *places;  /* those of the rows that have been added */
	const char *path;
	bool from_stat, has_intervals;
	bool has_kernel; /* an event was counted that does not end in 'u' */
	char *cgroup;
	const struct evspec_metric *metric; /* that is being computed */
};

static const char *const place_keys[] = { "cpu", "core", "die", "socket", "node", "thread" };

void counts_free(struct saved_counts *counts)
{
	for (size_t i = 0; counts && i < counts->count; i++)
		free(counts->items[i].name);
	if (counts) {
		json_object_put(counts->indexes);
		json_object_put(counts->places);
		free(counts->cgroup);
		free(counts->items);
	}
	free(counts);
}

static const char *text_of(struct json_object *row, const char *key)
{
	return json_object_get_string(json_object_object_get(row, key)) ?: "";
}

static struct saved_count *find_exactly(const struct saved_counts *counts, const char *name)
{
	struct json_object *index = json_object_object_get(counts->indexes, name);

	return index ? &counts->items[json_object_get_int64(index)] : NULL;
}

static struct saved_count *count_named(struct saved_counts *counts, const char *name)
{
	if (!find_exactly(counts, name)) {
		json_object_object_add(counts->indexes, name, json_number(counts->count));
		APPEND(counts->items, counts->count) =
			(struct saved_count){ .name = xstrdup(name), .coverage = 1 };
	}
	return find_exactly(counts, name);
}

static int parse_count(const struct saved_counts *counts, const char *name, const char *text,
		       double *value)
{
	char *end;

	*value = strtod(text, &end);
	/* json-c gives this for any larger integer. */
	if (end != text && !end[strspn(end, " ")] && isfinite(*value) && *value >= 0 &&
	    strcmp(text, "18446744073709551615") != 0)
		return 0;
	return fail(
		"%s: the value of '%s' is '%s', which is not a number from 0 to 2^64 with '.' as "
		"its decimal mark",
		counts->path, name, text);
}

static int add_object(struct saved_counts *counts, struct json_object *object)
{
	struct json_object_iter member;

	json_object_object_foreachC(object, member) {
		const char *start = member.key + strspn(member.key, " \t");
		size_t length = strlen(start);

		while (length && strchr(" \t", start[length - 1]))
			length--;

		char *name = xasprintf("%.*s", (int)length, start);
		bool is_repeated = find_exactly(counts, name);
		struct saved_count *count = count_named(counts, name);

		free(name);
		if (is_repeated)
			return fail("%s has two counts of '%s'", counts->path, count->name);
		count->is_unscaled = true;
		count->is_counted = member.val;
		if (!member.val)
			count->status = EVSPEC_METRIC_NO_COUNT;
		else if (parse_count(counts, member.key, json_object_get_string(member.val),
				     &count->value))
			return EXIT_FAILURE;
	}
	return 0;
}

/* An event that is in two groups has two rows for one place; elapsed time is one for all places. */
static bool is_new_place(struct saved_counts *counts, struct json_object *row, const char *name)
{
	char *place = xasprintf("%s\n%s", name, text_of(row, "interval"));

	for (size_t i = 0; strcmp(name, "duration_time") != 0 && i < ARRAY_SIZE(place_keys); i++) {
		char *longer = xasprintf("%s\n%s", place, text_of(row, place_keys[i]));

		free(place);
		place = longer;
	}

	bool is_new = !json_object_object_get_ex(counts->places, place, NULL);

	json_object_object_add(counts->places, place, NULL);
	free(place);
	return is_new;
}

static int add_value(struct saved_counts *counts, struct saved_count *count,
		     struct json_object *row)
{
	const char *text = text_of(row, "counter-value"), *unit = text_of(row, "unit");
	double percent = 100, value;
	bool is_time = !strcmp(unit, "ns") && strstr(count->name, "_time");

	if (*text_of(row, "pcnt-running") &&
	    parse_count(counts, "pcnt-running", text_of(row, "pcnt-running"), &percent))
		return EXIT_FAILURE;
	/* A task that slept through an interval was enabled for no time, which stat calls 100%. */
	if (!strcmp(text, "<not counted>") || !strcmp(text, "<not supported>")) {
		if (strstr(text, "supported"))
			count->status = EVSPEC_METRIC_UNSUPPORTED;
		else if (percent < 100 && !count->status)
			count->status = EVSPEC_METRIC_NOT_COUNTED;
		return 0;
	}
	if (parse_count(counts, count->name, text, &value))
		return EXIT_FAILURE;
	count->is_counted = true;
	count->is_unscaled = is_time || !strcmp(unit, "msec");
	count->value += is_time ? value / 1e9 : count->is_unscaled ? value * 1e6 : value;
	count->coverage = MIN(count->coverage, MAX(percent / 100, LEAST_COVERAGE));
	counts->has_kernel |= !is_time && count->name[strlen(count->name) - 1] != 'u';
	return 0;
}

static int add_row(struct saved_counts *counts, struct json_object *row)
{
	bool is_interval = json_object_object_get(row, "interval");

	/* A metric is no count, and the summary after intervals would count them twice. */
	if (*text_of(row, "metric-name") || !*text_of(row, "event") ||
	    !*text_of(row, "counter-value") || (counts->has_intervals && !is_interval))
		return 0;
	counts->has_intervals = is_interval;
	counts->cgroup = counts->cgroup ?: xstrdup(text_of(row, "cgroup"));
	if (*text_of(row, "cgroup") && strcmp(counts->cgroup, text_of(row, "cgroup")) != 0)
		return fail("%s holds the counts of several cgroups; keep the rows of one",
			    counts->path);

	const char *name = text_of(row, "event");

	return is_new_place(counts, row, name) ? add_value(counts, count_named(counts, name), row)
					       : 0;
}

static int add_json(struct saved_counts *counts, struct json_object *json, bool is_first,
		    size_t line)
{
	bool is_row = json_object_object_get(json, "counter-value") ||
		      json_object_object_get(json, "metric-value") ||
		      json_object_object_get(json, "metric-name");

	if (!json_object_is_type(json, json_type_object) ||
	    (!is_first && is_row != counts->from_stat))
		return fail("%s:%zu: expected the rows of 'stat -j', or an object from each event "
			    "to its count",
			    counts->path, line);
	counts->from_stat = is_row;
	return is_row ? add_row(counts, json) : add_object(counts, json);
}

/* `jq -s` makes one list of the rows. */
static int add_value_or_list(struct saved_counts *counts, struct json_object *json, size_t *objects,
			     size_t line)
{
	bool is_list = json_object_is_type(json, json_type_array);
	int status = 0;

	for (size_t i = 0; !status && i < (is_list ? json_object_array_length(json) : 1); i++)
		status = add_json(counts, is_list ? json_object_array_get_idx(json, i) : json,
				  !(*objects)++, line);
	return status;
}

static int add_text(struct saved_counts *counts, const char *text)
{
	struct json_tokener *tokener = allocated(json_tokener_new());
	const char *end = text + strlen(text);
	size_t line = 1, objects = 0;
	int status = 0;

	for (const char *at = text; !status && *at;) {
		size_t length = *at == '#' ? strcspn(at, "\n") : strspn(at, " \t\r\n");

		if (!length) {
			struct json_object *json = json_tokener_parse_ex(
				tokener, at, (int)MIN(end - at + 1, INT32_MAX));
			enum json_tokener_error error = json_tokener_get_error(tokener);

			length = strnlen(at, json_tokener_get_parse_end(tokener));
			status = error ? fail("%s:%zu: this is not JSON: %s", counts->path, line,
					      json_tokener_error_desc(error))
				       : add_value_or_list(counts, json, &objects, line);
			json_object_put(json);
			json_tokener_reset(tokener);
		}
		for (; length; length--)
			line += *at++ == '\n';
	}
	json_tokener_free(tokener);
	return status || objects ? status : fail("%s holds no counts", counts->path);
}

int counts_read(const char *path, struct saved_counts **counts)
{
	bool is_input = !strcmp(path, "-");
	char *text = NULL;

	*counts = xcalloc(1, sizeof(**counts));
	**counts = (struct saved_counts){ .indexes = json_new_object(),
					  .places = json_new_object(),
					  .path = is_input ? "standard input" : path };

	int status =
		is_input ? read_text(stdin, (*counts)->path, &text) : read_text_file(path, &text);

	status = status ? status : add_text(*counts, text);
	free(text);
	return status;
}

/* Event names ignore case, but for their modifiers; and '@' stands for '/'. */
static bool is_same_name(const char *a, const char *b)
{
	const char *letters = strrchr(a, '@') ?: strrchr(a, '/') ?: strrchr(a, ':');

	for (; *a && *b; a++, b++)
		if (letters && a > letters
			    ? *a != *b
			    : strncasecmp(a, b, 1) != 0 && !(strchr("@/", *a) && strchr("@/", *b)))
			return false;
	return *a == *b;
}

static const struct saved_count *find(const struct saved_counts *counts, const char *name)
{
	const struct saved_count *found = find_exactly(counts, name);

	for (size_t i = 0; !found && counts->items && i < counts->count; i++)
		if (is_same_name(name, counts->items[i].name))
			found = &counts->items[i];
	if (found || !counts->from_stat || counts->has_kernel)
		return found;

	/* Without the right to see the kernel, stat has added ":u" to every event. */
	char *for_user = xasprintf("%s%s", name, name[strlen(name) - 1] == '/' ? "u" : ":u");

	found = find_exactly(counts, for_user);
	free(for_user);
	return found;
}

static enum evspec_metric_status give_count(const struct evspec_metric_input *input,
					    struct evspec_metric_count *count, void *user)
{
	const struct saved_counts *counts = user;
	const struct saved_count *saved = find(counts, input->spec);
	/* In stat's rows a bare name is all core types, and without modifiers all levels. */
	bool is_narrowed = *counts->metric->modifiers ||
			   (!strchr(input->spec, '/') != !strchr(input->name, '@'));

	if (!saved && (!counts->from_stat || !is_narrowed))
		saved = find(counts, input->name);
	if (!saved)
		return EVSPEC_METRIC_NO_COUNT;
	if (saved->status || !saved->is_counted)
		return saved->status ?: EVSPEC_METRIC_NOT_COUNTED;
	count->value = saved->is_unscaled ? saved->value : saved->value / input->scale;
	count->coverage = saved->coverage;
	return EVSPEC_METRIC_OK;
}

void counts_apply(struct saved_counts *counts, struct evspec_metrics *metrics)
{
	for (size_t i = 0; (counts->metric = evspec_metrics_get(metrics, i)); i++)
		evspec_metrics_compute(metrics, i, give_count, counts);
}
