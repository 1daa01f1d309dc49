/* disassemble.c: have objdump decode a function's bytes.
 *
 * It gets only those, never the file: so it cannot read another build, and its time does not grow
 * with the file's symbols.
 */
#include "cmd/annotate/disassemble.h"

#include "cmd/annotate/run_program.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/prefix.h"

#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>

static const struct machine {
	GElf_Half number;
	const char *name;  /* objdump's */
	const char *hosts; /* whose own objdump knows it, as uname(2) names them */
	const char *cross_objdump;
} machines[] = {
	{ EM_X86_64, "i386:x86-64", "x86_64", "x86_64-linux-gnu-objdump" },
	{ EM_386, "i386", "x86_64 i386 i686", "x86_64-linux-gnu-objdump" },
	{ EM_AARCH64, "aarch64", "aarch64", "aarch64-linux-gnu-objdump" },
};

static const struct machine *machine_of(const struct image *image)
{
	GElf_Ehdr header;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (gelf_getehdr(image->elf, &header) && header.e_machine == machines[i].number)
			return &machines[i];
	return NULL;
}

static const char *code_at(const struct image *image, uint64_t start, uint64_t size)
{
	for (size_t i = 0; i < image->segment_count; i++) {
		const GElf_Phdr *segment = &image->segments[i];
		uint64_t into = start - segment->p_vaddr, offset = segment->p_offset + into;

		if (into < segment->p_filesz && size <= segment->p_filesz - into &&
		    offset < image->size && size <= image->size - offset)
			return image->bytes + offset;
	}
	return NULL;
}

/* Whether a number after this word is an address, where Intel's "push 0x10" has a constant. */
static bool takes_address(const char *word, const struct machine *machine)
{
	if (machine->number == EM_AARCH64)
		return true;
	return *word == '#' || *word == 'j' || starts_with(word, "call") ||
	       starts_with(word, "loop") || starts_with(word, "xbegin");
}

static void find_target(struct decoded *decoded, const struct machine *machine)
{
	const char *text = decoded->text, *number = strrchr(text, ' '), *word = number;
	char *end;

	/* adrp gives only a page, in which any symbol may lie. */
	if (!number || !starts_with(number, " 0x") || starts_with(text, "adrp"))
		return;
	while (word > text && word[-1] == ' ')
		word--;
	while (word > text && word[-1] != ' ')
		word--;
	decoded->target = strtoull(number, &end, 16);
	if (!*end && takes_address(word, machine))
		decoded->target_at = number + 1;
}

static char *trim_end(char *text)
{
	for (size_t length = strlen(text); length && text[length - 1] == ' '; length--)
		text[length - 1] = '\0';
	return text;
}

/* "  ADDRESS:\tBYTES\tTEXT". Any other line is passed over. */
static void take_line(struct disassembly *result, char *line, const struct machine *machine)
{
	char *bytes, *text;
	uint64_t address = strtoull(line, &bytes, 16);

	if (bytes == line || !starts_with(bytes, ":\t") || !(text = strchr(bytes + 2, '\t')))
		return;
	*text++ = '\0';
	/* Arm's comments only repeat an operand in other words. */
	if (strstr(text, "\t//"))
		*strstr(text, "\t//") = '\0';
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';

	struct decoded decoded = { address, .bytes = trim_end(bytes + 2), .text = trim_end(text) };

	find_target(&decoded, machine);
	APPEND(result->instructions, result->count) = decoded;
}

static char *run_objdump(const struct disassembler *disassembler, const struct machine *machine,
			 const char *code, uint64_t start, uint64_t size)
{
	struct utsname host;
	bool is_native = !uname(&host) && strstr(machine->hosts, host.machine);
	char *origin = xasprintf("--adjust-vma=%#" PRIx64, start);
	const char *argv[] = {
		disassembler->program
			?: is_native ? "objdump"
				     : machine->cross_objdump,
		"--disassemble-all",
		"--disassemble-zeroes",
		"--insn-width=15",
		"--target=binary",
		"--architecture",
		machine->name,
		origin,
		"/proc/self/fd/0",
		disassembler->style ? "-M" : NULL,
		disassembler->style,
		NULL,
	};
	char *output = run_program(argv, code, size);

	if (!output)
		hint("instructions need the objdump of GNU binutils, built for %s; --objdump names "
		     "it",
		     machine->name);
	free(origin);
	return output;
}

const char *disassemble(struct disassembler *disassembler, const struct image *image,
			uint64_t start, uint64_t end, struct disassembly *result)
{
	const struct machine *machine = machine_of(image);
	const char *code = code_at(image, start, end - start);

	if (!machine)
		return "only those of x86 and arm64 are decoded";
	if (!code)
		return "the file does not hold its code";
	if (!disassembler->has_failed)
		result->output = run_objdump(disassembler, machine, code, start, end - start);
	for (char *rest = result->output; rest;)
		take_line(result, strsep(&rest, "\n"), machine);
	if (result->output && !result->count)
		fail("%s printed no instructions", disassembler->program ?: "objdump");
	disassembler->has_failed = !result->count;
	return result->count ? NULL : "objdump failed";
}

void disassembly_release(struct disassembly *disassembly)
{
	free(disassembly->instructions);
	free(disassembly->output);
}
