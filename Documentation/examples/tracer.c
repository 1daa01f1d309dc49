/* A tracer with a libbpf program of its own, which samples on whatever event its user names.
 *
 *	clang -target bpf -O2 -g -I/usr/include/$(cc -print-multiarch) -c tracer.bpf.c
 *	cc -D_GNU_SOURCE -o tracer tracer.c $(pkg-config --cflags --libs libevspec libbpf)
 *	./tracer tracer.bpf.o 'page-faults/period=10/' make
 */
#include <bpf/libbpf.h>
#include <evspec/evspec.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The user's /period=N/ or /freq=N/ wins over our default. */
static int sample_by_default(size_t event, struct perf_event_attr *attr, void *user)
{
	(void)event, (void)user;
	if (!attr->sample_period) {
		attr->freq = 1;
		attr->sample_freq = 99;
	}
	return 0;
}

/* One string can give many events, and each has a descriptor for each task or CPU. */
static int attach(const struct evspec_counters *counters, const struct bpf_program *program)
{
	const struct evspec_list *list = evspec_counters_list(counters);
	const struct evspec_descriptor *each;

	for (size_t event = 0; event < evspec_list_count(list); event++) {
		for (size_t i = 0; (each = evspec_counters_descriptor(counters, event, i)); i++) {
			if (ioctl(each->fd, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(program))) {
				perror(evspec_event_name(evspec_list_get(list, event)));
				return 1;
			}
		}
	}
	return 0;
}

static int trace(const struct evspec_counters *counters, const struct bpf_object *object,
		 char **command)
{
	const struct bpf_map *samples = bpf_object__find_map_by_name(object, "samples");
	char name[16], *last = NULL;
	unsigned long long count;
	pid_t child;

	if (attach(counters, bpf_object__find_program_by_name(object, "on_sample")))
		return 1;
	if (posix_spawnp(&child, command[0], NULL, NULL, command, environ)) {
		fprintf(stderr, "cannot run %s\n", command[0]);
		return 127;
	}
	waitpid(child, NULL, 0);
	for (; !bpf_map__get_next_key(samples, last, name, sizeof(name)); last = name)
		if (!bpf_map__lookup_elem(samples, name, sizeof(name), &count, sizeof(count), 0))
			printf("%llu %s\n", count, name);
	return 0;
}

int main(int argc, char **argv)
{
	/* The events wait in this process, and start in a child when it calls exec. */
	EVSPEC_OPTS(evspec_open_opts, opts, .flags = EVSPEC_OPEN_INHERIT | EVSPEC_OPEN_ON_EXEC,
		    .configure = sample_by_default);
	struct evspec_counters *counters = NULL;
	struct evspec_list *list = NULL;
	struct evspec_diag *diag = NULL;
	struct evspec_ctx *ctx = NULL;
	struct bpf_object *object = NULL;
	char message[1024];
	int status = 1;

	if (argc < 4) {
		fprintf(stderr, "usage: tracer OBJECT EVENTS COMMAND...\n");
		return 2;
	}
	if (evspec_ctx_new(NULL, &ctx, &diag) || evspec_resolve(ctx, argv[2], NULL, &list, &diag) ||
	    evspec_open(list, &opts, &counters, &diag)) {
		evspec_diag_format(diag, 0, message, sizeof(message));
		fputs(message, stderr);
	} else if ((object = bpf_object__open(argv[1])) && !bpf_object__load(object)) {
		status = trace(counters, object, argv + 3);
	}
	bpf_object__close(object);
	evspec_counters_close(counters);
	evspec_list_free(list);
	evspec_diag_free(diag);
	evspec_ctx_unref(ctx);
	return status;
}
