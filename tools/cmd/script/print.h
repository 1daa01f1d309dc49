/* print.h: a sample as script prints it, in perf's layout or as JSON. */
#ifndef TOOL_CMD_SCRIPT_PRINT_H
#define TOOL_CMD_SCRIPT_PRINT_H

#include "cmd/script/fields.h"
#include "cmd/script/register_names.h"
#include "perfdata/read/sample.h"
#include "symbols/frames.h"

enum time_base { TIME_ABSOLUTE, TIME_SINCE_FIRST, TIME_SINCE_PREVIOUS };

/* How one event's samples are printed. */
struct event_layout {
	unsigned int fields;
	bool with_stack;
	struct bytes label; /* its name, aligned with the others */
};

struct printer {
	struct frames *frames;
	struct bytes out;
	bool nanoseconds, source_paths;
	enum time_base time_base;
	bool has_origin;
	uint64_t origin;     /* of the times that are printed */
	size_t source_width; /* of the widest data source so far */
	struct register_names registers;
};

/* These add to printer->out. */
void print_text(struct printer *printer, const struct event_layout *layout,
		const struct sample *sample, const struct thread *thread);
/* The thread, CPU and time. `type` is the PERF_RECORD_ value. */
void print_start(struct printer *printer, const struct event_layout *layout,
		 const struct sample *sample, const struct thread *thread, uint32_t type);

/* This writes to standard output. */
void print_json(struct printer *printer, const struct event_layout *layout,
		const struct sample *sample, const struct thread *thread);

/* The payload as a string, if it is printable text followed by NULs. */
const char *bpf_output_text(const struct sample *sample);

#endif
