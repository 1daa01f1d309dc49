/* records.c: counts for programs, with the columns of perf's -x and the keys of its -j. */
#include "cmd/stat/row.h"
#include "common/csv.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void csv_row(const struct stat_output *output, const struct row *row)
{
	struct csv csv = { output->file, output->settings->separator, false };
	const struct line *line = row->line;

	if (row->time)
		csv_put_field(&csv, xasprintf("%16s", row->time));
	if (row->bin->label)
		csv_put_text(&csv, row->bin->label);
	if (split_has_cpu_count(output->settings->split))
		csv_put_field(&csv, xasprintf("%zu", row->cell->cpu_count));
	if (row->missing)
		csv_put_text(&csv, row->missing);
	else
		csv_put_field(&csv, xasprintf("%.*f", row->decimals, row->cell->value.mean));
	csv_put_text(&csv, line->unit);
	csv_put_text(&csv, line->name);
	if (output->has_cgroups)
		csv_put_text(&csv, line->cgroup);
	if (row->has_spread)
		csv_put_field(&csv, xasprintf("%.2f%%", series_error_percent(&row->cell->value)));
	csv_put_field(&csv, xasprintf("%" PRIu64, row->running_ns));
	csv_put_field(&csv, xasprintf("%.2f", row->percent_running));
	if (row->metric_name && !row->missing) {
		csv_put_field(&csv, xasprintf("%.*f", row->decimals, row->cell->value.mean));
		csv_put_text(&csv, line->unit);
	} else if (row->ratio.unit && !line_remark(line)) {
		csv_put_field(&csv, xasprintf("%.*f", row->ratio.decimals, row->ratio.value));
		csv_put_text(&csv, row->ratio.unit);
	} else {
		csv_put_text(&csv, "");
		csv_put_text(&csv, row->reason ? row->reason : line_remark(line));
	}
	if (gaps_any(&row->cell->gaps))
		csv_put_text(&csv, gaps_names(&row->cell->gaps).text);
	fputc('\n', output->file);
}

static void add_number(struct json_object *object, const char *key, double value, int decimals)
{
	char *digits = xasprintf("%.*f", decimals, value);

	json_set(object, key, json_digits(digits));
	free(digits);
}

static void add_bin(struct json_object *object, const struct row *row)
{
	static const char *const keys[] = {
		[SPLIT_CPU] = "cpu",	   [SPLIT_CORE] = "core", [SPLIT_DIE] = "die",
		[SPLIT_SOCKET] = "socket", [SPLIT_NODE] = "node", [SPLIT_THREAD] = "thread",
	};
	enum stat_split split = row->line->bins->split;

	if (split != SPLIT_NONE)
		json_set_text(object, keys[split],
			      row->bin->label + (split == SPLIT_CPU ? strlen("CPU") : 0));
	if (split_has_cpu_count(split))
		add_number(object, "aggregate-number", (double)row->cell->cpu_count, 0);
}

static void add_metric(struct json_object *object, const struct row *row, const char *value)
{
	const struct evspec_metric *metric = row->metric;

	json_set(object, "metric-value", row->missing ? NULL : json_digits(value));
	json_set_text(object, "metric-unit", row->line->unit);
	json_set_text(object, "metric-name", row->metric_name);
	if (!metric)
		return;
	if (metric->pmu)
		json_set_text(object, "pmu", metric->pmu);
	if (metric->level)
		json_set_number(object, "level", metric->level);
	if (metric->level && metric->parent)
		json_set_text(object, "parent", metric->parent);
	if (metric->children)
		json_set_text(object, "children", metric->children);
	if (metric->verdict && !row->missing)
		json_set_bool(object, "over-threshold", metric->verdict == EVSPEC_VERDICT_LOOK);
}

void json_row(const struct stat_output *output, const struct row *row)
{
	struct json_object *object = json_new_object();
	char *value = xasprintf("%.*f", row->metric ? row->decimals : 6, row->cell->value.mean);

	if (row->time)
		add_number(object, "interval", strtod(row->time, NULL), 9);
	add_bin(object, row);
	json_set_text(object, "counter-value", row->missing ? row->missing : value);
	json_set_text(object, "unit", row->line->unit);
	json_set_text(object, "event", row->line->name);
	if (output->has_cgroups)
		json_set_text(object, "cgroup", row->line->cgroup ? row->line->cgroup : "");
	if (row->has_spread)
		add_number(object, "variance", series_error_percent(&row->cell->value), 2);
	add_number(object, "event-runtime", (double)row->running_ns, 0);
	add_number(object, "pcnt-running", row->percent_running, 2);
	if (row->metric_name) {
		add_metric(object, row, value);
	} else {
		add_number(object, "metric-value", row->ratio.value, 6);
		json_set_text(object, "metric-unit", row->ratio.unit ? row->ratio.unit : "");
	}
	if (row->reason)
		json_set_text(object, "reason", row->reason);
	if (line_remark(row->line))
		json_set_text(object, "remark", line_remark(row->line));
	gaps_set_json(&row->cell->gaps, object);
	put_json(object, output->file);
	free(value);
}
