/* unwind_cost.c: the time that unwinding takes for each sample of a recording with copies of
 * stacks.
 *
 *   unwind_cost FILE
 *
 * It prints the seconds on a first pass, which reads the rules from the files, those on a later
 * one, and the mean number of frames. The copies are too many to stay in the CPU's cache. */
#include "common/memory.h"
#include "profile/replay.h"
#include "symbols/load.h"
#include "symbols/unwind.h"
#include "timing.h"

#define WARM_PASSES 9

struct kept {
	struct evspec_sample sample;
	struct space space;
};

struct samples {
	struct kept *items;
	size_t count;
};

static void *copy_of(const void *bytes, size_t size)
{
	return memcpy(xcalloc(size, 1), bytes, size);
}

static int keep(void *state, const struct sample *whole, const struct thread *thread)
{
	struct samples *samples = state;
	struct kept kept = { .sample = whole->data };
	struct evspec_sample *sample = &kept.sample;
	struct evspec_registers *registers = &sample->user_registers;

	if (!sample->stack_size || !registers->values)
		return 0;
	sample->stack = copy_of(sample->stack, sample->stack_size);
	sample->chain = copy_of(sample->chain, sample->chain_length * sizeof(uint64_t));
	registers->values = copy_of(registers->values,
				    __builtin_popcountll(registers->mask) * sizeof(uint64_t));
	space_copy(&kept.space, &thread->process->space);
	APPEND(samples->items, samples->count) = kept;
	return 0;
}

static struct frame_rules *find_rules(void *dsos, const struct mapping *mapping, int32_t pid)
{
	(void)pid;
	dso_load(dsos, mapping->dso);
	return frame_rules_of_image(mapping->dso->image);
}

static double pass(struct unwinder *unwinder, const char *arch, const struct samples *samples,
		   size_t *frames)
{
	double start = now();

	*frames = 0;
	for (const struct kept *at = samples->items; at < samples->items + samples->count; at++)
		*frames += unwind(unwinder, arch, &at->space, &at->sample)->depth;
	return (now() - start) / (double)samples->count;
}

int main(int argc, char **argv)
{
	static struct samples samples;
	static struct replay replay;
	static struct map names;
	struct replay_handlers handlers = { .sample = keep, .state = &samples };
	double warm[WARM_PASSES];
	size_t frames;

	require(argc == 2, "usage: unwind_cost FILE; it");
	replay_init(&replay, &names);
	replay.path = argv[1];
	require(!replay_open(&replay, false) && !replay_run(&replay, &handlers, false) &&
			samples.count,
		argv[1]);

	struct unwinder *unwinder = unwinder_new(find_rules, &replay.system.dsos);
	const char *arch = origin_arch(&replay.origin);
	double first = pass(unwinder, arch, &samples, &frames);

	for (int i = 0; i < WARM_PASSES; i++)
		warm[i] = pass(unwinder, arch, &samples, &frames);
	printf("%g %g %zu\n", first, median_of(warm, WARM_PASSES), frames / samples.count);
	unwinder_free(unwinder);
	return 0;
}
