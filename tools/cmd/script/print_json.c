/* print_json.c: a sample as one JSON object, with everything that it holds. */
#include "cmd/script/print.h"

#include "cmd/script/cpu_state.h"
#include "cmd/script/json_values.h"
#include "common/memory.h"
#include "tracepoints/formats.h"

#include <stdlib.h>

static struct json_object *json_field_number(const struct field *field, size_t i)
{
	uint64_t number = field_number(field, i);

	if (field->kind == FIELD_POINTER)
		return json_hex(number);
	return field->kind == FIELD_SIGNED ? json_exact_signed((int64_t)number)
					   : json_exact(number);
}

static struct json_object *json_field(const struct field *field)
{
	struct json_object *value;

	if (field->kind == FIELD_TEXT) {
		char *text = allocated(strndup(field->data, field->count));

		value = json_text(text);
		free(text);
	} else if (field->is_array) {
		value = json_new_array();
		for (size_t i = 0; i < field->count; i++)
			json_append(value, json_field_number(field, i));
	} else {
		value = json_field_number(field, 0);
	}
	return value;
}

static void add_field(const struct field *field, void *fields)
{
	json_set(fields, field->name, json_field(field));
}

static void add_payload(struct json_object *object, const struct sample *sample)
{
	struct tracepoint *tracepoint = sample->event->tracepoint;

	if (tracepoint && tracepoint_can_decode(tracepoint)) {
		struct json_object *fields = json_new_object();

		tracepoint_each_field(tracepoint, sample->data.raw, sample->data.raw_size,
				      add_field, fields);
		json_add(object, "fields", fields);
		return;
	}
	json_add(object, "raw", json_bytes(sample->data.raw, sample->data.raw_size));
	if (event_is_bpf_output(sample->event) && bpf_output_text(sample))
		json_add(object, "text", json_text(bpf_output_text(sample)));
}

static struct json_object *json_stack(struct frames *frames, const struct sample *sample,
				      const struct thread *thread)
{
	struct json_object *array = json_new_array();
	const struct frame *stack;
	size_t depth = frames_of_stack(frames, thread, &sample->data,
				       sample->event->attr.branch_sample_type, &stack);

	for (size_t i = 0; i < depth; i++)
		json_add_frame(json_append_object(array), &stack[i]);
	return array;
}

static void add_optional_numbers(struct json_object *object, const struct sample *sample)
{
	const struct {
		const char *key;
		uint64_t sample_type;
		uint64_t value;
		struct json_object *(*make)(uint64_t number);
	} numbers[] = {
		{ "addr", PERF_SAMPLE_ADDR, sample->data.addr, json_hex },
		{ "phys_addr", PERF_SAMPLE_PHYS_ADDR, sample->data.phys_addr, json_hex },
		{ "data_src", PERF_SAMPLE_DATA_SRC, sample->data.data_src, json_hex },
		{ "weight", PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, sample->data.weight,
		  json_exact },
		{ "cgroup_id", PERF_SAMPLE_CGROUP, sample->data.cgroup, json_exact },
		{ "data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE, sample->data.data_page_size,
		  json_exact },
		{ "code_page_size", PERF_SAMPLE_CODE_PAGE_SIZE, sample->data.code_page_size,
		  json_exact },
		{ "ins_lat", PERF_SAMPLE_WEIGHT_STRUCT, sample->data.weight2, json_exact },
		{ "retire_lat", PERF_SAMPLE_WEIGHT_STRUCT, sample->data.weight3, json_exact },
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (sample->event->attr.sample_type & numbers[i].sample_type)
			json_add(object, numbers[i].key, numbers[i].make(numbers[i].value));
}

/* Under :S, a member's sample holds the counts of its whole group, which share their times. */
static void add_running_time(struct json_object *object, const struct evspec_sample *sample)
{
	struct evspec_sample_count count;

	if (!sample->counts || evspec_sample_count(sample, 0, &count))
		return;
	if (sample->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		json_add(object, "enabled_ns", json_exact(count.enabled_ns));
	if (sample->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		json_add(object, "running_ns", json_exact(count.running_ns));
}

void print_json(struct printer *printer, const struct event_layout *layout,
		const struct sample *sample, const struct thread *thread)
{
	struct json_object *object = json_new_object();
	uint64_t type = sample->event->attr.sample_type;

	json_add(object, "event", json_text(sample->event->name));
	json_add_start(object, sample, thread);
	json_add(object, "period", json_exact(sample->data.period));
	if (type & PERF_SAMPLE_IP) {
		struct frame frame = frames_of_ip(printer->frames, thread, &sample->data);

		json_add_frame(object, &frame);
		json_add_inlined(object, &frame);
	}
	add_optional_numbers(object, sample);
	if (type & PERF_SAMPLE_CGROUP) {
		const struct name *cgroup = frames_cgroup(printer->frames, &sample->data);

		json_add(object, "cgroup", json_text(cgroup ? cgroup->text : NULL));
	}
	add_running_time(object, &sample->data);
	json_add_cpu_state(object, printer, sample, thread);
	if (sample->data.raw)
		add_payload(object, sample);
	if (layout->with_stack)
		json_add(object, "stack", json_stack(printer->frames, sample, thread));
	put_json(object, stdout);
}
