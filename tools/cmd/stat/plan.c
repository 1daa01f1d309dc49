/* plan.c: the metrics that stat shows, in their order, and the events that they add. */
#include "cmd/stat/plan.h"

#include "cmd/stat/trial.h"
#include "common/machine.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <string.h>

static bool is_same_tree(const struct evspec_metric *a, const struct evspec_metric *b)
{
	return a->level && b->level && !strcmp(a->modifiers, b->modifiers) &&
	       (!a->pmu || !b->pmu || !strcmp(a->pmu, b->pmu));
}

static size_t find_parent(const struct planned_metric *items, size_t count,
			  const struct evspec_metric *child)
{
	for (size_t i = 0; child->parent && i < count; i++)
		if (items[i].metric->level < child->level && is_same_tree(items[i].metric, child) &&
		    !strcmp(items[i].metric->name, child->parent))
			return i;
	return EVSPEC_NONE;
}

struct forest {
	struct planned_metric *items; /* one that has its place has no metric left */
	size_t *parents;
	size_t count;
};

static void add_subtree(struct metric_plan *plan, struct forest *forest, size_t root,
			unsigned int depth)
{
	size_t place = plan->count;

	APPEND(plan->items, plan->count) = forest->items[root];
	forest->items[root].metric = NULL;
	/* Only TopDown's metrics have a level, and relatives. */
	for (size_t i = 0; plan->items[place].metric->level && i < forest->count; i++)
		if (forest->parents[i] == root)
			add_subtree(plan, forest, i, depth + 1);
	plan->items[place].depth = depth;
	plan->items[place].shows_children = plan->count > place + 1;
}

/* Each metric of TopDown comes after its parent, and a core type's tree stays together. */
static void put_in_order(struct metric_plan *plan)
{
	struct forest forest = { plan->items, xcalloc(plan->count + 1, sizeof(size_t)),
				 plan->count };

	for (size_t i = 0; i < forest.count; i++)
		forest.parents[i] = find_parent(forest.items, forest.count, forest.items[i].metric);
	plan->items = NULL;
	plan->count = 0;
	for (size_t i = 0; i < forest.count; i++) {
		const struct evspec_metric *first = forest.items[i].metric;

		if (!first || forest.parents[i] != EVSPEC_NONE)
			continue;
		for (size_t j = i; j < (first->level ? forest.count : i + 1); j++)
			if (forest.items[j].metric && forest.parents[j] == EVSPEC_NONE &&
			    (j == i || is_same_tree(first, forest.items[j].metric)))
				add_subtree(plan, &forest, j, 0);
	}
	free(forest.items);
	free(forest.parents);
}

static void add_item(struct metric_plan *plan, size_t index)
{
	APPEND(plan->items, plan->count) =
		(struct planned_metric){ evspec_metrics_get(plan->set, index), index, 0, false };
}

static bool is_spec_at(const char *text, const char *spec)
{
	size_t length = strlen(spec);

	return !strncmp(text, spec, length) && (text[length] == ',' || text[length] == '}');
}

/* One group of all that the metrics of a core type need; NULL if one cannot be counted. */
static char *group_of_core(const struct evspec_metrics *set, const char *pmu)
{
	const struct evspec_metric *metric;
	char *group = xstrdup("{"), *longer;

	for (size_t i = 0; (metric = evspec_metrics_get(set, i)); i++) {
		if (!same_text(metric->pmu, pmu))
			continue;
		if (metric->problem) {
			free(group);
			return NULL;
		}
		for (size_t j = 0; j < metric->input_count; j++) {
			const char *spec = metric->inputs[j]->spec, *at = group;

			while ((at = strstr(at + 1, spec)) &&
			       !(strchr("{,", at[-1]) && is_spec_at(at, spec)))
				;
			if (at || metric->inputs[j]->for_threshold)
				continue;
			longer = xasprintf("%s%s,", group, spec);
			free(group);
			group = longer;
		}
	}
	longer = group[1] ? xasprintf("%.*s}", (int)strlen(group) - 1, group) : NULL;
	free(group);
	return longer;
}

