/* groups.c: decide where each input is counted, and write the specs.
 *
 * The events that a metric has on one PMU family form a group, the largest first. It is shared with
 * a group that holds them already, or that still runs with them added. Everything else takes the
 * event from wherever it is counted, or else counts it alone, once. */
#include "base/diag.h"
#include "metric/plan.h"
#include "system/siblings.h"
#include "util/ascii.h"
#include "util/buffer.h"

#include <stdlib.h>

struct group {
	struct evs_metric_place **places;
	size_t count;
	bool is_callers;
	bool runs; /* it was tried, and need not be weak */
};

/* The different events that one metric's value needs on one PMU family. */
struct need {
	struct evs_metric *metric;
	struct evs_metric_event **events;
	size_t count, order;
	bool wants_group;
};

struct grouping {
	struct evs_planner *p;
	struct evs_arena scratch;
	struct group *groups;
	size_t group_count;
	struct need *needs;
	size_t need_count;
	struct group alone;
	bool has_watchdog, may_try;
};

static struct evs_metric_place *place_in(const struct group *group,
					 const struct evs_metric_event *event)
{
	for (size_t i = 0; i < group->count; i++)
		if (group->places[i]->event == event)
			return group->places[i];
	return NULL;
}

static size_t count_shared(const struct group *group, const struct need *need)
{
	size_t shared = 0;

	for (size_t i = 0; i < need->count; i++)
		shared += place_in(group, need->events[i]) != NULL;
	return shared;
}

static int add_group(struct grouping *g, struct group group)
{
	g->groups = evs_arena_grow(&g->scratch, g->groups, g->group_count, sizeof(group));
	if (!g->groups)
		return evs_no_memory(g->p->diag);
	g->groups[g->group_count++] = group;
	return 0;
}

/* `callers` is the caller's event that counts it, or NULL for a new place. */
static int add_member(struct grouping *g, struct group *group, struct evs_metric_event *event,
		      const struct evspec_event *callers)
{
	group->places = evs_arena_grow(&g->scratch, group->places, group->count, sizeof(void *));
	if (!group->places)
		return evs_no_memory(g->p->diag);

	struct evs_metric_place **place = &group->places[group->count++];
	size_t number = group == &g->alone ? 0 : (size_t)(group - g->groups) + 1;

	if (number && (!event->first_group || number < event->first_group))
		event->first_group = number;
	return callers ? evs_plan_add_callers_place(g->p, callers, event, place)
		       : evs_plan_add_place(g->p, (struct evs_metric_place){ .event = event },
					    place);
}

static int add_callers_groups(struct grouping *g, const struct evspec_list *list)
{
	size_t count = evspec_list_count(list), leader = EVSPEC_NONE;
	size_t *parts = EVS_NEW_ARRAY(&g->scratch, size_t, count + 1);
	int error = parts ? 0 : evs_no_memory(g->p->diag);

	for (size_t i = 0; !error && i < count; i++)
		parts[evspec_event_first_part(evspec_list_get(list, i))]++;
	for (size_t i = 0; !error && i < count; i++) {
		const struct evspec_event *callers = evspec_list_get(list, i);
		const char *key = parts[i] ? evs_event_key(&g->scratch, callers, parts[i]) : "";
		struct evs_metric_event *event = key ? evs_plan_find_key(g->p, key) : NULL;

		error = key ? 0 : evs_no_memory(g->p->diag);
		if (!event)
			continue;
		if (leader != evspec_event_leader(callers))
			error = add_group(g, (struct group){ .is_callers = true });
		leader = evspec_event_leader(callers);
		error = error ? error
			      : add_member(g, &g->groups[g->group_count - 1], event, callers);
	}
	return error;
}

static int may_group(struct grouping *g, const struct evs_metric *metric, bool *may)
{
	const char *constraint = metric->definition->of[EVS_METRIC_CONSTRAINT];
	const struct evs_known_literal *smt;
	uint64_t flags = g->p->opts.flags;
	int error = 0;

	if (!*constraint) {
		*may = true;
	} else if (!evs_casecmp(constraint, "NO_GROUP_EVENTS_SMT")) {
		error = evs_plan_literal(g->p, EVS_LITERAL_SMT_ON, NULL, &smt);
		*may = smt->value == 0;
	} else if (!evs_casecmp(constraint, "NO_THRESHOLD_AND_NMI")) {
		*may = !g->has_watchdog || flags & EVSPEC_METRIC_NO_THRESHOLD;
	} else {
		/* Events that are not grouped always run, so an unknown constraint forbids it. */
		*may = !g->has_watchdog && (!evs_casecmp(constraint, "NO_GROUP_EVENTS_NMI") ||
					    !evs_casecmp(constraint, "NO_NMI_WATCHDOG"));
	}
	*may &= !metric->is_ungrouped && !(flags & EVSPEC_METRIC_NO_GROUP);
	return error;
}

