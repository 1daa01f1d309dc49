/* source_eh_frame.c: the functions of a stripped file, from the ranges that it can unwind. */
#include "symbols/sources.h"

#include "common/cursor.h"
#include "common/memory.h"

#include <dwarf.h>
#include <stdlib.h>

#define FORMAT_BITS 0x0f

struct eh_frame {
	const unsigned char *ident;
	Elf_Data *data;
	uint64_t address;
	Dwarf_Off cie;	  /* of the last entry */
	uint8_t encoding; /* by that CIE */
};

/* Linkers use no format of variable length here; one sets `overrun`. */
static uint64_t take_number(const struct eh_frame *frames, struct cursor *cursor, uint8_t encoding)
{
	switch (encoding & FORMAT_BITS) {
	case DW_EH_PE_absptr:
		return frames->ident[EI_CLASS] == ELFCLASS32 ? cursor_u32(cursor)
							     : cursor_u64(cursor);
	case DW_EH_PE_udata4:
		return cursor_u32(cursor);
	case DW_EH_PE_sdata4:
		return (int32_t)cursor_u32(cursor);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(cursor);
	default:
		cursor->overrun = true;
		return 0;
	}
}

/* How the entries that share the CIE at `offset` write their addresses. */
static uint8_t address_encoding(const struct eh_frame *frames, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	if (dwarf_next_cfi(frames->ident, frames->data, true, offset, &next, &entry) ||
	    !dwarf_cfi_cie_p(&entry))
		return DW_EH_PE_omit;

	struct cursor data = { (const char *)entry.cie.augmentation_data,
			       entry.cie.augmentation_data_size, false };

	for (const char *letter = entry.cie.augmentation; *letter; letter++) {
		uint8_t encoding;

		if (!strchr("LPR", *letter))
			continue;
		cursor_copy(&data, &encoding, sizeof(encoding));
		if (*letter == 'P')
			take_number(frames, &data, encoding);
		else if (*letter == 'R')
			return data.overrun ? DW_EH_PE_omit : encoding;
	}
	return DW_EH_PE_absptr;
}

static bool read_range(struct eh_frame *frames, const Dwarf_FDE *entry, struct symbol *range)
{
	if (frames->cie != entry->CIE_pointer) {
		frames->cie = entry->CIE_pointer;
		frames->encoding = address_encoding(frames, frames->cie);
	}

	uint8_t encoding = frames->encoding;
	struct cursor cursor = { (const char *)entry->start, entry->end - entry->start, false };
	uint64_t here = frames->address + (entry->start - (const uint8_t *)frames->data->d_buf);
	int base = encoding & ~FORMAT_BITS;

	range->start = take_number(frames, &cursor, encoding) + (base == DW_EH_PE_pcrel ? here : 0);
	range->end = range->start + take_number(frames, &cursor, encoding);
	return (!base || base == DW_EH_PE_pcrel) && !cursor.overrun && range->end > range->start;
}

void symtab_read_eh_frame(struct symtab *symtab, const struct image *image, const char *file)
{
	GElf_Shdr header;
	Elf_Scn *section = image_section(image, ".eh_frame", &header);
	struct eh_frame frames = { .ident = (const unsigned char *)image->bytes,
				   .data = elf_rawdata(section, NULL),
				   .cie = DW_CIE_ID_64,
				   .encoding = DW_EH_PE_omit };
	struct bytes name = { 0 };
	struct symbol *ranges = NULL;
	size_t count = 0;
	Dwarf_CFI_Entry entry;

	if (!frames.data || !frames.data->d_buf ||
	    frames.ident[EI_DATA] != (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB))
		return;
	frames.address = header.sh_addr;
	symtab_finish(symtab);
	for (Dwarf_Off at = 0; !dwarf_next_cfi(frames.ident, frames.data, true, at, &at, &entry);) {
		struct symbol range = { .sized = true };

		if (dwarf_cfi_cie_p(&entry) || !read_range(&frames, &entry.fde, &range))
			continue;

		const struct symbol *named = symtab_find(symtab, range.start);

		if (!named || (!named->sized && named->start != range.start))
			APPEND(ranges, count) = range;
	}
	for (size_t i = 0; i < count; i++) {
		name.size = 0;
		bytes_add_text(&name, file);
		bytes_add_text(&name, "@0x");
		bytes_add_hex(&name, ranges[i].start, 0, ' ');
		symtab_add(symtab, ranges[i], name.data, name.size);
	}
	free(name.data);
	free(ranges);
}
