/* instructions.c: a function's instructions, in parts around the hot ones, the hottest first. */
#include "cmd/annotate/page.h"

#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* An instruction with this much of its function's samples is shown, with some on either side. */
#define HOT_PERCENT 0.5
#define CONTEXT	    4

#define BYTES_WIDTH 23

/* Instructions in a row. */
struct part {
	size_t first, end;
	struct tally tally;
	double percent;
};

struct code {
	struct page *page;
	struct dso *dso;
	const struct symbol *function; /* with its extent, which a recording's own names lack */
	uint64_t shift;		       /* from a place to the address that it was linked at */
	struct disassembly disassembly;
	struct tally *tallies; /* of each instruction */
	struct part *parts;
	size_t part_count;
};

static const char *why_no_image(const struct dso *dso)
{
	switch (dso->kind) {
	case DSO_KERNEL:
		return "they are in the kernel's image, which --vmlinux names";
	case DSO_MODULE:
		return "modules' files are not read";
	case DSO_JIT:
	case DSO_PLAIN:
		return "the recording holds no code that was made at run time";
	case DSO_FILE:
	case DSO_VDSO:
		break;
	}
	return "the file that ran is gone, or has changed";
}

/* Returns NULL, or else why there are no instructions. */
static const char *decode(struct code *code)
{
	const struct frame *frame = &code->page->subject->frame;
	uint64_t address, offset;

	if (!dso_code(code->dso))
		return why_no_image(code->dso);
	code->function = dso_symbol_at(code->dso, frame->place, false, &offset);
	if (!code->function || offset != frame->offset ||
	    !dso_address_of(code->dso, frame->place, &address))
		return "its file no longer says where it starts and ends";
	code->shift = address - frame->place;
	return disassemble(&code->page->annotator->disassembler, dso_code(code->dso),
			   code->function->start, code->function->end, &code->disassembly);
}

/* In place of the instructions. */
static void write_offsets(struct page *page)
{
	const struct subject *subject = page->subject;
	uint64_t start = subject->frame.place - subject->frame.offset;

	page_add_titles(page);
	page_printf(page, "Offset");
	page_end_row(page);
	for (size_t i = 0; i < subject->spot_count; i++) {
		page_add_numbers(page, subject->spots[i].tally);
		page_printf(page, "+0x%" PRIx64, subject->spots[i].place - start);
		page_end_row(page);
	}
}

static void add_up(struct code *code)
{
	const struct subject *subject = code->page->subject;
	const struct disassembly *all = &code->disassembly;

	code->tallies = xcalloc(all->count, sizeof(*code->tallies));
	for (size_t i = 0, at = 0; i < subject->spot_count; i++) {
		while (at + 1 < all->count &&
		       all->instructions[at + 1].address <= subject->spots[i].place + code->shift)
			at++;
		tally_add(&code->tallies[at], subject->spots[i].tally);
	}
}

static int compare_parts(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	if (a->percent != b->percent)
		return a->percent > b->percent ? -1 : 1;
	return a->first < b->first ? -1 : 1;
}

static double local_percent(const struct code *code, struct tally tally)
{
	return page_percent(code->page, tally, code->page->subject->total);
}

static void find_parts(struct code *code)
{
	size_t count = code->disassembly.count;
	double hottest = 0;

	for (size_t i = 0; i < count; i++)
		hottest = MAX(hottest, local_percent(code, code->tallies[i]));
	for (size_t i = 0; i < count; i++) {
		if (!code->page->annotator->is_whole &&
		    local_percent(code, code->tallies[i]) < MIN(HOT_PERCENT, hottest))
			continue;

		size_t first = i - MIN(i, CONTEXT);

		/* A gap that is hardly longer than the line that would mark it is shown too. */
		if (!code->part_count || first > code->parts[code->part_count - 1].end + CONTEXT)
			APPEND(code->parts, code->part_count) = (struct part){ .first = first };
		code->parts[code->part_count - 1].end = MIN(i + CONTEXT + 1, count);
	}
	for (struct part *part = code->parts; part < code->parts + code->part_count; part++) {
		for (size_t i = part->first; i < part->end; i++)
			tally_add(&part->tally, code->tallies[i]);
		part->percent = page_percent(code->page, part->tally, code->page->whole);
	}
	qsort(code->parts, code->part_count, sizeof(struct part), compare_parts);
}

