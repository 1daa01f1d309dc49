/* Samples each system call that took long, as it returns.
 *
 *	evsel-tool record -g -e 'slow_syscalls.bpf.c/maps:slow_us.value=10000/' COMMAND
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

const volatile __u64 slow_us = 1000;

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, __u32);
	__type(value, __u64);
} started SEC(".maps");

SEC("tp/raw_syscalls/sys_enter")
int enter(void *context)
{
	__u32 thread = bpf_get_current_pid_tgid();
	__u64 now = bpf_ktime_get_ns();

	bpf_map_update_elem(&started, &thread, &now, BPF_ANY);
	return 0;
}

SEC("tp/raw_syscalls/sys_exit")
int leave(void *context)
{
	__u32 thread = bpf_get_current_pid_tgid();
	__u64 *start = bpf_map_lookup_elem(&started, &thread);
	int is_slow = start && bpf_ktime_get_ns() - *start >= slow_us * 1000;

	bpf_map_delete_elem(&started, &thread);
	return is_slow;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
