/* terminal.h: the width of the terminal on standard output, and its pager. */
#ifndef TOOL_TERMINAL_H
#define TOOL_TERMINAL_H

#include "common/bytes.h"

#define ELLIPSIS "\u2026"

/* Its columns now, also while a pager runs; 0 if standard output is no terminal. */
size_t terminal_width(void);
/* The columns that a text takes. */
size_t width_of(const char *text);
/* Cuts a line of printable text to `columns`, the last of which is then an ellipsis. 0 is no limit.
 */
void line_cut(struct bytes *line, size_t columns);
/* The same for a name, which loses its middle, since its end says the most. */
void name_cut(struct bytes *name, size_t columns);

/* If output will be paged, holds messages back from now on, since the pager would cover them. */
void pager_prepare(void);
/* Call it before the first output. It does nothing unless pager_prepare() found a pager. The held
 * messages come first. If the user quits before all is written, the process ends quietly. */
void pager_start(void);
/* Waits for the user, and shows the messages that are still held. Returns `status`, or a failure
 * if the pager failed. */
int pager_finish(int status);

#endif
