/* make_recording.c: turn lines of text into a perf.data that no machine here would record.
 *
 *	make_recording file|pipe [ATTR_SIZE] <lines >perf.data
 *
 * Numbers are C's. The rest of a line is a name, in which \xNN is a byte.
 *	event TYPE CONFIG FLAGS NAME
 *	holds SAMPLE_TYPE [USER_REGS INTR_REGS]   more bits for the last event
 *	tail WORD...                              the end of later samples, for those bits
 *	pmu TYPE NAME
 *	feature BIT TEXT
 *	build-id HEX PATH
 *	comm|exec TIME PID TID NAME
 *	fork|exit TIME PID PARENT TID
 *	mmap TIME PID START LENGTH OFFSET PATH    PID -1 is the kernel
 *	ksymbol TIME START LENGTH NAME
 *	sample TIME EVENT PID TID PERIOD IP [ADDR] [CALLER... | RAW BYTES]
 *	deferred TIME PID TID COOKIE IP...        for the callers "-640 COOKIE"
 *	lost TIME COUNT
 *	timed TIME TYPE MISC PID TID [WORD...] [NAME]    any record of the kernel's
 *	round
 *	record TYPE SIZE [WORD...]                of any type, filled up with zeros
 *	embed TYPE PATH                           a file after its size, as simpleperf stores one
 *	repeat COUNT STEP LINE                    adds STEP to the line's TIME each time
 *
 * FLAGS is - or some of g (stacks), d (deferred stacks), l (LBR), b (backward) and r (raw).
 */
#include "../../../tools/perfdata/format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVENTS_MAX   16
#define FEATURES_MAX 32
#define WORDS_MAX    512
#define ATTR_MAX     512
#define CPU	     1
#define PART_MAX     (UINT16_MAX - 8)

#define DEFER_CALLCHAIN	      (UINT64_C(1) << 38)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

struct part {
	FILE *file;
	char *data;
	size_t size;
};

static struct part data, record, tail, features[FEATURES_MAX];
static union {
	struct perf_event_attr attr;
	char bytes[ATTR_MAX];
	uint64_t words[ATTR_MAX / 8];
} events[EVENTS_MAX];
static char *event_names[EVENTS_MAX];
static size_t event_count, attr_size = PERF_ATTR_SIZE_VER5;
static uint32_t pmu_count;
static uint64_t time_shift;

static void put(struct part *part, const void *bytes, size_t size)
{
	if (!part->file)
		part->file = open_memstream(&part->data, &part->size);
	fwrite(bytes, 1, size, part->file);
	fflush(part->file);
}

static void put32(struct part *part, uint32_t number)
{
	put(part, &number, sizeof(number));
}

static void put64(struct part *part, uint64_t number)
{
	put(part, &number, sizeof(number));
}

static size_t padded(const char *text)
{
	return (strlen(text) + 8) & ~(size_t)7;
}

static void put_text(struct part *part, const char *text)
{
	put(part, text, strlen(text));
	put(part, &(uint64_t){ 0 }, padded(text) - strlen(text));
}

static void put_string(struct part *part, const char *text)
{
	put32(part, padded(text));
	put_text(part, text);
}

static void end_record(struct part *to, uint32_t type, uint16_t misc)
{
	put(&record, "", 0);
	put(to, &(struct perf_event_header){ type, misc, 8 + record.size }, 8);
	put(to, record.data, record.size);
	fseek(record.file, 0, SEEK_SET);
	fflush(record.file);
}

static void end_with_id(uint32_t type, uint16_t misc, uint32_t pid, uint32_t tid, uint64_t time)
{
	put32(&record, pid);
	put32(&record, tid);
	put64(&record, time);
	put64(&record, CPU);
	put64(&record, 1);
	end_record(&data, type, misc);
}

static uint64_t number(char **line)
{
	return strtoull(*line, line, 0);
}

static char *word(char **line)
{
	*line += strspn(*line, " ");
	return *line ? strsep(line, " ") : "";
}

