/* intel_pt.h: the one PMU whose events do not start from zero. */
#ifndef EVS_INTEL_PT_H
#define EVS_INTEL_PT_H

#include "pmu/pmu.h"

/* Makes the PMU's `defaults` valid: a term list, which is empty on any other PMU. */
int evs_pmu_need_defaults(struct evs_pmu *pmu, struct evspec_diag **diag);

#endif
