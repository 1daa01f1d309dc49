/* image.c: map ELF files, and find them and their debug files by build id.
 *
 * libdw's standard search is not used unless the user asks, because it goes to the network.
 */
#include "symbols/image.h"

#include "common/cache.h"
#include "common/memory.h"
#include "symbols/compressed.h"
#include "symbols/process_files.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"

/* "PREFIX/.build-id/ab/cdef...SUFFIX" */
static char *build_id_path(const char *prefix, const struct build_id *id, const char *suffix)
{
	char text[BUILD_ID_TEXT_SIZE];

	build_id_text(id, text);
	return xasprintf("%s/.build-id/%.2s/%s%s", prefix, text, text + strnlen(text, 2), suffix);
}

char *build_id_cache_path(const struct build_id *id, const char *file)
{
	char *cache = cache_path();
	char *suffix = xasprintf("/%s", file);
	char *path = build_id_path(cache, id, suffix);

	free(cache);
	free(suffix);
	return path;
}

char *build_id_debug_path(const struct build_id *id, const char *root)
{
	char *folder = xasprintf("%s" DEBUG_FOLDER, root);
	char *path = build_id_path(folder, id, ".debug");

	free(folder);
	return path;
}

int open_plain_file(const char *path, int flags)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = ENOEXEC;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
}

static bool read_headers(struct image *image)
{
	size_t count;

	elf_version(EV_CURRENT);
	image->elf = elf_memory(image->bytes, image->size);
	if (elf_kind(image->elf) != ELF_K_ELF || elf_getphdrnum(image->elf, &count))
		return false;
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (gelf_getphdr(image->elf, (int)i, &segment) && segment.p_type == PT_LOAD)
			APPEND(image->segments, image->segment_count) = segment;
	}
	image->build_id = build_id_of_elf(image->elf);
	return image->segment_count;
}

/* Takes over `bytes`, a writable mapping or MAP_FAILED. */
static struct image *image_new(const struct symbol_settings *settings, const char *path,
			       char *bytes, size_t size)
{
	if (bytes != MAP_FAILED) {
		struct image *image = xcalloc(1, sizeof(*image));

		*image = (struct image){ settings, xstrdup(path), bytes, .size = size };
		if (read_headers(image))
			return image;
		image_free(image);
	}
	errno = ENOEXEC;
	return NULL;
}

/* Takes over `fd`, which may be -1. */
static struct image *image_of_fd(const struct symbol_settings *settings, const char *path, int fd)
{
	struct stat status = { 0 };
	union {
		long declared;
		uint32_t written;
	} generation = { 0 };

	if (fd < 0)
		return NULL;
	fstat(fd, &status);
	ioctl(fd, FS_IOC_GETVERSION, &generation);

	char *bytes = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_NORESERVE, fd, 0);

	close(fd);

	struct image *image = image_new(settings, path, bytes, status.st_size);

	if (image) {
		image->status = status;
		image->generation = generation.written;
	}
	return image;
}

struct image *image_open(const struct symbol_settings *settings, const char *path)
{
	return image_of_fd(settings, path, open_plain_file(path, 0));
}

struct image *image_of_process(const struct symbol_settings *settings, int32_t pid,
			       const char *path)
{
	char *name = xasprintf("/proc/%d/root%s", pid, path);
	struct image *image = image_of_fd(settings, name, process_open(pid, path));

	free(name);
	return image;
}

struct image *image_of_own_vdso(const struct symbol_settings *settings)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;

	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (bytes != MAP_FAILED)
		memcpy(bytes, header, size);
	return image_new(settings, VDSO_MAP_NAME, bytes, size);
}

void image_free(struct image *image)
{
	if (!image)
		return;
	elf_end(image->elf);
	munmap(image->bytes, image->size);
	free(image->segments);
	free(image->path);
	free(image);
}

struct image *image_if_it_is(struct image *image, const struct build_id *id)
{
	if (image && build_ids_equal(&image->build_id, id))
		return image;
	image_free(image);
	return NULL;
}

/* The path at which libdw's own search leaves the file, or NULL. Free it. */
static char *fetch_from_server(const struct build_id *id)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_build_id_find_elf };
	Dwfl *dwfl = allocated(dwfl_begin(&callbacks));
	Dwfl_Module *module = allocated(dwfl_report_module(dwfl, "", 0, 0));
	char *name = NULL, *path = NULL;
	void *state = NULL;
	Elf *elf = NULL;

	dwfl_module_report_build_id(module, id->bytes, id->size, 0);

	int fd = dwfl_build_id_find_elf(module, &state, "", 0, &name, &elf);

	if (fd >= 0) {
		char *link = xasprintf("/proc/self/fd/%d", fd);

		path = realpath(link, NULL);
		free(link);
		close(fd);
	}
	elf_end(elf);
	free(name);
	dwfl_end(dwfl);
	return path;
}

/* Frees the path, which may be NULL. */
static struct image *try_path(const struct symbol_settings *settings, char *path,
			      const struct build_id *id)
{
	struct image *image = path ? image_if_it_is(image_open(settings, path), id) : NULL;

	free(path);
	return image;
}

struct image *image_find(const struct symbol_settings *settings, const struct build_id *id)
{
	struct image *image = try_path(settings, build_id_cache_path(id, "elf"), id);

	if (!image)
		image = try_path(settings, build_id_cache_path(id, "vdso"), id);
	if (!image)
		image = try_path(settings, build_id_path(DEBUG_FOLDER, id, ""), id);
	if (!image && settings->debuginfod)
		image = try_path(settings, fetch_from_server(id), id);
	return image;
}

