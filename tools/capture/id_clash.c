/* id_clash.c: some kernels, 6.12 among them, prepare one sample for all the events that share a
 * software hit, so that each writes the id of the first. */
#include "capture/id_clash.h"

#include "capture/own_ring.h"
#include "common/message.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool kernel_shares_ids(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_IDENTIFIER,
					.exclude_kernel = 1 };
	struct own_ring first = own_ring_open(&attr), second = own_ring_open(&attr);
	size_t page_size = getpagesize();
	char *page = mmap(NULL, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page != MAP_FAILED) {
		(void)*(volatile char *)page;
		munmap(page, page_size);
	}

	uint64_t id = own_ring_last_word(&first), other_id = own_ring_last_word(&second);

	own_ring_close(&first);
	own_ring_close(&second);
	return id && id == other_id;
}

/* Clocks have a timer each, and the other software events are not sampled by hits. */
static bool samples_hits(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->sample_period &&
	       attr->config != PERF_COUNT_SW_CPU_CLOCK &&
	       attr->config != PERF_COUNT_SW_TASK_CLOCK && attr->config != PERF_COUNT_SW_DUMMY &&
	       attr->config != PERF_COUNT_SW_BPF_OUTPUT;
}

static bool share_a_cpu(const struct evspec_list *list, size_t a, size_t b)
{
	const struct evspec_cpus *first = evspec_event_cpus(evspec_list_get(list, a));
	const struct evspec_cpus *second = evspec_event_cpus(evspec_list_get(list, b));

	if (!first || !second)
		return true;
	for (int cpu = -1; (cpu = evspec_cpus_next(first, cpu)) >= 0;)
		if (evspec_cpus_has(second, cpu))
			return true;
	return false;
}

static bool is_within(const char *inner, const char *outer)
{
	size_t length = strlen(outer);

	return !strncmp(inner, outer, length) &&
	       (!inner[length] || inner[length] == '/' || !strcmp(outer, "/"));
}

static bool share_hits(const struct events *events, const struct target *target, size_t a, size_t b)
{
	const struct perf_event_attr *x = events->items[a].attr;
	const struct perf_event_attr *y = events->items[b].attr;
	const char *in_a = target_cgroup_name(target, a), *in_b = target_cgroup_name(target, b);

	return samples_hits(y) && x->config == y->config &&
	       !((x->exclude_user || y->exclude_user) &&
		 (x->exclude_kernel || y->exclude_kernel)) &&
	       (!in_a || !in_b || is_within(in_a, in_b) || is_within(in_b, in_a)) &&
	       share_a_cpu(events->plan.list, a, b);
}

static int refuse(const struct events *events, size_t a, size_t b)
{
	int status = fail("this kernel cannot tell the samples of '%s' from those of '%s', since "
			  "they are the same software event",
			  events->items[a].name, events->items[b].name);

	hint("record it once, with any filters joined by ||");
	return status;
}

int refuse_id_clash(const struct events *events, const struct target *target)
{
	size_t count = evspec_list_count(events->plan.list);

	for (size_t a = 0; a < count; a++) {
		if (!samples_hits(events->items[a].attr))
			continue;
		if (events->off_cpu.counters[SOURCE_STACKS] &&
		    events->items[a].attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES &&
		    kernel_shares_ids())
			return fail("this kernel cannot tell the samples of '%s' from those that "
				    "--off-cpu takes of the same event",
				    events->items[a].name);
		for (size_t b = a + 1; b < count; b++)
			if (share_hits(events, target, a, b))
				return kernel_shares_ids() ? refuse(events, a, b) : 0;
	}
	return 0;
}
