/* disassemble.h: a function's instructions as text. */
#ifndef TOOL_CMD_ANNOTATE_DISASSEMBLE_H
#define TOOL_CMD_ANNOTATE_DISASSEMBLE_H

#include "symbols/image.h"

struct disassembler {
	const char *program; /* NULL for the objdump that suits the code */
	const char *style;   /* its -M, or NULL */
	bool has_failed;     /* and said why, so it is not tried again */
};

struct decoded {
	uint64_t address;
	uint64_t target; /* the address that its text ends in, if `target_at` is set */
	const char *bytes, *text, *target_at;
};

/* Starts as zeros. */
struct disassembly {
	struct decoded *instructions;
	size_t count;
	char *output; /* holds their texts */
};

/* For the addresses that the code was linked at. Returns NULL, or else why there is none. */
const char *disassemble(struct disassembler *disassembler, const struct image *image,
			uint64_t start, uint64_t end, struct disassembly *result);
void disassembly_release(struct disassembly *disassembly);

#endif
