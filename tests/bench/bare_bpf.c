/* bare_bpf.c: the floor for `record -e OBJECT`: load a program with libbpf, attach it to its
 * tracepoint, and close it. It serves keep.o of the tests.
 *
 *	bare_bpf build/tests/bpf/keep.o
 */
#include <bpf/libbpf.h>

int main(int argc, char **argv)
{
	struct bpf_object *object = argc == 2 ? bpf_object__open(argv[1]) : NULL;

	if (!object || bpf_object__load(object))
		return 1;

	const struct bpf_map *map = bpf_object__find_map_by_name(object, "chan");

	for (__u32 slot = 0; slot < bpf_map__max_entries(map); slot++)
		bpf_map__update_elem(map, &slot, sizeof(slot), &(__u8){ 1 }, 1, BPF_ANY);

	struct bpf_link *link = bpf_program__attach(bpf_object__next_program(object, NULL));

	bpf_link__destroy(link);
	bpf_object__close(object);
	return !link;
}
