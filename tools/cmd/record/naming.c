/* naming.c: replay the records as they are written, and store a name for each new address.
 *
 * It runs wherever the writer does, so not on the thread that empties the rings. It orders records
 * by the reader's own rule, so a sample's names are written before any reader hands the sample
 * over. A JIT compiler may tell its names as late as its exit, so a file gets those at its end,
 * in a feature. A stream gets them as they come. */
#include "cmd/record/naming.h"

#include "capture/binary_cache.h"
#include "capture/kernel_names.h"
#include "capture/sampled_code.h"
#include "capture/sampled_files.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"
#include "perfdata/read/reader.h"
#include "symbols/load.h"
#include "symbols/stored.h"
#include "symbols/system.h"

#include <sys/param.h>

/* With one more name, a block still fits a record. */
#define BLOCK_BYTES    (24 << 10)
#define NAME_BYTES_MAX (24 << 10)
/* An array has more addresses than any code. Later ones are named from the copy of the file. */
#define DATA_PLACES_MAX 65536
/* Between two readings of JIT files, we wait this many times as long as one takes. */
#define JIT_REST_FACTOR 10

struct place {
	uint64_t at;
	bool is_return_address;
};

/* What we keep for a dso. */
struct source {
	struct dso *dso;
	struct image *held; /* from its first mapping to its first sample */
	bool was_opened;
	uint64_t modified_ns; /* of a file, as we opened it */
	bool is_doubtful;     /* no build id, and the file may not hold what ran */
	struct bytes block;
	struct place *waiting; /* JIT code that has no name yet */
	size_t waiting_count;
};

struct naming {
	char *cache;
	struct reader *reader;
	bool is_stream, has_failed;
	struct map names;
	struct origin origin;
	struct symbol_settings settings;
	struct system system;
	struct kernel_names *kernel;
	const struct process *process; /* of the sample at hand */

	struct map sources; /* by dso */
	struct map seen;    /* places, by dso */
	struct map texts;   /* the name that was last stored for a function, by dso and start */
	struct source **changed; /* whose blocks are begun */
	struct source **jits;	 /* in which places wait */
	size_t changed_count, jit_count, held_count, data_count;
	uint64_t next_jit_ns;
	uint64_t first_time; /* of the records, by their own clock */
	struct bytes *out, jit_names;
};

static struct source *source_of(struct naming *naming, struct dso *dso)
{
	struct source *source = map_get(&naming->sources, (uintptr_t)dso, 0);

	if (!source) {
		source = xcalloc(1, sizeof(*source));
		source->dso = dso;
		map_put(&naming->sources, (uintptr_t)dso, 0, source);
	}
	return source;
}

static void begin_block(struct naming *naming, struct source *source)
{
	const struct dso *dso = source->dso;

	if (source->block.size)
		return;
	stored_start_block(&source->block, dso->kind, dso->path->text, &dso->identity);
	APPEND(naming->changed, naming->changed_count) = source;
}

static void end_block(struct naming *naming, struct source *source)
{
	struct bytes *block = &source->block;

	if (!block->size)
		return;
	bytes_add_char(block, 0);
	if (source->dso->kind == DSO_JIT && !naming->is_stream) {
		payload_add_u32(&naming->jit_names, block->size);
		bytes_add(&naming->jit_names, block->data, block->size);
	} else {
		encode_names(naming->out, block);
	}
	block->size = 0;
}

/* `text` is NULL for a place that has no name. */
static void store(struct naming *naming, struct dso *dso, struct place place, uint64_t offset,
		  const char *text)
{
	struct source *source = source_of(naming, dso);
	uint8_t flags =
		(place.is_return_address ? STORED_RETURN : 0) | (text ? 0 : STORED_NAMELESS);

	if (offset > UINT32_MAX || (text && strlen(text) > NAME_BYTES_MAX))
		return;
	if (text) {
		const struct name *name = name_of(&naming->names, text);

		if (map_get(&naming->texts, (uintptr_t)dso, place.at - offset) == name)
			text = NULL;
		map_put(&naming->texts, (uintptr_t)dso, place.at - offset, (void *)name);
	}
	begin_block(naming, source);
	stored_add_entry(&source->block, flags, place.at, offset, text);
	if (source->block.size >= BLOCK_BYTES)
		end_block(naming, source);
}