/* The address as the rows show it, and for one outside the function its name. */
static void add_target(struct code *code, uint64_t target)
{
	struct symbol *symbol = symtab_find(&code->dso->symtab, target);

	page_printf(code->page, "%" PRIx64, target);
	if (!symbol || (symbol == code->function && target != symbol->start))
		return;

	const struct name *name = dsos_symbol_name(code->page->annotator->dsos,
						   symtab_text(&code->dso->symtab, symbol));

	page_printf(code->page, " <%s", name->shown);
	if (target != symbol->start)
		page_printf(code->page, "+0x%" PRIx64, target - symbol->start);
	page_printf(code->page, ">");
}

static void write_instruction(struct code *code, size_t index)
{
	const struct decoded *decoded = &code->disassembly.instructions[index];
	struct page *page = code->page;

	page_add_numbers(page, code->tallies[index]);
	page_printf(page, "%12" PRIx64 ":  ", decoded->address);
	if (page->annotator->show_bytes)
		page_printf(page, "%-*s  ", BYTES_WIDTH, decoded->bytes);
	if (decoded->target_at) {
		page_printf(page, "%.*s", (int)(decoded->target_at - decoded->text), decoded->text);
		add_target(code, decoded->target);
	} else {
		page_printf(page, "%s", decoded->text);
	}
	page_end_row(page);
}

static bool same_line(const struct source_line *a, const struct source_line *b)
{
	return a && b && a->whole == b->whole && a->inlined == b->inlined;
}

static void write_line(struct page *page, const struct source_line *line, bool is_inlined)
{
	page_add_numbers(page, (struct tally){ 0 });
	page_printf(page, "%s", is_inlined ? "    " : "");
	page_add_line(page, line, is_inlined);
	page_end_row(page);
}

/* Around an inlined subject lies the code of the function that holds it. */
static const struct source_line *outer_line(const struct subject *subject,
					    const struct source_line *line)
{
	return subject_own_line(subject, line) ?: subject_own_line(&(struct subject){ 0 }, line);
}

static void write_part(struct code *code, const struct part *part)
{
	const struct source_line *last = NULL, *last_outer = NULL;
	struct page *page = code->page;

	for (size_t i = part->first; i < part->end; i++) {
		uint64_t place = code->disassembly.instructions[i].address - code->shift;
		const struct source_line *line = line_at(page->annotator->dsos, code->dso, place);
		const struct source_line *outer = outer_line(page->subject, line);
		bool is_new = !same_line(outer, last_outer);

		if (!page->annotator->without_source &&
		    (outer->file || (last && last_outer->file))) {
			if (is_new || (line == outer && !same_line(line, last)))
				write_line(page, outer, false);
			if (line != outer && (is_new || !same_line(line, last)))
				write_line(page, line, true);
		}
		last = line;
		last_outer = outer;
		write_instruction(code, i);
	}
}

static void write_parts(struct code *code)
{
	struct page *page = code->page;
	struct tally rest = page->subject->total;
	size_t left_out = code->disassembly.count;

	for (size_t i = 0; i < code->part_count; i++) {
		const struct part *part = &code->parts[i];

		if (i)
			page_end_row(page);
		page_add_titles(page);
		page_printf(page, "Instructions");
		if (code->part_count > 1)
			page_printf(page, ", part %zu of %zu: %.2f%%", i + 1, code->part_count,
				    part->percent);
		page_end_row(page);
		write_part(code, part);
		left_out -= part->end - part->first;
		rest.samples -= part->tally.samples;
		rest.weight -= part->tally.weight;
	}
	if (left_out) {
		page_printf(page, "# --whole adds %zu instruction%s with %.2f%%", left_out,
			    left_out == 1 ? "" : "s", page_percent(page, rest, page->whole));
		page_end_row(page);
	}
}

void write_instructions(struct page *page)
{
	struct code code = { .page = page, .dso = page->subject->frame.dso };
	const char *why_none = decode(&code);

	if (why_none) {
		page_warn(page, "No instructions: %s", why_none);
		write_offsets(page);
	} else {
		add_up(&code);
		find_parts(&code);
		write_parts(&code);
		if (code.dso->kind == DSO_KERNEL)
			page_warn(page,
				  "The kernel patches its code as it runs; this is the image's");
	}
	disassembly_release(&code.disassembly);
	free(code.tallies);
	free(code.parts);
}
