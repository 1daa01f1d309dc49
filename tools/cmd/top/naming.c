/* naming.c: name the running machine's code: hold files from their mapping on, read JIT names anew
 * for each interval, and ask the kernel for its own. */
#include "cmd/top/naming.h"

#include "capture/kernel_names.h"
#include "capture/sampled_code.h"
#include "capture/sampled_files.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"
#include "symbols/load.h"
#include "symbols/sweep.h"

/* From our look at a mapping to the turn of the samples before it, at most. */
#define LAG_SECONDS 1

/* A file without a build id that was overwritten, so that a sample may be of either content. */
struct doubt {
	struct dso *dso;
	uint64_t until_ns;
};

struct live_names {
	struct system *system;
	struct kernel_names *kernel;
	struct bytes block;
	struct map doubts; /* by dso */
	uint64_t next_sweep_ns;
	bool has_warned_of_file, has_warned_of_jit;
};

static void hold_file(const struct live_names *names, struct dso *dso, int32_t pid,
		      const struct mapping *mapping)
{
	dso->image = sampled_file_open(names->system->dsos.settings, dso, pid, mapping);
}

static void warn_of_file(struct live_names *names, const struct dso *dso)
{
	bool was_muted = messages_mute(names->has_warned_of_file);

	warning("no symbols for %s: it was changed or out of reach, or is no ELF file",
		dso->path->text);
	messages_mute(was_muted);
	names->has_warned_of_file = true;
}

/* The table is read from a copy, since the file itself may shrink under us. */
static void load_file(struct live_names *names, struct dso *dso)
{
	if (!dso->image)
		hold_file(names, dso, dso->pid, &(struct mapping){ 0 });

	struct image *held = dso->image;

	dso->image = held ? sampled_file_copy(held, NULL) : NULL;
	if (!dso->image) {
		warn_of_file(names, dso);
		image_free(held);
		return;
	}
	dso_read_image(dso);
	symtab_finish(&dso->symtab);
	image_free(dso->image);
	dso->image = held;
}

static bool load(void *state, struct dso *dso)
{
	if (dso->kind == DSO_FILE)
		load_file(state, dso);
	return dso->kind == DSO_FILE || dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE;
}

static void doubt(struct live_names *names, struct dso *dso)
{
	struct doubt *doubt =
		map_get(&names->doubts, (uintptr_t)dso, 0) ?: xcalloc(1, sizeof(*doubt));

	*doubt = (struct doubt){ dso, monotonic_ns() + (uint64_t)LAG_SECONDS * NS_PER_SECOND };
	map_put(&names->doubts, (uintptr_t)dso, 0, doubt);
}

/* By the wall clock. A record without a time tells of a mapping that is there now. */
static uint64_t mapped_ns(const struct evspec_record *map)
{
	uint64_t time = map->sample_id.time;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return nanoseconds(now) - (time ? monotonic_ns() - time : 0);
}

void live_names_see_mapping(struct live_names *names, const struct evspec_record *map)
{
	struct system *system = names->system;
	struct mapping mapping = { .start = map->start, .end = map->start + map->length };

	if (!map->is_executable)
		return;
	system_foresee(system, map);

	struct dso *dso = system_file_of(system, map);

	if (!dso)
		return;
	dso->is_wanted = true;
	/* This process may have a way to the file that an earlier one lacked. */
	if (!dso->image && system->dsos.by_path.count < HELD_FILES_MAX) {
		hold_file(names, dso, map->pid, &mapping);
		dso->loaded &= !dso->image;
	}
	if (dso->image && !dso->identity.build_id.size &&
	    sampled_file_is_doubtful(system->dsos.settings, dso, map->pid, &mapping,
				     nanoseconds(dso->image->status.st_mtim), mapped_ns(map)))
		doubt(names, dso);
}

static void name_kernel_code(void *state, uint64_t ip, enum code_kind kind)
{
	struct live_names *names = state;
	struct system *system = names->system;
	struct kernel_name name;

	if (kind != CODE_OF_KERNEL || stored_find(&system->stored, NULL, ip, false) ||
	    !kernel_names_are_for(system, ip))
		return;
	if (!kernel_names_find(names->kernel, ip, &name))
		name = (struct kernel_name){ .start = ip };
	names->block.size = 0;
	stored_start_block(&names->block, name.module ? DSO_MODULE : DSO_KERNEL,
			   name.module ?: KERNEL_MAP_NAME, &(struct file_identity){ 0 });
	stored_add_entry(&names->block, name.text ? 0 : STORED_NAMELESS, ip, ip - name.start,
			 name.text);
	stored_read(&system->stored, &system->dsos,
		    (struct cursor){ names->block.data, names->block.size, false });
}

