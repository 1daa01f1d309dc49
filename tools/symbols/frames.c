/* frames.c: look up addresses, and put a stack together from what its sample holds. */
#include "symbols/frames.h"

#include "common/memory.h"
#include "common/message.h"
#include "symbols/kernel.h"
#include "symbols/lines.h"
#include "symbols/link_register.h"
#include "symbols/load.h"
#include "symbols/units.h"
#include "symbols/unnamed.h"
#include "symbols/unwind.h"

#include <linux/perf_event.h>
#include <stdlib.h>

#define CACHE_BITS 14

enum context {
	IN_KERNEL,
	IN_USER,
	IN_USER_CALLER, /* a return address */
	ELSEWHERE,	/* a guest, or the hypervisor */
};

struct cached {
	uint64_t key; /* the space's version and the context; 0 in a free slot */
	struct frame frame;
};

struct frames {
	struct system *system;
	struct unwinder *unwinder;
	bool has_warned_of_arch;
	struct symbol ends[STACK_ENDS];
	unsigned causes_shown; /* of code without a name */
	struct link_registers *links;
	const struct space *space; /* of the sample at hand */
	struct map instructions;   /* by function and place */
	struct frame *stack;
	size_t depth, capacity;
	struct cached cache[1 << CACHE_BITS];
};

static void name_from_dso(struct dsos *dsos, struct frame *frame, bool is_return_address)
{
	dso_load(dsos, frame->dso);

	struct symbol *symbol =
		dso_symbol_at(frame->dso, frame->place, is_return_address, &frame->offset);

	if (symbol && !symbol->name)
		symbol->name = dsos_symbol_name(dsos, symtab_text(&frame->dso->symtab, symbol));
	frame->symbol = symbol;
}

/* A file is still of use for its frame information, and for a debug file that came later. But with
 * the recording's own names at hand, it is no loss if it is gone. */
static void name_frame(struct system *system, struct frame *frame, bool is_return_address)
{
	struct dso *dso = frame->dso;
	const struct stored_name *stored =
		frame->kernel ? NULL
			      : stored_find(&system->stored, dso, frame->place, is_return_address);

	if (!stored) {
		name_from_dso(&system->dsos, frame, is_return_address);
		return;
	}
	if (!stored->symbol) {
		dso_refuse(dso);
		return;
	}
	if (dso->kind != DSO_JIT) {
		bool was_muted = messages_mute(true), was_explained = dso->is_explained;

		name_from_dso(&system->dsos, frame, is_return_address);
		messages_mute(was_muted);
		dso->is_explained = was_explained;
	}
	/* FILE@0xADDRESS only stands in for a name. */
	if (frame->symbol && (frame->symbol->name == stored->symbol->name ||
			      strstr(stored->symbol->name->text, "@0x")))
		return;
	frame->symbol = stored->symbol;
	frame->offset = stored->offset;
}

/* Symbols that the user names come before the recording's own. */
static bool name_stored_kernel_frame(const struct system *system, const struct mapping *mapping,
				     struct frame *frame)
{
	const struct symbol_settings *settings = system->dsos.settings;
	const struct stored_name *stored = stored_find(&system->stored, NULL, frame->ip, false);

	if (!stored || settings->kallsyms || settings->vmlinux ||
	    (mapping && mapping->dso->kind == DSO_PLAIN))
		return false;
	frame->dso = stored->dso;
	frame->symbol = stored->symbol;
	frame->offset = stored->offset;
	return true;
}

static struct frame look_up(struct system *system, const struct space *space, enum context context,
			    uint64_t ip)
{
	struct dsos *dsos = &system->dsos;
	struct frame frame = { .ip = ip, .place = ip, .kernel = context == IN_KERNEL };
	const struct mapping *mapping = context == ELSEWHERE ? NULL : space_find(space, ip);

	if (frame.kernel && name_stored_kernel_frame(system, mapping, &frame))
		return frame;
	if (mapping) {
		frame.dso = mapping->dso;
		frame.place = ip - mapping->start + mapping->place;
		name_frame(system, &frame, context == IN_USER_CALLER);
	} else if (frame.kernel && dsos->kernel) {
		/* perf's mapping of the kernel leaves out its data and its start-up code. */
		frame.dso = dsos->kernel->dso;
		name_frame(system, &frame, false);
		if (!frame.symbol && (ip < dsos->kernel->start || ip >= dsos->kernel->end))
			frame.dso = NULL;
	}
	if (frame.kernel)
		frame.place = ip;
	return frame;
}

