/* metrics.c: make, bind, start and free a set of metrics. */
#include "base/diag.h"
#include "metric/plan.h"
#include "pmu/context.h"
#include "util/util.h"

#include <stdlib.h>

#define KNOWN_FLAGS (2 * EVSPEC_METRIC_ANY_NAME - 1)
#define ALL_FALLBACKS                                                                              \
	(EVSPEC_FALLBACK_PRECISION | EVSPEC_FALLBACK_USER_ONLY | EVSPEC_FALLBACK_WEAK |            \
	 EVSPEC_FALLBACK_GUEST | EVSPEC_FALLBACK_SYSTEM_WIDE)

static int bad_argument(struct evspec_diag **diag, const char *message)
{
	return evspec_diag_new(diag, EVSPEC_E_BAD_ARGUMENT, NULL, EVS_NO_SPAN, "%s", message);
}

static int fill_set(struct evs_planner *p, const char *names)
{
	struct evspec_metrics *set = p->set;
	size_t longest = 1;
	int error = evs_plan_select(p, names);

	error = error ? error : evs_plan_groups(p);
	if (error)
		return error;
	for (size_t i = 0; i < set->count; i++)
		if (set->metrics[i]->op_count > longest)
			longest = set->metrics[i]->op_count;
	set->outcomes = EVS_NEW_ARRAY(p->arena, struct evs_outcome, longest);
	return set->outcomes ? 0 : evs_no_memory(p->diag);
}

int evspec_metrics_plan(struct evspec_ctx *ctx, const char *names,
			const struct evspec_metric_opts *opts, struct evspec_metrics **metrics,
			struct evspec_diag **diag)
{
	struct evspec_diag *made = NULL;
	struct evs_planner p = { .diag = &made };
	int error = evs_opts_copy(&p.opts, sizeof(p.opts), opts, diag);

	if (error)
		return error;
	if (!ctx || p.opts.flags & ~(uint64_t)KNOWN_FLAGS)
		return bad_argument(diag, ctx ? "an unknown flag is set" : "the context is NULL");
	p.set = calloc(1, sizeof(*p.set));
	if (!p.set)
		return evs_no_memory(diag);
	p.set->ctx = evspec_ctx_ref(ctx);
	p.arena = &p.set->arena;
	p.machine = &ctx->machine;
	p.catalog = (struct evs_catalog){ p.machine, p.arena, p.diag, NULL, 0 };
	error = fill_set(&p, names);
	if (!error) {
		*metrics = p.set;
		return 0;
	}
	evspec_metrics_free(p.set);
	return evs_diag_pass(diag, made, error);
}

void evspec_metrics_free(struct evspec_metrics *metrics)
{
	if (!metrics)
		return;
	evspec_counters_close(metrics->counters);
	evspec_list_free(metrics->list);
	for (struct evs_kept_diag *kept = metrics->diags; kept; kept = kept->next)
		evspec_diag_free(kept->diag);
	evs_arena_release(&metrics->arena);
	evspec_ctx_unref(metrics->ctx);
	free(metrics);
}

const struct evspec_metric *evspec_metrics_get(const struct evspec_metrics *metrics, size_t i)
{
	return i < metrics->count ? &metrics->metrics[i]->shown : NULL;
}

const char *evspec_metrics_spec(const struct evspec_metrics *metrics, size_t i)
{
	return i < metrics->specs.count ? metrics->specs.names[i] : NULL;
}

const struct evspec_counters *evspec_metrics_counters(const struct evspec_metrics *metrics)
{
	return metrics->counters;
}

