/* loaded.h: a filter that the kernel has accepted. */
#ifndef EVS_FILTER_LOADED_H
#define EVS_FILTER_LOADED_H

#include "filter/needs.h"

#include <evspec/bpf_filter.h>

struct evspec_bpf_filter {
	struct evs_filter_plan plan;
	struct bpf_object *object;
	int program_fd, counts_fd; /* the object's */
	int possible_cpus;
};

/* evspec_bpf_filter_load(), using no more of the running kernel than `kernel` admits to. */
int evs_filter_load(const struct evspec_filter *filter, const struct evs_filter_kernel *kernel,
		    struct evspec_bpf_filter **loaded, struct evspec_diag **diag);

#endif
