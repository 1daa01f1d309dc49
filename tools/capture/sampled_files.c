/* sampled_files.c: reach a mapped file while it is there, and copy it before it is read. */
#include "capture/sampled_files.h"

#include "capture/binary_cache.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A larger file is read in place. */
#define MEMORY_COPY_MAX (256 << 20)

/* Devices are not compared: overlayfs and btrfs give stat() another than they give the record. */
static bool is_mapped_file(const struct image *image, const struct file_identity *mapped)
{
	if (mapped->build_id.size)
		return build_ids_equal(&image->build_id, &mapped->build_id);
	return image->status.st_ino == mapped->inode &&
	       (!mapped->generation || !image->generation ||
		mapped->generation == image->generation);
}

/* Frees the image, which may be NULL, unless it is the one. */
static struct image *if_mapped(struct image *image, const struct file_identity *mapped)
{
	if (image && is_mapped_file(image, mapped))
		return image;
	image_free(image);
	return NULL;
}

struct image *sampled_file_open(const struct symbol_settings *settings, const struct dso *dso,
				int32_t pid, const struct mapping *mapping)
{
	const struct file_identity *mapped = &dso->identity;
	const char *path = dso->path->text;
	char *map = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
			      mapping->end);
	char *program = xasprintf("/proc/%d/exe", pid);
	struct image *image = if_mapped(image_open(settings, map), mapped);

	if (!image)
		image = if_mapped(image_of_process(settings, pid, path), mapped);
	if (!image)
		image = if_mapped(image_open(settings, program), mapped);
	if (!image)
		image = if_mapped(image_open(settings, path), mapped);
	free(map);
	free(program);
	if (image) {
		/* Its debug file is looked for beside this. */
		free(image->path);
		image->path = xstrdup(dso->path->text);
	}
	return image;
}

/* The kernel lets nobody write to a program while it runs. */
static bool is_running(const struct dso *dso, int32_t pid)
{
	char *path = xasprintf("/proc/%d/exe", pid);
	struct stat program;
	bool runs = !stat(path, &program) && program.st_ino == dso->identity.inode;

	free(path);
	return runs;
}

bool sampled_file_is_doubtful(const struct symbol_settings *settings, const struct dso *dso,
			      int32_t pid, const struct mapping *mapping, uint64_t modified_ns,
			      uint64_t mapped_ns)
{
	struct image *again = sampled_file_open(settings, dso, pid, mapping);
	bool has_changed = again && nanoseconds(again->status.st_mtim) != modified_ns;
	struct timespec now;

	image_free(again);
	clock_gettime(CLOCK_REALTIME, &now);
	/* A time that lies in the future comes from another machine's clock. */
	return has_changed || (modified_ns > mapped_ns && modified_ns <= nanoseconds(now) &&
			       !is_running(dso, pid));
}

static struct image *open_descriptor(const struct image *file, int fd)
{
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct image *image = image_open(file->settings, path);

	free(path);
	return image;
}

/* write() fails on a file that has shrunk, where reading its mapping would kill us. */
static struct image *copy_to_memory(const struct image *file)
{
	int fd = fits_file_size_limit(file->size) ? memfd_create("binary", MFD_CLOEXEC) : -1;
	struct image *copy = NULL;

	if (fd < 0)
		return NULL;
	if (!write_all(fd, file->bytes, file->size))
		copy = open_descriptor(file, fd);
	close(fd);
	return copy;
}

static struct image *copy_to_cache(const struct image *file, const char *cache)
{
	bool is_new = cache_add(cache, file->path, &file->build_id, file->bytes, file->size,
				file->status.st_mtim);
	char *path = build_id_cache_path(&file->build_id, "elf");
	struct image *copy = image_if_it_is(image_open(file->settings, path), &file->build_id);

	free(path);
	if (!copy && is_new)
		cache_remove(cache, &file->build_id);
	/* A stripped file has the id of the whole one, and perf's entries are hard links. */
	if (copy && (copy->size != file->size || copy->status.st_nlink > 1)) {
		image_free(copy);
		return NULL;
	}
	return copy;
}

static bool was_overwritten(const struct image *file)
{
	const struct stat *then = &file->status;
	struct stat now;

	return !stat(file->path, &now) && now.st_dev == then->st_dev &&
	       now.st_ino == then->st_ino && nanoseconds(now.st_mtim) != nanoseconds(then->st_mtim);
}

struct image *sampled_file_copy(const struct image *file, const char *cache)
{
	const struct build_id *id = &file->build_id;
	struct image *copy = cache && id->size ? copy_to_cache(file, cache) : NULL;

	if (!copy && file->size <= MEMORY_COPY_MAX)
		copy = copy_to_memory(file);
	if (!copy && id->size)
		copy = image_open(file->settings, file->path);
	if (id->size) {
		copy = image_if_it_is(copy, id);
	} else if (was_overwritten(file)) {
		image_free(copy);
		return NULL;
	}
	if (copy) {
		free(copy->path);
		copy->path = xstrdup(file->path);
		copy->status = file->status;
	}
	return copy;
}