/* Returns the length, since raw bytes may hold a NUL. */
static size_t unescape(char **line)
{
	char *to = *line += strspn(*line, " ");

	for (const char *from = to; *from;) {
		if (from[0] == '\\' && from[1] == 'x' && from[2] && from[3]) {
			*to++ = (char)strtoul((char[]){ from[2], from[3], 0 }, NULL, 16);
			from += 4;
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
	return to - *line;
}

static char *name(char *line)
{
	unescape(&line);
	return line;
}

static void take_event(char *line)
{
	struct perf_event_attr *attr = &events[event_count].attr;

	attr->type = number(&line);
	attr->config = number(&line);

	const char *flags = word(&line);

	attr->size = attr_size;
	attr->sample_period = attr->sample_id_all = 1;
	attr->write_backward = !!strchr(flags, 'b');
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
			    (strpbrk(flags, "gdl") ? PERF_SAMPLE_CALLCHAIN : 0) |
			    (strchr(flags, 'r') ? PERF_SAMPLE_RAW : 0) |
			    (strchr(flags, 'l') ? PERF_SAMPLE_BRANCH_STACK : 0);
	if (strchr(flags, 'l'))
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK;
	if (strchr(flags, 'd'))
		events[event_count].words[offsetof(struct perf_event_attr, read_format) / 8 + 1] |=
			DEFER_CALLCHAIN;
	/* As a field of some later kernel would be. */
	if (attr_size > sizeof(*attr))
		events[event_count].bytes[attr_size - 1] = 1;
	event_names[event_count++] = strdup(name(line));
}

static void take_holds(char *line)
{
	struct perf_event_attr *attr = &events[event_count - 1].attr;

	attr->sample_type |= number(&line);
	attr->sample_regs_user = number(&line);
	attr->sample_regs_intr = number(&line);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK && !attr->branch_sample_type)
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
}

/* Returns what follows the numbers. */
static char *put_words(struct part *part, char *line)
{
	for (char *end;; line = end) {
		uint64_t value = strtoull(line, &end, 0);

		if (end == line)
			return line + strspn(line, " ");
		put64(part, value);
	}
}

static void take_tail(char *line)
{
	put(&tail, "", 0);
	fseek(tail.file, 0, SEEK_SET);
	fflush(tail.file);
	put_words(&tail, line);
}

static bool in_kernel(uint64_t ip)
{
	return ip >> 63;
}

static void put_stack(const struct perf_event_attr *attr, uint64_t ip, char *line)
{
	uint64_t chain[2 * WORDS_MAX] = { in_kernel(ip) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER,
					  ip };
	bool is_lbr = attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	size_t length = 2;

	for (uint64_t caller; length < WORDS_MAX && (caller = number(&line));) {
		if (in_kernel(chain[length - 1]) && !in_kernel(caller) &&
		    chain[length - 1] != CONTEXT_USER_DEFERRED)
			chain[length++] = PERF_CONTEXT_USER;
		chain[length++] = caller;
	}
	put64(&record, is_lbr ? 2 : length);
	put(&record, chain, (is_lbr ? 2 : length) * sizeof(*chain));
	if (!is_lbr)
		return;
	put64(&record, length - 2);
	for (size_t i = 2; i < length; i++)
		put(&record, (uint64_t[]){ chain[i], chain[i - 1], 0 }, 3 * sizeof(*chain));
}

static void take_sample(uint64_t time, char *line)
{
	size_t event = number(&line) % EVENTS_MAX;
	uint32_t pid = number(&line), tid = number(&line);
	uint64_t period = number(&line), ip = number(&line);

	put64(&record, event + 1);
	put64(&record, ip);
	put32(&record, pid);
	put32(&record, tid);
	put64(&record, time);
	if (events[event].attr.sample_type & PERF_SAMPLE_ADDR)
		put64(&record, number(&line));
	put(&record, (uint64_t[]){ CPU, period }, 2 * sizeof(time));
	if (events[event].attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		put_stack(&events[event].attr, ip, line);
	if (events[event].attr.sample_type & PERF_SAMPLE_RAW) {
		size_t size = unescape(&line), padding = -(size + 4) % 8;

		put32(&record, size + padding);
		put(&record, line, size);
		put(&record, &(uint64_t){ 0 }, padding);
	}
	if (tail.size)
		put(&record, tail.data, tail.size);
	end_record(&data, PERF_RECORD_SAMPLE,
		   in_kernel(ip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
}

static void take_task(const char *kind, uint64_t time, char *line)
{
	uint32_t pid = number(&line), second = number(&line);

	put32(&record, pid);
	put32(&record, second);
	if (!strcmp(kind, "comm") || !strcmp(kind, "exec")) {
		put_text(&record, name(line));
		end_with_id(PERF_RECORD_COMM, *kind == 'e' ? PERF_RECORD_MISC_COMM_EXEC : 0, pid,
			    second, time);
		return;
	}
	put32(&record, number(&line));
	put32(&record, second);
	put64(&record, time);
	end_with_id(*kind == 'f' ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0, pid, pid, time);
}

static void take_mmap(uint64_t time, char *line)
{
	uint32_t pid = number(&line);

	put32(&record, pid);
	put32(&record, pid);
	for (int i = 0; i < 3; i++)
		put64(&record, number(&line));
	put_text(&record, name(line));
	end_with_id(PERF_RECORD_MMAP,
		    pid == UINT32_MAX ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, pid, pid,
		    time);
}

static void take_deferred(uint64_t time, char *line)
{
	uint32_t pid = number(&line), tid = number(&line);
	uint64_t ips[WORDS_MAX], count = 0;

	put64(&record, number(&line));
	while (count < WORDS_MAX && (ips[count] = number(&line)))
		count++;
	put64(&record, count);
	put(&record, ips, count * sizeof(*ips));
	end_with_id(22, PERF_RECORD_MISC_USER, pid, tid, time);
}

static void take_any_timed(uint64_t time, char *line)
{
	uint32_t type = number(&line), misc = number(&line);
	uint32_t pid = number(&line), tid = number(&line);

	line = put_words(&record, line);
	if (*line)
		put_text(&record, name(line));
	end_with_id(type, misc, pid, tid, time);
}

static void take_record(char *line)
{
	uint32_t type = number(&line);
	size_t size = number(&line), done = 8;

	for (; done + 8 <= size; done += 8)
		put64(&record, number(&line));
	put(&record, &(uint64_t){ 0 }, size - done);
	end_record(&data, type, 0);
}

/* simpleperf cuts a long record into parts, and keeps the upper half of its size in `misc`. */
static void take_embedded(char *line)
{
	static char content[1 << 20];
	static struct part whole;
	uint32_t type = number(&line);
	FILE *file = fopen(name(line), "r");

	if (!file)
		exit(1);

	size_t size = fread(content, 1, sizeof(content), file);

	fclose(file);
	put32(&record, size);
	put(&record, content, size);
	if (record.size <= PART_MAX) {
		end_record(&data, type, 0);
		return;
	}
	end_record(&whole, type, (8 + record.size) >> 16);
	for (size_t at = 0; at < whole.size; at += PART_MAX) {
		put(&record, whole.data + at,
		    whole.size - at < PART_MAX ? whole.size - at : PART_MAX);
		end_record(&data, 32772, 0);
	}
	end_record(&data, 32773, 0);
}

static void take_timed(const char *kind, char *line)
{
	uint64_t time = number(&line) + time_shift;

	if (!strcmp(kind, "sample")) {
		take_sample(time, line);
	} else if (!strcmp(kind, "mmap")) {
		take_mmap(time, line);
	} else if (!strcmp(kind, "deferred")) {
		take_deferred(time, line);
	} else if (!strcmp(kind, "timed")) {
		take_any_timed(time, line);
	} else if (!strcmp(kind, "lost")) {
		put64(&record, 1);
		put64(&record, number(&line));
		end_with_id(PERF_RECORD_LOST, 0, 1, 1, time);
	} else if (!strcmp(kind, "ksymbol")) {
		put64(&record, number(&line));
		put32(&record, number(&line));
		put(&record, (uint16_t[]){ PERF_RECORD_KSYMBOL_TYPE_BPF, 0 }, 4);
		put_text(&record, name(line));
		end_with_id(PERF_RECORD_KSYMBOL, 0, 1, 1, time);
	} else {
		take_task(kind, time, line);
	}
}

static void take_build_id(char *line)
{
	uint8_t id[PERFDATA_BUILD_ID_MAX + 4] = { 0 };
	const char *hex = word(&line);

	for (size_t i = 0; i < PERFDATA_BUILD_ID_MAX && hex[2 * i]; i++)
		id[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	put32(&record, -1);
	put(&record, id, sizeof(id));
	put_text(&record, name(line));
	end_record(&features[PERFDATA_FEATURE_BUILD_ID], PERFDATA_RECORD_BUILD_ID,
		   strstr(line, "[kernel") ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
}

static void take_line(char *line)
{
	const char *kind = word(&line);

	if (!strcmp(kind, "event")) {
		take_event(line);
	} else if (!strcmp(kind, "holds") && event_count) {
		take_holds(line);
	} else if (!strcmp(kind, "tail")) {
		take_tail(line);
	} else if (!strcmp(kind, "pmu")) {
		struct part *pmus = &features[PERFDATA_FEATURE_PMU_MAPPINGS];

		if (!pmu_count++)
			put32(pmus, 0);
		put32(pmus, number(&line));
		put_string(pmus, name(line));
	} else if (!strcmp(kind, "feature")) {
		size_t bit = number(&line) % FEATURES_MAX;

		if (bit == PERFDATA_FEATURE_CMDLINE)
			put32(&features[bit], 1);
		put_string(&features[bit], name(line));
	} else if (!strcmp(kind, "build-id")) {
		take_build_id(line);
	} else if (!strcmp(kind, "round")) {
		end_record(&data, PERFDATA_RECORD_FINISHED_ROUND, 0);
	} else if (!strcmp(kind, "record")) {
		take_record(line);
	} else if (!strcmp(kind, "embed")) {
		take_embedded(line);
	} else if (!strcmp(kind, "repeat")) {
		uint64_t count = number(&line), step = number(&line);

		for (kind = word(&line); count--; time_shift += step)
			take_timed(kind, line);
		time_shift = 0;
	} else if (*kind) {
		take_timed(kind, line);
	}
}

static void describe_events(void)
{
	struct part *names = &features[PERFDATA_FEATURE_EVENT_DESC];

	put32(names, event_count);
	put32(names, attr_size);
	for (size_t i = 0; i < event_count; i++) {
		put(names, &events[i], attr_size);
		put32(names, 1);
		put_string(names, event_names[i]);
		put64(names, i + 1);
	}
	if (pmu_count)
		memcpy(features[PERFDATA_FEATURE_PMU_MAPPINGS].data, &pmu_count, sizeof(pmu_count));
}

static void write_pipe(struct part *out)
{
	put(out, &(struct perfdata_pipe_header){ PERFDATA_MAGIC, 16 }, 16);
	for (size_t i = 0; i < event_count; i++) {
		put(&record, &events[i], attr_size);
		put64(&record, i + 1);
		end_record(out, PERFDATA_RECORD_ATTR, 0);
	}
	for (size_t bit = 0; bit < FEATURES_MAX; bit++) {
		if (features[bit].size) {
			put64(&record, bit);
			put(&record, features[bit].data, features[bit].size);
			end_record(out, PERFDATA_RECORD_FEATURE, 0);
		}
	}
	put(out, data.data, data.size);
}

static void write_file(struct part *out)
{
	struct perfdata_header header = { PERFDATA_MAGIC, sizeof(header),
					  .row_size = attr_size + 16 };

	header.attrs = (struct perfdata_section){ sizeof(header) + 8 * event_count,
						  header.row_size * event_count };
	header.data =
		(struct perfdata_section){ header.attrs.offset + header.attrs.size, data.size };
	for (size_t bit = 0; bit < FEATURES_MAX; bit++)
		header.features[0] |= (uint64_t)(features[bit].size > 0) << bit;
	put(out, &header, sizeof(header));
	for (size_t i = 0; i < event_count; i++)
		put64(out, i + 1);
	for (size_t i = 0; i < event_count; i++) {
		put(out, &events[i], attr_size);
		put(out, &(struct perfdata_section){ sizeof(header) + 8 * i, 8 }, 16);
	}
	put(out, data.data, data.size);

	uint64_t offset = out->size + 16 * __builtin_popcountll(header.features[0]);

	for (size_t bit = 0; bit < FEATURES_MAX; offset += features[bit++].size)
		if (features[bit].size)
			put(out, &(struct perfdata_section){ offset, features[bit].size }, 16);
	for (size_t bit = 0; bit < FEATURES_MAX; bit++)
		if (features[bit].size)
			put(out, features[bit].data, features[bit].size);
}

int main(int argc, char **argv)
{
	static struct part out;
	static char line[8 * WORDS_MAX];

	if (argc > 2)
		attr_size = strtoul(argv[2], NULL, 0);
	if (argc < 2 || attr_size > ATTR_MAX) {
		fputs("usage: make_recording file|pipe [ATTR_SIZE] <lines >perf.data\n", stderr);
		return 2;
	}
	put(&data, "", 0);
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		take_line(line + strspn(line, "\t"));
	}
	describe_events();
	if (!strcmp(argv[1], "pipe"))
		write_pipe(&out);
	else
		write_file(&out);
	return fwrite(out.data, 1, out.size, stdout) != out.size;
}
