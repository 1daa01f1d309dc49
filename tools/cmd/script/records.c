/* records.c: each kind of record that is no sample, in perf's layout and as JSON. */
#include "cmd/script/records.h"

#include "cmd/script/json_values.h"
#include "common/memory.h"
#include "common/message.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#define NAMESPACES_IN_LINE 4
#define BYTES_IN_LINE	   16

/* With the fields of the kinds that libevspec does not take apart. */
struct whole_record {
	const struct evspec_record *is;
	struct {
		uint32_t pid, tid;
		uint64_t count;
		const char *words; /* a device and an inode for each */
	} namespaces;
	struct {
		uint16_t type, flags;
		uint32_t id;
		uint8_t tag[8];
	} bpf;
	struct {
		struct frame place;
		uint16_t sizes[2];
		const char *before, *after;
	} poke;
};

static __attribute__((format(printf, 2, 3))) void add(struct bytes *out, const char *format, ...)
{
	enum { LONGEST = 128 }; /* names go through bytes_add_printable() */
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(bytes_room(out, LONGEST), LONGEST, format, arguments);
	va_end(arguments);
	out->size += strlen(out->data + out->size);
}

static void lost_text(struct bytes *out, const struct whole_record *record)
{
	add(out, " lost %" PRIu64, record->is->lost);
}

static void lost_json(struct json_object *object, const struct whole_record *record)
{
	json_add(object, "lost", json_exact(record->is->lost));
}

static void comm_text(struct bytes *out, const struct whole_record *record)
{
	bytes_add_text(out, record->is->is_exec ? " exec: " : ": ");
	bytes_add_printable(out, record->is->name);
	add(out, ":%d/%d", record->is->pid, record->is->tid);
}

static void comm_json(struct json_object *object, const struct whole_record *record)
{
	json_set_bool(object, "exec", record->is->is_exec);
}

static void task_text(struct bytes *out, const struct whole_record *record)
{
	const struct evspec_record *task = record->is;

	add(out, "(%d:%d):(%d:%d)", task->pid, task->tid, task->other_pid, task->other_tid);
}

static void task_json(struct json_object *object, const struct whole_record *record)
{
	json_add(object, "ppid", json_signed(record->is->other_pid));
	json_add(object, "ptid", json_signed(record->is->other_tid));
}

static void write_access(char text[sizeof("rwxp")], const struct evspec_record *map)
{
	if (map->type == PERF_RECORD_MMAP)
		sprintf(text, "%c", map->is_executable ? 'x' : 'r');
	else
		sprintf(text, "%c%c%c%c", map->prot & PROT_READ ? 'r' : '-',
			map->prot & PROT_WRITE ? 'w' : '-', map->prot & PROT_EXEC ? 'x' : '-',
			map->flags & MAP_SHARED ? 's' : 'p');
}

static void map_text(struct bytes *out, const struct whole_record *record)
{
	const struct evspec_record *map = record->is;
	char access[sizeof("rwxp")];

	add(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, map->pid, map->tid, map->start,
	    map->length, map->offset);
	if (map->type == PERF_RECORD_MMAP2 && map->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		bytes_add_text(out, " <");
		for (size_t i = 0; i < map->build_id_size; i++)
			bytes_add_hex(out, map->build_id[i], 2, '0');
		bytes_add_char(out, '>');
	} else if (map->type == PERF_RECORD_MMAP2) {
		add(out, " %02x:%02x %" PRIu64 " %" PRIu64, map->major, map->minor, map->inode,
		    map->generation);
	}
	write_access(access, map);
	add(out, "]: %s ", access);
	bytes_add_printable(out, map->name);
}

static void map_json(struct json_object *object, const struct whole_record *record)
{
	const struct evspec_record *map = record->is;
	char access[sizeof("rwxp")];

	write_access(access, map);
	json_add(object, "start", json_hex(map->start));
	json_add(object, "length", json_exact(map->length));
	json_add(object, "offset", json_hex(map->offset));
	json_add(object, "prot", json_text(access));
	json_add(object, "path", json_text(map->name));
	if (map->build_id) {
		json_add(object, "build_id", json_bytes(map->build_id, map->build_id_size));
	} else if (map->inode) {
		json_add(object, "major", json_exact(map->major));
		json_add(object, "minor", json_exact(map->minor));
		json_add(object, "inode", json_exact(map->inode));
		json_add(object, "generation", json_exact(map->generation));
	}
}

static void switch_text(struct bytes *out, const struct whole_record *record)
{
	const struct evspec_record *turn = record->is;

	bytes_add_text(out, !turn->is_out	 ? " IN         "
			    : turn->is_preempted ? " OUT preempt"
						 : " OUT        ");
	if (turn->type == PERF_RECORD_SWITCH_CPU_WIDE)
		add(out, "  %s pid/tid: %5d/%-5d", turn->is_out ? "next" : "prev", turn->other_pid,
		    turn->other_tid);
}

