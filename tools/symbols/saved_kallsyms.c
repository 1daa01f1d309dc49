/* saved_kallsyms.c: the table of the kernel's own symbols, as a file that is mapped. */
#include "symbols/saved_kallsyms.h"

#include "common/cache.h"
#include "common/files.h"
#include "common/memory.h"
#include "symbols/image.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SAVED_NAME CACHE_OWN_FOLDER "/kallsyms"

/* The symbols follow, then their strings. */
struct saved_header {
	char boot_id[40];
	uint64_t symbol_size, count;
	uint64_t file_size; /* a kill may leave less, where files cannot be made whole at once */
};

static struct saved_header header_for(uint64_t count, uint64_t file_size)
{
	struct saved_header header = { .symbol_size = sizeof(struct symbol),
				       .count = count,
				       .file_size = file_size };
	char *id = first_line_of("/proc/sys/kernel/random/boot_id");

	snprintf(header.boot_id, sizeof(header.boot_id), "%s", id ?: "");
	free(id);
	return header;
}

bool saved_kallsyms_map(struct symtab *core, const char *folder)
{
	if (!folder)
		return false;

	char *path = xasprintf("%s/" SAVED_NAME, folder);
	int fd = open_plain_file(path, O_NOFOLLOW);
	struct saved_header header = { 0 };
	struct stat info = { 0 };

	free(path);
	if (fd < 0)
		return false;

	bool is_read = !fstat(fd, &info) && read(fd, &header, sizeof(header)) == sizeof(header);
	struct saved_header wanted = header_for(header.count, info.st_size);
	char *bytes = MAP_FAILED;

	if (is_read && *wanted.boot_id && !memcmp(&header, &wanted, sizeof(header)) &&
	    header.count < (info.st_size - sizeof(header)) / sizeof(struct symbol))
		bytes = mmap(NULL, info.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return false;
	if (bytes[info.st_size - 1]) {
		munmap(bytes, info.st_size);
		return false;
	}

	size_t strings = sizeof(header) + header.count * sizeof(struct symbol);

	*core = (struct symtab){
		.symbols = (struct symbol *)(bytes + sizeof(header)),
		.count = header.count,
		.strings = { .data = bytes + strings, .size = info.st_size - strings },
		.mapping = bytes,
		.mapped_size = info.st_size,
	};
	return true;
}

void saved_kallsyms_write(const struct symtab *core, const char *folder)
{
	if (!folder || !core->count)
		return;

	size_t symbols_size = core->count * sizeof(struct symbol);
	struct saved_header header =
		header_for(core->count, sizeof(header) + symbols_size + core->strings.size);
	struct bytes file = { 0 };

	bytes_add(&file, &header, sizeof(header));
	bytes_add(&file, core->symbols, symbols_size);
	bytes_add(&file, core->strings.data, core->strings.size);
	cache_write(folder, SAVED_NAME, file.data, file.size);
	free(file.data);
}