static struct frame frame_of_end(struct frames *frames, uint64_t ip)
{
	static const char *const names[STACK_ENDS] = {
		[STACK_CUT] = "[cut stack]",
		[STACK_BROKEN] = "[broken stack]",
		[STACK_BROKEN_IN_JIT] = "[broken JIT stack]",
		[STACK_NOT_UNWOUND] = "[stack not unwound]",
		[STACK_NOT_SEEN] = "[no stack]",
		[STACK_NOT_SAMPLED] = "[not sampled]",
	};
	struct symbol *symbol = &frames->ends[stack_end_of(ip)];

	symbol->name = name_of(frames->system->dsos.names, names[stack_end_of(ip)]);
	return (struct frame){ .ip = ip, .place = ip, .symbol = symbol };
}

static const struct frame *find(struct frames *frames, enum context context, uint64_t ip)
{
	struct system *system = frames->system;
	const struct space *space = context == IN_KERNEL ? &system->kernel_space : frames->space;
	uint64_t key = space->version << 4 | context << 2 | (system->dsos.kernel ? 3 : 1);
	struct cached *slot = &frames->cache[(ip + (key << 32)) * UINT64_C(0x9e3779b97f4a7c15) >>
					     (64 - CACHE_BITS)];

	if (slot->key != key || slot->frame.ip != ip)
		*slot = (struct cached){ key, context != IN_KERNEL && stack_end_of(ip)
						      ? frame_of_end(frames, ip)
						      : look_up(system, space, context, ip) };
	return &slot->frame;
}

static enum context context_of(const struct evspec_sample *sample)
{
	uint16_t mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (mode == PERF_RECORD_MISC_KERNEL)
		return IN_KERNEL;
	return mode == PERF_RECORD_MISC_USER ? IN_USER : ELSEWHERE;
}

/* Adds what the settings ask for beyond the function. */
static void add_detail(struct frames *frames, struct frame *frame, bool is_sampled)
{
	struct dsos *dsos = &frames->system->dsos;

	if (!dsos->settings->detail || !frame->dso)
		return;

	uintptr_t owner = frame->symbol ? (uintptr_t)frame->symbol : (uintptr_t)frame->dso;
	struct instruction *instruction = map_get(&frames->instructions, owner, frame->place);

	if (!instruction) {
		instruction = xcalloc(1, sizeof(*instruction));
		instruction->function = frame->symbol;
		map_put(&frames->instructions, owner, frame->place, instruction);
	}
	frame->instruction = instruction;
	if (dsos->settings->detail < DETAIL_LINES)
		return;
	frame->line = line_at(dsos, frame->dso, frame->place - frame->is_return);
	if (!frame->line->file)
		lines_miss(frame->dso, frame->symbol, is_sampled);
}

struct frame frame_innermost(struct frame frame)
{
	if (frame.line && frame.line->inlined) {
		frame.symbol = frame.line->inlined;
		frame.inlined = true;
	}
	return frame;
}

struct frame frames_of_ip(struct frames *frames, const struct thread *thread,
			  const struct evspec_sample *sample)
{
	frames->space = &thread->process->space;

	struct frame frame = *find(frames, context_of(sample), sample->ip);

	if (!frame.symbol && context_of(sample) == IN_USER)
		unnamed_explain(&frames->causes_shown, frame.dso);
	add_detail(frames, &frame, true);
	return frame;
}

struct frame frames_of_addr(struct frames *frames, const struct thread *thread,
			    const struct evspec_sample *sample)
{
	frames->space = &thread->process->space;

	struct frame frame = *find(frames, IN_USER, sample->addr);

	if (!frame.dso && context_of(sample) == IN_KERNEL)
		return frames_of_kernel(frames, sample->addr);
	return frame;
}

