/* dso.c: keep one dso for each recorded file, and load it only if it is still that file. */
#include "symbols/dso.h"

#include "common/memory.h"
#include "common/message.h"
#include "symbols/demangle.h"
#include "symbols/inlines.h"
#include "symbols/kernel.h"
#include "symbols/sources.h"

#include <errno.h>

/* How long perf may take from its last sample to its last write. */
#define FINISHING_SECONDS 30

static bool same_identity(const struct file_identity *a, const struct file_identity *b)
{
	if (a->build_id.size || b->build_id.size)
		return build_ids_equal(&a->build_id, &b->build_id);
	return a->device == b->device && a->inode == b->inode && a->generation == b->generation;
}

/* A module is "[name]", also where the recording has its file's path. */
static const struct name *short_name_of(struct dsos *dsos, enum dso_kind kind, const char *path)
{
	const char *base =
		strrchr(path, '/') && strcmp(path, "//anon") != 0 ? strrchr(path, '/') + 1 : path;

	if (kind != DSO_MODULE || *base == '[')
		return name_of(&dsos->names, base);

	char *module = xasprintf("[%.*s]", (int)strcspn(base, "."), base);

	for (char *dash = module; (dash = strchr(dash, '-'));)
		*dash = '_';

	const struct name *name = name_of(&dsos->names, module);

	free(module);
	return name;
}

struct dso *dsos_get(struct dsos *dsos, enum dso_kind kind, const char *path,
		     const struct file_identity *identity)
{
	const struct name *name = name_of(&dsos->names, path);
	struct dso *first = map_get(&dsos->by_path, (uintptr_t)name, kind);
	struct dso *dso;

	for (dso = first; dso; dso = dso->next_of_path)
		if (same_identity(&dso->identity, identity))
			return dso;
	dso = xcalloc(1, sizeof(*dso));
	*dso = (struct dso){ kind, name, short_name_of(dsos, kind, path), *identity,
			     .next_of_path = first };
	map_put(&dsos->by_path, (uintptr_t)name, kind, dso);
	return dso;
}

static void free_dsos_of_path(void *first)
{
	for (struct dso *dso = first, *next; dso; dso = next) {
		next = dso->next_of_path;
		inlines_free(dso->inlines);
		image_free(dso->image);
		symtab_release(&dso->symtab);
		free(dso);
	}
}

void dsos_release(struct dsos *dsos)
{
	kernel_free(dsos->kernel);
	map_clear(&dsos->by_path, free_dsos_of_path);
	map_clear(&dsos->recorded_ids, free);
	map_clear(&dsos->names, free);
}

struct build_id dsos_recorded_id(struct dsos *dsos, const struct dso *dso)
{
	if (dso->identity.build_id.size)
		return dso->identity.build_id;
	for (; dsos->recorded_id_count < dsos->recording->file_count; dsos->recorded_id_count++) {
		const struct recorded_file *file = &dsos->recording->files[dsos->recorded_id_count];
		uintptr_t key = (uintptr_t)name_of(&dsos->names, file->path);
		struct build_id *id =
			map_get(&dsos->recorded_ids, key, 0) ?: xcalloc(1, sizeof(*id));

		*id = file->build_id;
		map_put(&dsos->recorded_ids, key, 0, id);
	}

	const struct build_id *id = map_get(&dsos->recorded_ids, (uintptr_t)dso->path, 0);

