/* cache.c: the folders in which a user's runs keep what saves later ones time. */
#include "common/cache.h"

#include "common/draft.h"
#include "common/files.h"
#include "common/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define CHOSEN_CACHE "PERF_BUILDID_DIR"

/* Under sudo the home may be another user's, in which we must leave nothing. */
static bool is_ours(const char *folder)
{
	struct stat info;

	return !stat(folder, &info) && S_ISDIR(info.st_mode) && info.st_uid == geteuid();
}

char *cache_path(void)
{
	const char *chosen = getenv(CHOSEN_CACHE);

	return chosen ? xstrdup(chosen) : xasprintf("%s/.debug", getenv("HOME") ?: "");
}

char *cache_open(void)
{
	if (!getenv(CHOSEN_CACHE) && !is_ours(getenv("HOME") ?: ""))
		return NULL;

	char *path = cache_path();

	mkdir(path, S_IRWXU);
	if (is_ours(path))
		return path;
	free(path);
	return NULL;
}

const char *folder_for_this_boot(void)
{
	const char *folder = getenv("XDG_RUNTIME_DIR");

	if (!folder || !is_ours(folder))
		folder = "/run";
	return is_ours(folder) && !access(folder, W_OK) ? folder : NULL;
}

void cache_make_folders(const char *cache, char *path)
{
	for (char *slash = path + strlen(cache) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, S_IRWXU);
	}
}

bool fits_file_size_limit(size_t size)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_FSIZE, &limit) && size <= limit.rlim_cur;
}

bool cache_has_room(const char *cache, size_t size)
{
	struct statvfs disk;

	return fits_file_size_limit(size) && !statvfs(cache, &disk) &&
	       size <= (uint64_t)disk.f_bavail * disk.f_frsize / 4;
}

bool cache_write(const char *cache, const char *name, const void *bytes, size_t size)
{
	if (!cache_has_room(cache, size))
		return false;

	char *path = xasprintf("%s/%s", cache, name);

	cache_make_folders(cache, path);

	int fd = draft_open(path, S_IRUSR | S_IWUSR);
	bool is_written = fd >= 0 && !write_all(fd, bytes, size);

	/* One that no link leads to may be half a file. */
	if (is_written)
		unlink(path);
	is_written = is_written && !draft_link(fd, path);
	free(path);
	return fd >= 0 && !close(fd) && is_written;
}
