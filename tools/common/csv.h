/* csv.h: the fields of a line of separated values. */
#ifndef TOOL_CSV_H
#define TOOL_CSV_H

#include <stdbool.h>
#include <stdio.h>

struct csv {
	FILE *file;
	const char *separator;
	bool begun;
};

/* Takes the value of `option`, or shows an error and returns the exit status. */
int csv_take_separator(const char *option, const char *text, const char **separator);

/* Quotes the field if need be, and frees it. */
void csv_put_field(struct csv *csv, char *field);
/* For other people's text, or NULL, which a spreadsheet must not take for a formula. */
void csv_put_text(struct csv *csv, const char *text);
/* For text in a comment, where quotes cannot help: replaces what could start a field. */
void blot_separator(char *text, const char *separator);

#endif
