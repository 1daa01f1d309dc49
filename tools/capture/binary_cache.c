/* binary_cache.c: add to perf's cache, ~/.debug, and keep our share of it within bounds.
 *
 * There a binary is FOLDER/ID/elf, and .build-id/XX/REST is a link to its folder, by which perf
 * finds it. perf names FOLDER after the binary's path. Ours all lie in one folder of our own, so
 * that a path from a container leads nowhere, and what we may remove needs no list. */
#include "capture/binary_cache.h"

#include "common/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPIES	    CACHE_OWN_FOLDER "/binaries"
#define LIMIT_BYTES (UINT64_C(2) << 30)

struct copy {
	char hex[BUILD_ID_TEXT_SIZE];
	uint64_t size;
	time_t used;
};

static char *link_of(const char *cache, const char *hex)
{
	return xasprintf("%s/.build-id/%.2s/%s", cache, hex, hex + 2);
}

static void remove_copy(const char *cache, const char *hex)
{
	char *link = link_of(cache, hex), *file = xasprintf("%s/" COPIES "/%s/elf", cache, hex);
	char target[PATH_MAX] = "";

	/* perf may have pointed it at a copy of its own since. */
	if (readlink(link, target, sizeof(target) - 1) > 0 && strstr(target, COPIES))
		unlink(link);
	unlink(file);
	*strrchr(file, '/') = '\0';
	rmdir(file);
	free(link);
	free(file);
}

void cache_remove(const char *cache, const struct build_id *id)
{
	char hex[BUILD_ID_TEXT_SIZE];

	remove_copy(cache, build_id_text(id, hex));
}

static int compare_use(const void *left, const void *right)
{
	const struct copy *a = left, *b = right;

	return (a->used > b->used) - (a->used < b->used);
}

/* Removes those that were sampled longest ago. */
static void make_room(const char *cache, uint64_t needed)
{
	char *path = xasprintf("%s/" COPIES, cache);
	DIR *folder = opendir(path);
	struct copy *copies = NULL;
	size_t count = 0;

	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		char *file = xasprintf("%s/elf", entry->d_name);
		size_t length = strlen(entry->d_name);
		struct stat info, holder;

		if (length > 2 && length < BUILD_ID_TEXT_SIZE &&
		    !fstatat(dirfd(folder), file, &info, 0) &&
		    !fstatat(dirfd(folder), entry->d_name, &holder, 0)) {
			struct copy copy = { .size = info.st_size, .used = holder.st_mtime };

			memcpy(copy.hex, entry->d_name, length);
			APPEND(copies, count) = copy;
			needed += copy.size;
		}
		free(file);
	}
	if (count)
		qsort(copies, count, sizeof(*copies), compare_use);
	for (size_t i = 0; i < count && needed > LIMIT_BYTES; needed -= copies[i++].size)
		remove_copy(cache, copies[i].hex);
	if (folder)
		closedir(folder);
	free(copies);
	free(path);
}

bool cache_add(const char *cache, const char *path, const struct build_id *id, const void *bytes,
	       size_t size, struct timespec made)
{
	bool is_vdso = !strcmp(path, VDSO_MAP_NAME), is_added = false;
	const char *folder = is_vdso ? VDSO_MAP_NAME : COPIES;
	char hex[BUILD_ID_TEXT_SIZE];

	if (id->size < 2 || size > LIMIT_BYTES)
		return false;

	char *link = link_of(cache, build_id_text(id, hex));
	char *name = xasprintf("%s/%s/%s", folder, hex, is_vdso ? "vdso" : "elf");
	char *file = xasprintf("%s/%s", cache, name);
	char *target = xasprintf("../../%s/%s", folder, hex);

	if (access(link, F_OK) && cache_has_room(cache, size)) {
		make_room(cache, size);
		is_added = cache_write(cache, name, bytes, size);
	}
	/* The copy's time tells which sources are newer, and its folder's when it was sampled. */
	utimensat(AT_FDCWD, file, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, made }, 0);
	*strrchr(file, '/') = '\0';
	utimensat(AT_FDCWD, file, NULL, 0);
	if (is_added) {
		cache_make_folders(cache, link);
		unlink(link); /* one that leads nowhere */
		(void)!symlink(target, link);
	}
	free(link);
	free(name);
	free(file);
	free(target);
	return is_added;
}

/* perf looks for a vdso whose build id it knows only in its cache. */
void cache_vdso_for_perf(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *elf = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct build_id id = build_id_of_vdso();
	char *cache = elf && id.size ? cache_open() : NULL;

	/* The section headers come last. */
	if (cache)
		cache_add(cache, VDSO_MAP_NAME, &id, elf,
			  elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize,
			  (struct timespec){ .tv_nsec = UTIME_OMIT });
	free(cache);
}
