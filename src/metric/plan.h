/* plan.h: a set of metrics, and the steps that make it: select.c finds the definitions that were
 * asked for, compile.c makes a program of each, events.c gives their names a meaning, and
 * groups.c decides what is counted together. */
#ifndef EVS_METRIC_PLAN_H
#define EVS_METRIC_PLAN_H

#include "metric/catalog.h"
#include "metric/literals.h"
#include "metric/trie.h"

#include <time.h>

#define EVS_REASON_BYTES 256

/* One count of a list that is still to be resolved. */
struct evs_metric_place {
	const struct evs_metric_event *event;
	size_t source, start;	/* among the plan's specs, or with a `name` among the caller's */
	const char *name, *pmu; /* of the caller's event, since one span can give many */
	size_t index;		/* in the bound list */
};

/* What an event string, or a name of the caller's, stands for. */
struct evs_metric_event {
	const char *spec;
	const struct evspec_diag *problem;
	const char *key;		/* equal for events that count the same */
	struct evs_metric_event *same;	/* once it is an input: the first input with this key */
	struct evs_metric_place *place; /* only if the caller has named it */
	struct evs_metric_place *alone; /* where it is counted outside the plan's groups */
	const char *family;		/* of the PMUs whose counters it takes, or NULL */
	const char *core;		/* a core PMU that it is on, or NULL */
	size_t counts, parts, core_parts;
	size_t first_group; /* 1 + the index of the first that holds it, or 0 */
	enum evspec_kind kind;
	uint64_t flags, config;
	double scale;
	bool names_pmu;
	bool is_topdown; /* `slots`, or a share of it: it takes no general counter */
};

struct evs_metric_input {
	struct evspec_metric_input shown;
	struct evs_metric_event *event;
	struct evs_metric_place *place; /* NULL: it is not counted */
	bool applies_scale;

	/* Of the last computation. */
	enum evspec_metric_status status;
	struct evspec_metric_count count;
};

struct evs_metric {
	struct evspec_metric shown;
	struct evs_definition *definition;
	const char *pmu; /* what a bare event means, or NULL */
	int copy;	 /* what '?' stands for, or -1 */
	bool is_ungrouped;
	double scale;
	struct evs_op *ops;
	uint32_t op_count, value, threshold;
	struct evs_metric_input **inputs;
	char reason[EVS_REASON_BYTES];
};

#define EVS_NO_OP UINT32_MAX

/* What one operation gave. */
struct evs_outcome {
	double value, coverage;
	uint32_t cause; /* the operation at which the value went missing */
};

struct evspec_metrics {
	struct evs_arena arena;
	struct evspec_ctx *ctx;
	struct evs_metric **metrics;
	size_t count;
	struct evs_names specs;
	struct evs_metric_place **places;
	size_t place_count;
	struct evs_kept_diag {
		struct evs_kept_diag *next;
		struct evspec_diag *diag;
	} * diags;
	struct evs_outcome *outcomes; /* enough for the longest program */

	/* Only after evspec_metrics_start(). */
	bool is_started;
	struct evspec_list *list;
	struct evspec_counters *counters;
	struct timespec started, collected;
};

struct evs_planner {
	struct evspec_metrics *set;
	struct evs_arena *arena; /* the set's */
	struct evs_machine *machine;
	struct evspec_metric_opts opts;
	struct evspec_diag **diag; /* never NULL */
	struct evs_catalog catalog;
	struct evs_trie *formulas;		  /* the caller's, by name */
	struct evs_trie *events, *callers_events; /* by spec */
	struct evs_trie *inputs;		  /* events, by key */
	size_t event_count;
	size_t compilations, op_count;
	struct evs_known_literal {
		bool is_read;
		double value;
		const struct evspec_diag *problem;
	} literals[EVS_LITERAL_COUNT];
};

/* Makes the diagnostic of `error` a problem that the set owns, and returns 0; but returns an error
 * that is about this process or a limit, and no fault of one metric. */
int evs_plan_keep(struct evs_planner *p, int error, const struct evspec_diag **problem);
/* Reads a literal once for a plan. Where the machine does not say, it has a problem. */
int evs_plan_literal(struct evs_planner *p, enum evs_literal literal, const char *core,
		     const struct evs_known_literal **known);
int evs_plan_add_place(struct evs_planner *p, struct evs_metric_place place,
		       struct evs_metric_place **added);
bool evs_plan_is_hybrid_core(const struct evs_planner *p, const char *pmu);

int evs_plan_select(struct evs_planner *p, const char *names);

/* Sets *needs_core, for a metric with no PMU, if it is right only on one core type at a time. */
int evs_plan_compile(struct evs_planner *p, struct evs_metric *metric, bool *needs_core);

/* A name in a formula, and what decides its meaning. */
struct evs_event_query {
	const char *name, *modifiers, *pmu;
	enum evs_metric_origin origin;
};

struct evs_event_answer {
	struct evs_metric_event *event;
	const struct evspec_diag *problem;
	bool needs_core;
};

int evs_plan_event(struct evs_planner *p, const struct evs_event_query *query,
		   struct evs_event_answer *answer);
/* What events have in common that count the same; NULL with no memory, "" if that cannot be told.
 */
const char *evs_event_key(struct evs_arena *arena, const struct evspec_event *first, size_t parts);
/* The input that counts what has this key, or NULL. */
struct evs_metric_event *evs_plan_find_key(struct evs_planner *p, const char *key);
/* Sets the event's `same`. */
int evs_plan_make_input(struct evs_planner *p, struct evs_metric_event *event);
int evs_plan_add_callers_place(struct evs_planner *p, const struct evspec_event *callers,
			       const struct evs_metric_event *event,
			       struct evs_metric_place **place);

int evs_plan_groups(struct evs_planner *p);

enum evs_trial { EVS_TRIAL_UNKNOWN, EVS_TRIAL_RUNS, EVS_TRIAL_FAILS };

/* Finds out whether events, joined by commas, run as one group on the running machine. */
int evs_try_group(struct evspec_ctx *ctx, const char *members, bool has_watchdog,
		  enum evs_trial *trial, struct evspec_diag **diag);

#endif
