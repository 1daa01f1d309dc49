/* kernel.h: the calls that opening makes to the running kernel. They give -errno on failure. */
#ifndef EVS_KERNEL_H
#define EVS_KERNEL_H

#include "open/counters.h"

#define EVS_SAMPLE_CALLCHAIN (1ULL << 5)

enum evs_software_event {
	EVS_SW_CONTEXT_SWITCHES = 3,
	EVS_SW_CPU_MIGRATIONS = 4,
	EVS_SW_DUMMY = 9,
	EVS_SW_CGROUP_SWITCHES = 11,
};

/* The arguments of perf_event_open(). */
struct evs_request {
	union evs_wide_attr attr;
	int task, cpu;
	int group_fd, cgroup_fd; /* or -1 */
};

/* A request for an event that counts nothing, in user space: the least that a kernel allows. */
struct evs_request evs_request_dummy(int task, int cpu);

/* Returns the descriptor. */
int evs_kernel_open(const struct evs_request *request);
/* Opens the event stopped, and closes it again. */
int evs_kernel_probe(const struct evs_request *request);
/* Whether something, such as seccomp, answers the system call before the kernel's perf code. */
bool evs_kernel_is_screened(void);
int evs_kernel_switch(int fd, bool on);

/* Reads a file that holds one decimal number. */
int evs_kernel_number(const char *path, int *value);
/* Reads /proc/sys/kernel/perf_event_NAME. */
int evs_kernel_setting(const char *name, int *value);

#endif