struct frame frames_of_kernel(struct frames *frames, uint64_t address)
{
	return *find(frames, IN_KERNEL, address);
}

struct frame frames_of_data(struct frames *frames, const struct thread *thread,
			    const struct evspec_sample *sample)
{
	struct frame frame = frames_of_addr(frames, thread, sample);
	const struct mapping *file = space_find_data(frames->space, sample->addr);

	if (file && sample->addr >= file->end) {
		struct frame variable = { .ip = sample->addr,
					  .place = sample->addr - file->start + file->place,
					  .dso = file->dso };

		name_frame(frames->system, &variable, false);
		if (variable.symbol)
			return variable;
	}
	return frame;
}

struct frame frames_of_branch(struct frames *frames, const struct thread *thread, uint64_t address)
{
	struct system *system = frames->system;

	frames->space = &thread->process->space;

	const struct frame *frame = find(frames, IN_USER, address);

	if (!frame->dso && system_may_be_kernel(system, address))
		frame = find(frames, IN_KERNEL, address);
	return *frame;
}

const struct name *frames_cgroup(const struct frames *frames, const struct evspec_sample *sample)
{
	return map_get(&frames->system->cgroups, sample->cgroup, 0);
}

/* Returns false when the stack is as deep as it may get. */
static bool push_one(struct frames *frames, const struct frame *frame)
{
	size_t limit = frames->system->dsos.settings->max_stack;

	if (frames->depth >= limit)
		return false;
	/* A caller in no mapping is the end of a broken stack, not code. */
	if (!frame->symbol && !frame->kernel && frame->dso)
		unnamed_explain(&frames->causes_shown, frame->dso);
	if (frames->depth == frames->capacity) {
		frames->capacity = 2 * frames->capacity + 64;
		frames->stack = xreallocarray(frames->stack, frames->capacity, sizeof(*frame));
	}
	frames->stack[frames->depth++] = *frame;
	return frames->depth < limit;
}

/* Leaves the frame with the line of the outermost call. */
static void push_inlined(struct frames *frames, struct frame *frame)
{
	struct units *units = frame->symbol && frame->dso ? dso_units(frame->dso) : NULL;
	uint64_t address;

	if (!units || !dso_address_of(frame->dso, frame->place - frame->is_return, &address))
		return;
	for (struct inlined_call *call = units_call_at(units, address); call; call = call->outer) {
		struct frame inner = *frame;

		inner.symbol = inlined_callee(&frames->system->dsos, units, call);
		inner.inlined = true;
		push_one(frames, &inner);
		if (frame->line)
			frame->line = frame->line->caller;
	}
}

static bool push_found(struct frames *frames, struct frame frame, bool with_inlined)
{
	add_detail(frames, &frame, !frames->depth);
	if (with_inlined)
		push_inlined(frames, &frame);
	return push_one(frames, &frame);
}

static bool push(struct frames *frames, const struct frame *frame)
{
	return push_found(frames, *frame, frames->system->dsos.settings->inlines_in_chains);
}

static bool push_caller(struct frames *frames, enum context context, uint64_t ip)
{
	struct frame frame = *find(frames, context, ip);

	frame.is_return = true;
	return push(frames, &frame);
}

static bool push_unwound(struct frames *frames, uint64_t ip)
{
	return push_found(frames, *find(frames, IN_USER, ip),
			  frames->system->dsos.settings->inlines);
}

static void push_copy(struct frames *frames, const struct evspec_sample *sample)
{
	const char *arch = origin_arch(frames->system->dsos.origin);

	if (!unwinder_knows(arch, sample->user_registers.abi) && !frames->has_warned_of_arch) {
		warning("evsel-tool cannot unwind these user stacks, which come from %s", arch);
		frames->has_warned_of_arch = true;
	}

	const struct user_stack *stack = unwind(frames->unwinder, arch, frames->space, sample);

	for (size_t i = 0; i < stack->depth && push_unwound(frames, stack->addresses[i] - !!i); i++)
		continue;
}

static struct frame_rules *find_rules(void *dsos, const struct mapping *mapping, int32_t pid)
{
	(void)pid;
	dso_load(dsos, mapping->dso);
	return frame_rules_of_image(mapping->dso->image);
}

