/* output.h: the file that a view is written to, or "-" for standard output. */
#ifndef TOOL_PROFILE_VIEWS_OUTPUT_H
#define TOOL_PROFILE_VIEWS_OUTPUT_H

#include <stdio.h>

struct view_output {
	const char *path;
	FILE *stream;
	char *bytes;
	size_t size;
};

/* Before `input`, a recording, is read. Returns 0, or shows an error and returns the exit status.
 */
int view_output_check(const char *path, const char *input);

/* `output` must stay where it is until it is closed. */
FILE *view_output_open(struct view_output *output, const char *path);
/* Replaces the file in one step. Returns as view_output_check() does. */
int view_output_close(struct view_output *output);

#endif
