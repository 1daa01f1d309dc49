/* chains.c: unwind a sample by the files that its process has mapped now, and write it anew. */
#include "capture/chains.h"

#include "common/memory.h"
#include "symbols/process_files.h"
#include "symbols/sweep.h"
#include "symbols/unwind.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define WORD sizeof(uint64_t)

struct chains {
	struct origin origin;
	struct symbol_settings settings;
	struct map names;
	struct system system;
	struct unwinder *unwinder;
	struct image *vdso;
};

/* Closes `fd`, which may be -1. NULL unless it is the file that was mapped. */
static struct frame_rules *rules_in(int fd, const struct file_identity *mapped)
{
	struct frame_rules *rules = NULL;
	struct build_id id = { 0 };
	struct stat status;

	if (fd < 0)
		return NULL;
	if (mapped->build_id.size || (!fstat(fd, &status) && status.st_ino == mapped->inode))
		rules = frame_rules_of_file(fd, &id);
	close(fd);
	if (!mapped->build_id.size || build_ids_equal(&id, &mapped->build_id))
		return rules;
	frame_rules_free(rules);
	return NULL;
}

/* The task's own view comes first: it may be in a container, or its file may be deleted. */
static struct frame_rules *find_rules(void *state, const struct mapping *mapping, int32_t pid)
{
	const struct chains *chains = state;
	const struct dso *dso = mapping->dso;

	if (dso->kind != DSO_FILE)
		return dso->kind == DSO_VDSO ? frame_rules_of_image(chains->vdso) : NULL;

	char *map = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
			      mapping->end);
	char *program = xasprintf("/proc/%d/exe", pid);
	const struct file_identity *mapped = &dso->identity;
	struct frame_rules *rules = rules_in(open_plain_file(map, 0), mapped);

	rules = rules ?: rules_in(process_open(pid, dso->path->text), mapped);
	rules = rules ?: rules_in(open_plain_file(dso->path->text, 0), mapped);
	rules = rules ?: rules_in(open_plain_file(program, 0), mapped);
	free(map);
	free(program);
	return rules;
}

void chains_follow(struct chains *chains, const struct open_event *event,
		   const struct perf_event_header *record)
{
	struct evspec_record decoded = { .size = sizeof(decoded) };

	if (evspec_record_decode(event->attr, EVSPEC_ATTR_VIEW_SIZE, record, record->size,
				 &decoded))
		return;
	/* Only code can be returned to. */
	if (decoded.is_executable || decoded.type == PERF_RECORD_COMM ||
	    decoded.type == PERF_RECORD_FORK || decoded.type == PERF_RECORD_EXIT)
		system_update(&chains->system, &decoded);
}

static void add_word(struct bytes *out, uint64_t word)
{
	bytes_add(out, &word, WORD);
}

static void add_range(struct bytes *out, const void *start, const void *end)
{
	bytes_add(out, start, (const char *)end - (const char *)start);
}

/* In the middle of an exec, the old program's stack is gone, though its registers are not. */
const struct user_stack *chains_unwind(struct chains *chains, const struct evspec_sample *sample)
{
	struct process *process =
		tasks_thread(&chains->system.tasks, sample->pid, sample->tid)->process;

	if ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		process_runs(process);
	else if (!sample->stack_size && (process->space.in_exec || !process->space.mappings))
		return NULL;
	return unwind(chains->unwinder, origin_arch(&chains->origin), &process->space, sample);
}

static void add_chain(struct chains *chains, const struct open_event *event,
		      const struct evspec_sample *sample, bool in_haste, struct bytes *out)
{
	size_t user_start = chain_user_start(sample), depth = sample->chain_length - user_start;
	const uint64_t *addresses = sample->chain + user_start;
	enum stack_end end = depth ? STACK_NOT_UNWOUND : STACK_WHOLE;

	/* The kernel's threads have no user part, nor have tasks at the end of their exit. */
	const struct user_stack *stack = depth && !in_haste ? chains_unwind(chains, sample) : NULL;

	if (depth && !in_haste && !stack) {
		user_start--;
		depth = 0;
		end = STACK_WHOLE;
	} else if (stack) {
		size_t limit = event->attr->sample_max_stack;

		/* The kernel's frames count, but not the two marks. */
		limit = MAX(limit - MIN(limit, user_start - MIN(user_start, 2)), 1);
		addresses = stack->addresses;
		/* The chain takes the place of the copy, in a record whose size has a limit. */
		depth = MIN(MIN(stack->depth, limit), depth + room_for_stack(sample) / WORD);
		end = depth < stack->depth ? STACK_CUT : stack->end;
		/* The kernel stops at a page that is not in memory, so more room would not help. */
		if (stack->end == STACK_CUT && sample->stack_size < room_for_stack(sample))
			end = STACK_BROKEN;
	}
	add_word(out, user_start + depth + (end != STACK_WHOLE));
	bytes_add(out, sample->chain, user_start * WORD);
	bytes_add(out, addresses, depth * WORD);
	if (end != STACK_WHOLE)
		add_word(out, STACK_END_BASE + end);
}

static void add_registers(const struct evspec_registers *registers, uint64_t wanted,
			  struct bytes *out)
{
	uint64_t value;

	if (wanted)
		add_word(out, registers->abi);
	for (unsigned int i = 0; wanted; i++, wanted >>= 1)
		if (wanted & 1 && !evspec_registers_get(registers, i, &value))
			add_word(out, value);
}

void chains_convert(struct chains *chains, const struct open_event *event,
		    const struct perf_event_header *record, bool in_haste, struct bytes *out)
{
	struct evspec_sample sample = { .size = sizeof(sample) };
	size_t start = out->size;

	/* It would be of no use to a reader either, and it holds the program's memory. */
	if (evspec_sample_decode(event->kernel_attr, EVSPEC_ATTR_VIEW_SIZE, record, record->size,
				 &sample))
		return;

	/* The registers come just ahead of the copy, after a word for their ABI. */
	const uint64_t *stack = sample.stack;
	const uint64_t *registers = (sample.user_registers.values ?: stack - 1) - 1;
	uint64_t room = room_for_stack(&sample);

	add_range(out, record, sample.chain - 1);
	add_chain(chains, event, &sample, in_haste, out);
	add_range(out, sample.chain + sample.chain_length, registers);
	add_registers(&sample.user_registers, event->attr->sample_regs_user, out);
	add_range(out, stack + room / WORD + !!room, (const char *)record + record->size);
	((struct perf_event_header *)(out->data + start))->size = out->size - start;
}

struct chains *chains_new(void)
{
	struct chains *chains = xcalloc(1, sizeof(*chains));

	chains->settings.symfs = "";
	system_init(&chains->system, &chains->origin, &chains->settings, &chains->names);
	chains->vdso = image_of_own_vdso(&chains->settings);
	chains->unwinder = unwinder_new(find_rules, chains);
	return chains;
}

static void forget(void *unwinder, const struct dso *dso)
{
	unwinder_forget(unwinder, dso);
}

void chains_sweep(struct chains *chains)
{
	system_sweep(&chains->system, forget, chains->unwinder);
}

void chains_free(struct chains *chains)
{
	unwinder_free(chains->unwinder);
	image_free(chains->vdso);
	system_release(&chains->system);
	map_clear(&chains->names, free);
	free(chains);
}
