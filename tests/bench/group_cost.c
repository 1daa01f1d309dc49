/* group_cost.c: the system calls and the time that it takes to read a group of the thread's own.
 *
 *   group_cost GROUP
 */
#include "timing.h"

#include <evspec/evspec.h>

#define READS	   10000
#define MAX_EVENTS 8

static uint64_t count_of(struct evspec_counters *counters)
{
	struct evspec_count counts[MAX_EVENTS];

	require(!evspec_counters_snapshot(counters, counts, MAX_EVENTS), "a snapshot");
	return counts[0].raw;
}

static void read_often(struct evspec_counters *group)
{
	for (int i = 0; i < READS; i++)
		count_of(group);
}

int main(int argc, char **argv)
{
	EVSPEC_OPTS(evspec_open_opts, own_thread);
	struct evspec_counters *group, *calls;

	require(argc == 2, "usage: group_cost GROUP; it");
	require(!evspec_start(argv[1], &own_thread, &group, NULL), argv[1]);
	read_often(group);

	double start = now();

	read_often(group);

	double seconds = now() - start;

	require(!evspec_start("raw_syscalls:sys_enter", &own_thread, &calls, NULL), "a tracepoint");

	uint64_t before = count_of(calls);

	read_often(group);
	/* One is that of this reading. */
	printf("%g %g\n", (double)(count_of(calls) - before - 1) / READS, seconds / READS);
	evspec_counters_close(calls);
	evspec_counters_close(group);
	return 0;
}
