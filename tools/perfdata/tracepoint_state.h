/* tracepoint_state.h: what tracepoints.c, which loads formats, shares with tracepoint_print.c. */
#ifndef TOOL_PERFDATA_TRACEPOINT_STATE_H
#define TOOL_PERFDATA_TRACEPOINT_STATE_H

#include "common/map.h"
#include "perfdata/tracepoints.h"

#include <event-parse.h>

/* libtraceevent trusts offsets and lengths, so it gets a copy of each sample with zeros behind:
 * as many as a 16-bit offset and a 16-bit count of words can reach. */
#define PADDED_SAMPLE_SIZE (10 << 16)

struct tracepoints {
	char *data;
	struct map by_id;
	struct cursor printk_formats;
	int long_size;
	kernel_namer *namer;
	void *namer_state;
	/* From the first sample that is decoded: */
	struct tep_handle *tep;
	struct trace_seq printed;
	char *padded;
};

struct tracepoint {
	struct tracepoints *all;
	char *name;
	const char *system;
	struct cursor format;
	bool tried;
	bool has_print_format;
	struct tep_event *event;
	/* The fields that the print format takes the length of an array from. */
	const struct tep_format_field **lengths;
	size_t length_count;
};

/* Leaves the text in all->printed. Returns false if libtraceevent gave up. */
bool tracepoint_run_print_format(struct tracepoints *all, struct tep_event *event, const char *raw,
				 size_t size);

#endif
