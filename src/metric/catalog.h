/* catalog.h: the definitions of metrics that a machine has: the vendor's, ours and the caller's. */
#ifndef EVS_CATALOG_H
#define EVS_CATALOG_H

#include "metric/formula.h"
#include "pmu/machine.h"

/* In the order in which they hide one another. */
enum evs_metric_origin { EVS_FROM_CALLER, EVS_FROM_VENDOR, EVS_BUILT_IN };

struct evs_definition {
	/* By evs_metric_string; "" where absent. With no formula, it describes a group. */
	const char *of[EVS_METRIC_STRINGS];
	enum evs_metric_origin origin;
	size_t order;
	bool is_hidden;		/* only other formulas of its origin can name it */
	bool is_selected;	/* the set has a metric of it */
	bool applies_scale;	/* its events count in units of their own scale */
	bool needs_whole_cores; /* its events count both threads of a core */

	/* For compiling. */
	struct evs_formula formula; /* with no operations until it is parsed */
	size_t compiled_for;
	uint32_t result;
	bool is_compiling;
};

struct evs_catalog {
	struct evs_machine *machine;
	struct evs_arena *arena;
	struct evspec_diag **diag;
	struct evs_definition *definitions; /* by name and then origin, once finished */
	size_t count;
};

/* Copies the definition but not its strings, and takes NULL for "". */
int evs_catalog_add(struct evs_catalog *catalog, struct evs_definition definition);
int evs_catalog_add_vendor(struct evs_catalog *catalog);
void evs_catalog_finish(struct evs_catalog *catalog);

/* The first definition of the name in any letter case, and the next one; or NULL. */
struct evs_definition *evs_catalog_find(const struct evs_catalog *catalog, const char *name);
struct evs_definition *evs_catalog_next(const struct evs_catalog *catalog,
					const struct evs_definition *definition);
/* Offers the names of metrics as suggestions for `word`. */
void evs_catalog_offer(const struct evs_catalog *catalog, const char *word,
		       struct evspec_diag **diag);

/* Whether users can ask for it as a metric. */
static inline bool evs_is_offered(const struct evs_definition *definition)
{
	return *definition->of[EVS_METRIC_FORMULA] && !definition->is_hidden &&
	       definition->origin != EVS_FROM_CALLER;
}

/* Splits "100%" into its two parts. */
const char *evs_definition_unit(const struct evs_definition *definition, double *scale);

/* Takes the next name off a list that is joined by ';', and gives its length; 0 at the end. */
size_t evs_groups_take(const char **list, const char **name);
bool evs_groups_have(const char *list, const char *name);

#endif
