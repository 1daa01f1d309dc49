/* source_text.h: the text of source lines, and whether it is still what was compiled. */
#ifndef TOOL_CMD_ANNOTATE_SOURCE_TEXT_H
#define TOOL_CMD_ANNOTATE_SOURCE_TEXT_H

#include "symbols/lines.h"

enum source_state {
	SOURCE_SAME,
	SOURCE_MISSING,
	SOURCE_CHANGED, /* for certain */
	SOURCE_NEWER,	/* than the binary, which holds no sum of it */
	SOURCE_REBUILT, /* newer, and another build has taken the binary's place */
	SOURCE_STATES,
};

struct source_text {
	char *path; /* at which it was looked for */
	int error;  /* why it could not be read, or 0 */
	struct timespec modified;
	char *bytes;
	size_t size;
	const char **lines;
	size_t line_count;
	enum { SUM_UNKNOWN, SUM_KNOWN, SUM_FAILED } sum_is;
	uint8_t sum[16];
};

/* Starts as zeros, but for its settings. */
struct source_texts {
	const char *prefix; /* goes before each path, or NULL */
	uint64_t strip;	    /* how many of a path's first folders go */
	struct map by_file;
};

/* The line has a file. */
struct source_text *source_text_of(struct source_texts *texts, const struct source_line *line);
/* `built` is the latest time at which the binary can have been made. */
enum source_state source_text_check(struct source_text *text, const struct source_line *line,
				    struct timespec built);
/* Adds it printable, without its indentation. */
void source_text_add(const struct source_text *text, uint32_t number, struct bytes *out);
void source_texts_release(struct source_texts *texts);

#endif
