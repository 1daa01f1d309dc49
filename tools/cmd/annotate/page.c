/* page.c: lay out numbers and source lines, and note the files that cannot be trusted. */
#include "cmd/annotate/page.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/terminal.h"
#include "profile/rows.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

double page_percent(const struct page *page, struct tally part, struct tally whole)
{
	return page->annotator->by_samples ? percent_of(part.samples, whole.samples)
					   : percent_of(part.weight, whole.weight);
}

__attribute__((format(printf, 2, 0))) static void add_formatted(struct bytes *out,
								const char *format, va_list list)
{
	char *text;

	bytes_add_printable(out, allocated(vasprintf(&text, format, list) < 0 ? NULL : text));
	free(text);
}

void page_printf(struct page *page, const char *format, ...)
{
	va_list list;

	va_start(list, format);
	add_formatted(&page->row, format, list);
	va_end(list);
}

void page_warn(struct page *page, const char *format, ...)
{
	va_list list;

	bytes_add_text(&page->warnings, "# ");
	va_start(list, format);
	add_formatted(&page->warnings, format, list);
	va_end(list);
	bytes_add_char(&page->warnings, '\n');
}

void page_warn_of_no_lines(struct page *page)
{
	struct lines_lack lack = lines_lack(page->subject->frame.dso);

	if (lack.why)
		page_warn(page, "No source lines: %s (%s)", lack.why, lack.remedy);
}

void page_add_titles(struct page *page)
{
	page_printf(page, "#  Share%s%s  ", page->annotator->show_samples ? "   Samples" : "",
		    page->annotator->show_period ? "          Period" : "");
}

void page_add_numbers(struct page *page, struct tally tally)
{
	page_printf(page, "%7.2f%%", page_percent(page, tally, page->whole));
	if (page->annotator->show_samples)
		page_printf(page, " %9" PRIu64, tally.samples);
	if (page->annotator->show_period)
		page_printf(page, " %15" PRIu64, tally.weight);
	if (!tally.samples)
		memset(page->row.data, ' ', page->row.size);
	page_printf(page, "  ");
}

/* A copy that perf has cached may be younger than its build. */
static struct timespec built_by(const struct page *page)
{
	struct timespec made = dso_code(page->subject->frame.dso)->status.st_mtim;
	struct timespec recorded = page->annotator->dsos->origin->written;

	return recorded.tv_sec && is_later(made, recorded) ? recorded : made;
}

/* Whether another build now lies where the binary that ran did. */
static bool is_rebuilt(const struct page *page)
{
	const struct symbol_settings *settings = page->annotator->dsos->settings;
	const struct dso *dso = page->subject->frame.dso;
	char *path = xasprintf("%s%s", settings->symfs, dso->path->text);
	struct image *present = dso->kind == DSO_FILE ? image_open(settings, path) : NULL;
	bool differs = present && (present->build_id.size || dso_code(dso)->build_id.size) &&
		       !build_ids_equal(&present->build_id, &dso_code(dso)->build_id);

	image_free(present);
	free(path);
	return differs;
}

static void warn_of_source(struct page *page, const struct source_text *text,
			   enum source_state state)
{
	if (state == SOURCE_MISSING && !page->missing_count++)
		page->first_missing = text;
	else if (state == SOURCE_CHANGED)
		page_warn(page,
			  "Source changed: %s is not what was compiled, so its text is left out",
			  text->path);
	else if (state == SOURCE_NEWER)
		page_warn(page, "Source may have changed: %s is newer than the binary that ran",
			  text->path);
	else if (state == SOURCE_REBUILT)
		page_warn(page,
			  "Source changed: %s is newer than the binary that ran, which has since "
			  "been rebuilt, so its text is left out",
			  text->path);
}

static void add_source(struct page *page, const struct source_line *line)
{
	struct source_text *text = source_text_of(&page->annotator->texts, line);
	enum source_state *state = map_get(&page->states, (uintptr_t)text, 0);

	if (!state) {
		state = xcalloc(1, sizeof(*state));
		*state = source_text_check(text, line, built_by(page));
		if (*state == SOURCE_NEWER && is_rebuilt(page))
			*state = SOURCE_REBUILT;
		map_put(&page->states, (uintptr_t)text, 0, state);
		warn_of_source(page, text, *state);
	}
	if (*state == SOURCE_NEWER)
		page_printf(page, "[edited?] ");
	if (*state == SOURCE_SAME || *state == SOURCE_NEWER)
		source_text_add(text, line->number, &page->row);
}

void page_add_line(struct page *page, const struct source_line *line, bool as_inlined)
{
	if (line->file && line->number)
		page_printf(page, "%s:%" PRIu32, source_file_label(line->file), line->number);
	else
		page_printf(page, "[no line]");
	if (as_inlined)
		page_printf(page, " (%s)", line->inlined->name->shown);
	page_printf(page, "  ");
	if (line->file && line->number && !page->annotator->without_source)
		add_source(page, line);
}

void page_end_row(struct page *page)
{
	while (page->row.size && page->row.data[page->row.size - 1] == ' ')
		page->row.size--;
	line_cut(&page->row, page->annotator->columns);
	bytes_add_text(&page->rows, bytes_text(&page->row));
	bytes_add_char(&page->rows, '\n');
	page->row.size = 0;
}

static void warn_of_missing(struct page *page)
{
	const struct source_text *text = page->first_missing;
	char *others = page->missing_count > 1
			       ? xasprintf("; and %zu more", page->missing_count - 1)
			       : xstrdup("");

	page_warn(page, "No source: %s: %s%s (--prefix DIR looks elsewhere)", text->path,
		  text->error == ENOEXEC ? "Not a plain file" : strerror(text->error), others);
	free(others);
}

void page_finish(struct page *page)
{
	if (page->missing_count)
		warn_of_missing(page);
	fputs(bytes_text(&page->warnings), stdout);
	fputs(bytes_text(&page->rows), stdout);
	free(page->row.data);
	free(page->rows.data);
	free(page->warnings.data);
	map_clear(&page->states, free);
}
