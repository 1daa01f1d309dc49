/* unwind.c: walk a user stack frame by frame: by its files' rules, and else by frame pointers. */
#include "symbols/unwind.h"

#include "common/map.h"
#include "common/memory.h"
#include "symbols/frame_step.h"

#include <linux/perf_event.h>
#include <stdlib.h>

/* A signed pointer of arm64 has its signature above the address, which has this many bits. */
#define MOST_ADDRESS_BITS  52
#define LEAST_ADDRESS_BITS 36

/* `ip` and the list go by the kernel's numbers for perf events. */
static const struct machine {
	const char *arch;
	uint64_t abi;
	struct frame_layout layout;
	uint8_t ip, count;
	uint8_t by_dwarf_number[FRAME_REGISTERS];
} machines[] = {
	/* clang-format off */
	{ "x86_64", PERF_SAMPLE_REGS_ABI_64, { 8, 7, 6, 0 }, 8, 17,
	  { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 } },
	{ "x86_64", PERF_SAMPLE_REGS_ABI_32, { 4, 4, 5, 0 }, 8, 9, { 0, 2, 3, 1, 7, 6, 4, 5, 8 } },
	{ "i686", PERF_SAMPLE_REGS_ABI_32, { 4, 4, 5, 0 }, 8, 9, { 0, 2, 3, 1, 7, 6, 4, 5, 8 } },
	{ "aarch64", PERF_SAMPLE_REGS_ABI_64, { 8, 31, 29, 30 }, 32, 32,
	  { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
	    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 } },
	/* clang-format on */
};

struct known_file {
	struct frame_rules *rules; /* NULL if it was not found */
	int32_t pid;		   /* through which it was last looked for */
};

struct unwinder {
	frame_rules_finder *find;
	void *find_state;
	struct map files; /* by dso */
	struct user_stack stacks[2];
	/* Of the sample at hand: */
	const struct space *space;
	int32_t pid;
	const uint64_t *chain; /* the kernel's, of user addresses */
	size_t chain_length;
};

/* NULL for a file that we lack. To go on by frame pointers there could skip frames unnoticed. */
static const struct frame_rule *rule_at(struct unwinder *unwinder, const struct mapping *mapping,
					uint64_t address)
{
	static const struct frame_rule unknown = { .kind = FRAME_UNKNOWN };
	struct known_file *file = map_get(&unwinder->files, (uintptr_t)mapping->dso, 0);

	if (mapping->dso->kind == DSO_JIT)
		return &unknown;
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->pid = ~unwinder->pid;
		map_put(&unwinder->files, (uintptr_t)mapping->dso, 0, file);
	}
	if (!file->rules && file->pid != unwinder->pid) {
		file->pid = unwinder->pid;
		file->rules = unwinder->find(unwinder->find_state, mapping, unwinder->pid);
	}
	return file->rules ? frame_rules_at(file->rules, address - mapping->start + mapping->place)
			   : NULL;
}

static uint64_t without_signature(const struct space *space, uint64_t address)
{
	for (int bits = MOST_ADDRESS_BITS; bits >= LEAST_ADDRESS_BITS; bits--) {
		address &= (UINT64_C(1) << bits) - 1;
		if (space_find(space, address))
			break;
	}
	return address;
}

/* Leaves `state` at the last frame that it found. `is_leaf` says that the first has no frame, in
 * case it has no rule. */
static enum stack_end walk(struct unwinder *unwinder, struct frame_cursor *state, bool is_leaf,
			   struct user_stack *stack)
{
	const struct frame_layout *layout = state->layout;
	enum stack_end broken = STACK_BROKEN;
	bool is_interrupted = true, came_by_pointer = false;