/* Takes level 1 for each core type on which it fits. Returns whether that is all of them. */
static bool take_what_fits(struct metric_plan *plan, struct selection *selection,
			   const struct evspec_metric_opts *opts)
{
	const struct evspec_metric *metric, *other;
	bool all_fit = true;

	if (evspec_metrics_plan(selection_ctx(selection), "TopdownL1", opts, &plan->set, NULL))
		return true;
	for (size_t i = 0; (metric = evspec_metrics_get(plan->set, i)); i++) {
		size_t first = 0;

		while (!same_text(evspec_metrics_get(plan->set, first)->pmu, metric->pmu))
			first++;
		if (first < i)
			continue;

		char *group = group_of_core(plan->set, metric->pmu);

		if (!group || !runs_beside_selection(selection, group)) {
			free(group);
			all_fit = false;
			continue;
		}
		APPEND(plan->specs, plan->own_spec_count) = group;
		for (size_t j = i; (other = evspec_metrics_get(plan->set, j)); j++)
			if (same_text(other->pmu, metric->pmu))
				add_item(plan, j);
	}
	return all_fit;
}

static bool has_core_pmu(struct evspec_ctx *ctx)
{
	struct evspec_list *list = NULL;
	bool has = !evspec_resolve(ctx, "cycles", NULL, &list, NULL) &&
		   evspec_event_pmu(evspec_list_get(list, 0));

	evspec_list_free(list);
	return has;
}

/* The vendor's formulas are the better ones, but the built-in ones need fewer counters. */
static void plan_plain_topdown(struct metric_plan *plan, struct selection *selection,
			       struct evspec_metric_opts *opts)
{
	struct metric_plan vendor = { 0 }, builtin = { 0 };

	if (!has_core_pmu(selection_ctx(selection)))
		return;
	opts->flags |= EVSPEC_METRIC_NO_TRIAL | EVSPEC_METRIC_NO_THRESHOLD;
	if (!take_what_fits(&vendor, selection, opts)) {
		opts->flags |= EVSPEC_METRIC_BUILTIN_ONLY;
		take_what_fits(&builtin, selection, opts);
	}

	bool takes_builtin = builtin.own_spec_count > vendor.own_spec_count;

	*plan = takes_builtin ? builtin : vendor;
	plan_clear(takes_builtin ? &vendor : &builtin);
	for (size_t i = 0; i < plan->own_spec_count; i++)
		selection_add(selection, plan->specs[i]);
}

/* NULL if there are only formulas. */
static char *join_names(const struct stat_settings *settings)
{
	size_t count = settings->topdown_level + settings->metric_name_count;
	char *names = NULL;
	size_t length;
	FILE *text = count ? allocated(open_memstream(&names, &length)) : NULL;

	for (size_t i = 0; i < count; i++) {
		fputs(i ? "," : "", text);
		if (i < settings->topdown_level)
			fprintf(text, "TopdownL%zu", i + 1);
		else
			fputs(settings->metric_names[i - settings->topdown_level], text);
	}
	return count ? allocated(fclose(text) ? NULL : names) : NULL;
}

static bool lacks_tracefs(const struct evspec_metrics *set)
{
	const struct evspec_metric *metric;

	for (size_t i = 0; (metric = evspec_metrics_get(set, i)); i++)
		if (metric->problem && evspec_diag_code(metric->problem) == EVSPEC_E_NO_TRACEFS)
			return true;
	return false;
}

static int plan_with_tracefs(struct evspec_ctx *ctx, const char *names,
			     const struct evspec_metric_opts *opts, struct evspec_metrics **set,
			     struct evspec_diag **diag)
{
	int error = evspec_metrics_plan(ctx, names, opts, set, diag);

	if (error ? !machine_mount_tracefs(ctx, diag) : !lacks_tracefs(*set))
		return error;
	if (!error) {
		evspec_metrics_free(*set);
		*set = NULL;
		machine_try_tracefs(ctx);
	}
	return evspec_metrics_plan(ctx, names, opts, set, diag);
}

/* As with events, a command is not run for nothing. */
static int refuse_if_hopeless(const struct metric_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		if (!plan->items[i].metric->problem)
			return 0;
	for (size_t i = 0; i < plan->count; i++) {
		const struct evspec_metric *metric = plan->items[i].metric;
		const char *cure = evspec_diag_hint(metric->problem);

		fail("cannot count %s: %s", metric->name, evspec_diag_message(metric->problem));
		if (cure && i + 1 == plan->count)
			hint("%s", cure);
	}
	return EXIT_FAILURE;
}

/* The two options are easy to mix up. */
static int fail_to_plan(const struct stat_settings *settings, struct evspec_diag *diag)
{
	int status = fail_with_diag(diag);

	for (size_t i = 0; i < settings->metric_name_count; i++) {
		if (strchr(settings->metric_names[i], '=')) {
			hint("-M takes names; a formula goes after --metric");
			return status;
		}
	}
	for (size_t i = 0; i < settings->formula_count; i++) {
		if (!strchr(settings->formulas[i], '=')) {
			hint("--metric takes a formula; the name of a metric goes after -M");
			return status;
		}
	}
	return status;
}

