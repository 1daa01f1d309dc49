/* cpu_state.c: a sample's branches, registers and data source, in perf's layout and as JSON. */
#include "cmd/script/cpu_state.h"

#include "common/memory.h"
#include "profile/sample_words.h"

#include <sys/param.h>

static const struct {
	const char *label, *key;
	void (*add)(struct bytes *out, uint64_t source);
} source_parts[] = {
	{ "|OP ", "op", add_memory_operation }, { "|LVL ", "level", add_memory_level },
	{ "|SNP ", "snoop", add_memory_snoop }, { "|TLB ", "tlb", add_memory_tlb },
	{ "|LCK ", "locked", add_memory_lock }, { "|BLK  ", "blocked", add_memory_block },
};

void print_data_source(struct printer *printer, uint64_t source)
{
	struct bytes *out = &printer->out;
	size_t start = out->size;

	bytes_add_hex(out, source, 16, ' ');
	bytes_add_char(out, ' ');
	for (size_t i = 0; i < ARRAY_SIZE(source_parts); i++) {
		bytes_add_text(out, source_parts[i].label);
		source_parts[i].add(out, source);
	}
	printer->source_width = MAX(printer->source_width, out->size - start);
	bytes_add_padded(out, "", 0, printer->source_width - (out->size - start), ' ');
}

static const char *lowest_register(const struct printer *printer, uint64_t mask)
{
	return printer->registers.of[__builtin_ctzll(mask)];
}

void print_registers(struct printer *printer, const struct evspec_registers *registers)
{
	struct bytes *out = &printer->out;
	const uint64_t *value = registers->values;

	if (!value)
		return;
	bytes_add_text(out, " ABI:");
	bytes_add_decimal(out, registers->abi, 0, ' ');
	bytes_add_char(out, ' ');
	for (uint64_t left = registers->mask; left; left &= left - 1) {
		const char *name = lowest_register(printer, left);

		bytes_add_padded(out, name, strlen(name), 5, ' ');
		bytes_add_text(out, ":0x");
		bytes_add_hex(out, *value++, 0, ' ');
		bytes_add_char(out, ' ');
	}
}

static void print_branch_end(struct printer *printer, unsigned int fields,
			     const struct thread *thread, uint64_t address)
{
	struct bytes *out = &printer->out;
	struct frame frame = { 0 };

	if (!(fields & SHOW_BRSTACK) || fields & SHOW_DSO)
		frame = frames_of_branch(printer->frames, thread, address);
	if (fields & SHOW_BRSTACK || !(fields & SHOW_BRSTACKSYM)) {
		bytes_add_text(out, "0x");
		bytes_add_hex(out, fields & SHOW_BRSTACK ? address : frame.place, 0, ' ');
	} else if (frame.symbol) {
		bytes_add_text(out, frame.symbol->name->shown);
		bytes_add_text(out, "+0x");
		bytes_add_hex(out, frame.offset, 0, ' ');
	} else {
		bytes_add_text(out, "[unknown]");
	}
	if (fields & SHOW_DSO) {
		bytes_add_char(out, '(');
		bytes_add_text(out, frame.dso ? frame.dso->path->shown : "[unknown]");
		bytes_add_char(out, ')');
	}
	bytes_add_char(out, '/');
}

void print_branches(struct printer *printer, unsigned int fields, const struct sample *sample,
		    const struct thread *thread)
{
	struct bytes *out = &printer->out;
	bool by_name = fields & SHOW_BRSTACKSYM && !(fields & SHOW_BRSTACK);

	for (size_t i = 0; i < sample->data.branch_count; i++) {
		const struct evspec_branch *branch = &sample->data.branches[i];
		struct branch_facts facts = branch_facts_of(branch->flags);

		bytes_add_text(out, by_name ? "" : " ");
		print_branch_end(printer, fields, thread, branch->from);
		print_branch_end(printer, fields, thread, branch->to);
		bytes_add_text(out, facts.predicted ? "P/" : facts.mispredicted ? "M/" : "-/");
		bytes_add_text(out, facts.in_transaction ? "X/" : "-/");
		bytes_add_text(out, facts.aborted ? "A/" : "-/");
		bytes_add_decimal(out, facts.cycles, 0, ' ');
		bytes_add_char(out, '/');
		bytes_add_text(out, facts.type ?: "");
		if (facts.speculation) {
			bytes_add_char(out, '/');
			bytes_add_text(out, facts.speculation);
		}
		bytes_add_char(out, ' ');
	}
}

