/* lines.h: the source lines of an instruction, through the calls that were inlined there. */
#ifndef TOOL_SYMBOLS_LINES_H
#define TOOL_SYMBOLS_LINES_H

#include "symbols/dso.h"

struct source_line {
	const struct source_file *file; /* NULL if it is not known */
	uint32_t number;		/* 0 for code that the compiler gives to no line */
	const struct name *whole;	/* "PATH:NUMBER", which compares by address; or NULL */
	Dwarf_Die *unit;		/* whose line table names the file */
	/* If the line lies in an inlined function, that, and the line that calls it. Else NULL. */
	const struct symbol *inlined;
	const struct source_line *caller;
	uint32_t depth; /* how many callers lead on from it */
};

/* The innermost line at `place` of the dso, which may be NULL. It lives as long as the dso, and is
 * never NULL. Inlined calls are followed if the settings ask for them. */
const struct source_line *line_at(struct dsos *dsos, struct dso *dso, uint64_t place);
void lines_release(struct dso *dso);

struct lines_lack {
	const char *why, *remedy; /* NULL for code that never has lines */
};

/* Of a dso for which line_at() gave no file. */
struct lines_lack lines_lack(const struct dso *dso);
/* Notes that the user will see a frame without a line. `function` may be NULL. */
void lines_miss(struct dso *dso, const struct symbol *function, bool is_sampled);
/* Says why, once for each cause, for what has been noted. */
void lines_explain(const struct dsos *dsos);

#endif
