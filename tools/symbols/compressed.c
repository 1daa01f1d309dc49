/* compressed.c: append each compressed section, expanded, to a copy of its file in memory. */
#include "symbols/compressed.h"

#include "common/files.h"
#include "common/prefix.h"

#include <gelf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define COMPRESSED_WITH_ZSTD 2
#define SECTION_ALIGNMENT    16
/* Debug information shrinks to a tenth at best. Far more is a damaged file. */
#define GROWTH_MAX 1000

static bool is_packed(Elf_Scn *section, enum expansion expansion, GElf_Shdr *header,
		      GElf_Chdr *compression)
{
	return gelf_getshdr(section, header) && header->sh_flags & SHF_COMPRESSED &&
	       gelf_getchdr(section, compression) &&
	       (compression->ch_type == COMPRESSED_WITH_ZSTD ||
		(compression->ch_type == ELFCOMPRESS_ZLIB && expansion == EXPAND_FOR_LINES));
}

static bool write_header(int fd, Elf *elf, size_t index, const GElf_Shdr *header)
{
	Elf32_Shdr narrow = { header->sh_name,	 header->sh_type,   header->sh_flags,
			      header->sh_addr,	 header->sh_offset, header->sh_size,
			      header->sh_link,	 header->sh_info,   header->sh_addralign,
			      header->sh_entsize };
	GElf_Shdr wide = *header;
	Elf_Data data = { .d_buf = gelf_getclass(elf) == ELFCLASS32 ? (void *)&narrow : &wide,
			  .d_type = ELF_T_SHDR,
			  .d_version = EV_CURRENT,
			  .d_size = gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT) };
	GElf_Ehdr file;

	return gelf_getehdr(elf, &file) &&
	       gelf_xlatetof(elf, &data, &data, file.e_ident[EI_DATA]) &&
	       pwrite(fd, data.d_buf, data.d_size, (off_t)(file.e_shoff + index * data.d_size)) > 0;
}

static bool unpack(GElf_Word type, char *to, size_t size, const char *packed, size_t packed_size)
{
	uLongf made = size;

	if (type == COMPRESSED_WITH_ZSTD)
		return ZSTD_decompress(to, size, packed, packed_size) == size;
	return uncompress((Bytef *)to, &made, (const Bytef *)packed, packed_size) == Z_OK &&
	       made == size;
}

/* The places of variables, macros and the rules of frames. */
static bool is_useless_for_lines(Elf *elf, const GElf_Shdr *header)
{
	size_t names;
	const char *name =
		elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);

	return name && (starts_with(name, ".debug_loc") || starts_with(name, ".debug_mac") ||
			starts_with(name, ".debug_frame") || starts_with(name, ".debug_pub"));
}

/* A section that is damaged stays as it is, and libdw passes over it. */
static void expand(int fd, Elf *elf, Elf_Scn *section, GElf_Shdr header, GElf_Chdr compression)
{
	const Elf_Data *packed = elf_rawdata(section, NULL);
	size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT), size = compression.ch_size;

	if (!packed || packed->d_size < skipped || !size || size / GROWTH_MAX > packed->d_size)
		return;

	char *bytes = malloc(size);
	off_t end = lseek(fd, 0, SEEK_END);

	header.sh_offset = lseek(fd, roundup(end, SECTION_ALIGNMENT), SEEK_SET);
	header.sh_size = size;
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	header.sh_addralign = compression.ch_addralign;
	if (bytes &&
	    unpack(compression.ch_type, bytes, size, (const char *)packed->d_buf + skipped,
		   packed->d_size - skipped) &&
	    !write_all(fd, bytes, size))
		write_header(fd, elf, elf_ndxscn(section), &header);
	free(bytes);
}

static int copy_to_memory(const char *bytes, size_t size)
{
	int fd = memfd_create("expanded", MFD_CLOEXEC);

	if (fd < 0 || !write_all(fd, bytes, size))
		return fd;
	close(fd);
	return -1;
}

size_t compressed_size(char *bytes, size_t size, enum expansion expansion)
{
	Elf *elf = elf_memory(bytes, size);
	GElf_Chdr compression;
	GElf_Shdr header;
	size_t sum = 0;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (is_packed(section, expansion, &header, &compression))
			sum += header.sh_size;
	elf_end(elf);
	return sum;
}

int compressed_expand(char *bytes, size_t size, enum expansion expansion)
{
	Elf *elf = elf_memory(bytes, size);
	GElf_Chdr compression;
	GElf_Shdr header;
	int fd = -1;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!is_packed(section, expansion, &header, &compression))
			continue;
		if (fd < 0 && (fd = copy_to_memory(bytes, size)) < 0)
			break;
		if (expansion == EXPAND_FOR_LINES && is_useless_for_lines(elf, &header)) {
			header.sh_type = SHT_NOBITS;
			header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
			write_header(fd, elf, elf_ndxscn(section), &header);
		} else {
			expand(fd, elf, section, header, compression);
		}
	}
	elf_end(elf);
	return fd;
}
