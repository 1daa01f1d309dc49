/* output.c: where stat writes, and in what order. */
#include "cmd/stat/output.h"

#include "cmd/stat/metrics.h"
#include "cmd/stat/row.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "perfdata/protect.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define INTERVALS_PER_HEADING 25
#define MAX_DECIMALS	      30

static int fail_to_write(const struct stat_settings *settings, int error)
{
	if (settings->path)
		return fail("cannot write to %s: %s", settings->path, strerror(error));
	return fail("cannot write to descriptor %" PRIu64 ": %s", settings->log_fd,
		    strerror(error));
}

/* The descriptor that the counts share, or -1. Opening /dev/stderr anew would write over a log. */
static int shared_descriptor(const struct stat_settings *settings)
{
	struct stat file;

	if (!settings->path)
		return (int)settings->log_fd;
	if (stat(settings->path, &file) || !S_ISREG(file.st_mode))
		return -1;
	if (is_open_on(STDERR_FILENO, &file))
		return STDERR_FILENO;
	return is_open_on(STDOUT_FILENO, &file) ? STDOUT_FILENO : -1;
}

/* Standard error gets a buffer of its own too, so that a table is one write. */
int stat_output_open(struct stat_output *output, const struct stat_settings *settings)
{
	int status = settings->path ? refuse_recording_as_output(settings->path) : 0;

	if (status)
		return status;

	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (settings->append ? O_APPEND : 0);
	int shared = shared_descriptor(settings);
	int fd = shared < 0 ? open(settings->path, flags, 0666) : fcntl(shared, F_DUPFD_CLOEXEC, 3);

	output->settings = settings;
	output->replaces = shared < 0 && !settings->append;
	output->file = fd < 0 ? NULL : fdopen(fd, settings->append ? "a" : "w");
	if (output->file) {
		/* Or a recorder would take the empty file for its own. */
		if (shared < 0)
			lock_for_other_output(fd);
		return 0;
	}

	int error = errno;

	if (fd >= 0)
		close(fd);
	return fail_to_write(settings, error);
}

static void flush(struct stat_output *output)
{
	if ((fflush(output->file) || ferror(output->file)) && !output->error)
		output->error = errno ? errno : EIO;
}

void stat_output_begin(struct stat_output *output)
{
	const struct stat_settings *settings = output->settings;
	time_t now = time(NULL);
	struct stat info;

	if (!settings->path)
		return;
	if (output->replaces && !fstat(fileno(output->file), &info) && S_ISREG(info.st_mode) &&
	    ftruncate(fileno(output->file), 0))
		output->error = errno;
	if (!settings->json && verbosity >= 0)
		fprintf(output->file, "# started on %s\n", ctime(&now));
}

int stat_output_close(struct stat_output *output)
{
	if (output->file && fclose(output->file) && !output->error)
		output->error = errno;
	output->file = NULL;
	return output->error ? fail_to_write(output->settings, output->error) : 0;
}

static bool is_table(const struct stat_output *output)
{
	return !output->settings->json && !output->settings->separator;
}

static void write_row(const struct stat_output *output, const struct row *row)
{
	if (output->settings->json)
		json_row(output, row);
	else if (output->settings->separator)
		csv_row(output, row);
	else
		table_row(output, row);
}

/* For --metric-only: the ratio takes the place of its count. */
static void put_ratio_alone(const struct stat_output *output, struct row row)
{
	struct line line = *row.line;
	struct cell cell = *row.cell;
	char *unit = xasprintf("%s%s", row.ratio.is_percent ? "% " : "", row.ratio.unit);

	line.name = xasprintf("%s [%s]", row.ratio.name, line.name);
	line.unit = unit;
	cell.value = (struct series){ .mean = row.ratio.value };
	row.line = &line;
	row.cell = &cell;
	row.metric_name = row.ratio.name;
	row.decimals = row.ratio.decimals;
	write_row(output, &row);
	free(line.name);
	free(unit);
}

static void put_count(const struct stat_output *output, const struct stat_tally *tally,
		      const char *time, const struct line *line, size_t bin)
{
	const struct cell *cell = &line->cells[bin];
	struct row row = {
		.time = time,
		.line = line,
		.bin = &line->bins->items[bin],
		.cell = cell,
		.has_spread = output->settings->runs > 1,
		.percent_running = percent_running(line, cell),
		.running_ns = cell->runs ? cell->running_ns / cell->runs : 0,
		.decimals = line->has_decimals ? 2 : 0,
		.ratio = ratio_of(tally, line, bin),
	};
	struct gaps_text gaps = gaps_words(&cell->gaps);

	if (!cell->shown ||
	    (line->is_unasked && (line->cause || line_is_tool(line) || is_table(output))))
		return;
	if (!cell_is_counted(cell)) {
		row.missing = line->unsupported ? "<not supported>" : "<not counted>";
		row.reason = *gaps.text ? gaps.text : why_not_counted(line, cell);
	}
	if (!output->settings->metric_only)
		write_row(output, &row);
	else if (row.ratio.unit && !line->is_unasked && !stat_wants_metrics(output->settings))
		put_ratio_alone(output, row);
}

/* Of the first digit. For log10(), every run of the tool would have to load libm. */
static int power_of_ten(double size)
{
	char text[32];

	snprintf(text, sizeof(text), "%.14e", size);
	return (int)strtol(strchr(text, 'e') + 1, NULL, 10);
}

/* As many as show `digits` digits of the value, and at least `least`. */
static int decimals_showing(double value, int least, int digits)
{
	int power = value && isfinite(value) ? power_of_ten(fabs(value)) : 0;
	int decimals = digits - 1 - power < MAX_DECIMALS ? digits - 1 - power : MAX_DECIMALS;

	return decimals < least ? least : decimals;
}