Elf_Scn *image_section(const struct image *image, const char *name, GElf_Shdr *header)
{
	Elf *elf = image->elf;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(elf, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}

bool image_address_of(const struct image *image, uint64_t offset, uint64_t *address)
{
	/* Backwards, since a segment's zeros may reach over the offsets of the next. */
	for (size_t i = image->segment_count; i--;) {
		const GElf_Phdr *segment = &image->segments[i];

		/* One of zeros alone is nowhere in the file, and its offset means nothing. */
		if (segment->p_filesz && offset - segment->p_offset < segment->p_memsz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

static bool is_debug_file_of(const struct image *image, const char *path, GElf_Word checksum)
{
	struct image *debug = image_open(image->settings, path);
	bool matches = debug && (debug->status.st_ino != image->status.st_ino ||
				 debug->status.st_dev != image->status.st_dev);

	if (matches && image->build_id.size)
		matches = build_ids_equal(&debug->build_id, &image->build_id);
	else if (matches)
		matches = crc32_z(0, (const Bytef *)debug->bytes, debug->size) == checksum;
	image_free(debug);
	return matches;
}

/* Free it. */
static char *debug_file_path(const struct image *image, const char *link, GElf_Word checksum)
{
	const char *symfs = image->settings->symfs;
	int folder = (int)(strrchr(image->path, '/') ? strrchr(image->path, '/') - image->path : 0);
	int root = strncmp(image->path, symfs, strlen(symfs)) ? 0 : MIN((int)strlen(symfs), folder);
	char *paths[6], *found = NULL;
	size_t count = 0;

	if (image->build_id.size) {
		paths[count++] = build_id_debug_path(&image->build_id, symfs);
		paths[count++] = build_id_debug_path(&image->build_id, "");
		paths[count++] = build_id_cache_path(&image->build_id, "debug");
	}
	if (link) {
		paths[count++] = xasprintf("%.*s/%s", folder, image->path, link);
		paths[count++] = xasprintf("%.*s/.debug/%s", folder, image->path, link);
		paths[count++] = xasprintf("%s" DEBUG_FOLDER "%.*s/%s", symfs, folder - root,
					   image->path + root, link);
	}
	for (size_t i = 0; i < count; i++) {
		if (!found && is_debug_file_of(image, paths[i], checksum))
			found = paths[i];
		else
			free(paths[i]);
	}
	return found;
}

static bool has_debug_frame(const struct image *image)
{
	GElf_Shdr header;

	return image && (image_section(image, ".debug_frame", &header) ||
			 image_section(image, ".zdebug_frame", &header));
}

bool image_may_have_debug_frame(const struct image *image)
{
	if (has_debug_frame(image) || image->settings->debuginfod)
		return true;

	GElf_Word checksum = 0;
	const char *link = dwelf_elf_gnu_debuglink(image->elf, &checksum);
	char *path = debug_file_path(image, link, checksum);
	struct image *debug = path ? image_open(image->settings, path) : NULL;
	bool has = has_debug_frame(debug);

	image_free(debug);
	free(path);
	return has;
}

static int open_expanded(const struct image *image, const struct image *file)
{
	return image->expand ? image->expand(file)
			     : compressed_expand(file->bytes, file->size, EXPAND_ZSTD);
}

static int open_debug_file(const struct image *image, const char *path)
{
	struct image *debug = image_open(image->settings, path);
	int fd = debug ? open_expanded(image, debug) : -1;

	image_free(debug);
	return fd < 0 ? open_plain_file(path, 0) : fd;
}

static int find_debug_file(Dwfl_Module *module, void **state, const char *name, Dwarf_Addr base,
			   const char *file, const char *link, GElf_Word checksum, char **path)
{
	const struct image *image = *state;
	Dwarf_Addr debug_bias;

	/* A second call asks for the file that several debug files share, which libdw finds. */
	dwfl_module_info(module, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);
	if (debug_bias == (Dwarf_Addr)-1 && (*path = debug_file_path(image, link, checksum)))
		return open_debug_file(image, *path);
	if (image->settings->debuginfod)
		return dwfl_standard_find_debuginfo(module, state, name, base, file, link, checksum,
						    path);
	return -1;
}

static int lend_image(Dwfl_Module *module, void **state, const char *name, Dwarf_Addr base,
		      char **path, Elf **elf)
{
	const struct image *image = *state;

	(void)module, (void)name, (void)base;
	*path = xstrdup(image->path);

	int fd = open_expanded(image, image);

	if (fd < 0)
		*elf = elf_memory(image->bytes, image->size);
	return fd;
}

Dwfl *image_new_dwfl(void)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = lend_image,
						  .find_debuginfo = find_debug_file };

	return allocated(dwfl_begin(&callbacks));
}

Dwfl_Module *image_report(struct image *image, Dwfl *dwfl, uint64_t bias)
{
	const GElf_Phdr *first = &image->segments[0];
	const GElf_Phdr *last = &image->segments[image->segment_count - 1];
	void **state;

	dwfl_report_begin_add(dwfl);

	Dwfl_Module *module =
		dwfl_report_module(dwfl, image->path, bias + (first->p_vaddr & -first->p_align),
				   bias + last->p_vaddr + last->p_memsz);

	dwfl_report_end(dwfl, NULL, NULL);
	if (module) {
		dwfl_module_info(module, &state, NULL, NULL, NULL, NULL, NULL, NULL);
		*state = image;
	}
	return module;
}
