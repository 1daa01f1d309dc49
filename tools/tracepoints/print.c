/* print.c: print a tracepoint's sample, by its print format or field by field. */
#include "tracepoints/state.h"

#include "common/memory.h"

#include <stdlib.h>

static void print_number(const struct field *field, size_t i, struct bytes *out)
{
	uint64_t number = field_number(field, i);

	if (field->kind == FIELD_POINTER) {
		bytes_add_text(out, "0x");
		bytes_add_hex(out, number, 0, ' ');
	} else if (field->kind == FIELD_SIGNED) {
		bytes_add_signed(out, (int64_t)number, 0);
	} else {
		bytes_add_decimal(out, number, 0, ' ');
	}
}

static void print_value(const struct field *field, struct bytes *out)
{
	if (field->kind == FIELD_TEXT) {
		char *text = allocated(strndup(field->data, field->count));

		bytes_add_printable(out, text);
		free(text);
	} else {
		bytes_add_text(out, field->is_array ? "[" : "");
		for (size_t i = 0; i < field->count; i++) {
			bytes_add_text(out, i ? "," : "");
			print_number(field, i, out);
		}
		bytes_add_text(out, field->is_array ? "]" : "");
	}
}

static void print_pair(const struct field *field, void *state)
{
	struct bytes *out = state;

	bytes_add_printable(out, field->name);
	bytes_add_char(out, '=');
	print_value(field, out);
	bytes_add_char(out, ' ');
}

void tracepoint_print_pairs(const struct tracepoint *tracepoint, const char *raw, size_t size,
			    struct bytes *out)
{
	size_t start = out->size;

	tracepoint_each_field(tracepoint, raw, size, print_pair, out);
	if (out->size > start)
		out->size--; /* the last space */
}

static bool is_safe_to_print(const struct tracepoint *tracepoint, const char *raw, size_t size)
{
	for (const struct tep_format_field *format = tracepoint->event->format.fields; format;
	     format = format->next)
		if (field_locate(format, raw, size).overrun)
			return false;
	for (size_t i = 0; i < tracepoint->length_count; i++) {
		struct cursor value = field_locate(tracepoint->lengths[i], raw, size);
		struct field length = { .data = value.at, .number_size = value.left };

		if (!is_number_size(value.left) || field_number(&length, 0) > size)
			return false;
	}
	return true;
}

bool tracepoint_run_print_format(struct tracepoints *all, struct tep_event *event, const char *raw,
				 size_t size)
{
	struct tep_record record = { .data = all->padded, .size = (int)size };
	uint16_t id = event->id;

	if (event->flags & TEP_EVENT_FL_FAILED || size < sizeof(id))
		return false;
	memcpy(all->padded, raw, size);
	/* The library picks the format by this field; it must be the one that was checked. */
	memcpy(all->padded, &id, sizeof(id));
	trace_seq_reset(&all->printed);
	tep_print_event(all->tep, &all->printed, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&all->printed);
	memset(all->padded, 0, size);
	return !(event->flags & TEP_EVENT_FL_FAILED) && all->printed.state == TRACE_SEQ__GOOD;
}

void tracepoint_print(struct tracepoint *tracepoint, const char *raw, size_t size,
		      struct bytes *out)
{
	struct trace_seq *printed = &tracepoint->all->printed;

	if (tracepoint_print_plain(tracepoint, raw, size, out))
		return;
	if (tracepoint->has_print_format && is_safe_to_print(tracepoint, raw, size) &&
	    tracepoint_run_print_format(tracepoint->all, tracepoint->event, raw, size)) {
		while (printed->len && printed->buffer[printed->len - 1] == '\n')
			printed->buffer[--printed->len] = '\0';
		bytes_add_printable(out, printed->buffer);
		return;
	}
	tracepoint_print_pairs(tracepoint, raw, size, out);
}

const char *tracepoint_field_name(const struct tracepoint *tracepoint, size_t i)
{
	const struct tep_format_field *format = tracepoint->event->format.fields;

	while (format && i--)
		format = format->next;
	return format ? format->name : NULL;
}

/* What follows the word "name=", or NULL. */
static const char *after_name(const char *text, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = text; length && (at = strstr(at, name)); at++)
		if (at[length] == '=' && (at == text || at[-1] == ' '))
			return at + length + 1;
	return NULL;
}

/* Takes the value out of the whole text. It ends at the words that follow it in the format, since
 * it may hold spaces itself. */
static bool keep_value(struct bytes *out, size_t start, const char *name, const char *conversions)
{
	const char *value = after_name(bytes_text(out) + start, name);
	const char *next = strchrnul(conversions, ' ');

	if (!value)
		return false;

	const char *end = *next ? memmem(value, strlen(value), next, strcspn(next, "%\\\n"))
				: value + strlen(value);

	if (!end)
		return false;
	end -= end > value && next[-1] == ',' && end[-1] == ',';
	memmove(out->data + start, value, end - value);
	out->size = start + (end - value);
	return true;
}

struct search {
	const char *name;
	struct field found;
	const char *raw;
	char *copy; /* of the sample; NULL if none is wanted */
};

static void look_at(const struct field *field, void *state)
{
	struct search *search = state;

	if (field->name == search->name)
		search->found = *field;
	/* A text could pass for the format's own words. */
	if (search->copy && field->kind == FIELD_TEXT)
		memset(search->copy + (field->data - search->raw), '_', field->count);
}

void tracepoint_print_field(struct tracepoint *tracepoint, const char *name, bool is_plain,
			    const char *raw, size_t size, struct bytes *out)
{
	const char *format =
		tracepoint->has_print_format ? tracepoint->event->print_fmt.format : NULL;
	const char *conversions = format && !is_plain ? after_name(format, name) : NULL;
	struct search search = { name, .raw = raw };
	size_t start = out->size;
	bool is_shown = false;

	if (conversions)
		search.copy = memcpy(xcalloc(1, size + 1), raw, size);
	tracepoint_each_field(tracepoint, raw, size, look_at, &search);
	if (conversions && search.found.name && search.found.kind != FIELD_TEXT) {
		tracepoint_print(tracepoint, search.copy, size, out);
		is_shown = keep_value(out, start, name, conversions);
	}
	free(search.copy);
	if (is_shown)
		return;
	out->size = start;
	if (search.found.name)
		print_value(&search.found, out);
	else
		bytes_add_text(out, "N/A");
}
