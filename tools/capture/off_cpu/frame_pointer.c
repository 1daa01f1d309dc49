/* frame_pointer.c: work out x86-64's frame pointer from the prologue of the function that set it.
 *
 * To search the stack for it would find the frames of calls long past, among the local variables.
 */
#include "capture/off_cpu/frame_pointer.h"

#include "common/cursor.h"

#include <sys/param.h>
#include <sys/uio.h>

#define CODE_PAGE	4096
#define MOST_CODE_PAGES 4
#define PROLOGUE_BYTES	48
/* The registers that a callee saves, and one more to align the stack. */
#define MOST_PUSHES 6

#define SET_FRAME_POINTER "\x48\x89\xe5" /* mov %rsp,%rbp */
#define SUBTRACT_BYTE	  "\x48\x83\xec" /* sub $BYTE,%rsp */
#define SUBTRACT_LONG	  "\x48\x81\xec"
#define SUBTRACT_128	  "\x48\x83\xc4\x80" /* add $-128,%rsp */

/* By the kernel's numbers: bp, sp and ip. */
#define REGISTERS (7U << 6)

static bool starts_with(const char *at, const char *end, const char *code, size_t more)
{
	return (size_t)(end - at) >= strlen(code) + more && !memcmp(at, code, strlen(code));
}

static uint64_t locals_after(const char *at, const char *end)
{
	for (end = MIN(end, at + PROLOGUE_BYTES); at < end; at++) {
		if (starts_with(at, end, SUBTRACT_BYTE, 1))
			return (uint8_t)at[3];
		if (starts_with(at, end, SUBTRACT_LONG, 4))
			return cursor_u32(&(struct cursor){ at + 3, 4, false });
		if (starts_with(at, end, SUBTRACT_128, 0))
			return 128;
	}
	return 0;
}

/* Of the function that `address` is in. Returns false if no prologue comes before it. */
static bool find_size_of_locals(int tid, uint64_t address, uint64_t *size)
{
	char code[MOST_CODE_PAGES * CODE_PAGE], *end = code + sizeof(code), *at = end;

	for (size_t page = 0; page < MOST_CODE_PAGES; page++) {
		size_t length = address % CODE_PAGE ?: CODE_PAGE;
		struct iovec ours = { at - length, length };
		struct iovec theirs = { (void *)(uintptr_t)(address -= length), length };

		if (process_vm_readv(tid, &ours, 1, &theirs, 1, 0) != (ssize_t)length)
			break;
		while (length--) {
			if (starts_with(--at, end, SET_FRAME_POINTER, 0)) {
				*size = locals_after(at, end);
				return true;
			}
		}
	}
	return false;
}

/* Where the last frame that was found begins: just past the address that returns to it. */
static uint64_t offset_of_last_frame(const struct evspec_sample *sample,
				     const struct user_stack *stack)
{
	size_t word = 0, words = sample->stack_size / sizeof(uint64_t);

	for (size_t i = 1; i < stack->depth; i++)
		while (word < words && u64_at(sample->stack, word++) != stack->addresses[i])
			continue;
	return word * sizeof(uint64_t);
}

const struct user_stack *unwind_without_frame_pointer(struct chains *chains,
						      const struct evspec_sample *sample,
						      const struct user_stack *broken)
{
	const uint64_t *sp_and_ip = sample->user_registers.values;
	struct evspec_sample guess = *sample;
	uint64_t locals;

	if ((sample->user_registers.mask & ~(uint64_t)REGISTERS) ||
	    sample->user_registers.abi != PERF_SAMPLE_REGS_ABI_64 ||
	    !find_size_of_locals(sample->tid, broken->addresses[broken->depth - 1], &locals))
		return broken;

	uint64_t registers[] = { sp_and_ip[0] + offset_of_last_frame(sample, broken) + locals,
				 sp_and_ip[0], sp_and_ip[1] };

	guess.user_registers.mask = REGISTERS;
	guess.user_registers.values = registers;
	for (int pushes = 0; pushes <= MOST_PUSHES; pushes++, registers[0] += sizeof(uint64_t)) {
		const struct user_stack *stack = chains_unwind(chains, &guess);

		if (stack->end == STACK_WHOLE)
			return stack;
	}
	return chains_unwind(chains, sample);
}
