/* formats.h: the tracepoint formats of a recording, and samples decoded by them. */
#ifndef TOOL_TRACEPOINTS_FORMATS_H
#define TOOL_TRACEPOINTS_FORMATS_H

#include "common/bytes.h"
#include "common/cursor.h"

/* How tracing data starts. */
#define TRACING_DATA_MAGIC "\x17\x08\x44tracing"

struct tracepoint;

enum field_kind {
	FIELD_UNSIGNED,
	FIELD_SIGNED,
	FIELD_POINTER,
	FIELD_TEXT,
};

struct field {
	const char *name;
	enum field_kind kind;
	bool is_array;
	const char *data; /* text has no NUL */
	size_t count;	  /* of numbers, or of the text's bytes */
	size_t number_size;
};

/* Names a kernel address for a print format's %ps, and gives the function's start; or NULL. */
typedef const char *kernel_namer(void *state, uint64_t address, uint64_t *start);

/* Copies a recording's tracing data. Returns NULL if it is damaged. */
struct tracepoints *tracepoints_new(struct cursor data);
void tracepoints_free(struct tracepoints *all);
void tracepoints_set_namer(struct tracepoints *all, kernel_namer *namer, void *state);

/* Returns NULL if the recording has no format with this id. */
struct tracepoint *tracepoints_find(const struct tracepoints *all, uint64_t id);
/* "sched:sched_switch" */
const char *tracepoint_name(const struct tracepoint *tracepoint);
/* Whether the two have the same fields, and print them alike. */
bool tracepoints_are_alike(const struct tracepoint *a, const struct tracepoint *b);

/* False, after one warning, if not even the fields of the format can be read. The calls below need
 * it to be true. */
bool tracepoint_can_decode(struct tracepoint *tracepoint);

/* Adds the sample as the kernel's print format shows it, or else as name=value pairs. */
void tracepoint_print(struct tracepoint *tracepoint, const char *raw, size_t size,
		      struct bytes *out);

void tracepoint_print_pairs(const struct tracepoint *tracepoint, const char *raw, size_t size,
			    struct bytes *out);
/* Adds the field whose tracepoint_field_name() is `name`. A number is as the print format shows it
 * after "name=", unless `is_plain`. */
void tracepoint_print_field(struct tracepoint *tracepoint, const char *name, bool is_plain,
			    const char *raw, size_t size, struct bytes *out);

/* Of the event's own fields; NULL past the last. */
const char *tracepoint_field_name(const struct tracepoint *tracepoint, size_t i);

/* Visits each of the event's own fields that lies within the sample. */
void tracepoint_each_field(const struct tracepoint *tracepoint, const char *raw, size_t size,
			   void (*visit)(const struct field *field, void *state), void *state);

/* Number `i` of a field, with its sign extended if it has one. */
uint64_t field_number(const struct field *field, size_t i);

#endif