static void switch_json(struct json_object *object, const struct whole_record *record)
{
	const struct evspec_record *turn = record->is;

	json_set_bool(object, "out", turn->is_out);
	if (turn->is_out)
		json_set_bool(object, "preempted", turn->is_preempted);
	if (turn->type == PERF_RECORD_SWITCH_CPU_WIDE) {
		json_add(object, turn->is_out ? "next_pid" : "prev_pid",
			 json_signed(turn->other_pid));
		json_add(object, turn->is_out ? "next_tid" : "prev_tid",
			 json_signed(turn->other_tid));
	}
}

static const char *namespace_name(size_t i)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };

	return i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN";
}

static void namespaces_text(struct bytes *out, const struct whole_record *record)
{
	const char *words = record->namespaces.words;

	add(out, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", (int32_t)record->namespaces.pid,
	    (int32_t)record->namespaces.tid, record->namespaces.count);
	for (size_t i = 0; i < record->namespaces.count; i++) {
		bytes_add_text(out, !i ? "" : i % NAMESPACES_IN_LINE ? ", " : ", \n\t\t ");
		add(out, "%zu/%s: %" PRIu64 "/%#" PRIx64, i, namespace_name(i),
		    u64_at(words, 2 * i), u64_at(words, 2 * i + 1));
	}
	bytes_add_char(out, ']');
}

static void namespaces_json(struct json_object *object, const struct whole_record *record)
{
	struct json_object *array = json_set_array(object, "namespaces");

	for (size_t i = 0; i < record->namespaces.count; i++) {
		struct json_object *one = json_append_object(array);

		json_add(one, "name", json_text(namespace_name(i)));
		json_add(one, "device", json_exact(u64_at(record->namespaces.words, 2 * i)));
		json_add(one, "inode", json_exact(u64_at(record->namespaces.words, 2 * i + 1)));
	}
}

static void cgroup_text(struct bytes *out, const struct whole_record *record)
{
	add(out, " cgroup: %" PRIu64 " ", record->is->id);
	bytes_add_printable(out, record->is->name);
}

static void cgroup_json(struct json_object *object, const struct whole_record *record)
{
	json_add(object, "cgroup_id", json_exact(record->is->id));
	json_add(object, "cgroup", json_text(record->is->name));
}

static void symbol_text(struct bytes *out, const struct whole_record *record)
{
	const struct evspec_record *symbol = record->is;

	add(out, " addr %" PRIx64 " len %" PRIu64 " type %u flags 0x%x name ", symbol->start,
	    symbol->length, symbol->symbol_type, symbol->flags);
	bytes_add_printable(out, symbol->name);
}

static void symbol_json(struct json_object *object, const struct whole_record *record)
{
	json_add(object, "start", json_hex(record->is->start));
	json_add(object, "length", json_exact(record->is->length));
	json_add(object, "type", json_exact(record->is->symbol_type));
	json_add(object, "flags", json_exact(record->is->flags));
	json_add(object, "name", json_text(record->is->name));
}

static void bpf_text(struct bytes *out, const struct whole_record *record)
{
	add(out, " type %u, flags %u, id %u", record->bpf.type, record->bpf.flags, record->bpf.id);
}

static void bpf_json(struct json_object *object, const struct whole_record *record)
{
	json_add(object, "type", json_exact(record->bpf.type));
	json_add(object, "flags", json_exact(record->bpf.flags));
	json_add(object, "id", json_exact(record->bpf.id));
	json_add(object, "tag", json_bytes(record->bpf.tag, sizeof(record->bpf.tag)));
}

static void add_code(struct bytes *out, const char *label, const char *code, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (i % BYTES_IN_LINE == 0)
			add(out, "\n            %s bytes:", label);
		add(out, " %02x", (unsigned char)code[i]);
	}
}

static void poke_text(struct bytes *out, const struct whole_record *record)
{
	const struct frame *place = &record->poke.place;

	add(out, " %" PRIx64 " ", place->ip);
	if (place->symbol) {
		bytes_add_text(out, place->symbol->name->shown);
		add(out, "+0x%" PRIx64, place->offset);
	}
	add(out, " old len %u new len %u", record->poke.sizes[0], record->poke.sizes[1]);
	add_code(out, "Old", record->poke.before, record->poke.sizes[0]);
	add_code(out, "New", record->poke.after, record->poke.sizes[1]);
}

static void poke_json(struct json_object *object, const struct whole_record *record)
{
	json_add_frame(object, &record->poke.place);
	json_add(object, "old", json_bytes(record->poke.before, record->poke.sizes[0]));
	json_add(object, "new", json_bytes(record->poke.after, record->poke.sizes[1]));
}