static bool store_symbol(struct naming *naming, struct dso *dso, struct place place)
{
	uint64_t offset;
	const struct symbol *symbol =
		dso_symbol_at(dso, place.at, place.is_return_address, &offset);

	if (symbol)
		store(naming, dso, place, offset, symtab_text(&dso->symtab, symbol));
	return symbol;
}

static void hold_file(struct naming *naming, struct source *source, int32_t pid,
		      const struct mapping *mapping)
{
	source->held = sampled_file_open(&naming->settings, source->dso, pid, mapping);
	if (!source->held)
		return;
	source->was_opened = true;
	source->modified_ns = nanoseconds(source->held->status.st_mtim);
	naming->held_count++;
}

static void load(struct naming *naming, struct source *source, int32_t pid,
		 const struct mapping *mapping)
{
	struct dso *dso = source->dso;

	dso->loaded = true;
	/* Even an empty one tells readers that the identity is all there is to the file. */
	begin_block(naming, source);
	if (dso->kind == DSO_VDSO)
		dso->image = image_of_own_vdso(&naming->settings);
	else if (!source->was_opened)
		hold_file(naming, source, pid, mapping);
	if (source->held) {
		dso->image = sampled_file_copy(source->held, naming->cache);
		image_free(source->held);
		source->held = NULL;
		naming->held_count--;
	}
	if (!dso->image && dso->identity.build_id.size)
		dso->image = image_find(&naming->settings, &dso->identity.build_id);
	dso_read_image(dso);
	symtab_finish(&dso->symtab);
}

static bool is_new(struct naming *naming, const struct dso *dso, struct place place)
{
	uint64_t key = (uintptr_t)dso | place.is_return_address;

	if (map_get(&naming->seen, key, place.at))
		return false;
	map_put(&naming->seen, key, place.at, naming);
	return true;
}

static void name_in_mapping(struct naming *naming, const struct process *process,
			    const struct mapping *mapping, uint64_t ip, bool is_return_address)
{
	struct dso *dso = mapping->dso;
	struct place place = { ip - mapping->start + mapping->place, is_return_address };

	if (!is_new(naming, dso, place))
		return;

	struct source *source = source_of(naming, dso);

	if (dso->kind == DSO_JIT) {
		if (!source->waiting_count)
			APPEND(naming->jits, naming->jit_count) = source;
		APPEND(source->waiting, source->waiting_count) = place;
		return;
	}
	if (!dso->loaded)
		load(naming, source, process->pid, mapping);
	/* Without a build id, a reader could take another file at the same path for this one. */
	if (source->is_doubtful || (!store_symbol(naming, dso, place) && !dso->image &&
				    dso->kind == DSO_FILE && !dso->identity.build_id.size))
		store(naming, dso, place, 0, NULL);
}

/* Returns false if nothing is mapped there. */
static bool name_user_address(struct naming *naming, const struct process *process, uint64_t ip,
			      bool is_return_address)
{
	const struct mapping *mapping = space_find(&process->space, ip);

	if (mapping && mapping->dso->kind != DSO_PLAIN)
		name_in_mapping(naming, process, mapping, ip, is_return_address);
	return mapping;
}

/* Only programs and libraries have variables: a file that was mapped to be read is left alone. */
static void name_data(struct naming *naming, const struct process *process, uint64_t address)
{
	const struct mapping *mapping = space_find_data(&process->space, address);
	struct source *source =
		mapping ? map_get(&naming->sources, (uintptr_t)mapping->dso, 0) : NULL;
	size_t before = naming->seen.count;
	uint64_t linked;

	if (!source || !source->was_opened || naming->data_count >= DATA_PLACES_MAX)
		return;
	if (!source->dso->loaded)
		load(naming, source, process->pid, mapping);
	if (source->dso->image &&
	    dso_address_of(source->dso, address - mapping->start + mapping->place, &linked))
		name_in_mapping(naming, process, mapping, address, false);
	naming->data_count += naming->seen.count - before;
}

