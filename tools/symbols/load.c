/* load.c: load a dso by its kind, and a file only if it is still the one that was recorded. */
#include "symbols/load.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/lines.h"
#include "symbols/sources.h"

#include <errno.h>

/* How long perf may take from its last sample to its last write. */
#define FINISHING_SECONDS 30

static bool is_another_inode(const struct dso *dso, const struct image *image)
{
	const struct file_identity *then = &dso->identity;
	/* Its names are in the recording, so a copy from another device is not worth the risk. */
	bool is_comparable = then->device == image->status.st_dev || dso->is_stored;

	return then->inode && is_comparable &&
	       (then->inode != image->status.st_ino ||
		(then->generation && image->generation && then->generation != image->generation));
}

/* Without a build id, all that is left is what the file system says. */
static bool looks_changed(const struct dsos *dsos, const struct dso *dso, const struct image *image)
{
	struct timespec written = dsos->origin->written;

	return !*dsos->settings->symfs &&
	       (is_another_inode(dso, image) ||
		(written.tv_sec && is_later(image->status.st_mtim, written)));
}

/* perf reads build ids by path as it finishes, so a file that was rebuilt while it recorded has
 * the id of its successor. */
static bool was_replaced_meanwhile(const struct dsos *dsos, const struct dso *dso,
				   const struct image *image)
{
	const struct origin *origin = dsos->origin;

	return is_another_inode(dso, image) && !is_later(image->status.st_ctim, origin->written) &&
	       (uint64_t)(origin->written.tv_sec - image->status.st_ctim.tv_sec) <=
		       origin->seconds + FINISHING_SECONDS;
}

/* A process in a container has its own files, which can be reached while it lives. */
static struct image *find_elsewhere(struct dsos *dsos, const struct dso *dso,
				    const struct build_id *id)
{
	struct image *image =
		image_if_it_is(image_of_process(dsos->settings, dso->pid, dso->path->text), id);

	return image ? image : image_find(dsos->settings, id);
}

static struct image *open_file(struct dsos *dsos, struct dso *dso)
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
	dso->is_explained = !image && (error != ENOEXEC || id.size);
	if (dso->is_explained) {
		if (error)
			warning("no symbols for %s: %s", path, strerror(error));
		else
			warning("%s has changed since the recording, so its symbols are not used",
				path);
		hint("--symfs DIR looks for the file that ran under DIR%s",
		     id.size ? ", and --debuginfod on a server" : "");
	}
	free(path);
	return image;
}

static struct image *open_vdso(struct dsos *dsos, struct dso *dso)
{
	struct build_id id = dsos_recorded_id(dsos, dso);
	struct image *image = NULL;

	if (id.size)
		image = image_if_it_is(image_of_own_vdso(dsos->settings), &id)
				?: image_find(dsos->settings, &id);
	else if (kernel_is_running(dsos))
		image = image_of_own_vdso(dsos->settings);
	dso->is_explained = !image;
	if (!image) {
		warning("no symbols for the vdso: the recording comes from another kernel");
		hint("read it there, or copy that machine's ~/.debug");
	}
	return image;
}

void dso_read_image(struct dso *dso)
{
	if (!dso->image)
		return;

	bool is_whole = symtab_read_image(&dso->symtab, dso->image);

	symtab_read_plt(&dso->symtab, dso->image);
	if (!is_whole)
		symtab_read_eh_frame(&dso->symtab, dso->image, dso->short_name->text);
}

void dso_load(struct dsos *dsos, struct dso *dso)
{
	if (dso->loaded)
		return;
	dso->loaded = true;
	if (dsos->own_load && dsos->own_load(dsos->own_load_state, dso))
		return;
	switch (dso->kind) {
	case DSO_FILE:
		dso->image = open_file(dsos, dso);
		break;
	case DSO_VDSO:
		dso->image = open_vdso(dsos, dso);
		break;
	case DSO_JIT:
		jit_load(dsos, dso);
		break;
	case DSO_KERNEL:
		kernel_load(dsos, dso);
		break;
	case DSO_MODULE:
		if (dsos->kernel) {
			dso_load(dsos, dsos->kernel->dso);
			kernel_load_module(dsos, dso);
		}
		break;
	case DSO_PLAIN:
		break;
	}
	dso_read_image(dso);
	symtab_finish(&dso->symtab);
}

void dso_refuse(struct dso *dso)
{
	if (!dso->loaded)
		warning("no symbols for %s: it has no build id, and was changed or out of reach "
			"while it was recorded",
			dso->path->text);
	dso->is_explained |= !dso->loaded;
	dso->loaded = true;
}

void dso_unload(struct dso *dso)
{
	lines_release(dso);
	image_free(dso->vmlinux);
	image_free(dso->image);
	symtab_release(&dso->symtab);
}