static const struct record_kind {
	uint32_t type;
	enum record_group group;
	const char *label, *json_name;
	void (*text)(struct bytes *out, const struct whole_record *record);
	void (*json)(struct json_object *object, const struct whole_record *record);
} kinds[] = {
	{ PERF_RECORD_SWITCH, RECORDS_SWITCH, "SWITCH", "switch", switch_text, switch_json },
	{ PERF_RECORD_SWITCH_CPU_WIDE, RECORDS_SWITCH, "SWITCH_CPU_WIDE", "switch", switch_text,
	  switch_json },
	{ PERF_RECORD_LOST, RECORDS_LOST, "LOST", "lost", lost_text, lost_json },
	{ PERF_RECORD_COMM, RECORDS_TASK, "COMM", "comm", comm_text, comm_json },
	{ PERF_RECORD_FORK, RECORDS_TASK, "FORK", "fork", task_text, task_json },
	{ PERF_RECORD_EXIT, RECORDS_TASK, "EXIT", "exit", task_text, task_json },
	{ PERF_RECORD_MMAP, RECORDS_MMAP, "MMAP", "mmap", map_text, map_json },
	{ PERF_RECORD_MMAP2, RECORDS_MMAP, "MMAP2", "mmap", map_text, map_json },
	{ PERF_RECORD_NAMESPACES, RECORDS_NAMESPACE, "NAMESPACES", "namespaces", namespaces_text,
	  namespaces_json },
	{ PERF_RECORD_CGROUP, RECORDS_CGROUP, "CGROUP", "cgroup", cgroup_text, cgroup_json },
	{ PERF_RECORD_KSYMBOL, RECORDS_BPF, "KSYMBOL", "ksymbol", symbol_text, symbol_json },
	{ PERF_RECORD_BPF_EVENT, RECORDS_BPF, "BPF_EVENT", "bpf", bpf_text, bpf_json },
	{ PERF_RECORD_TEXT_POKE, RECORDS_TEXT_POKE, "TEXT_POKE", "text_poke", poke_text,
	  poke_json },
	{ PERFDATA_RECORD_FINISHED_ROUND, RECORDS_ROUND, "FINISHED_ROUND", "round", NULL, NULL },
};

uint64_t record_group_types(enum record_group group)
{
	uint64_t types = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].group == group)
			types |= RECORD_BIT(kinds[i].type);
	return types;
}

/* Returns NULL, after a warning, for a record that is too short. */
static const struct record_kind *
take_apart(struct frames *frames, const struct replayed_record *record, struct whole_record *whole)
{
	const struct record_kind *kind = kinds;
	struct cursor body = record->body;

	while (kind->type != record->decoded->type)
		kind++;
	*whole = (struct whole_record){ .is = record->decoded };
	if (kind->type == PERF_RECORD_NAMESPACES) {
		whole->namespaces.pid = cursor_u32(&body);
		whole->namespaces.tid = cursor_u32(&body);
		whole->namespaces.count = cursor_u64(&body);
		whole->namespaces.words =
			cursor_take(&body, whole->namespaces.count, 2 * sizeof(uint64_t));
	} else if (kind->type == PERF_RECORD_BPF_EVENT) {
		cursor_copy(&body, &whole->bpf, sizeof(whole->bpf));
	} else if (kind->type == PERF_RECORD_TEXT_POKE) {
		whole->poke.place = frames_of_kernel(frames, cursor_u64(&body));
		cursor_copy(&body, whole->poke.sizes, sizeof(whole->poke.sizes));
		whole->poke.before = cursor_take(&body, whole->poke.sizes[0], 1);
		whole->poke.after = cursor_take(&body, whole->poke.sizes[1], 1);
	}
	if (!body.overrun)
		return kind;
	warning("a PERF_RECORD_%s is shorter than its fields, and is not shown", kind->label);
	return NULL;
}

void print_record_text(struct printer *printer, const struct event_layout *layout,
		       const struct replayed_record *record)
{
	struct whole_record whole;
	const struct record_kind *kind = take_apart(printer->frames, record, &whole);

	if (!kind)
		return;
	if (kind->text)
		print_start(printer, layout, &record->place, record->thread, kind->type);
	bytes_add_text(&printer->out, "PERF_RECORD_");
	bytes_add_text(&printer->out, kind->label);
	if (kind->text)
		kind->text(&printer->out, &whole);
	bytes_add_char(&printer->out, '\n');
}

void print_record_json(struct printer *printer, const struct replayed_record *record)
{
	struct whole_record whole;
	const struct record_kind *kind = take_apart(printer->frames, record, &whole);

	if (!kind)
		return;

	struct json_object *object = json_new_object();

	json_add(object, "record", json_text(kind->json_name));
	if (kind->json) {
		struct sample place = record->place;

		/* The task that the record is about, which need not be the one that wrote it. */
		place.data.pid = record->thread->process->pid;
		place.data.tid = record->thread->tid;
		json_add_start(object, &place, record->thread);
		kind->json(object, &whole);
	}
	put_json(object, stdout);
}
