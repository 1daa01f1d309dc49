/* listing.c: the heading of a function, and the order of its parts. */
#include "cmd/annotate/page.h"

#include "common/text.h"
#include "symbols/demangle.h"

#include <inttypes.h>
#include <stdlib.h>

/* The function's symbol as the file has it, or "". */
static const char *mangled_name(const struct frame *frame)
{
	uint64_t offset;
	const struct symbol *symbol =
		dso_symbol_at(frame->dso, frame->place, frame->is_return, &offset);

	return symbol == frame->symbol ? symtab_text(&frame->dso->symtab, symbol) : "";
}

/* Demangling drops what tells overloads apart, and a suffix such as ".cold". */
static void add_function(struct page *page)
{
	const struct frame *frame = &page->subject->frame;
	const char *mangled = mangled_name(frame), *shown = frame->symbol->name->shown;
	bool is_demangled = *mangled && strcmp(mangled, frame->symbol->name->text) != 0;
	char *whole =
		is_demangled && page->subject->has_twin ? demangle_with_parameters(mangled) : NULL;

	page_printf(page, "%s", whole ?: shown);
	if (is_demangled && strstr(mangled, ".cold"))
		page_printf(page, " (cold part)");
	free(whole);
}

static void write_heading(struct page *page, struct tally all)
{
	const struct subject *subject = page->subject;

	if (subject->inlined)
		page_printf(page, "%s, inlined into ", subject->inlined->shown);
	add_function(page);
	printf("\n# %s\n", bytes_text(&page->row));
	page->row.size = 0;
	printf("# %.2f%% of all, %" PRIu64 " sample%s, in %s\n",
	       page_percent(page, subject->total, all), subject->total.samples,
	       subject->total.samples == 1 ? "" : "s", subject->frame.dso->path->shown);
}

void write_listing(struct annotator *annotator, const struct subject *subject, struct tally all)
{
	struct page page = { .annotator = annotator,
			     .subject = subject,
			     .whole = annotator->is_global ? all : subject->total };

	write_heading(&page, all);
	if (subject->has_callees)
		write_total_lines(&page, all);
	if (subject->has_callees && subject->spot_count && page.rows.size)
		page_end_row(&page);
	if (subject->spot_count) {
		write_hot_lines(&page);
		write_instructions(&page);
	}
	page_finish(&page);
}