static int plan_asked(struct metric_plan *plan, const struct stat_settings *settings,
		      struct selection *selection, struct evspec_metric_opts *opts)
{
	struct evspec_list *events = NULL;
	struct evspec_diag *diag;
	const char *spec;

	if (!selection_is_empty(selection) && selection_resolve(selection, NULL, &events, &diag))
		return fail_with_diag(diag);
	opts->flags |= settings->metric_flags;
	opts->formulas = settings->formulas;
	opts->formula_count = settings->formula_count;
	opts->events = events;
	opts->symbols = selection_resolve_opts(selection).symbols;
	opts->pid = selection_resolve_opts(selection).pid;
	if (!settings->metric_name_count)
		opts->flags |= EVSPEC_METRIC_NO_THRESHOLD;

	char *names = join_names(settings);
	int error = plan_with_tracefs(selection_ctx(selection), names, opts, &plan->set, &diag);

	free(names);
	evspec_list_free(events);
	if (error)
		return fail_to_plan(settings, diag);
	for (size_t i = 0; evspec_metrics_get(plan->set, i); i++)
		add_item(plan, i);
	for (size_t i = 0; (spec = evspec_metrics_spec(plan->set, i)); i++)
		selection_add(selection, spec);
	if (!selection_is_empty(selection))
		return 0;
	selection_add(selection, "duration_time");
	plan->has_filler = true;
	return refuse_if_hopeless(plan);
}

int plan_metrics(struct metric_plan *plan, const struct stat_settings *settings,
		 const struct target *target, struct selection *selection, bool is_plain)
{
	EVSPEC_OPTS(evspec_metric_opts, opts, .cpus = target_cpus(target),
		    .flags = target_is_system_wide(target) ? EVSPEC_METRIC_SYSTEM_WIDE : 0);
	size_t first_spec = selection_spec_count(selection);
	int status = selection_open_machine(selection);

	if (!status && is_plain)
		plan_plain_topdown(plan, selection, &opts);
	else if (!status && stat_wants_metrics(settings))
		status = plan_asked(plan, settings, selection, &opts);
	plan->first_spec = first_spec;
	plan->spec_count = selection_spec_count(selection);
	put_in_order(plan);
	return status;
}

int plan_bind(struct metric_plan *plan, const struct evspec_list *list)
{
	struct evspec_diag *diag;

	if (!plan->count || plan->specs || !evspec_metrics_bind(plan->set, list, &diag))
		return 0;
	return fail_with_diag(diag);
}

void plan_clear(struct metric_plan *plan)
{
	for (size_t i = 0; i < plan->own_spec_count; i++)
		free(plan->specs[i]);
	free(plan->specs);
	free(plan->items);
	evspec_metrics_free(plan->set);
	*plan = (struct metric_plan){ 0 };
}

static bool is_repeat_of(const struct metric_plan *plan, const struct evspec_event *event,
			 const struct evspec_event *bound)
{
	return evspec_event_source(event) % plan->spec_count ==
		       evspec_event_source(bound) % plan->spec_count &&
	       evspec_event_span(event).start == evspec_event_span(bound).start &&
	       !strcmp(evspec_event_name(event), evspec_event_name(bound)) &&
	       same_text(evspec_event_pmu(event), evspec_event_pmu(bound));
}

static bool is_written_for(const struct metric_plan *plan, const struct evspec_event *event,
			   const struct evspec_metric_input *input)
{
	return evspec_event_source(event) % plan->spec_count >= plan->first_spec &&
	       !(evspec_event_flags(event) & EVSPEC_FLAG_ADDED) && !input->problem &&
	       is_spec_at(evspec_event_text(event) + evspec_event_span(event).start, input->spec);
}

size_t plan_event_of(const struct metric_plan *plan, const struct evspec_list *list,
		     const struct evspec_metric_input *input, size_t repeat)
{
	const struct evspec_event *event, *bound = evspec_list_get(list, input->event);

	if (!plan->specs && (!bound || evspec_event_source(bound) / plan->spec_count == repeat))
		return input->event;
	for (size_t i = 0; (event = evspec_list_get(list, i)); i++)
		if (evspec_event_source(event) / plan->spec_count == repeat &&
		    (bound ? is_repeat_of(plan, event, bound) : is_written_for(plan, event, input)))
			return evspec_event_first_part(event);
	return EVSPEC_NONE;
}
