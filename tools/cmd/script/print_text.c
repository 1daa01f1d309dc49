/* print_text.c: perf script's layout, to the column, since other programs parse it. */
#include "cmd/script/print.h"

#include "cmd/script/cpu_state.h"
#include "common/clock.h"
#include "profile/sample_words.h"
#include "symbols/lines.h"
#include "tracepoints/formats.h"

#include <sys/param.h>

/* What print_access() has. Most lines have none of it. */
#define ACCESS_FIELDS                                                                              \
	(SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT | SHOW_RETIRE_LAT |                \
	 SHOW_TRANSACTION)

#define ADDRESS_WIDTH	16
#define RAW_PADDING_MAX 7
#define DUMP_COLUMNS	8

static void add_name(struct bytes *out, const struct name *name)
{
	bytes_add(out, name->shown, name->shown_length);
}

static void print_thread(struct bytes *out, const struct event_layout *layout,
			 const struct sample *sample, const struct thread *thread)
{
	unsigned int fields = layout->fields;

	if (fields & SHOW_COMM) {
		bytes_add_padded(out, thread->comm->shown, thread->comm->shown_length,
				 layout->with_stack ? 0 : 16, ' ');
		bytes_add_char(out, ' ');
	}
	if (fields & SHOW_PID && fields & SHOW_TID) {
		bytes_add_signed(out, sample->data.pid, 5);
		bytes_add_char(out, '/');

		size_t start = out->size;

		bytes_add_signed(out, sample->data.tid, 0);
		bytes_add_padded(out, " ", 1, 6 - MIN(out->size - start, 5), ' ');
	} else if (fields & (SHOW_PID | SHOW_TID)) {
		bytes_add_signed(out, fields & SHOW_PID ? sample->data.pid : sample->data.tid, 5);
		bytes_add_char(out, ' ');
	}
}

static void print_mode(struct bytes *out, uint16_t misc, uint32_t type)
{
	static const char *const modes[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
		[PERF_RECORD_MISC_KERNEL] = "K",     [PERF_RECORD_MISC_USER] = "U",
		[PERF_RECORD_MISC_HYPERVISOR] = "H", [PERF_RECORD_MISC_GUEST_KERNEL] = "G",
		[PERF_RECORD_MISC_GUEST_USER] = "g",
	};
	bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
	size_t start = out->size;

	bytes_add_text(out, modes[misc & PERF_RECORD_MISC_CPUMODE_MASK] ?: "");
	if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
	    misc & PERF_RECORD_MISC_MMAP_DATA)
		bytes_add_char(out, 'M');
	else if (type == PERF_RECORD_COMM && misc & PERF_RECORD_MISC_COMM_EXEC)
		bytes_add_char(out, 'E');
	else if (is_switch && misc & PERF_RECORD_MISC_SWITCH_OUT)
		bytes_add_text(out, misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S");
	bytes_add_padded(out, "", 0, 6 - (out->size - start), ' ');
}

static void print_time(struct printer *printer, uint64_t time)
{
	struct bytes *out = &printer->out;

	if (printer->time_base != TIME_ABSOLUTE && !printer->has_origin)
		printer->origin = time;
	/* The records of what was there before the recording have no time. */
	printer->has_origin |= time != 0;

	uint64_t shown = time - MIN(time, printer->origin);

	if (printer->time_base == TIME_SINCE_PREVIOUS)
		printer->origin = time;
	bytes_add_decimal(out, shown / NS_PER_SECOND, 5, ' ');
	bytes_add_char(out, '.');
	if (printer->nanoseconds)
		bytes_add_decimal(out, shown % NS_PER_SECOND, 9, '0');
	else
		bytes_add_decimal(out, shown % NS_PER_SECOND / 1000, 6, '0');
	bytes_add_text(out, ": ");
}

void print_start(struct printer *printer, const struct event_layout *layout,
		 const struct sample *sample, const struct thread *thread, uint32_t type)
{
	struct bytes *out = &printer->out;

	print_thread(out, layout, sample, thread);
	if (layout->fields & SHOW_CPU) {
		bytes_add_char(out, '[');
		bytes_add_decimal(out, (uint32_t)sample->data.cpu, 3, '0');
		bytes_add_text(out, "] ");
	}
	if (layout->fields & SHOW_MISC)
		print_mode(out, sample->data.misc, type);
	if (layout->fields & SHOW_TIME)
		print_time(printer, sample->data.time);
}

