/* sample_keys.c: sort keys for a memory access, its cost, and the rest that a sample can hold. */
#include "profile/sample_keys.h"

#include "perfdata/read/waits.h"
#include "profile/sample_words.h"

#define CACHE_LINE_BYTES 64

uint64_t weight_by_latency(const struct sample *sample)
{
	return sample->data.weight ?: 1;
}

/* A member of the sample, and how it is put into words. */
struct coded_word {
	size_t offset;
	void (*add)(struct bytes *out, uint64_t code);
};

static void add_coded_word(const void *state, const struct moment *moment, struct bytes *out)
{
	const struct coded_word *word = state;

	word->add(out, u64_at((const char *)&moment->sample->data + word->offset, 0));
}

static void add_number(struct bytes *out, uint64_t number)
{
	bytes_add_decimal(out, number, 0, ' ');
}

static void add_address(struct bytes *out, uint64_t address)
{
	bytes_add_text(out, "0x");
	bytes_add_hex(out, address, 16, '0');
}

static void add_cache_line(struct bytes *out, uint64_t address)
{
	add_address(out, address - address % CACHE_LINE_BYTES);
}

static void add_instruction_latency(const void *state, const struct moment *moment,
				    struct bytes *out)
{
	(void)state;
	add_number(out, moment->sample->data.weight2);
}

static void add_retire_latency(const void *state, const struct moment *moment, struct bytes *out)
{
	(void)state;
	add_number(out, moment->sample->data.weight3);
}

static struct frame data_of(const struct moment *moment)
{
	return frames_of_data(moment->frames, moment->thread, &moment->sample->data);
}

static void add_data_symbol(const void *state, const struct moment *moment, struct bytes *out)
{
	struct frame data = data_of(moment);

	(void)state;
	bytes_add_text(out, data.kernel ? "[k] " : "[.] ");
	if (!data.symbol) {
		add_address(out, moment->sample->data.addr);
		return;
	}
	bytes_add_text(out, data.symbol->name->text);
	bytes_add_text(out, "+0x");
	bytes_add_hex(out, data.offset, 0, ' ');
}

static const char *object_of(const struct frame *data)
{
	const char *name = data->dso ? data->dso->short_name->text : "[unknown]";

	/* The kernel's name for anonymous memory is "//anon". */
	return name + strspn(name, "/");
}

static void add_data_object(const void *state, const struct moment *moment, struct bytes *out)
{
	struct frame data = data_of(moment);

	(void)state;
	bytes_add_text(out, object_of(&data));
}

static void add_variable(const void *state, const struct moment *moment, struct bytes *out)
{
	struct frame data = data_of(moment);
	bool bracketed = !data.symbol && *object_of(&data) != '[';

	(void)state;
	bytes_add_text(out, bracketed ? "[" : "");
	bytes_add_text(out, data.symbol ? data.symbol->name->text : object_of(&data));
	bytes_add_text(out, bracketed ? "]" : "");
}

static void add_cgroup(const void *state, const struct moment *moment, struct bytes *out)
{
	const struct name *cgroup = frames_cgroup(moment->frames, &moment->sample->data);

	(void)state;
	bytes_add_text(out, cgroup ? cgroup->text : "unknown");
}

static void add_state(const void *state, const struct moment *moment, struct bytes *out)
{
	(void)state;
	bytes_add_text(out, thread_state_name(event_state(moment->sample->event)));
}

#define WORD(member, add)                                                                          \
	.label = { add_coded_word,                                                                 \
		   &(const struct coded_word){ offsetof(struct evspec_sample, member), add } }
#define BY(function)	   .label = { function, NULL }
#define NEEDS(bit, option) .needs = PERF_SAMPLE_##bit, .recorded_by = option
#define NEEDS_WEIGHT	   .needs = PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, .recorded_by = "-W"
#define NEEDS_LATENCIES	   NEEDS(WEIGHT_STRUCT, "-W, on a hardware event")
#define SOURCE(add)	   WORD(data_src, add), NEEDS(DATA_SRC, "-d")

const struct sort_key sample_keys[] = {
	{ "mem", "mem", "Memory access", SOURCE(add_memory_level) },
	{ "snoop", "snoop", "Snoop", SOURCE(add_memory_snoop) },
	{ "tlb", "tlb", "TLB access", SOURCE(add_memory_tlb) },
	{ "locked", "locked", "Locked", SOURCE(add_memory_lock) },
	{ "blocked", "blocked", "Blocked", SOURCE(add_memory_block) },
	{ "local_weight", "local_weight", "Local Weight", WORD(weight, add_number), NEEDS_WEIGHT },
	{ "weight", "weight", "Weight", WORD(weight, add_number), NEEDS_WEIGHT, .is_summed = true },
	{ "local_ins_lat", "local_ins_lat", "Local INSTR Latency", BY(add_instruction_latency),
	  NEEDS_LATENCIES },
	{ "ins_lat", "ins_lat", "INSTR Latency", BY(add_instruction_latency), NEEDS_LATENCIES,
	  .is_summed = true },
	{ "local_retire_lat", "local_p_stage_cyc", "Local Retire Latency", BY(add_retire_latency),
	  NEEDS_LATENCIES },
	{ "retire_lat", "p_stage_cyc", "Retire Latency", BY(add_retire_latency), NEEDS_LATENCIES,
	  .is_summed = true },
	{ "symbol_daddr", "symbol_daddr", "Data Symbol", BY(add_data_symbol), NEEDS(ADDR, "-d") },
	{ "dso_daddr", "dso_daddr", "Data Object", BY(add_data_object), NEEDS(ADDR, "-d") },
	{ "variable", "variable", "Variable", BY(add_variable), NEEDS(ADDR, "-d") },
	{ "dcacheline", "dcacheline", "Data Cacheline", WORD(addr, add_cache_line),
	  NEEDS(ADDR, "-d") },
	{ "phys_daddr", "phys_daddr", "Data Physical Address", WORD(phys_addr, add_address),
	  NEEDS(PHYS_ADDR, "--phys-data") },
	{ "data_page_size", "data_page_size", "Data Page Size", WORD(data_page_size, add_page_size),
	  NEEDS(DATA_PAGE_SIZE, "--data-page-size") },
	{ "code_page_size", "code_page_size", "Code Page Size", WORD(code_page_size, add_page_size),
	  NEEDS(CODE_PAGE_SIZE, "--code-page-size") },
	{ "transaction", "transaction", "Transaction", WORD(transaction, add_transaction),
	  NEEDS(TRANSACTION, "--transaction") },
	{ "cgroup", "cgroup", "Cgroup", BY(add_cgroup), NEEDS(CGROUP, "--all-cgroups") },
	{ "state", "state", "State", BY(add_state), .needs_waits = true,
	  .recorded_by = "--off-cpu" },
	{ 0 },
};