static int add_to_need(struct grouping *g, struct need *need, struct evs_metric_event *event)
{
	for (size_t i = 0; i < need->count; i++)
		if (need->events[i] == event)
			return 0;
	need->events = evs_arena_grow(&g->scratch, need->events, need->count, sizeof(void *));
	if (!need->events)
		return evs_no_memory(g->p->diag);
	need->events[need->count++] = event;
	return 0;
}

static int add_needs(struct grouping *g, struct evs_metric *metric)
{
	size_t first = g->need_count;
	bool may;
	int error = may_group(g, metric, &may);

	for (size_t i = 0; !error && i < metric->shown.input_count; i++) {
		const struct evs_metric_input *input = metric->inputs[i];
		struct evs_metric_event *event = input->event;
		size_t n = first;

		if (input->place || input->shown.for_threshold || !event->family)
			continue;
		while (n < g->need_count &&
		       strcmp(g->needs[n].events[0]->family, event->family) != 0)
			n++;
		if (n == g->need_count) {
			g->needs = evs_arena_grow(&g->scratch, g->needs, n, sizeof(struct need));
			if (!g->needs)
				return evs_no_memory(g->p->diag);
			g->needs[g->need_count++] = (struct need){ .metric = metric, .order = n };
		}
		error = add_to_need(g, &g->needs[n], event);
		/* Resolving puts all topdown events that stand alone into one group. */
		g->needs[n].wants_group |= may && !event->is_topdown;
	}
	return error;
}

