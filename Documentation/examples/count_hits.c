/* Runs a command under the BPF objects and events of a string, then prints the events' counts and
 * the programs' 64-bit variables.
 *
 *	cc -D_GNU_SOURCE -o count_hits count_hits.c \
 *		$(pkg-config --cflags --libs libevspec-bpf libbpf)
 *	./count_hits 'large_mallocs.bpf.c/maps:large.value=4096/' make
 */
#include <bpf/bpf.h>
#include <evspec/bpf.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_results(const struct evspec_bpf *bpf, struct evspec_counters *counters)
{
	const struct evspec_event *event;
	const struct evspec_bpf_map *map;
	struct evspec_count count;

	for (size_t i = 0; (event = evspec_list_get(evspec_bpf_list(bpf), i)); i++)
		if (!evspec_counters_read(counters, i, &count))
			printf("%.0f %s\n", count.value, evspec_event_name(event));
	for (size_t i = 0; (map = evspec_bpf_map(bpf, i)); i++) {
		long long *slot = map->variable_size == 8 ? malloc(map->value_size) : NULL;

		if (slot && !bpf_map_lookup_elem(map->fd, &(int){ 0 }, slot))
			printf("%s: %lld\n", map->name, slot[map->variable_offset / 8]);
		free(slot);
	}
}

int main(int argc, char **argv)
{
	EVSPEC_OPTS(evspec_resolve_opts, resolve, .flags = EVSPEC_RESOLVE_OBJECTS);
	EVSPEC_OPTS(evspec_bpf_opts, load, .flags = EVSPEC_BPF_COMPILE, .environment = environ);
	/* The events and programs wait in this process, and start in a child when it calls exec. */
	EVSPEC_OPTS(evspec_open_opts, open, .flags = EVSPEC_OPEN_INHERIT | EVSPEC_OPEN_ON_EXEC);
	struct evspec_counters *counters = NULL;
	struct evspec_list *list = NULL;
	struct evspec_diag *diag = NULL;
	struct evspec_bpf *bpf = NULL;
	struct evspec_ctx *ctx = NULL;
	char message[8192];
	int status = 1;
	pid_t child;

	if (argc < 3) {
		fprintf(stderr, "usage: count_hits EVENTS COMMAND...\n");
		return 2;
	}
	if (evspec_ctx_new(NULL, &ctx, &diag) ||
	    evspec_resolve(ctx, argv[1], &resolve, &list, &diag) ||
	    evspec_bpf_load(list, &load, &bpf, &diag) ||
	    evspec_open(evspec_bpf_list(bpf), &open, &counters, &diag) ||
	    evspec_bpf_attach(bpf, &open, counters, &diag)) {
		evspec_diag_format(diag, 0, message, sizeof(message));
		fputs(message, stderr);
	} else if (posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ)) {
		fprintf(stderr, "cannot run %s\n", argv[2]);
	} else {
		waitpid(child, NULL, 0);
		print_results(bpf, counters);
		status = 0;
	}
	evspec_counters_close(counters);
	evspec_bpf_free(bpf);
	evspec_list_free(list);
	evspec_diag_free(diag);
	evspec_ctx_unref(ctx);
	return status;
}