static void name_kernel_address(struct naming *naming, uint64_t ip)
{
	struct place place = { .at = ip };
	struct kernel_name name;

	if (!kernel_names_are_for(&naming->system, ip) || !is_new(naming, NULL, place) ||
	    !kernel_names_find(naming->kernel, ip, &name))
		return;
	store(naming,
	      dsos_get(&naming->system.dsos, name.module ? DSO_MODULE : DSO_KERNEL,
		       name.module ?: KERNEL_MAP_NAME, &(struct file_identity){ 0 }),
	      place, ip - name.start, name.text);
}

static void name_branch_end(struct naming *naming, const struct process *process, uint64_t address)
{
	if (!name_user_address(naming, process, address, false) &&
	    system_may_be_kernel(&naming->system, address))
		name_kernel_address(naming, address);
}

static void name_code(void *state, uint64_t address, enum code_kind kind)
{
	struct naming *naming = state;

	if (kind == CODE_OF_KERNEL)
		name_kernel_address(naming, address);
	else
		name_user_address(naming, naming->process, address, kind == CODE_OF_USERS_CALLER);
}

static int take_sample(void *state, const struct sample *whole)
{
	struct naming *naming = state;
	const struct evspec_sample *sample = &whole->data;
	struct process *process =
		tasks_thread(&naming->system.tasks, sample->pid, sample->tid)->process;

	if ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		process_runs(process);
	naming->process = process;
	sampled_code_walk(sample, name_code, naming);
	for (size_t i = 0; i < sample->branch_count; i++) {
		name_branch_end(naming, process, sample->branches[i].from);
		name_branch_end(naming, process, sample->branches[i].to);
	}
	if (sample->addr)
		name_data(naming, process, sample->addr);
	return 0;
}

/* Takes back what was stored, for the readers that have not passed it yet. */
static void doubt(struct naming *naming, struct source *source)
{
	source->is_doubtful = true;
	for (size_t i = 0; source->dso->loaded && i < naming->seen.capacity; i++) {
		const struct map_slot *slot = &naming->seen.slots[i];

		if (slot->value && (slot->a & ~UINT64_C(1)) == (uintptr_t)source->dso)
			store(naming, source->dso, (struct place){ slot->b, slot->a & 1 }, 0, NULL);
	}
}

static void check_for_overwriting(struct naming *naming, struct source *source,
				  const struct evspec_record *map, const struct mapping *mapping)
{
	uint64_t time = map->sample_id.time;
	/* At the earliest, since no record is older than the run. */
	uint64_t mapped =
		nanoseconds(naming->origin.began) + (time ? time - naming->first_time : 0);

	if (sampled_file_is_doubtful(&naming->settings, source->dso, map->pid, mapping,
				     source->modified_ns, mapped))
		doubt(naming, source);
}

static void take_record(void *state, const struct recorded_event *event,
			const struct evspec_record *record)
{
	(void)event;
	system_update(&((struct naming *)state)->system, record);
}

/* Out of turn, since the process may be gone by the time that its record is in order. */
static void see_mapping(struct naming *naming, const struct raw_record *raw)
{
	const struct recorded_event *event = record_event(reader_recording(naming->reader), raw);
	struct evspec_record map;

	if (!record_decode(event, raw, &map) || !map.is_executable)
		return;
	system_foresee(&naming->system, &map);
	if (map.sample_id.time)
		naming->first_time = MIN(naming->first_time, map.sample_id.time);

	struct dso *dso = system_file_of(&naming->system, &map);
	struct mapping mapping = { .start = map.start, .end = map.start + map.length };

	if (!dso)
		return;

	struct source *source = source_of(naming, dso);

	if (!source->was_opened && !dso->loaded && naming->held_count < HELD_FILES_MAX)
		hold_file(naming, source, map.pid, &mapping);
	if (source->was_opened && !source->is_doubtful && !dso->identity.build_id.size)
		check_for_overwriting(naming, source, &map, &mapping);
}

static bool next_record(struct cursor *rest, struct raw_record *raw)
{
	*raw = (struct raw_record){ .bytes = rest->at };
	cursor_copy(rest, &raw->header, sizeof(raw->header));
	return raw->header.size >= sizeof(raw->header) &&
	       cursor_take(rest, raw->header.size - sizeof(raw->header), 1);
}

