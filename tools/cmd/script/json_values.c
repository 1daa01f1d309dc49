/* json_values.c: the values that samples and other records share in JSON. */
#include "cmd/script/json_values.h"

#include "common/clock.h"
#include "symbols/lines.h"

#include <inttypes.h>
#include <stdlib.h>

/* Many readers keep numbers as doubles, and would round a larger one without a word. */
#define EXACT_MAX (UINT64_C(1) << 53)

struct json_object *json_hex(uint64_t number)
{
	char text[sizeof("0xffffffffffffffff")];

	snprintf(text, sizeof(text), "0x%" PRIx64, number);
	return json_text(text);
}

struct json_object *json_exact_signed(int64_t number)
{
	if (number > (int64_t)EXACT_MAX || number < -(int64_t)EXACT_MAX)
		return json_hex(number);
	return json_signed(number);
}

struct json_object *json_exact(uint64_t number)
{
	return number > EXACT_MAX ? json_hex(number) : json_exact_signed((int64_t)number);
}

static struct json_object *json_seconds(uint64_t ns)
{
	char text[sizeof("18446744073.709551615")];

	snprintf(text, sizeof(text), "%" PRIu64 ".%09" PRIu64, ns / NS_PER_SECOND,
		 ns % NS_PER_SECOND);
	return json_digits(text);
}

struct json_object *json_bytes(const void *data, size_t size)
{
	struct bytes hex = { 0 };

	for (size_t i = 0; i < size; i++)
		bytes_add_hex(&hex, ((const uint8_t *)data)[i], 2, '0');

	struct json_object *string = json_text(bytes_text(&hex));

	free(hex.data);
	return string;
}

static void add_line(struct json_object *object, const struct source_line *line)
{
	json_add(object, "srcfile", json_text(line->file ? line->file->path->text : NULL));
	json_add(object, "srcline", line->file ? json_exact(line->number) : NULL);
}

void json_add_inlined(struct json_object *object, const struct frame *frame)
{
	if (!frame->line || !frame->line->inlined)
		return;

	struct json_object *array = json_new_array();

	for (const struct source_line *line = frame->line; line; line = line->caller) {
		struct json_object *level = json_append_object(array);
		const struct symbol *function = line->inlined ?: frame->symbol;

		json_add(level, "sym", json_text(function ? function->name->text : NULL));
		add_line(level, line);
	}
	json_add(object, "inlines", array);
}

void json_add_frame(struct json_object *object, const struct frame *frame)
{
	json_add(object, "ip", json_hex(frame->ip));
	json_add(object, "sym", json_text(frame->symbol ? frame->symbol->name->text : NULL));
	json_add(object, "symoff", frame->symbol ? json_exact(frame->offset) : NULL);
	json_add(object, "dso", json_text(frame->dso ? frame->dso->path->text : NULL));
	if (frame->line)
		add_line(object, frame->line);
	if (frame->inlined)
		json_set_bool(object, "inlined", true);
}

void json_add_start(struct json_object *object, const struct sample *sample,
		    const struct thread *thread)
{
	uint64_t type = sample->data.fields;

	if (type & PERF_SAMPLE_TIME)
		json_add(object, "time", json_seconds(sample->data.time));
	if (type & PERF_SAMPLE_TID) {
		json_add(object, "comm", json_text(thread->comm->text));
		json_add(object, "pid", json_exact_signed(sample->data.pid));
		json_add(object, "tid", json_exact_signed(sample->data.tid));
	}
	if (type & PERF_SAMPLE_CPU)
		json_add(object, "cpu", json_exact_signed(sample->data.cpu));
}
