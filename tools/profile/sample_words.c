/* sample_words.c: the codes that the kernel packs into a sample, in perf's words.
 *
 * The layouts are those of <linux/perf_event.h>. Codes that are newer than the oldest header that
 * we build with are given by number.
 */
#include "profile/sample_words.h"

#include "common/memory.h"

#include <linux/perf_event.h>

#define UNKNOWN "N/A"

/* Adds the name of each bit that is set. Returns false if it added none. */
static bool add_bits(struct bytes *out, uint64_t bits, const char *const *names, size_t count,
		     const char *between)
{
	size_t start = out->size;

	for (size_t i = 0; i < count; i++) {
		if (bits >> i & 1 && names[i]) {
			bytes_add_text(out, out->size > start ? between : "");
			bytes_add_text(out, names[i]);
		}
	}
	return out->size > start;
}

static union perf_mem_data_src parts_of(uint64_t source)
{
	return (union perf_mem_data_src){ .val = source };
}

void add_memory_operation(struct bytes *out, uint64_t source)
{
	static const char *const names[] = { UNKNOWN, "LOAD", "STORE", "PFETCH", "EXEC" };
	unsigned int bits = parts_of(source).mem_op;

	bytes_add_text(out, bits ? names[__builtin_ctz(bits)] : "No");
}

static void add_numbered_level(struct bytes *out, union perf_mem_data_src parts)
{
	static const char *const levels[16] = {
		[1] = "L1",   [2] = "L2",	  [3] = "L3",
		[4] = "L4",   [5] = "L2 MHB",	  [6] = "Memory-side Cache",
		[7] = "L0",   [8] = "Uncached",	  [9] = "CXL",
		[10] = "I/O", [11] = "Any cache", [12] = "LFB/MAB",
		[13] = "RAM", [14] = "PMEM",
	};
	static const char *const hops[8] = {
		[PERF_MEM_HOPS_0] = "core, same node ",
		[PERF_MEM_HOPS_1] = "node, same socket ",
		[PERF_MEM_HOPS_2] = "socket, same board ",
		[PERF_MEM_HOPS_3] = "board ",
	};

	bytes_add_text(out, parts.mem_remote ? "Remote " : "");
	bytes_add_text(out, hops[parts.mem_hops] ?: "");
	bytes_add_text(out, levels[parts.mem_lvl_num]);
}

void add_memory_level(struct bytes *out, uint64_t source)
{
	/* The older form, which many drivers fill in beside the number. */
	static const char *const levels[] = {
		[3] = "L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	union perf_mem_data_src parts = parts_of(source);

	if (parts.mem_lvl_num && parts.mem_lvl_num != PERF_MEM_LVLNUM_NA) {
		add_numbered_level(out, parts);
	} else if (!add_bits(out, parts.mem_lvl, levels, ARRAY_SIZE(levels), " or ")) {
		bytes_add_text(out, UNKNOWN);
		return;
	}
	if (parts.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS))
		bytes_add_text(out, parts.mem_lvl & PERF_MEM_LVL_HIT ? " hit" : " miss");
}

void add_memory_snoop(struct bytes *out, uint64_t source)
{
	static const char *const names[] = {
		UNKNOWN, "None", "Hit", "Miss", "HitM", "Fwd", "Peer"
	};
	union perf_mem_data_src parts = parts_of(source);
	uint64_t extended = parts.mem_snoopx;

	if (!add_bits(out, extended << 5 | parts.mem_snoop, names, ARRAY_SIZE(names), " or "))
		bytes_add_text(out, UNKNOWN);
}

void add_memory_tlb(struct bytes *out, uint64_t source)
{
	static const char *const names[] = { UNKNOWN, [3] = "L1", "L2", "Walker", "Fault" };
	unsigned int bits = parts_of(source).mem_dtlb;

	if (!add_bits(out, bits, names, ARRAY_SIZE(names), " or "))
		bytes_add_text(out, UNKNOWN);
	bytes_add_text(out, bits & PERF_MEM_TLB_HIT ? " hit" : "");
	bytes_add_text(out, bits & PERF_MEM_TLB_MISS ? " miss" : "");
}

void add_memory_lock(struct bytes *out, uint64_t source)
{
	unsigned int bits = parts_of(source).mem_lock;

	bytes_add_text(out, bits & PERF_MEM_LOCK_NA ? UNKNOWN : bits ? "Yes" : "No");
}

void add_memory_block(struct bytes *out, uint64_t source)
{
	static const char *const names[] = { [1] = "Data", "Addr" };
	unsigned int bits = parts_of(source).mem_blk;

	if (bits & PERF_MEM_BLK_NA || !add_bits(out, bits, names, ARRAY_SIZE(names), " "))
		bytes_add_text(out, UNKNOWN);
}

void add_page_size(struct bytes *out, uint64_t size)
{
	const char *unit = "BKM";

	if (!size) {
		bytes_add_text(out, UNKNOWN);
		return;
	}
	for (; unit[1] && size % 1024 == 0; unit++)
		size /= 1024;
	bytes_add_decimal(out, size, 0, ' ');
	bytes_add_char(out, *unit);
}

void add_transaction(struct bytes *out, uint64_t flags)
{
	static const char *const names[] = { "EL",    "TX",  "SYNC",	  "ASYNC",
					     "RETRY", "CON", "CAP-WRITE", "CAP-READ" };

	if (!flags) {
		bytes_add_text(out, UNKNOWN);
		return;
	}

	bool has_names = add_bits(out, flags, names, ARRAY_SIZE(names), " ");

	if (!(flags & (PERF_TXN_SYNC | PERF_TXN_ASYNC)))
		bytes_add_text(out, has_names ? " NEITHER" : "NEITHER");
	if (flags >> PERF_TXN_ABORT_SHIFT) {
		bytes_add_text(out, " :");
		bytes_add_hex(out, flags >> PERF_TXN_ABORT_SHIFT, 0, ' ');
	}
}

/* The kernel declares these as bit fields, which start at the other end on a big-endian machine. */
static unsigned int branch_bits(uint64_t flags, unsigned int first, unsigned int count)
{
	unsigned int shift = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 64 - first - count : first;

	return flags >> shift & ((1U << count) - 1);
}

struct branch_facts branch_facts_of(uint64_t flags)
{
	enum { EXTENDED = 15 };
	static const char *const types[EXTENDED + 16] = {
		NULL,	  "COND",    "UNCOND", "IND",	     "CALL",	   "IND_CALL",
		"RET",	  "SYSCALL", "SYSRET", "COND_CALL",  "COND_RET",   "ERET",
		"IRQ",	  "SERROR",  "NO_TX",  "FAULT_ALGN", "FAULT_DATA", "FAULT_INST",
		"ARCH_1", "ARCH_2",  "ARCH_3", "ARCH_4",     "ARCH_5",
	};
	static const char *const speculations[4] = { NULL, "SPEC_WRONG_PATH",
						     "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH" };
	static const char *const privileges[8] = { NULL, "user", "kernel", "hypervisor" };
	unsigned int type = branch_bits(flags, 20, 4);

	return (struct branch_facts){
		.mispredicted = branch_bits(flags, 0, 1),
		.predicted = branch_bits(flags, 1, 1),
		.in_transaction = branch_bits(flags, 2, 1),
		.aborted = branch_bits(flags, 3, 1),
		.cycles = branch_bits(flags, 4, 16),
		.type = types[type == EXTENDED ? type + branch_bits(flags, 26, 4) : type],
		.speculation = speculations[branch_bits(flags, 24, 2)],
		.privilege = privileges[branch_bits(flags, 30, 3)],
	};
}