static void put_metric(const struct stat_output *output, const struct stat_tally *tally,
		       const char *time, const struct line *line, size_t bin)
{
	const struct evspec_metric *metric = line->planned->metric;
	const char *reason;
	struct cell cell = metric_cell(tally, line, bin, &reason);
	struct row row = {
		.time = time,
		.line = line,
		.bin = &line->bins->items[bin],
		.cell = &cell,
		.reason = reason,
		.has_spread = output->settings->runs > 1,
		.percent_running = reason ? 0 : 100 * metric->coverage,
		.running_ns = cell.running_ns,
		.decimals = !is_table(output) ? decimals_showing(cell.value.mean, 6, 6)
			    : metric->level   ? 1
					      : decimals_showing(cell.value.mean, 2, 3),
		.metric = metric,
		.metric_name = metric->name,
	};

	if (reason)
		row.missing = metric->status == EVSPEC_METRIC_UNSUPPORTED ? "<not supported>"
									  : "<not counted>";
	if (cell.shown)
		write_row(output, &row);
}

static int compare_busiest(const void *a, const void *b, void *cells)
{
	size_t i = *(const size_t *)a, j = *(const size_t *)b;
	double x = ((struct cell *)cells)[i].value.mean, y = ((struct cell *)cells)[j].value.mean;

	return x != y ? (x < y) - (x > y) : (i > j) - (i < j);
}

static void put_line(const struct stat_output *output, const struct stat_tally *tally,
		     const char *time, const struct line *line)
{
	size_t *order = xcalloc(line->bins->count, sizeof(*order));

	for (size_t bin = 0; bin < line->bins->count; bin++)
		order[bin] = bin;
	if (line->bins->split == SPLIT_THREAD)
		qsort_r(order, line->bins->count, sizeof(*order), compare_busiest, line->cells);
	for (size_t i = 0; i < line->bins->count; i++)
		put_count(output, tally, time, line, order[i]);
	free(order);
}

static void put_raw_counts(const struct stat_tally *tally)
{
	for (size_t i = 0; i < tally->count_lines; i++) {
		const struct line *line = &tally->lines[i];

		for (size_t bin = 0; !line->cause && bin < line->bins->count; bin++) {
			const struct cell *cell = &line->cells[bin];
			const char *label = line->bins->items[bin].label;

			if (cell->shown)
				note("%s%s%s: raw %" PRIu64 ", enabled %" PRIu64
				     " ns, running %" PRIu64 " ns",
				     line->name, label ? " on " : "", label ? label : "", cell->raw,
				     cell->enabled_ns, cell->running_ns);
		}
	}
}

/* -q leaves out the rows, but not that they are short. */
static void warn_of_gaps(const struct stat_tally *tally)
{
	for (size_t i = 0; i < tally->count_lines; i++) {
		const struct line *line = &tally->lines[i];
		struct gaps gaps = { 0 };

		for (size_t bin = 0; bin < line->bins->count; bin++)
			gaps_add_all(&gaps, &line->cells[bin].gaps);
		gaps_warn(&gaps, line->name);
	}
}

static void put_rows(struct stat_output *output, const struct stat_tally *tally, const char *time)
{
	for (size_t i = 0; i < tally->count; i++)
		output->has_cgroups |= tally->lines[i].cgroup != NULL;
	if (split_has_cpu_count(tally->bins.split)) {
		for (size_t bin = 0; bin < tally->bins.count; bin++)
			for (size_t i = 0; i < tally->count_lines; i++)
				put_count(output, tally, time, &tally->lines[i], bin);
	} else {
		for (size_t i = 0; i < tally->count_lines; i++)
			put_line(output, tally, time, &tally->lines[i]);
	}
	if (tally->count > tally->count_lines && is_table(output) && !time &&
	    !tally->plan->has_filler && !output->settings->metric_only)
		fputc('\n', output->file);
	/* By bin, so that each tree stays whole. */
	for (size_t bin = 0; bin < tally->bins.count; bin++)
		for (size_t i = tally->count_lines; i < tally->count; i++)
			if (tally->lines[i].role == LINE_METRIC)
				put_metric(output, tally, time, &tally->lines[i], bin);
}

void stat_output_interval(struct stat_output *output, const struct stat_tally *tally,
			  uint64_t time_ns)
{
	bool clears = output->settings->clear_screen;
	char time[32];

	if (verbosity < 0) {
		warn_of_gaps(tally);
		return;
	}
	if (verbosity > 0)
		put_raw_counts(tally);
	snprintf(time, sizeof(time), "%" PRIu64 ".%09" PRIu64, time_ns / NS_PER_SECOND,
		 time_ns % NS_PER_SECOND);
	if (clears)
		fputs("\033[H\033[2J", output->file);
	if (is_table(output) && (clears || output->intervals++ % INTERVALS_PER_HEADING == 0))
		table_interval_heading(output);
	put_rows(output, tally, time);
	flush(output);
}

void stat_output_totals(struct stat_output *output, const struct stat_tally *tally,
			const struct run_facts *facts)
{
	const struct stat_settings *settings = output->settings;
	bool labelled = settings->interval_ms && settings->separator && !settings->bare_summary;

	if (verbosity < 0) {
		warn_of_gaps(tally);
		return;
	}
	if (verbosity > 0)
		put_raw_counts(tally);
	if (is_table(output))
		table_heading(output, facts);
	put_rows(output, tally, labelled ? "summary" : NULL);
	if (is_table(output))
		table_footing(output, tally, facts);
	flush(output);
}
