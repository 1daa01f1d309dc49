/* context.h: a context is a machine with a count of its users. */
#ifndef EVS_CONTEXT_H
#define EVS_CONTEXT_H

#include "pmu/machine.h"

#include <evspec/resolve.h>

struct evspec_ctx {
	atomic_size_t references;
	struct evs_machine machine;
};

#endif
