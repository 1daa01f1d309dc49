/* kernel_types.h: the members of the kernel's structs that the filter reads. libbpf finds their
 * real places in the kernel's BTF. */
#ifndef EVS_FILTER_KERNEL_TYPES_H
#define EVS_FILTER_KERNEL_TYPES_H

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pid_namespace {
	unsigned int level;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct task_struct {
	struct task_struct *group_leader;
	struct pid *thread_pid;
};

struct perf_event {
	struct perf_event *parent;
	struct pid_namespace *ns;
};

struct perf_sample_data {
	__u64 sample_flags, type;
	__u64 ip, id, time, txn, phys_addr, code_page_size, data_page_size;
	struct {
		__u32 pid, tid;
	} tid_entry;
	union {
		__u64 full;
	} weight;
	union {
		__u64 val;
	} data_src;
};

struct bpf_perf_event_data_kern {
	struct perf_sample_data *data;
	struct perf_event *event;
};

#pragma clang attribute pop

#endif