static void print_frame(struct bytes *out, unsigned int fields, uint64_t address,
			const struct frame *frame)
{
	bytes_add_hex(out, address, ADDRESS_WIDTH, ' ');
	if (fields & SHOW_SYM && !frame->symbol) {
		bytes_add_text(out, " [unknown]");
	} else if (fields & SHOW_SYM) {
		bytes_add_char(out, ' ');
		add_name(out, frame->symbol->name);
		if (fields & SHOW_SYMOFF) {
			bytes_add_text(out, "+0x");
			bytes_add_hex(out, frame->offset, 0, ' ');
		}
	}
	if (frame->inlined) {
		bytes_add_text(out, fields & SHOW_SRCLINE ? "" : " (inlined)");
	} else if (fields & SHOW_DSO && !frame->dso) {
		bytes_add_text(out, " ([unknown])");
	} else if (fields & SHOW_DSO) {
		bytes_add_text(out, " (");
		add_name(out, frame->dso->path);
		if (fields & SHOW_DSOFF && !frame->kernel) {
			bytes_add_text(out, "+0x");
			bytes_add_hex(out, frame->place, 0, ' ');
		}
		bytes_add_char(out, ')');
	}
}

/* On a line of its own. */
static void print_source(struct printer *printer, const struct frame *frame)
{
	struct bytes *out = &printer->out;

	if (!frame->line)
		return;
	bytes_add_text(out, "\n  ");
	if (frame->line->file) {
		const char *path = frame->line->file->path->shown;

		bytes_add_text(out, printer->source_paths ? path : basename(path));
		bytes_add_char(out, ':');
		bytes_add_decimal(out, frame->line->number, 0, ' ');
	} else {
		add_name(out, frame->dso->short_name);
		bytes_add_char(out, '[');
		bytes_add_hex(out, frame->place, 0, ' ');
		bytes_add_char(out, ']');
	}
	if (frame->inlined)
		bytes_add_text(out, " (inlined)");
}

static void print_location(struct printer *printer, const struct event_layout *layout,
			   const struct sample *sample, const struct thread *thread)
{
	struct bytes *out = &printer->out;

	if (!layout->with_stack) {
		struct frame frame = { 0 };

		if (layout->fields & (SHOW_SYM | SHOW_DSO))
			frame = frames_of_ip(printer->frames, thread, &sample->data);
		bytes_add_char(out, ' ');
		print_frame(out, layout->fields, sample->data.ip, &frame);
		return;
	}

	const struct frame *stack;
	size_t depth = frames_of_stack(printer->frames, thread, &sample->data,
				       sample->event->attr.branch_sample_type, &stack);

	bytes_add_char(out, '\n');
	for (size_t i = 0; i < depth; i++) {
		bytes_add_char(out, '\t');
		print_frame(out, layout->fields, stack[i].place, &stack[i]);
		if (layout->fields & SHOW_SRCLINE)
			print_source(printer, &stack[i]);
		bytes_add_char(out, '\n');
	}
}

static void print_addr(struct printer *printer, unsigned int fields, const struct sample *sample,
		       const struct thread *thread)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	bool is_fault = attr->type == PERF_TYPE_SOFTWARE &&
			(attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
			 attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
			 attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
	struct frame frame = { 0 };

	if (is_fault)
		frame = frames_of_addr(printer->frames, thread, &sample->data);
	print_frame(&printer->out, is_fault ? fields : 0, sample->data.addr, &frame);
}

static void print_trace(struct bytes *out, const struct sample *sample)
{
	struct tracepoint *tracepoint = sample->event->tracepoint;

	if (tracepoint && tracepoint_can_decode(tracepoint)) {
		tracepoint_print(tracepoint, sample->data.raw, sample->data.raw_size, out);
		return;
	}
	bytes_add_text(out, "raw=");
	for (size_t i = 0; i < sample->data.raw_size; i++)
		bytes_add_hex(out, ((const uint8_t *)sample->data.raw)[i], 2, '0');
}

static bool is_printable(char c)
{
	return c >= ' ' && c <= '~';
}

const char *bpf_output_text(const struct sample *sample)
{
	const char *raw = sample->data.raw;
	size_t length = strnlen(raw, sample->data.raw_size);

	if (!length || length == sample->data.raw_size)
		return NULL;
	for (size_t i = 0; i < length; i++)
		if (!is_printable(raw[i]) && !strchr("\t\n", raw[i]))
			return NULL;
	/* The kernel does not clear its padding. Only a word of some length outweighs that doubt.
	 */
	for (size_t i = length; i + (length < 4 ? 0 : RAW_PADDING_MAX) < sample->data.raw_size; i++)
		if (raw[i])
			return NULL;
	return raw;
}