static bool is_context_mark(uint64_t entry)
{
	return entry >= (uint64_t)PERF_CONTEXT_MAX;
}

/* A chain that was unwound while recording has it. Such a sample holds registers only if the user
 * asked for them, while one by frame pointers mostly holds the link register alone. */
static bool is_caller_known(const struct evspec_sample *sample, uint64_t caller, size_t next,
			    size_t end)
{
	return next < end && sample->chain[next] == caller && !sample->stack &&
	       __builtin_popcountll(sample->user_registers.mask) > 1;
}

/* The addresses from `first` up to `end`, which all lie in one context. */
static void push_part(struct frames *frames, const struct evspec_sample *sample,
		      enum context context, size_t first, size_t end)
{
	struct frame top = *find(frames, context, sample->chain[first]);
	struct chain_correction correction =
		link_register_correct(frames->links, frames->space, sample, first, &top);
	bool has_room = push(frames, &top);

	if (context == IN_USER)
		context = IN_USER_CALLER;
	if (correction.caller && !is_caller_known(sample, correction.caller, first + 1, end))
		push_caller(frames, context, correction.caller);
	for (size_t i = first + 1; has_room && i < end; i++, correction.stale >>= 1)
		if (!(correction.stale & 1))
			has_room = push_caller(frames, context, sample->chain[i]);
}

static void push_chain(struct frames *frames, const struct evspec_sample *sample, bool kernel_only)
{
	enum context context = context_of(sample);

	for (size_t i = 0, end; i < sample->chain_length; i = end) {
		uint64_t entry = sample->chain[i];

		end = i + 1;
		if (entry == (uint64_t)PERF_CONTEXT_KERNEL) {
			context = IN_KERNEL;
		} else if (entry == (uint64_t)PERF_CONTEXT_USER) {
			context = IN_USER;
		} else if (is_context_mark(entry)) {
			context = ELSEWHERE;
		} else if (kernel_only && context == IN_USER) {
			return;
		} else {
			while (end < sample->chain_length && !is_context_mark(sample->chain[end]))
				end++;
			push_part(frames, sample, context, i, end);
		}
	}
}

static bool has_user_part(const struct evspec_sample *sample)
{
	for (size_t i = 0; i < sample->chain_length; i++)
		if (sample->chain[i] == (uint64_t)PERF_CONTEXT_USER)
			return true;
	return false;
}

/* The CPU's own stack of calls: the newest one's target, then where each was made. */
static void push_branches(struct frames *frames, const struct evspec_sample *sample)
{
	push(frames, find(frames, IN_USER,
			  context_of(sample) == IN_USER ? sample->ip : sample->branches[0].to));
	for (size_t i = 0; i < sample->branch_count; i++)
		push(frames, find(frames, IN_USER, sample->branches[i].from));
}

size_t frames_of_stack(struct frames *frames, const struct thread *thread,
		       const struct evspec_sample *sample, uint64_t branch_type,
		       const struct frame **stack)
{
	bool has_calls = sample->branch_count && branch_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	/* A probe's chain comes with one word of the stack, which only adds its caller. */
	bool has_copy = sample->user_registers.values && sample->stack &&
			!(sample->stack_size == sizeof(uint64_t) && has_user_part(sample));

	frames->space = &thread->process->space;
	frames->depth = 0;
	push_chain(frames, sample, has_calls || has_copy);
	if (has_calls)
		push_branches(frames, sample);
	else if (has_copy)
		push_copy(frames, sample);
	*stack = frames->stack;
	return frames->depth;
}

struct frames *frames_new(struct system *system)
{
	struct frames *frames = xcalloc(1, sizeof(*frames));

	frames->system = system;
	frames->unwinder = unwinder_new(find_rules, &system->dsos);
	frames->links = link_registers_new(&system->dsos);
	return frames;
}

void frames_free(struct frames *frames)
{
	unwinder_free(frames->unwinder);
	link_registers_free(frames->links);
	map_clear(&frames->instructions, free);
	free(frames->stack);
	free(frames);
}
