/* symbols.c: find a uprobe's function in a program or library. */
#include "symbols.h"

#include "support.h"

#include <gelf.h>
#include <string.h>

#define HIDDEN_VERSION 0x8000

struct search {
	const char *name;
	GElf_Sym found;
	bool found_is_old; /* a version that is kept only for old programs */
	size_t count;	   /* of different functions with the name */
	struct evspec_diag **suggestions;
};

static Elf_Data *find_table(Elf *elf, uint32_t type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

/* A full symbol table writes "malloc@@VERSION" for the default version, and one "@" for others. */
static void consider(struct search *search, const GElf_Sym *symbol, const char *name, bool is_old)
{
	size_t length = strlen(search->name);

	if (search->suggestions)
		evspec_diag_offer(search->suggestions, search->name, name);
	if (strncmp(name, search->name, length) != 0 || (name[length] && name[length] != '@'))
		return;
	is_old |= name[length] == '@' && name[length + 1] != '@';
	if (!search->count || (search->found_is_old && !is_old)) {
		search->found = *symbol;
		search->found_is_old = is_old;
		search->count = 1;
	} else if (is_old == search->found_is_old && symbol->st_value != search->found.st_value) {
		search->count++;
	}
}

static void search_table(Elf *elf, uint32_t type, struct search *search)
{
	GElf_Shdr header;
	Elf_Data *versions = type == SHT_DYNSYM ? find_table(elf, SHT_GNU_versym, &header) : NULL;
	Elf_Data *table = find_table(elf, type, &header);
	GElf_Sym symbol;

	for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		int kind = GELF_ST_TYPE(symbol.st_info);
		GElf_Versym version = 0;

		if (versions)
			gelf_getversym(versions, i, &version);
		if (name && symbol.st_shndx != SHN_UNDEF &&
		    (kind == STT_FUNC || kind == STT_GNU_IFUNC))
			consider(search, &symbol, name, version & HIDDEN_VERSION);
	}
}

static void search_file(Elf *elf, struct search *search)
{
	search_table(elf, SHT_DYNSYM, search);
	if (!search->count)
		search_table(elf, SHT_SYMTAB, search);
}

static bool find_file_offset(Elf *elf, uint64_t address, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    address - segment.p_vaddr < segment.p_filesz) {
			*offset = address - segment.p_vaddr + segment.p_offset;
			return true;
		}
	}
	return false;
}

static int locate(const struct evs_section *section, Elf *elf, uint64_t *file_offset,
		  struct evspec_diag **diag)
{
	const char *name = section->target.text, *path = section->path.text;
	struct evspec_span span = section->target.span;
	struct search search = { .name = name };

	search_file(elf, &search);
	if (!search.count) {
		int error = evs_section_fail(section, span, diag, EVSPEC_E_UNKNOWN_SYMBOL,
					     "%s has no function named '%s'", path, name);

		search.suggestions = diag;
		search_file(elf, &search);
		evspec_diag_set_hint(diag, "nm and nm -D list a file's functions; a stripped file "
					   "has only those that it exports");
		return error;
	}
	if (search.count > 1)
		return evs_section_fail(section, span, diag, EVSPEC_E_CONFLICT,
					"%s has several functions named '%s'", path, name);
	/* Its address is that of the chooser, which runs once: a probe there would count nothing.
	 */
	if (GELF_ST_TYPE(search.found.st_info) == STT_GNU_IFUNC)
		return evs_section_fail(section, span, diag, EVSPEC_E_UNSUPPORTED,
					"'%s' is an indirect function, whose code is chosen at run "
					"time: probe that code by its own name",
					name);
	if ((section->offset && section->offset >= search.found.st_size) ||
	    !find_file_offset(elf, search.found.st_value + section->offset, file_offset))
		return evs_section_fail(section, span, diag, EVSPEC_E_RANGE,
					"offset %llu lies outside the code of '%s'",
					(unsigned long long)section->offset, name);
	return 0;
}

int evs_symbol_locate(const struct evs_section *section, int fd, uint64_t *file_offset,
		      struct evspec_diag **diag)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	int error =
		elf_kind(elf) == ELF_K_ELF
			? locate(section, elf, file_offset, diag)
			: evs_section_fail(section, section->path.span, diag, EVSPEC_E_BAD_SECTION,
					   "%s is no ELF program or library", section->path.text);

	elf_end(elf);
	return error;
}