static struct json_object *json_words(struct printer *printer,
				      void (*add)(struct bytes *out, uint64_t code), uint64_t code)
{
	add(&printer->out, code);

	struct json_object *words = json_text(bytes_text(&printer->out));

	printer->out.size = 0;
	return words;
}

static struct json_object *json_source(struct printer *printer, uint64_t source)
{
	struct json_object *object = json_new_object();

	for (size_t i = 0; i < ARRAY_SIZE(source_parts); i++)
		json_add(object, source_parts[i].key,
			 json_words(printer, source_parts[i].add, source));
	return object;
}

static struct json_object *json_registers(const struct printer *printer,
					  const struct evspec_registers *registers)
{
	const uint64_t *value = registers->values;

	if (!value)
		return NULL;

	struct json_object *object = json_new_object();

	json_add(object, "abi", json_exact(registers->abi));
	for (uint64_t left = registers->mask; left; left &= left - 1)
		json_add(object, lowest_register(printer, left), json_hex(*value++));
	return object;
}

static void add_branch_facts(struct json_object *object, struct branch_facts facts)
{
	if (facts.predicted || facts.mispredicted)
		json_set_bool(object, "mispredicted", !facts.predicted);
	if (facts.in_transaction)
		json_set_bool(object, "in_tx", true);
	if (facts.aborted)
		json_set_bool(object, "abort", true);
	if (facts.cycles)
		json_add(object, "cycles", json_exact(facts.cycles));
	if (facts.type)
		json_add(object, "type", json_text(facts.type));
	if (facts.speculation)
		json_add(object, "spec", json_text(facts.speculation));
	if (facts.privilege)
		json_add(object, "priv", json_text(facts.privilege));
}

static struct json_object *json_branches(struct frames *frames, const struct evspec_sample *sample,
					 const struct thread *thread)
{
	struct json_object *array = json_new_array();

	for (size_t i = 0; i < sample->branch_count; i++) {
		struct json_object *object = json_append_object(array);
		struct frame from = frames_of_branch(frames, thread, sample->branches[i].from);
		struct frame to = frames_of_branch(frames, thread, sample->branches[i].to);

		json_add_frame(json_set_object(object, "from"), &from);
		json_add_frame(json_set_object(object, "to"), &to);
		add_branch_facts(object, branch_facts_of(sample->branches[i].flags));
		if (sample->branch_counters)
			json_add(object, "counters", json_hex(sample->branch_counters[i]));
	}
	return array;
}

void json_add_cpu_state(struct json_object *object, struct printer *printer,
			const struct sample *sample, const struct thread *thread)
{
	const struct evspec_sample *data = &sample->data;
	const struct perf_event_attr *attr = &sample->event->attr;

	if (data->misc & PERF_RECORD_MISC_EXACT_IP)
		json_set_bool(object, "exact_ip", true);
	if (data->fields & PERF_SAMPLE_DATA_SRC)
		json_add(object, "mem", json_source(printer, data->data_src));
	if (data->fields & PERF_SAMPLE_TRANSACTION)
		json_add(object, "transaction",
			 json_words(printer, add_transaction, data->transaction));
	if (data->fields & PERF_SAMPLE_REGS_INTR)
		json_add(object, "iregs", json_registers(printer, &data->interrupt_registers));
	if (data->fields & PERF_SAMPLE_REGS_USER)
		json_add(object, "uregs", json_registers(printer, &data->user_registers));
	if (data->fields & PERF_SAMPLE_BRANCH_STACK)
		json_add(object, "brstack", json_branches(printer->frames, data, thread));
	if (data->fields & PERF_SAMPLE_BRANCH_STACK &&
	    attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		json_add(object, "brstack_index", json_signed((int64_t)data->branch_hw_index));
}
