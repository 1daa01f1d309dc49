/* checksums.c: find the sums in a line table's header, which libdw reads but does not give out. */
#include "cmd/annotate/checksums.h"

#include "cmd/annotate/run_program.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdlib.h>

/* From minimum_instruction_length to line_range. */
#define PROGRAM_SETTINGS 5

static uint8_t take_byte(struct cursor *cursor)
{
	uint8_t byte;

	cursor_copy(cursor, &byte, sizeof(byte));
	return byte;
}

static uint64_t take_uleb128(struct cursor *cursor)
{
	uint64_t number = 0;
	uint8_t byte = 0x80;

	for (int shift = 0; shift < 64 && byte & 0x80; shift += 7) {
		byte = take_byte(cursor);
		number |= (uint64_t)(byte & 0x7f) << shift;
	}
	return number;
}

/* libdw has expanded it if it was compressed. */
static struct cursor line_section(Dwarf_Die *unit)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(unit->cu));
	const Elf_Data *data = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; !data && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".debug_line"))
			data = elf_getdata(section, NULL);
	return data && data->d_buf ? (struct cursor){ data->d_buf, data->d_size, false }
				   : (struct cursor){ 0 };
}

/* Compilers describe a folder by its path alone. Returns false for any other layout. */
static bool skip_folders(struct cursor *header, size_t offset_size)
{
	if (take_byte(header) != 1 || take_uleb128(header) != DW_LNCT_path)
		return false;

	uint64_t form = take_uleb128(header), count = take_uleb128(header);

	if (form == DW_FORM_line_strp || form == DW_FORM_strp)
		return cursor_take(header, count, offset_size);
	while (form == DW_FORM_string && count-- && header->left)
		cursor_text(header);
	return form == DW_FORM_string;
}

struct cursor checksums_of_unit(Dwarf_Die *unit)
{
	struct cursor table = line_section(unit), none = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	uint16_t version;
	bool has_sums = false;

	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) ||
	    !cursor_take(&table, offset, 1))
		return none;

	bool is_wide = cursor_u32(&table) == DWARF3_LENGTH_64_BIT;

	cursor_take(&table, is_wide, sizeof(uint64_t));
	cursor_copy(&table, &version, sizeof(version));
	cursor_take(&table, 2, 1); /* the sizes of an address and of a segment */

	struct cursor header =
		cursor_part(&table, is_wide ? cursor_u64(&table) : cursor_u32(&table));

	cursor_take(&header, PROGRAM_SETTINGS, 1);
	cursor_take(&header, take_byte(&header) - 1, 1); /* the lengths of the opcodes */
	if (version != 5 || !skip_folders(&header, is_wide ? sizeof(uint64_t) : sizeof(uint32_t)))
		return none;
	for (uint8_t columns = take_byte(&header); columns; columns--) {
		has_sums |= take_uleb128(&header) == DW_LNCT_MD5;
		take_uleb128(&header);
	}
	return has_sums ? header : none;
}

bool checksum_of(const void *bytes, size_t size, uint8_t sum[MD5_BYTES])
{
	char *hex = run_program((const char *[]){ "md5sum", NULL }, bytes, size);
	bool has_sum = hex && strlen(hex) / 2 >= MD5_BYTES;

	for (size_t i = 0; has_sum && i < MD5_BYTES; i++)
		sum[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
	free(hex);
	return has_sum;
}