	for (stack->depth = 0; stack->depth < UNWIND_MAX_DEPTH;) {
		uint64_t address = state->pc - !is_interrupted, sp = state->registers[layout->sp];
		const struct mapping *mapping = space_find(unwinder->space, address);
		const struct frame_rule *rule =
			mapping ? rule_at(unwinder, mapping, address) : NULL;
		bool is_first = !stack->depth;

		if (mapping || is_first)
			stack->addresses[stack->depth++] =
				state->pc +
				(!is_first && (is_interrupted || (rule && rule->is_signal)));
		if (!rule)
			return mapping ? STACK_BROKEN : broken;
		broken = mapping->dso->kind == DSO_JIT ? STACK_BROKEN_IN_JIT : STACK_BROKEN;
		state->ran_out = false;
		if (rule->kind == FRAME_OUTERMOST)
			return STACK_WHOLE;

		bool is_frameless =
			is_interrupted && (rule->kind == FRAME_STUB || (is_first && is_leaf));

		if (rule->kind == FRAME_DESCRIBED) {
			if (!frame_step_by_rule(state, rule))
				return state->ran_out ? STACK_CUT : broken;
		} else if (is_frameless) {
			if (!frame_step_from_leaf(state))
				return broken;
		} else if (!frame_step_by_pointer(state)) {
			/* The ABI ends a chain of frames with 0. Elsewhere, that may be a variable.
			 */
			bool is_root = came_by_pointer && !state->registers[layout->fp];

			return is_root && broken == STACK_BROKEN ? STACK_WHOLE : broken;
		}
		came_by_pointer = rule->kind != FRAME_DESCRIBED && !is_frameless;
		if (layout->link)
			state->pc = without_signature(unwinder->space, state->pc);
		/* A handler may have a stack of its own. Any other caller's frame lies higher. */
		if (!rule->is_signal && state->registers[layout->sp] < sp + !is_interrupted)
			return broken;
		is_interrupted = rule->is_signal;
	}
	return STACK_CUT;
}

/* Where the kernel's chain has the return address of the frame at `fp`; 0 if it missed the frame.
 */
static size_t place_in_chain(const struct unwinder *unwinder, struct frame_cursor *first,
			     uint64_t fp)
{
	uint64_t at = first->registers[first->layout->fp];

	for (size_t i = 1; i < unwinder->chain_length; i++) {
		if (at == fp)
			return i;
		if (!frame_read_word(first, at, &at))
			break;
	}
	return 0;
}

/* Where the run of addresses of code ends that starts at `from` in the kernel's chain. */
static size_t end_of_code(const struct unwinder *unwinder, size_t from)
{
	/* Without the maps, nothing can be told from garbage. */
	if (!space_find(unwinder->space, unwinder->chain[0]))
		return unwinder->chain_length;
	while (from < unwinder->chain_length && space_find(unwinder->space, unwinder->chain[from]))
		from++;
	return from;
}

static bool is_outermost(struct unwinder *unwinder, uint64_t return_address)
{
	const struct mapping *mapping = space_find(unwinder->space, return_address - 1);
	const struct frame_rule *rule =
		mapping ? rule_at(unwinder, mapping, return_address - 1) : NULL;

	return rule && rule->kind == FRAME_OUTERMOST;
}

/* The kernel followed the frame pointers through all of the stack, not only through the copy. */
static void add_kernel_chain(struct unwinder *unwinder, struct frame_cursor *first,
			     const struct frame_cursor *last, struct user_stack *stack)
{
	uint64_t fp = last->registers[last->layout->fp];
	size_t from =
		fp >= last->registers[last->layout->sp] ? place_in_chain(unwinder, first, fp) : 0;
	size_t end = from ? end_of_code(unwinder, from) : 0;

	if (stack->depth + end - from < end_of_code(unwinder, 1)) {
		stack->depth = from = 0;
		end = end_of_code(unwinder, 1);
	} else if (from == end) {
		return;
	} else if (last->ran_out) {
		stack->end = STACK_CUT;
	}
	while (from < end && stack->depth < UNWIND_MAX_DEPTH)
		stack->addresses[stack->depth++] = unwinder->chain[from++];
	if (is_outermost(unwinder, stack->addresses[stack->depth - 1]))
		stack->end = STACK_WHOLE;
}

