/* steps.h: from a filter's tree to the steps that the program runs. */
#ifndef EVS_FILTER_STEPS_H
#define EVS_FILTER_STEPS_H

#include "filter/program.h"

#include <evspec/filter.h>

/* Fails only on a name that cannot be looked up. */
int evs_filter_compile(const struct evspec_filter *filter, struct evs_filter_program *program,
		       struct evspec_diag **diag);

#endif
