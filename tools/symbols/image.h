/* image.h: an ELF file in memory, and libdw's view of it with its debug file. */
#ifndef TOOL_SYMBOLS_IMAGE_H
#define TOOL_SYMBOLS_IMAGE_H

#include "common/build_id.h"
#include "symbols/settings.h"

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

struct image {
	const struct symbol_settings *settings;
	char *path;
	char *bytes;
	size_t size;
	Elf *elf;
	struct build_id build_id;
	GElf_Phdr *segments; /* those that are loaded; at least one */
	size_t segment_count;
	struct stat status;
	uint32_t generation; /* of the inode; 0 if not known */
	/* While it is set, libdw reads the copy that it gives of this or the debug file, unless -1.
	 */
	int (*expand)(const struct image *file);
};

/* Opens a path from a recording, which may name a pipe or a device, only if it is a plain file.
 * Returns the descriptor, or -1 with errno set. */
int open_plain_file(const char *path, int flags);

/* Returns NULL, with errno set, unless it is a program or a library. */
struct image *image_open(const struct symbol_settings *settings, const char *path);
/* The same for a path as this living process sees it. It follows no link. */
struct image *image_of_process(const struct symbol_settings *settings, int32_t pid,
			       const char *path);
/* The vdso that the running kernel gave us, or NULL. */
struct image *image_of_own_vdso(const struct symbol_settings *settings);
/* Looks where perf and distributions keep files by build id, and on a debuginfod server if the
 * settings ask for it. Returns NULL if there is none. */
struct image *image_find(const struct symbol_settings *settings, const struct build_id *id);
/* Returns the image if it has this id, and otherwise frees it. It may be NULL. */
struct image *image_if_it_is(struct image *image, const struct build_id *id);
void image_free(struct image *image);

/* Returns NULL if there is none of this name. */
Elf_Scn *image_section(const struct image *image, const char *name, GElf_Shdr *header);
/* Whether the image or its debug file has .debug_frame, or a server may. To find that out, libdw
 * would unpack all the debug sections. */
bool image_may_have_debug_frame(const struct image *image);
/* The address that the byte at `offset` was linked at. Returns false if it is not loaded. */
bool image_address_of(const struct image *image, uint64_t offset, uint64_t *address);

/* An empty Dwfl, for the next call. End it before its images are freed. */
Dwfl *image_new_dwfl(void);
/* Adds the image as loaded `bias` above where it was linked. Returns NULL if libdw refuses. */
Dwfl_Module *image_report(struct image *image, Dwfl *dwfl, uint64_t bias);

/* The path of `file` ("elf", "kallsyms") in perf's cache of this id. Free it. */
char *build_id_cache_path(const struct build_id *id, const char *file);
/* The path of the id's debug file under `root`. Free it. */
char *build_id_debug_path(const struct build_id *id, const char *root);

#endif