static const struct machine *machine_of(const char *arch, uint64_t abi)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (machines[i].abi == abi && !strcmp(machines[i].arch, arch))
			return &machines[i];
	return NULL;
}

bool unwinder_knows(const char *arch, uint64_t register_abi)
{
	return machine_of(arch, register_abi);
}

static bool read_registers(const struct machine *machine, const struct evspec_sample *sample,
			   struct frame_cursor *state)
{
	const struct evspec_registers *registers = &sample->user_registers;

	*state = (struct frame_cursor){ .layout = &machine->layout,
					.stack = sample->stack,
					.stack_size = sample->stack_size };
	for (unsigned int i = 0; i < machine->count; i++)
		if (!evspec_registers_get(registers, machine->by_dwarf_number[i],
					  &state->registers[i]))
			state->known |= 1U << i;
	state->stack_start = state->registers[machine->layout.sp];
	return state->known >> machine->layout.sp & 1 &&
	       !evspec_registers_get(registers, machine->ip, &state->pc);
}

size_t chain_user_start(const struct evspec_sample *sample)
{
	size_t i = 0;

	while (i < sample->chain_length && sample->chain[i++] != (uint64_t)PERF_CONTEXT_USER)
		continue;
	return i;
}

/* A guess that is wrong is most unlikely to lead to the root. */
static bool guess_is_whole(struct unwinder *unwinder, struct frame_cursor state, uint64_t pc,
			   bool is_leaf)
{
	state.pc = pc;
	unwinder->stacks[1].end = walk(unwinder, &state, is_leaf, &unwinder->stacks[1]);
	return unwinder->stacks[1].end == STACK_WHOLE;
}

const struct user_stack *unwind(struct unwinder *unwinder, const char *arch,
				const struct space *space, const struct evspec_sample *sample)
{
	const struct machine *machine = machine_of(arch, sample->user_registers.abi);
	struct user_stack *stack = &unwinder->stacks[0];
	size_t user_start = chain_user_start(sample);
	struct frame_cursor first, last;

	unwinder->space = space;
	unwinder->pid = sample->pid;
	unwinder->chain_length = sample->chain_length - user_start;
	unwinder->chain = unwinder->chain_length ? sample->chain + user_start : NULL;
	if (!machine || !read_registers(machine, sample, &first)) {
		stack->end = STACK_BROKEN;
		for (stack->depth = 0;
		     stack->depth < unwinder->chain_length && stack->depth < UNWIND_MAX_DEPTH;
		     stack->depth++)
			stack->addresses[stack->depth] = unwinder->chain[stack->depth];
		return stack;
	}
	last = first;
	stack->end = walk(unwinder, &last, false, stack);
	if (stack->end == STACK_WHOLE)
		return stack;
	if (stack->end != STACK_CUT && guess_is_whole(unwinder, first, first.pc, true))
		return &unwinder->stacks[1];
	if (!unwinder->chain)
		return stack;
	/* A precise sample may have an earlier ip than its other registers and its chain. */
	if (*unwinder->chain != first.pc &&
	    guess_is_whole(unwinder, first, *unwinder->chain, false))
		return &unwinder->stacks[1];
	add_kernel_chain(unwinder, &first, &last, stack);
	return stack;
}

struct unwinder *unwinder_new(frame_rules_finder *find, void *state)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	unwinder->find = find;
	unwinder->find_state = state;
	return unwinder;
}

static void free_file(void *value)
{
	struct known_file *file = value;

	frame_rules_free(file->rules);
	free(file);
}

void unwinder_forget(struct unwinder *unwinder, const struct dso *dso)
{
	struct known_file *file = map_get(&unwinder->files, (uintptr_t)dso, 0);

	if (file)
		free_file(file);
	map_remove(&unwinder->files, (uintptr_t)dso, 0);
}

void unwinder_free(struct unwinder *unwinder)
{
	map_clear(&unwinder->files, free_file);
	free(unwinder);
}