	return id ? *id : (struct build_id){ 0 };
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static bool is_another_inode(const struct dso *dso, const struct image *image)
{
	const struct file_identity *then = &dso->identity;

	return then->inode && then->device == image->status.st_dev &&
	       (then->inode != image->status.st_ino ||
		(then->generation && image->generation && then->generation != image->generation));
}

/* Without a build id, all that is left is what the file system says. */
static bool looks_changed(const struct dsos *dsos, const struct dso *dso, const struct image *image)
{
	struct timespec written = dsos->recording->written;

	return !*dsos->settings->symfs &&
	       (is_another_inode(dso, image) ||
		(written.tv_sec && is_later(image->status.st_mtim, written)));
}

/* perf reads build ids by path as it finishes, so a file that was rebuilt while it recorded has
 * the id of its successor. */
static bool was_replaced_meanwhile(const struct dsos *dsos, const struct dso *dso,
				   const struct image *image)
{
	const struct recording *recording = dsos->recording;

	return is_another_inode(dso, image) &&
	       !is_later(image->status.st_ctim, recording->written) &&
	       (uint64_t)(recording->written.tv_sec - image->status.st_ctim.tv_sec) <=
		       recording->seconds + FINISHING_SECONDS;
}

/* A process in a container has its own files, which can be reached while it lives. */
static struct image *find_elsewhere(struct dsos *dsos, const struct dso *dso,
				    const struct build_id *id)
{
	char *path = xasprintf("/proc/%d/root%s", dso->pid, dso->path->text);
	struct image *image = image_if_it_is(image_open(dsos->settings, path), id);

	free(path);
	return image ? image : image_find(dsos->settings, id);
}

static struct image *open_file(struct dsos *dsos, const struct dso *dso)
{
	struct build_id id = dsos_recorded_id(dsos, dso);
	char *path = xasprintf("%s%s", dsos->settings->symfs, dso->path->text);
	struct image *image = image_open(dsos->settings, path);
	int error = image ? 0 : errno;

	if (image && (id.size ? build_ids_equal(&image->build_id, &id) &&
					was_replaced_meanwhile(dsos, dso, image)
			      : looks_changed(dsos, dso, image))) {
		image_free(image);
		image = NULL;
	} else if (id.size) {
		image = image_if_it_is(image, &id) ?: find_elsewhere(dsos, dso, &id);
	}
	if (!image && !error)
		warning("%s has changed since the recording, so its symbols are not used", path);
	else if (!image && (error != ENOEXEC || id.size))
		warning("no symbols for %s: %s", path, strerror(error));
	free(path);
	return image;
}

static struct image *open_vdso(struct dsos *dsos, const struct dso *dso)
{
	struct build_id id = dsos_recorded_id(dsos, dso);
	struct image *image = NULL;

	if (id.size)
		image = image_if_it_is(image_of_own_vdso(dsos->settings), &id)
				?: image_find(dsos->settings, &id);
	else if (kernel_is_running(dsos))
		image = image_of_own_vdso(dsos->settings);
	if (!image)
		warning("no symbols for the vdso: the recording comes from another kernel");
	return image;
}

static void load_jit(const struct dsos *dsos, struct dso *dso)
{
	char *path = xasprintf("%s%s", dsos->settings->symfs, dso->path->text);

	if (!symtab_read_jit_map(&dso->symtab, path) && errno != ENOENT)
		warning("no symbols from %s: %s", path, strerror(errno));
	free(path);
}

void dso_load(struct dsos *dsos, struct dso *dso)
{
	if (dso->loaded)
		return;
	dso->loaded = true;
	switch (dso->kind) {
	case DSO_FILE:
		dso->image = open_file(dsos, dso);
		break;
	case DSO_VDSO:
		dso->image = open_vdso(dsos, dso);
		break;
	case DSO_JIT:
		load_jit(dsos, dso);
		break;
	case DSO_KERNEL:
		kernel_load(dsos, dso);
		break;
	case DSO_MODULE:
		kernel_load_module(dsos, dso);
		break;
	case DSO_PLAIN:
		break;
	}
	if (dso->image) {
		symtab_read_image(&dso->symtab, dso->image);
		symtab_read_plt(&dso->symtab, dso->image);
	}
	symtab_finish(&dso->symtab);
}

bool dso_address_of(const struct dso *dso, uint64_t place, uint64_t *address)
{
	if (dso->image)
		return image_address_of(dso->image, place, address);
	*address = place + dso->bias;
	return true;
}

const struct name *dsos_symbol_name(struct dsos *dsos, const char *symbol)
{
	char *demangled = dsos->settings->demangle ? demangle(symbol) : NULL;
	const struct name *name = name_of(&dsos->names, demangled ? demangled : symbol);

	free(demangled);
	return name;
}
