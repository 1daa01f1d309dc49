/* listing.h: one function's annotation: its hottest lines, and then its instructions. */
#ifndef TOOL_CMD_ANNOTATE_LISTING_H
#define TOOL_CMD_ANNOTATE_LISTING_H

#include "cmd/annotate/disassemble.h"
#include "cmd/annotate/source_text.h"
#include "cmd/annotate/subjects.h"

/* What all listings share. */
struct annotator {
	struct dsos *dsos;
	struct disassembler disassembler;
	struct source_texts texts;
	bool is_whole;	/* every instruction, in order */
	bool is_global; /* shares are of the event, not of the function */
	bool by_samples;
	bool show_samples, show_period, show_bytes, without_source;
	size_t columns; /* that lines must fit into; 0 for no limit */
};

/* `all` is the event's samples. It writes to standard output. */
void write_listing(struct annotator *annotator, const struct subject *subject, struct tally all);

#endif
