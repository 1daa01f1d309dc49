/* register_names.c: the registers of each architecture, in the order of its <asm/perf_regs.h>. */
#include "cmd/script/register_names.h"

#include "common/memory.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "r0-3" stands for four names, and "-" for a bit that has none. */
#define X86    "AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS R8-15"
#define XMM(n) " XMM" #n " XMM" #n "_hi"
#define X86_64                                                                                     \
	X86 " - - - - - - - -" XMM(0) XMM(1) XMM(2) XMM(3) XMM(4) XMM(5) XMM(6) XMM(7) XMM(8)      \
		XMM(9) XMM(10) XMM(11) XMM(12) XMM(13) XMM(14) XMM(15)
#define ARM64 "x0-29 lr sp pc - - - - - - - - - - - - - vg"

static const struct {
	const char *arch; /* a shell pattern; the first that matches holds */
	const char *names;
} architectures[] = {
	{ "x86_64", X86_64 },
	{ "i?86", X86 },
	{ "aarch64*", ARM64 },
	{ "arm64", ARM64 },
	{ "arm*", "r0-10 fp ip sp lr pc" },
	{ "ppc*", "r0-31 nip msr orig_r3 ctr link xer ccr softe trap dar dsisr sier mmcra mmcr0-3 "
		  "sier2-3 pmc1-6 sdar siar" },
	{ "s390*", "R0-15 FP0-15 MASK PC" },
	{ "riscv*", "pc ra sp gp tp t0-2 s0-1 a0-7 s2-11 t3-6" },
};

/* Returns the bit after the last that the word names. */
static unsigned int take_word(struct register_names *names, unsigned int bit, const char *word)
{
	int stem = (int)strcspn(word, "0123456789");
	char *end;
	unsigned long number = strtoul(word + stem, &end, 10);

	if (*end != '-') {
		if (*word != '-')
			snprintf(names->of[bit], sizeof(names->of[bit]), "%s", word);
		return bit + 1;
	}
	for (unsigned long last = strtoul(end + 1, NULL, 10); number <= last; number++, bit++)
		snprintf(names->of[bit], sizeof(names->of[bit]), "%.*s%hhu", stem, word,
			 (unsigned char)number);
	return bit;
}

void register_names_init(struct register_names *names, const char *arch)
{
	size_t i = 0;

	for (unsigned int bit = 0; bit < REGISTERS_MAX; bit++)
		snprintf(names->of[bit], sizeof(names->of[bit]), "reg%u", bit);
	while (i < ARRAY_SIZE(architectures) && fnmatch(architectures[i].arch, arch, 0))
		i++;
	if (i == ARRAY_SIZE(architectures))
		return;

	char *copy = xstrdup(architectures[i].names), *rest = copy;

	for (unsigned int bit = 0; rest;)
		bit = take_word(names, bit, strsep(&rest, " "));
	free(copy);
}
