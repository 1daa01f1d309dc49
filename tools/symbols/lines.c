/* lines.c: look up an address in its unit's line table, and each inlined call's place. */
#include "symbols/lines.h"

#include "common/memory.h"
#include "symbols/units.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>

enum { BY_PLACE, BY_CALL };

static void set_line(struct dsos *dsos, struct source_line *line, Dwarf_Die *unit, const char *file,
		     uint32_t number)
{
	if (!file)
		return;
	dsos->source_files.shows_paths = dsos->settings->shows_source_paths;
	line->file = source_files_get(&dsos->source_files, dsos->names, unit, file);
	line->number = number;
	line->unit = unit;

	char *whole = xasprintf("%s:%" PRIu32, line->file->path->text, number);

	line->whole = name_of(dsos->names, whole);
	free(whole);
}

static const struct source_line *line_of_call(struct dsos *dsos, struct dso *dso, Dwarf_Die *unit,
					      struct inlined_call *call);

static void put_inside(struct dsos *dsos, struct dso *dso, struct source_line *line,
		       Dwarf_Die *unit, struct inlined_call *call)
{
	if (!call)
		return;
	line->inlined = inlined_callee(dsos, dso->units, call);
	line->caller = line_of_call(dsos, dso, unit, call);
	line->depth = line->caller->depth + 1;
}

static const struct source_line *line_of_call(struct dsos *dsos, struct dso *dso, Dwarf_Die *unit,
					      struct inlined_call *call)
{
	struct source_line *line = map_get(&dso->lines, (uintptr_t)call, BY_CALL);
	Dwarf_Attribute attribute;
	Dwarf_Word file, number = 0;
	Dwarf_Files *files;

	if (line)
		return line;
	line = xcalloc(1, sizeof(*line));
	map_put(&dso->lines, (uintptr_t)call, BY_CALL, line);
	dwarf_formudata(dwarf_attr(&call->entry, DW_AT_call_line, &attribute), &number);
	if (!dwarf_formudata(dwarf_attr(&call->entry, DW_AT_call_file, &attribute), &file) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		set_line(dsos, line, unit, dwarf_filesrc(files, file, NULL, NULL), number);
	put_inside(dsos, dso, line, unit, call->outer);
	return line;
}

const struct source_line *line_at(struct dsos *dsos, struct dso *dso, uint64_t place)
{
	static const struct source_line none;
	struct units *units = dso ? dso_units(dso) : NULL;
	struct source_line *line = units ? map_get(&dso->lines, place, BY_PLACE) : NULL;
	uint64_t address;
	int number;

	if (line)
		return line;

	Dwarf_Die *unit =
		units && dso_address_of(dso, place, &address) ? units_find(units, address) : NULL;

	if (!unit)
		return &none;
	line = xcalloc(1, sizeof(*line));
	map_put(&dso->lines, place, BY_PLACE, line);

	Dwarf_Line *row = units_line_at(units, address);

	if (!dwarf_lineno(row, &number))
		set_line(dsos, line, unit, dwarf_linesrc(row, NULL, NULL), number);
	if (dsos->settings->inlines)
		put_inside(dsos, dso, line, unit, units_call_at(units, address));
	return line;
}

void lines_release(struct dso *dso)
{
	map_clear(&dso->lines, free);
	units_free(dso->units);
}