static void see(void *state, const void *records, size_t size, struct bytes *out)
{
	struct naming *naming = state;
	struct cursor rest = { records, size, false };
	bool was_muted = messages_mute(true);
	struct raw_record raw;

	naming->out = out;
	while (!naming->has_failed && next_record(&rest, &raw)) {
		if (raw.header.type >= PERFDATA_RECORD_FIRST)
			continue;
		if (raw.header.type == PERF_RECORD_MMAP2)
			see_mapping(naming, &raw);
		naming->has_failed = reader_add(naming->reader, raw.bytes, raw.header.size);
	}
	messages_mute(was_muted);
}

static void name_jit_code(struct naming *naming)
{
	uint64_t began = monotonic_ns();
	size_t unfinished = 0;

	for (size_t i = 0; i < naming->jit_count; i++) {
		struct source *source = naming->jits[i];
		size_t left = 0;

		dso_load(&naming->system.dsos, source->dso);
		for (size_t j = 0; j < source->waiting_count; j++)
			if (!store_symbol(naming, source->dso, source->waiting[j]))
				source->waiting[left++] = source->waiting[j];
		symtab_release(&source->dso->symtab);
		source->dso->loaded = false;
		source->waiting_count = left;
		if (left)
			naming->jits[unfinished++] = source;
	}
	naming->jit_count = unfinished;
	naming->next_jit_ns = monotonic_ns() + JIT_REST_FACTOR * (monotonic_ns() - began);
}

static void end_round(void *state, struct bytes *out, struct bytes *feature)
{
	struct naming *naming = state;
	bool was_muted = messages_mute(true);

	naming->out = out;
	kernel_names_expire(naming->kernel);
	if (!naming->has_failed)
		naming->has_failed =
			feature ? reader_flush(naming->reader) : reader_end_round(naming->reader);
	if (feature || (naming->is_stream && monotonic_ns() >= naming->next_jit_ns))
		name_jit_code(naming);
	for (size_t i = 0; i < naming->changed_count; i++)
		end_block(naming, naming->changed[i]);
	naming->changed_count = 0;
	if (feature && naming->jit_names.size)
		bytes_add(feature, naming->jit_names.data, naming->jit_names.size);
	messages_mute(was_muted);
}

static void free_source(void *value)
{
	struct source *source = value;

	image_free(source->held);
	free(source->block.data);
	free(source->waiting);
	free(source);
}

static void naming_free(void *state)
{
	struct naming *naming = state;

	map_clear(&naming->sources, free_source);
	map_clear(&naming->seen, NULL);
	map_clear(&naming->texts, NULL);
	reader_close(naming->reader);
	kernel_names_free(naming->kernel);
	system_release(&naming->system);
	map_clear(&naming->names, free);
	free(naming->changed);
	free(naming->jits);
	free(naming->jit_names.data);
	free(naming->cache);
	free(naming);
}

struct annotator naming_new(const struct writer_opts *opts, struct timespec began, bool caches)
{
	const struct written_event *events = opts->events;
	struct naming *naming = xcalloc(1, sizeof(*naming));
	struct recording recording = { .name = "the recording" };

	for (size_t i = 0; i < opts->event_count; i++) {
		recording_add_event(&recording,
				    (struct cursor){ (const char *)events[i].attr,
						     EVSPEC_ATTR_VIEW_SIZE, false },
				    (struct cursor){ (const char *)events[i].ids,
						     events[i].id_count * sizeof(uint64_t),
						     false });
		/* Or the reader would work one out. */
		recording.events[i]->name = xstrdup(events[i].name);
	}
	naming->is_stream = opts->is_stream;
	naming->cache = caches ? cache_open() : NULL;
	naming->kernel = kernel_names_new(naming->cache);
	naming->origin.began = began;
	naming->settings.symfs = "";
	naming->first_time = UINT64_MAX;
	naming->reader = reader_new(recording);
	system_init(&naming->system, &naming->origin, &naming->settings, &naming->names);
	reader_start(naming->reader, (struct reader_handlers){ take_sample, take_record, naming });
	return (struct annotator){ see, end_round, naming_free, naming };
}
