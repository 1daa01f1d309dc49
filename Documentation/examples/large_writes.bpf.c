/* Samples only the large write() calls, and counts all of them by size.
 *
 *	evsel-tool record -g --dump-maps -e 'large_writes.bpf.c/maps:minimum.value=4096/' COMMAND
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} minimum SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__type(key, __u64);
	__type(value, __u64);
} writes_by_size SEC(".maps");

/* As in /sys/kernel/tracing/events/syscalls/sys_enter_write/format. */
struct write_call {
	__u64 common, number, fd, buffer, count;
};

SEC("tp/syscalls/sys_enter_write")
int large_writes(struct write_call *call)
{
	__u64 size = call->count, zero = 0, *writes, *least;
	__u32 slot = 0;

	bpf_map_update_elem(&writes_by_size, &size, &zero, BPF_NOEXIST);
	writes = bpf_map_lookup_elem(&writes_by_size, &size);
	if (writes)
		__sync_fetch_and_add(writes, 1);

	least = bpf_map_lookup_elem(&minimum, &slot);
	return least && size >= *least;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
