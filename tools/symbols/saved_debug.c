/* saved_debug.c: a copy is known by the build id and the size of its original. */
#include "symbols/saved_debug.h"

#include "common/cache.h"
#include "common/memory.h"
#include "symbols/compressed.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define COPIES CACHE_OWN_FOLDER "/lines"
/* Less is expanded in a few milliseconds. */
#define WORTH_SAVING_BYTES (256 << 10)
#define LIMIT_BYTES	   (UINT64_C(2) << 30)

/* Any copy can be made again, so a full folder is simply emptied. */
static void make_room(const char *cache, uint64_t needed)
{
	char *path = xasprintf("%s/" COPIES, cache);
	DIR *folder = opendir(path);
	struct dirent *entry;
	struct stat info;

	free(path);
	if (!folder)
		return;
	while ((entry = readdir(folder)))
		if (!fstatat(dirfd(folder), entry->d_name, &info, AT_SYMLINK_NOFOLLOW))
			needed += info.st_size;
	rewinddir(folder);
	while (needed > LIMIT_BYTES && (entry = readdir(folder)))
		unlinkat(dirfd(folder), entry->d_name, 0);
	closedir(folder);
}

static void save(const char *cache, const char *name, int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	void *bytes = (uint64_t)size <= LIMIT_BYTES ? mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0)
						    : MAP_FAILED;

	if (bytes == MAP_FAILED)
		return;
	make_room(cache, size);
	cache_write(cache, name, bytes, size);
	munmap(bytes, size);
}

/* A copy that a crash has cut short has sections past its end. */
static bool is_whole_copy(const struct image *file, const char *path)
{
	struct image *copy = image_if_it_is(image_open(file->settings, path), &file->build_id);
	bool is_whole = copy && copy->size > file->size;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; is_whole && (section = elf_nextscn(copy->elf, section));)
		is_whole = gelf_getshdr(section, &header) &&
			   (header.sh_type == SHT_NOBITS ||
			    header.sh_offset + header.sh_size <= copy->size);
	image_free(copy);
	return is_whole;
}

int saved_debug_open(const struct image *file)
{
	char *cache = file->build_id.size && compressed_size(file->bytes, file->size,
							     EXPAND_FOR_LINES) >= WORTH_SAVING_BYTES
			      ? cache_open()
			      : NULL;
	char hex[BUILD_ID_TEXT_SIZE];
	char *name = xasprintf(COPIES "/%s-%zu", build_id_text(&file->build_id, hex), file->size);
	char *path = cache ? xasprintf("%s/%s", cache, name) : NULL;
	int fd = path && is_whole_copy(file, path) ? open_plain_file(path, 0) : -1;

	if (fd < 0) {
		fd = compressed_expand(file->bytes, file->size, EXPAND_FOR_LINES);
		if (fd >= 0 && cache)
			save(cache, name, fd);
	}
	free(path);
	free(name);
	free(cache);
	return fd;
}