static int compare_needs(const void *first, const void *second)
{
	const struct need *a = first, *b = second;

	if (a->wants_group != b->wants_group)
		return b->wants_group - a->wants_group;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

static int try_together(struct grouping *g, const struct group *group, const struct need *need,
			enum evs_trial *trial)
{
	struct evs_buffer members = { 0 };

	*trial = EVS_TRIAL_UNKNOWN;
	if (!g->may_try || !need->events[0]->core_parts)
		return 0;
	for (size_t i = 0; i < group->count; i++)
		evs_buffer_join(&members, ",", group->places[i]->event->spec);
	for (size_t i = 0; i < need->count; i++)
		if (!place_in(group, need->events[i]))
			evs_buffer_join(&members, ",", need->events[i]->spec);

	int error = members.failed ? evs_no_memory(g->p->diag)
				   : evs_try_group(g->p->set->ctx, members.bytes, g->has_watchdog,
						   trial, g->p->diag);

	free(members.bytes);
	return error;
}

/* Of the groups that may be shared, the one with most of the events; or NULL. */
static struct group *nearest_group(const struct grouping *g, const struct need *need, size_t *most)
{
	struct group *nearest = NULL;
	size_t grouped = 0;

	*most = 0;
	for (size_t i = 0; !(g->p->opts.flags & EVSPEC_METRIC_NO_MERGE) && i < need->count; i++)
		grouped += need->events[i]->first_group != 0;
	for (size_t i = 0; *most < grouped && i < g->group_count; i++) {
		size_t shared = count_shared(&g->groups[i], need);

		if (shared > *most && (shared == need->count || !g->groups[i].is_callers)) {
			nearest = &g->groups[i];
			*most = shared;
		}
	}
	return nearest;
}

/* Sets *chosen to NULL if the events are to be counted one by one. */
static int choose_group(struct grouping *g, const struct need *need, struct group **chosen)
{
	enum evs_trial trial;
	size_t shared;
	struct group *nearest = nearest_group(g, need, &shared);

	*chosen = shared == need->count ? nearest : NULL;
	if (*chosen || !need->wants_group || need->count == 1)
		return 0;

	int error = nearest ? try_together(g, nearest, need, &trial) : 0;

	if (!error && nearest && trial == EVS_TRIAL_RUNS) {
		*chosen = nearest;
		return 0;
	}
	error = error ? error : try_together(g, &(struct group){ 0 }, need, &trial);
	if (error || trial == EVS_TRIAL_FAILS)
		return error;
	error = add_group(g, (struct group){ .runs = trial == EVS_TRIAL_RUNS });
	*chosen = error ? NULL : &g->groups[g->group_count - 1];
	return error;
}

static int place_need(struct grouping *g, const struct need *need)
{
	struct group *group;
	int error = choose_group(g, need, &group);

	for (size_t i = 0; !error && group && i < need->count; i++)
		if (!place_in(group, need->events[i]))
			error = add_member(g, group, need->events[i], NULL);
	for (size_t i = 0; !error && group && i < need->metric->shown.input_count; i++) {
		struct evs_metric_input *input = need->metric->inputs[i];

		input->place = input->place ?: place_in(group, input->event);
	}
	return error;
}

/* A metric's topdown events must all be shares of the same slots, so it takes none from a group
 * that has only some of them. */
static int place_input(struct grouping *g, struct evs_metric_input *input, bool may_add)
{
	struct evs_metric_event *event = input->event;
	bool may_share = !may_add || !event->family ||
			 (!event->is_topdown && !(g->p->opts.flags & EVSPEC_METRIC_NO_MERGE));

	if (may_share && !input->place && event->first_group)
		input->place = place_in(&g->groups[event->first_group - 1], event);
	input->place = input->place ?: event->alone;
	if (input->place || !may_add)
		return 0;

	int error = add_member(g, &g->alone, event, NULL);

	if (!error)
		input->place = event->alone = g->alone.places[g->alone.count - 1];
	return error;
}

static int place_rest(struct grouping *g, bool for_threshold)
{
	const struct evspec_metrics *set = g->p->set;
	bool may_add = !for_threshold || !(g->p->opts.flags & EVSPEC_METRIC_NO_THRESHOLD);
	int error = 0;

	for (size_t i = 0; i < set->count; i++) {
		const struct evs_metric *metric = set->metrics[i];

		for (size_t j = 0;
		     !error && !metric->shown.problem && j < metric->shown.input_count; j++)
			if (metric->inputs[j]->shown.for_threshold == for_threshold &&
			    !metric->inputs[j]->shown.problem)
				error = place_input(g, metric->inputs[j], may_add);
	}
	return error;
}

static int write_spec(struct grouping *g, const struct group *group, const char *open,
		      const char *close)
{
	struct evs_names *specs = &g->p->set->specs;
	struct evs_buffer spec = { 0 };

	for (size_t i = 0; i < group->count; i++) {
		evs_buffer_puts(&spec, i ? "," : open);
		group->places[i]->source = specs->count;
		group->places[i]->start = spec.length;
		evs_buffer_puts(&spec, group->places[i]->event->spec);
	}
	evs_buffer_puts(&spec, close);

	bool is_added = !spec.failed && evs_names_add(g->p->arena, specs,
						      evs_arena_strdup(g->p->arena, spec.bytes));

	free(spec.bytes);
	return is_added ? 0 : evs_no_memory(g->p->diag);
}

static int read_watchdog(struct grouping *g)
{
	uint64_t is_on = 0;
	int error = evs_machine_number(g->p->machine, EVS_WATCHDOG_PATH, &is_on, g->p->diag);

	g->has_watchdog = error ? error != -ENOENT : is_on != 0;
	if (error == -ENOMEM || error == -EMFILE || error == -ENFILE)
		return error;
	evs_diag_drop(g->p->diag);
	return 0;
}

int evs_plan_groups(struct evs_planner *p)
{
	struct grouping g = { .p = p };
	int error = read_watchdog(&g);

	g.may_try = evspec_ctx_is_live(p->set->ctx) && !(p->opts.flags & EVSPEC_METRIC_NO_TRIAL);
	if (!error && p->opts.events)
		error = add_callers_groups(&g, p->opts.events);
	for (size_t i = 0; !error && i < p->set->count; i++)
		if (!p->set->metrics[i]->shown.problem)
			error = add_needs(&g, p->set->metrics[i]);
	if (!error && g.need_count)
		qsort(g.needs, g.need_count, sizeof(*g.needs), compare_needs);
	for (size_t i = 0; !error && i < g.need_count; i++)
		error = place_need(&g, &g.needs[i]);
	error = error ? error : place_rest(&g, false);
	error = error ? error : place_rest(&g, true);
	for (size_t i = 0; !error && i < g.group_count; i++)
		if (!g.groups[i].is_callers)
			error = write_spec(&g, &g.groups[i], "{", g.groups[i].runs ? "}" : "}:W");
	if (!error && g.alone.count)
		error = write_spec(&g, &g.alone, "", "");
	evs_arena_release(&g.scratch);
	return error;
}