void live_names_see_sample(struct live_names *names, const struct evspec_sample *sample)
{
	sampled_code_walk(sample, name_kernel_code, names);
}

static bool is_jit(const struct frame *frame)
{
	return frame->dso && frame->dso->kind == DSO_JIT;
}

const void *live_frame_key(const struct frame *frame)
{
	if (!is_jit(frame))
		return key_by_function(frame);

	uintptr_t key = (frame->place * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)frame->dso) << 1;

	return (const void *)key; /* NOLINT(performance-no-int-to-ptr): it is only compared */
}

void live_names_refresh(struct live_names *names)
{
	const struct map *paths = &names->system->dsos.by_path;

	for (size_t i = 0; i < paths->capacity; i++) {
		for (struct dso *dso = paths->slots[i].value; dso && dso->kind == DSO_JIT;
		     dso = dso->next_of_path) {
			symtab_release(&dso->symtab);
			dso->loaded = dso->is_explained = false;
		}
	}
}

static const struct symbol *find_jit_function(struct live_names *names, const struct node *node)
{
	struct dsos *dsos = &names->system->dsos;
	struct dso *dso = node->frame.dso;
	bool is_caller = node->first_child && !node->first_child->frame.kernel;
	bool was_muted = messages_mute(names->has_warned_of_jit);
	uint64_t offset;

	dso_load(dsos, dso);
	messages_mute(was_muted);
	names->has_warned_of_jit |= dso->is_explained;

	struct symbol *symbol = dso_symbol_at(dso, node->frame.place, is_caller, &offset);

	if (symbol && !symbol->name)
		symbol->name = dsos_symbol_name(dsos, symtab_text(&dso->symtab, symbol));
	return symbol;
}

const struct symbol *live_names_function(void *state, const struct node *node)
{
	struct live_names *names = state;

	if (is_jit(&node->frame))
		return find_jit_function(names, node);
	if (!map_get(&names->doubts, (uintptr_t)node->frame.dso, 0))
		return node->frame.symbol;
	warn_of_file(names, node->frame.dso);
	return NULL;
}

/* A file that has been left alone for long enough is read again. */
static void settle_doubts(struct live_names *names)
{
	struct map all = names->doubts;

	names->doubts = (struct map){ 0 };
	for (size_t i = 0; i < all.capacity; i++) {
		struct doubt *doubt = all.slots[i].value;

		if (doubt && monotonic_ns() < doubt->until_ns) {
			map_put(&names->doubts, (uintptr_t)doubt->dso, 0, doubt);
		} else if (doubt) {
			symtab_release(&doubt->dso->symtab);
			image_free(doubt->dso->image);
			doubt->dso->image = NULL;
			doubt->dso->loaded = false;
			free(doubt);
		}
	}
	map_clear(&all, NULL);
}

static void forget(void *state, const struct dso *dso)
{
	struct live_names *names = state;

	free(map_get(&names->doubts, (uintptr_t)dso, 0));
	map_remove(&names->doubts, (uintptr_t)dso, 0);
}

void live_names_let_go(struct live_names *names)
{
	settle_doubts(names);
	if (monotonic_ns() < names->next_sweep_ns)
		return;
	system_sweep(names->system, forget, names);
	kernel_names_expire(names->kernel);
	names->next_sweep_ns = monotonic_ns() + (uint64_t)SWEEP_MS * NS_PER_MS;
}

struct live_names *live_names_new(struct system *system)
{
	struct live_names *names = xcalloc(1, sizeof(*names));

	names->system = system;
	names->kernel = kernel_names_new(NULL);
	system->dsos.own_load = load;
	system->dsos.own_load_state = names;
	return names;
}

void live_names_free(struct live_names *names)
{
	kernel_names_free(names->kernel);
	map_clear(&names->doubts, free);
	free(names->block.data);
	free(names);
}
