/* needs.h: what a filter's terms need of the event and of the kernel. */
#ifndef EVS_FILTER_NEEDS_H
#define EVS_FILTER_NEEDS_H

#include <evspec/filter.h>

struct evs_filter_kernel {
	bool has_btf;
	bool prepares_samples;	  /* fills in a sample before the program runs */
	bool clears_addr;	  /* the context's `addr` is 0 where a sample has no address */
	bool first_pid_namespace; /* is the caller's, so that the helper's pids are the sample's */
};

struct evs_filter_plan {
	bool typed;	      /* use the form of the program that reads the kernel's structs */
	bool prepared;	      /* and let it read the prepared sample */
	uint64_t sample_type; /* the fields of the filter's terms */
	uint64_t required;    /* those of them without which the program would read rubbish */
};

struct evs_filter_kernel evs_filter_running_kernel(const struct evspec_filter *filter);

/* Chooses the cheapest way to the values that a recorded sample would show, or refuses a term. */
int evs_filter_plan(const struct evspec_filter *filter, const struct evs_filter_kernel *kernel,
		    struct evs_filter_plan *plan, struct evspec_diag **diag);

#endif
