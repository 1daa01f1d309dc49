/* inlining.c: which functions of a file are inlined, kept from one run to the next.
 *
 * Every probe needs to know, and only a walk over all of the file's DWARF tells. For libc that
 * takes twice as long as the rest of a short run. */
#include "probes/inlining.h"

#include "common/bytes.h"
#include "common/cache.h"
#include "common/clock.h"
#include "common/memory.h"
#include "symbols/image.h"

#include <evspec/base.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A binary takes one of so many saved files, so that they need no removing. */
#define SLOTS 64
/* Smaller binaries are read in a few milliseconds. */
#define LEAST_BYTES (1 << 20)

struct file_state {
	uint64_t device, inode, size, changed_ns;
};

/* In a saved file, the count of the marks follows, and then they do. */
struct subject {
	char version[24];
	struct file_state binary, debug_file;
};

struct inlining {
	struct subject subject;
	bool is_known;
	struct inlined_mark *marks; /* sorted */
	size_t count;
};

/* No write can leave ctime as it was. */
static struct file_state state_of(const char *path)
{
	struct stat info;

	if (!path || stat(path, &info))
		return (struct file_state){ 0 };
	return (struct file_state){ info.st_dev, info.st_ino, info.st_size,
				    nanoseconds(info.st_ctim) };
}

/* NULL if this subject is not to be saved. */
static const char *folder_for(const struct subject *subject)
{
	return subject->binary.size + subject->debug_file.size < LEAST_BYTES
		       ? NULL
		       : folder_for_this_boot();
}

/* Free it. */
static char *saved_name(const struct subject *subject)
{
	return xasprintf(CACHE_OWN_FOLDER "/inlined/%d", (int)(subject->binary.inode % SLOTS));
}

static bool read_exactly(int fd, void *bytes, size_t size)
{
	return read(fd, bytes, size) == (ssize_t)size;
}

static bool read_saved(struct inlining *inlining, int fd)
{
	struct subject subject;
	struct stat info;
	uint64_t count;

	if (fstat(fd, &info) || !read_exactly(fd, &subject, sizeof(subject)) ||
	    memcmp(&subject, &inlining->subject, sizeof(subject)) != 0 ||
	    !read_exactly(fd, &count, sizeof(count)) ||
	    count != (info.st_size - sizeof(subject) - sizeof(count)) / sizeof(struct inlined_mark))
		return false;

	struct inlined_mark *marks = xcalloc(count, sizeof(*marks));

	if (!read_exactly(fd, marks, count * sizeof(*marks))) {
		free(marks);
		return false;
	}
	inlining->marks = marks;
	inlining->count = count;
	return true;
}

struct inlining *inlining_new(const char *path, const char *debug_path)
{
	struct inlining *inlining = xcalloc(1, sizeof(*inlining));

	inlining->subject =
		(struct subject){ EVSPEC_VERSION, state_of(path), state_of(debug_path) };

	const char *folder = folder_for(&inlining->subject);

	if (!folder)
		return inlining;

	char *name = saved_name(&inlining->subject), *saved = xasprintf("%s/%s", folder, name);
	int fd = open_plain_file(saved, O_NOFOLLOW);

	if (fd >= 0) {
		inlining->is_known = read_saved(inlining, fd);
		close(fd);
	}
	free(saved);
	free(name);
	return inlining;
}

bool inlining_is_known(const struct inlining *inlining)
{
	return inlining->is_known;
}

static void save(const struct inlining *inlining, const char *folder)
{
	char *name = saved_name(&inlining->subject);
	uint64_t count = inlining->count;
	struct bytes file = { 0 };

	bytes_add(&file, &inlining->subject, sizeof(inlining->subject));
	bytes_add(&file, &count, sizeof(count));
	if (count)
		bytes_add(&file, inlining->marks, count * sizeof(*inlining->marks));
	cache_write(folder, name, file.data, file.size);
	free(file.data);
	free(name);
}

static int compare_marks(const void *left, const void *right)
{
	const struct inlined_mark *a = left, *b = right;

	if (a->entry != b->entry)
		return a->entry < b->entry ? -1 : 1;
	return (a->name > b->name) - (a->name < b->name);
}

void inlining_learn(struct inlining *inlining, const struct debug_info *info)
{
	bool lasts = debug_info_list_inlined(info, &inlining->marks, &inlining->count);
	const char *folder = folder_for(&inlining->subject);

	if (inlining->count)
		qsort(inlining->marks, inlining->count, sizeof(*inlining->marks), compare_marks);
	inlining->is_known = true;
	if (lasts && folder)
		save(inlining, folder);
}

void inlining_free(void *inlining)
{
	free(((struct inlining *)inlining)->marks);
	free(inlining);
}

static bool has_mark(const struct inlining *inlining, uint64_t entry, uint64_t name)
{
	return inlining->count && bsearch(&(struct inlined_mark){ entry, name }, inlining->marks,
					  inlining->count, sizeof(*inlining->marks), compare_marks);
}

bool inlining_has_symbol(const struct inlining *inlining, const struct evspec_symbol *symbol)
{
	return has_mark(inlining, symbol->address, 0) !=
	       has_mark(inlining, symbol->address, hash_name(0, symbol->name));
}

bool inlining_has_name(const struct inlining *inlining, const char *name)
{
	return has_mark(inlining, INLINED_ANYWHERE, hash_name(0, name));
}
