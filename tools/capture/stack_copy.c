/* stack_copy.c: which events we unwind while recording, how often, and from how much stack. */
#include "capture/stack_copy.h"

#include "capture/registers.h"
#include "capture/traits.h"
#include "common/message.h"
#include "symbols/origin.h"
#include "symbols/unwind.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#define USUAL_STACK_BYTES (32 << 10)
#define USUAL_FREQUENCY	  1000
/* Events with a shorter period come in bursts, which only a very large ring of copies holds. */
#define LEAST_PERIOD	   100
#define BURST_RING_BYTES   (128 << 20)
#define BURST_TOTAL_BYTES  (256 << 20)
#define BURST_MEMORY_PARTS 16
#define LEAST_RING_SAMPLES 16
/* How long a ring must last while we wait for a CPU. */
#define RING_MS 64
/* Of all CPUs together, in a second: about a third of what one thread can copy and unwind. */
#define MOST_SAMPLES 32000

bool can_unwind_here(void)
{
	return unwinder_knows(origin_arch(&(struct origin){ 0 }),
			      sizeof(void *) > 4 ? PERF_SAMPLE_REGS_ABI_64
						 : PERF_SAMPLE_REGS_ABI_32);
}

static bool comes_in_bursts(struct evspec_rate rate)
{
	return !rate.is_frequency && rate.value < LEAST_PERIOD;
}

bool is_unwound(const struct plan *plan, size_t index)
{
	const struct evspec_event *event = evspec_list_get(plan->list, index);
	enum unwind_choice choice = plan->settings->unwind;

	if (choice == UNWIND_NEVER || plan->has_overwrite || !can_unwind_here() ||
	    evspec_event_field(event, EVSPEC_FIELD_CALL_GRAPH, NULL) >= EVSPEC_ORIGIN_OPTION ||
	    layout_of(plan, event).exclude_callchain_user)
		return false;

	struct evspec_rate rate = rate_of(plan, index);

	return rate.value && (choice == UNWIND_ALWAYS || !comes_in_bursts(rate));
}

size_t burst_ring_bytes(const struct plan *plan)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize();
	uint64_t share = MIN(BURST_TOTAL_BYTES, memory / BURST_MEMORY_PARTS) /
			 (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	size_t bytes = 0;

	for (size_t i = 0; i < evspec_list_count(plan->list); i++)
		if (is_unwound(plan, i) && comes_in_bursts(rate_of(plan, i)))
			bytes = BURST_RING_BYTES;
	while (bytes > share)
		bytes /= 2;
	return bytes;
}

uint32_t stack_copy_bytes(const struct plan *plan)
{
	return roundup(plan->settings->stack_bytes
			       ?: MIN(USUAL_STACK_BYTES, plan->ring_bytes / LEAST_RING_SAMPLES),
		       sizeof(uint64_t));
}

/* Each sample takes this much of its ring, however little of it the stack fills. */
static uint32_t stack_bytes_of(const struct plan *plan, size_t index)
{
	uint32_t option = plan->settings->stack_bytes;

	return roundup(choose(evspec_list_get(plan->list, index), EVSPEC_FIELD_STACK_SIZE, option,
			      option, stack_copy_bytes(plan)),
		       sizeof(uint64_t));
}

static uint64_t default_frequency(const struct plan *plan, size_t index)
{
	uint64_t ring_samples = plan->ring_bytes / MAX(stack_bytes_of(plan, index), 1);
	uint64_t frequency = MIN(USUAL_FREQUENCY, ring_samples * 1000 / RING_MS);

	if (plan->is_system_wide)
		frequency = MIN(frequency, MOST_SAMPLES / (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
	/* One less, so as not to keep step with the program's own timers. */
	return MIN(MAX(frequency, 2) - 1, rate_of(plan, index).value);
}

void note_unwinding_rate(const struct plan *plan)
{
	for (size_t i = 0; i < evspec_list_count(plan->list); i++) {
		struct evspec_rate rate = rate_of(plan, i);
		uint64_t frequency = default_frequency(plan, i);

		if (is_unwound(plan, i) && rate.is_default && frequency < USUAL_FREQUENCY - 1) {
			note("sampling at %" PRIu64 " Hz, %s", frequency,
			     frequency == rate.value
				     ? "the limit in kernel.perf_event_max_sample_rate"
				     : "so that no stack is lost; -F sets another rate");
			return;
		}
	}
}

void stack_copy_add(const struct plan *plan, size_t index, struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = registers_all();
	attr->sample_stack_user = stack_bytes_of(plan, index);
	if (rate_of(plan, index).is_default)
		attr->sample_freq = default_frequency(plan, index);
}

void stack_copy_remove(const struct plan *plan, struct perf_event_attr *attr)
{
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = 0;
	attr->sample_regs_user = plan->settings->user_registers;
	if (!attr->sample_regs_user)
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_REGS_USER;
	if (!attr->sample_max_stack)
		attr->sample_max_stack = UNWIND_MAX_DEPTH;
}
