/* The program of tracer.c: it counts samples by the name of the task. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1024);
	__type(key, char[16]);
	__type(value, __u64);
} samples SEC(".maps");

SEC("perf_event")
int on_sample(void *context)
{
	__u64 zero = 0, *count;
	char name[16] = "";

	bpf_get_current_comm(name, sizeof(name));
	bpf_map_update_elem(&samples, name, &zero, BPF_NOEXIST);
	count = bpf_map_lookup_elem(&samples, name);
	if (count)
		__sync_fetch_and_add(count, 1);
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
