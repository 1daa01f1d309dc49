/* peek.c: read a sleeping thread's stack through /proc, and unwind it as a sample's. */
#include "capture/off_cpu/peek.h"

#include "capture/off_cpu/frame_pointer.h"
#include "capture/stack_copy.h"
#include "common/memory.h"
#include "common/payload.h"

#include <evspec/system.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#define MOST_TEXT_BYTES (16 << 10)
/* Counted from the state, in a thread's stat file. */
#define CPU_FIELD 36
/* A copy has at most 64 KiB, and may begin in the middle of a page. */
#define MOST_PAGES 17

static uint64_t hash_of(const char *name, size_t length)
{
	uint64_t hash = length;

	while (length--)
		hash = (hash ^ hash >> 29 ^ (uint8_t)*name++) * UINT64_C(0x9e3779b97f4a7c15);
	return hash;
}

static int learn_bounds(const struct evspec_kernel_symbol *symbol, void *user)
{
	struct peeker *peeker = user;

	if (!strcmp(symbol->name, "__sched_text_start"))
		peeker->scheduler_start = symbol->address;
	else if (!strcmp(symbol->name, "__sched_text_end"))
		peeker->scheduler_end = symbol->address;
	return !symbol->address && symbol->type == 'T' ? 1 : !!peeker->scheduler_end;
}

static int learn_function(const struct evspec_kernel_symbol *symbol, void *user)
{
	struct peeker *peeker = user;

	learn_bounds(symbol, user);
	if (symbol->type != 't' && symbol->type != 'T')
		return 0;
	if (symbol->address)
		map_put(&peeker->kernel_functions, hash_of(symbol->name, strlen(symbol->name)), 0,
			(void *)(uintptr_t)symbol->address);
	return !symbol->address;
}

void peeker_learn_kernel(struct peeker *peeker, bool by_name)
{
	evspec_kallsyms_walk(-1, by_name ? learn_function : learn_bounds, peeker);
}

void peeker_clear(struct peeker *peeker)
{
	map_clear(&peeker->kernel_functions, NULL);
	free(peeker->chain.data);
	free(peeker->text.data);
	free(peeker->stack.data);
}

/* Empty if it cannot be read. */
static char *read_file(struct peeker *peeker, int pid, int tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
	peeker->text.size = 0;
	payload_add_file(&peeker->text, path, MOST_TEXT_BYTES);
	return bytes_text(&peeker->text);
}

bool peek_state(struct peeker *peeker, int pid, int tid, enum thread_state *state, int *cpu)
{
	const char *at = strrchr(read_file(peeker, pid, tid, "stat"), ')');

	if (!at || !at[1] || strchr("ZXx", at[2]))
		return false;
	*state = at[2] == 'R' ? THREAD_RUNNABLE : THREAD_SLEEPING;
	for (int i = 0; at && i <= CPU_FIELD; i++)
		at = strchr(at + 1, ' ');
	*cpu = at ? (int)strtol(at, NULL, 10) : 0;
	return true;
}

/* The file has the time that it ran, the time that it waited, and its turns; or else zeros. */
bool peek_run_delay(struct peeker *peeker, int pid, int tid, uint64_t *ns)
{
	char *text = read_file(peeker, pid, tid, "schedstat");

	strtoull(text, &text, 10);
	*ns = strtoull(text, &text, 10);
	return strtoull(text, NULL, 10);
}

/* A line is "[<0>] NAME+0xOFFSET/0xSIZE". */
static void add_kernel_frames(struct peeker *peeker, int pid, int tid)
{
	const char *name = read_file(peeker, pid, tid, "stack");

	while ((name = strstr(name, "] "))) {
		size_t length = strcspn(name += 2, "+\n");
		void *start = map_get(&peeker->kernel_functions, hash_of(name, length), 0);

		if (!start || name[length] != '+')
			continue;
		if (!peeker->chain.size)
			payload_add_u64(&peeker->chain, PERF_CONTEXT_KERNEL);
		payload_add_u64(&peeker->chain,
				(uintptr_t)start + strtoull(name + length + 1, NULL, 16));
	}
}

/* A piece for each page, since the copy ends at the first piece that is not all mapped. */
static size_t copy_stack(struct peeker *peeker, int tid, uint64_t sp)
{
	size_t size = stack_copy_bytes(peeker->plan), page = getpagesize(), count = 0;
	struct iovec ours = { bytes_room(&peeker->stack, size), size }, theirs[MOST_PAGES];

	for (uint64_t at = sp; at - sp < size && count < MOST_PAGES; at += page - at % page)
		theirs[count++] = (struct iovec){ (void *)(uintptr_t)at, page - at % page };

	ssize_t copied = process_vm_readv(tid, &ours, 1, theirs, count, 0);

	return copied < 0 ? 0 : copied;
}

static uint64_t register_bit(const char *name)
{
	for (unsigned int i = 0; evspec_register_name(i); i++)
		if (!strcmp(evspec_register_name(i), name))
			return UINT64_C(1) << i;
	return 0;
}

/* The kernel shows these two registers alone. The others come from where callees have saved them.
 */
static void add_user_frames(struct peeker *peeker, int pid, int tid, const uint64_t sp_and_pc[2])
{
	bool is_narrow = sp_and_pc[0] <= UINT32_MAX;
	size_t size = copy_stack(peeker, tid, sp_and_pc[0]);
	const struct evspec_sample sample = {
		.misc = PERF_RECORD_MISC_USER,
		.pid = pid,
		.tid = tid,
		.user_registers = { is_narrow ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64,
				    register_bit("sp") | (register_bit("pc") ?: register_bit("ip")),
				    sp_and_pc },
		.stack = peeker->stack.data,
		.stack_size = size,
	};
	const struct user_stack *stack = chains_unwind(peeker->unwinding->chains, &sample);

	if (stack->end == STACK_BROKEN && stack->depth)
		stack = unwind_without_frame_pointer(peeker->unwinding->chains, &sample, stack);

	enum stack_end end = stack->end;

	if (end == STACK_CUT && size < stack_copy_bytes(peeker->plan))
		end = STACK_BROKEN;
	payload_add_u64(&peeker->chain, PERF_CONTEXT_USER);
	if (stack->depth)
		bytes_add(&peeker->chain, stack->addresses, stack->depth * sizeof(uint64_t));
	else
		payload_add_u64(&peeker->chain, sp_and_pc[1]);
	if (end != STACK_WHOLE)
		payload_add_u64(&peeker->chain, STACK_END_BASE + end);
}

void peek_stack(struct peeker *peeker, int pid, int tid)
{
	const struct settings *settings = peeker->plan->settings;
	/* It is "running", or a list of numbers that ends in sp and pc: 0 in the kernel's threads.
	 */
	char *text = read_file(peeker, pid, tid, "syscall");
	uint64_t sp_and_pc[2] = { 0 };

	peeker->chain.size = 0;
	if (*text == 'r')
		return;
	while ((text = strchr(text, ' '))) {
		sp_and_pc[0] = sp_and_pc[1];
		sp_and_pc[1] = strtoull(++text, NULL, 16);
	}
	if (peeker->kernel_functions.count && !settings->user_callchains)
		add_kernel_frames(peeker, pid, tid);
	if (sp_and_pc[1] && !settings->kernel_callchains)
		add_user_frames(peeker, pid, tid, sp_and_pc);
}
