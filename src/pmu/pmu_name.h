/* pmu_name.h: which PMUs a name means. "uncore_" is ignored on both sides. */
#ifndef EVS_PMU_NAME_H
#define EVS_PMU_NAME_H

#include "pmu/pmu.h"

const char *evs_without_uncore(const char *name);

/* The PMU of exactly this name, or NULL; needs the machine's PMUs. */
struct evs_pmu *evs_pmu_named(const struct evs_machine *machine, const char *name);

struct evs_pmu_query {
	const char *plain;
	bool is_pattern;
	bool has_parts; /* HiSilicon's "a,b" stands for "a1_b0" */
};

struct evs_pmu_query evs_pmu_query(const char *text);
/* Whether the query is the PMU's name or its second name: as it stands, as a pattern, or without
 * the box number. */
int evs_pmu_matches(struct evs_pmu *pmu, const struct evs_pmu_query *query, bool *matches,
		    struct evspec_diag **diag);

/* The name without its box number; NULL when memory runs out. */
const char *evs_pmu_family(struct evs_arena *arena, const char *name);

#endif
