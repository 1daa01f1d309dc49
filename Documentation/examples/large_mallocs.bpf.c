/* Samples the large malloc() calls, and adds up what all of them ask for.
 *
 *	evsel-tool record -g --dump-maps -e 'large_mallocs.bpf.c/maps:large.value=65536/' COMMAND
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

const volatile __u64 large = 1 << 20;
__u64 calls, bytes;

SEC("exec=libc.so.6;large_malloc=malloc $arg1")
int large_malloc(void *context, int error, __u64 size)
{
	__sync_fetch_and_add(&calls, 1);
	__sync_fetch_and_add(&bytes, size);
	return size >= large;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