/* The caller's places come first, as its specs do. */
static int compare_places(const void *first, const void *second)
{
	const struct evs_metric_place *a = *(struct evs_metric_place *const *)first;
	const struct evs_metric_place *b = *(struct evs_metric_place *const *)second;

	if (!a->name != !b->name)
		return a->name ? -1 : 1;
	if (a->source != b->source)
		return a->source < b->source ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

/* The first of the sorted places that does not come before `sought`. */
static struct evs_metric_place **first_from(const struct evspec_metrics *metrics,
					    const struct evs_metric_place *sought)
{
	size_t low = 0, high = metrics->place_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_places(&metrics->places[middle], &sought) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return &metrics->places[low];
}

/* Binds the places that are like `sought`, and still free. */
static void bind_event(const struct evspec_metrics *metrics, const struct evspec_event *event,
		       const struct evs_metric_place *sought)
{
	for (struct evs_metric_place **at = first_from(metrics, sought);
	     at < metrics->places + metrics->place_count && !compare_places(at, &sought); at++)
		if ((*at)->index == EVSPEC_NONE &&
		    (!sought->name ||
		     (!strcmp((*at)->name, sought->name) && !strcmp((*at)->pmu, sought->pmu))))
			(*at)->index = evspec_event_first_part(event);
}

/* `base` is the source of the plan's first spec. */
static void bind_places(const struct evspec_metrics *metrics, const struct evspec_list *list,
			size_t base)
{
	const struct evspec_event *event;
	size_t checked = EVSPEC_NONE;
	bool is_planned = false;

	qsort(metrics->places, metrics->place_count, sizeof(void *), compare_places);
	for (size_t i = 0; i < metrics->place_count; i++)
		metrics->places[i]->index = EVSPEC_NONE;
	for (size_t i = 0; (event = evspec_list_get(list, i)); i++) {
		struct evs_metric_place sought = { .source = evspec_event_source(event),
						   .start = evspec_event_span(event).start,
						   .name = evspec_event_name(event),
						   .pmu = evspec_event_pmu(event) ?: "" };

		bind_event(metrics, event, &sought);
		/* One spec may hold thousands of events. */
		if (sought.source != checked)
			is_planned = sought.source - base < metrics->specs.count &&
				     !strcmp(evspec_event_text(event),
					     metrics->specs.names[sought.source - base]);
		checked = sought.source;
		sought.source -= base;
		sought.name = NULL;
		if (is_planned && !(evspec_event_flags(event) & EVSPEC_FLAG_ADDED))
			bind_event(metrics, event, &sought);
	}
}

int evspec_metrics_bind(struct evspec_metrics *metrics, const struct evspec_list *list,
			struct evspec_diag **diag)
{
	const struct evspec_event *event;
	size_t sources = 0;

	if (!list)
		return bad_argument(diag, "the list is NULL");
	for (size_t i = 0; (event = evspec_list_get(list, i)); i++)
		if (evspec_event_source(event) >= sources)
			sources = evspec_event_source(event) + 1;
	if (metrics->place_count)
		bind_places(metrics, list, sources - metrics->specs.count);
	for (size_t i = 0; i < metrics->place_count; i++) {
		const struct evs_metric_place *place = metrics->places[i];

		if (place->index == EVSPEC_NONE)
			return evspec_diag_new(
				diag, EVSPEC_E_BAD_ARGUMENT, NULL, EVS_NO_SPAN,
				"the list does not hold '%s' where the metrics planned it",
				place->event->spec);
	}
	for (size_t i = 0; i < metrics->count; i++) {
		for (size_t j = 0; j < metrics->metrics[i]->shown.input_count; j++) {
			struct evs_metric_input *input = metrics->metrics[i]->inputs[j];

			if (input->place && !input->shown.problem)
				input->shown.event = input->place->index;
		}
	}
	return 0;
}

static int open_and_enable(struct evspec_metrics *set, const struct evspec_metric_opts *planned,
			   struct evspec_open_opts *opts, struct evspec_diag **diag)
{
	EVSPEC_OPTS(evspec_resolve_opts, how, .symbols = planned->symbols, .pid = planned->pid);
	int error = evspec_resolve_all(set->ctx, set->specs.names, set->specs.count, &how,
				       &set->list, diag);

	opts->size = sizeof(*opts);
	opts->flags |= EVSPEC_OPEN_PARTIAL;
	opts->fallbacks |= ALL_FALLBACKS;
	error = error ? error : evspec_metrics_bind(set, set->list, diag);
	error = error ? error : evspec_open(set->list, opts, &set->counters, diag);
	if (error || opts->flags & EVSPEC_OPEN_ON_EXEC)
		return error;
	error = evspec_counters_enable(set->counters);
	if (error)
		evspec_diag_new(diag, EVSPEC_E_KERNEL_REFUSED, NULL, EVS_NO_SPAN,
				"cannot start the events: %s", evs_errno_text(error));
	return error;
}

int evspec_metrics_start(const char *names, const struct evspec_metric_opts *opts,
			 const struct evspec_open_opts *open_opts, struct evspec_metrics **metrics,
			 struct evspec_diag **diag)
{
	struct evspec_metric_opts ours;
	struct evspec_open_opts how;
	struct evspec_metrics *set = NULL;
	struct evspec_ctx *ctx = NULL;
	int error = evs_opts_copy(&ours, sizeof(ours), opts, diag);

	error = error ? error : evs_opts_copy(&how, sizeof(how), open_opts, diag);
	if (error)
		return error;
	if (ours.events)
		return bad_argument(diag, "only a plan can take the caller's events");
	ours.size = sizeof(ours);
	ours.flags |= how.flags & EVSPEC_OPEN_SYSTEM_WIDE ? EVSPEC_METRIC_SYSTEM_WIDE : 0;
	ours.cpus = ours.cpus ?: how.cpus;
	error = evspec_ctx_new(NULL, &ctx, diag);
	error = error ? error : evspec_metrics_plan(ctx, names, &ours, &set, diag);
	evspec_ctx_unref(ctx);
	if (!set)
		return error;
	error = set->specs.count ? open_and_enable(set, &ours, &how, diag) : 0;
	if (error) {
		evspec_metrics_free(set);
		return error;
	}
	clock_gettime(CLOCK_MONOTONIC, &set->started);
	set->collected = set->started;
	set->is_started = true;
	*metrics = set;
	return 0;
}