static void print_dump_line(struct bytes *out, const char *bytes, size_t offset, size_t count)
{
	bytes_add_text(out, offset ? "                  " : "      BPF output: ");
	bytes_add_hex(out, offset, 4, '0');
	bytes_add_char(out, ':');
	for (size_t i = 0; i < count; i++) {
		bytes_add_char(out, ' ');
		bytes_add_hex(out, (unsigned char)bytes[offset + i], 2, '0');
	}
	bytes_add_padded(out, "", 0, 3 * (DUMP_COLUMNS - count) + 2, ' ');
	for (size_t i = 0; i < count; i++)
		bytes_add_char(out, is_printable(bytes[offset + i]) ? bytes[offset + i] : '.');
	bytes_add_padded(out, "\n", 1, DUMP_COLUMNS - count + 1, ' ');
}

static void print_bpf_output(struct bytes *out, const struct sample *sample)
{
	const char *text = bpf_output_text(sample);

	bytes_add_char(out, '\n');
	for (size_t at = 0; at < sample->data.raw_size; at += DUMP_COLUMNS)
		print_dump_line(out, sample->data.raw, at,
				MIN(sample->data.raw_size - at, DUMP_COLUMNS));
	if (text) {
		bytes_add_text(out, "      BPF string: \"");
		bytes_add_printable(out, text);
		bytes_add_text(out, "\"\n");
	}
}

static void print_access(struct printer *printer, unsigned int fields, const struct sample *sample,
			 const struct thread *thread)
{
	struct bytes *out = &printer->out;

	if (fields & SHOW_ADDR)
		print_addr(printer, fields, sample, thread);
	if (fields & SHOW_DATA_SRC)
		print_data_source(printer, sample->data.data_src);
	if (fields & SHOW_WEIGHT)
		bytes_add_decimal(out, sample->data.weight, ADDRESS_WIDTH, ' ');
	if (fields & SHOW_INS_LAT)
		bytes_add_decimal(out, sample->data.weight2, ADDRESS_WIDTH, ' ');
	if (fields & SHOW_RETIRE_LAT)
		bytes_add_decimal(out, sample->data.weight3, ADDRESS_WIDTH, ' ');
	if (fields & SHOW_TRANSACTION) {
		bytes_add_char(out, ' ');
		add_transaction(out, sample->data.transaction);
	}
}

static void print_cgroup(struct printer *printer, const struct sample *sample)
{
	const struct name *cgroup = frames_cgroup(printer->frames, &sample->data);

	bytes_add_char(&printer->out, ' ');
	bytes_add_text(&printer->out, cgroup ? cgroup->shown : "unknown");
}

static void print_page_size(struct bytes *out, uint64_t size)
{
	bytes_add_char(out, ' ');
	add_page_size(out, size);
}

void print_text(struct printer *printer, const struct event_layout *layout,
		const struct sample *sample, const struct thread *thread)
{
	struct bytes *out = &printer->out;
	unsigned int fields = layout->fields;

	if (!fields)
		return;
	print_start(printer, layout, sample, thread, PERF_RECORD_SAMPLE);
	if (fields & SHOW_PERIOD) {
		bytes_add_decimal(out, sample->data.period, 10, ' ');
		bytes_add_char(out, ' ');
	}
	if (fields & SHOW_EVENT)
		bytes_add(out, layout->label.data, layout->label.size);
	if (fields & SHOW_TRACE && sample->data.raw &&
	    sample->event->attr.type == PERF_TYPE_TRACEPOINT)
		print_trace(out, sample);
	if (fields & ACCESS_FIELDS)
		print_access(printer, fields, sample, thread);
	if (fields & SHOW_CGROUP)
		print_cgroup(printer, sample);
	if (fields & SHOW_IP)
		print_location(printer, layout, sample, thread);
	if (fields & SHOW_IREGS)
		print_registers(printer, &sample->data.interrupt_registers);
	if (fields & SHOW_UREGS)
		print_registers(printer, &sample->data.user_registers);
	if (fields & (SHOW_BRSTACK | SHOW_BRSTACKSYM | SHOW_BRSTACKOFF))
		print_branches(printer, fields, sample, thread);
	if (fields & SHOW_BPF_OUTPUT && sample->data.raw && event_is_bpf_output(sample->event))
		print_bpf_output(out, sample);
	if (fields & SHOW_PHYS_ADDR)
		bytes_add_hex(out, sample->data.phys_addr, ADDRESS_WIDTH, ' ');
	if (fields & SHOW_DATA_PAGE_SIZE)
		print_page_size(out, sample->data.data_page_size);
	if (fields & SHOW_CODE_PAGE_SIZE)
		print_page_size(out, sample->data.code_page_size);
	if (fields & SHOW_SRCLINE && !layout->with_stack) {
		struct frame frame = frames_of_ip(printer->frames, thread, &sample->data);

		print_source(printer, &frame);
	}
	bytes_add_char(out, '\n');
}
