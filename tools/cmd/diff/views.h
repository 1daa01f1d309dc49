/* views.h: the ways to show a comparison. */
#ifndef TOOL_CMD_DIFF_VIEWS_H
#define TOOL_CMD_DIFF_VIEWS_H

#include "cmd/diff/comparison.h"

#include <stdio.h>

/* The lines above all tables: the recordings, their gaps, and files that need a word. */
void write_diff_preamble(const struct diff *diff, const struct files *files, FILE *out);
void write_diff_table(const struct diff *diff, const struct comparison *comparison, FILE *out);
void write_diff_graph(const struct diff *diff, const struct comparison *comparison, FILE *out);

#endif
