/* frame_rules.h: a file's call frame information, as a cached rule for each instruction. */
#ifndef TOOL_SYMBOLS_FRAME_RULES_H
#define TOOL_SYMBOLS_FRAME_RULES_H

#include "symbols/image.h"

/* By DWARF's numbers, the general registers of every machine that we unwind come below this. */
#define FRAME_REGISTERS 32

/* Where the caller's value of a register is, as libdw describes it; but DW_OP_call_frame_cfa adds
 * its `number`. */
struct register_rule {
	unsigned int number;
	size_t op_count;
	const Dwarf_Op *ops;
};

struct frame_rule {
	enum {
		FRAME_UNKNOWN,
		FRAME_DESCRIBED, /* the members below are set */
		FRAME_OUTERMOST,
		FRAME_STUB, /* the linker's, which leaves the stack as the call did */
	} kind;
	bool is_signal; /* the next frame was interrupted, and made no call */
	unsigned int return_register;
	struct register_rule cfa;
	size_t count;
	struct register_rule changed[]; /* the other registers keep their values */
};

/* Both return NULL for a file that they cannot read. The image must outlive the result. */
struct frame_rules *frame_rules_of_image(struct image *image);
/* Reads all that it needs at once, so the file may then change. It looks for no debug file. */
struct frame_rules *frame_rules_of_file(int fd, struct build_id *id);
void frame_rules_free(struct frame_rules *rules);

/* For the instruction at this offset in the file. Valid until the next call. */
const struct frame_rule *frame_rules_at(struct frame_rules *rules, uint64_t offset);

#endif
