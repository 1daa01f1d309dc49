/* select.c: from the names and formulas that were asked for to metrics, one for each core type and
 * chip that needs its own. */
#include "base/diag.h"
#include "metric/builtin.h"
#include "metric/plan.h"
#include "pmu/pmu.h"
#include "system/siblings.h"
#include "util/ascii.h"
#include "util/util.h"

#define GROUP_SUFFIX "_group"

/* One item of the list of names. */
struct request {
	const char *name, *modifiers;
};

/* AMD's tables call TopDown by another name. */
static const char *const level_prefixes[] = { "TopdownL", "PipelineL" };

static bool has_members(const struct evs_catalog *catalog, const char *group, const char *pmu)
{
	for (size_t i = 0; i < catalog->count; i++) {
		const struct evs_definition *definition = &catalog->definitions[i];

		if (evs_is_offered(definition) &&
		    (!pmu || !strcmp(pmu, definition->of[EVS_METRIC_PMU])) &&
		    evs_groups_have(definition->of[EVS_METRIC_GROUPS], group))
			return true;
	}
	return false;
}

static unsigned int level_of(const char *group)
{
	for (size_t i = 0; i < EVS_COUNT(level_prefixes); i++) {
		const char *digit = evs_after_any_case(group, level_prefixes[i]);

		if (digit && evs_is_digit(digit[0]) && !digit[1])
			return (unsigned int)(digit[0] - '0');
	}
	return 0;
}

/* The children of X are the members of the group X_group. */
static int place_in_topdown(struct evs_planner *p, struct evs_metric *metric)
{
	struct evspec_metric *shown = &metric->shown;
	const char *list = shown->groups, *start;

	for (size_t length; (length = evs_groups_take(&list, &start));) {
		char *group = evs_arena_strndup(p->arena, start, length);

		if (!group)
			return evs_no_memory(p->diag);
		shown->level = shown->level ?: level_of(group);
		if (!evs_ends_with(group, GROUP_SUFFIX))
			continue;
		group[length - strlen(GROUP_SUFFIX)] = '\0';

		const struct evs_definition *parent = evs_catalog_find(&p->catalog, group);

		if (parent && *parent->of[EVS_METRIC_FORMULA] && evs_casecmp(group, shown->name))
			shown->parent = parent->of[EVS_METRIC_NAME];
	}
	if (!shown->level)
		return 0;

	const char *children = evs_arena_printf(p->arena, "%s" GROUP_SUFFIX, shown->name);

	if (!children)
		return evs_no_memory(p->diag);
	if (has_members(&p->catalog, children, metric->definition->of[EVS_METRIC_PMU]))
		shown->children = children;
	return 0;
}

static const char *only_core(const struct evs_metric *metric)
{
	const char *core = NULL;

	for (size_t i = 0; i < metric->shown.input_count; i++) {
		const struct evs_metric_event *event = metric->inputs[i]->event;

		if (event->core_parts > 1 || (core && event->core && event->core != core))
			return NULL;
		core = event->core ?: core;
	}
	return core;
}

static int fill_in(struct evs_planner *p, struct evs_metric *metric)
{
	struct evspec_metric *shown = &metric->shown;
	const char *const *of = metric->definition->of;

	shown->name = metric->copy < 0 ? of[EVS_METRIC_NAME]
				       : evs_arena_printf(p->arena, "%s_%d", of[EVS_METRIC_NAME],
							  metric->copy);
	shown->unit = evs_definition_unit(metric->definition, &metric->scale);
	shown->formula = of[EVS_METRIC_FORMULA];
	shown->threshold = *of[EVS_METRIC_THRESHOLD] ? of[EVS_METRIC_THRESHOLD] : NULL;
	shown->summary = of[EVS_METRIC_SUMMARY];
	shown->groups = of[EVS_METRIC_GROUPS];
	if (evs_groups_have(shown->groups, "Default"))
		shown->default_group = of[EVS_METRIC_DEFAULT_GROUP];
	shown->value = NAN;
	shown->status = EVSPEC_METRIC_NO_COUNT;
	shown->reason = "nothing has been read yet";
	return shown->name ? place_in_topdown(p, metric) : evs_no_memory(p->diag);
}

static int add_metric(struct evs_planner *p, const struct evs_metric *wanted)
{
	struct evspec_metrics *set = p->set;
	bool needs_core = false;

	if (set->count == EVSPEC_METRICS_MAX)
		return evspec_diag_new(p->diag, EVSPEC_E_LIMIT, NULL, EVS_NO_SPAN,
				       "that is more than the limit of %d metrics",
				       EVSPEC_METRICS_MAX);

	struct evs_metric *metric = EVS_NEW(p->arena, struct evs_metric);

	if (!metric)
		return evs_no_memory(p->diag);
	*metric = *wanted;

	int error = fill_in(p, metric);

	error = error ? error : evs_plan_compile(p, metric, &needs_core);
	for (size_t i = 0; !error && needs_core && i < p->machine->core_count; i++) {
		*metric = *wanted;
		metric->pmu = p->machine->cores[i]->name;
		error = add_metric(p, metric);
	}
	if (error || needs_core)
		return error;
	metric->shown.pmu = metric->pmu ?: only_core(metric);
	set->metrics = evs_arena_grow(p->arena, set->metrics, set->count, sizeof(void *));
	if (!set->metrics)
		return evs_no_memory(p->diag);
	set->metrics[set->count++] = metric;
	return 0;
}

static int count_copies(struct evs_planner *p, const struct evs_definition *definition,
			uint64_t *copies)
{
	bool per_chip = !evs_casecmp(definition->of[EVS_METRIC_AGGREGATION], "PerChip");
	int error = evs_machine_number(p->machine, per_chip ? EVS_CHIPS_PATH : EVS_CORES_PATH,
				       copies, p->diag);

	/* Only the chips or cores with the lowest number are then sure to exist. */
	if (error == -ENOENT || evs_is_lasting_error(error) || (!error && !*copies)) {
		evs_diag_drop(p->diag);
		*copies = 1;
		return 0;
	}
	return error;
}

static int add_definition(struct evs_planner *p, struct evs_definition *definition,
			  const struct request *request)
{
	const char *const *of = definition->of;
	struct evs_metric wanted = {
		.shown.modifiers = request->modifiers,
		.definition = definition,
		.pmu = *of[EVS_METRIC_PMU] ? of[EVS_METRIC_PMU] : NULL,
		.copy = -1,
		.is_ungrouped = evs_groups_have(of[EVS_METRIC_NO_GROUP], request->name),
	};
	uint64_t copies;

	for (size_t i = 0; definition->is_selected && i < p->set->count; i++)
		if (p->set->metrics[i]->definition == definition &&
		    !strcmp(p->set->metrics[i]->shown.modifiers, request->modifiers))
			return 0;
	definition->is_selected = true;
	if (!strchr(of[EVS_METRIC_FORMULA], '?') || definition->origin != EVS_FROM_VENDOR)
		return add_metric(p, &wanted);

	int error = count_copies(p, definition, &copies);

	for (wanted.copy = 0; !error && (uint64_t)wanted.copy < copies; wanted.copy++)
		error = add_metric(p, &wanted);
	return error;
}

static int add_matches(struct evs_planner *p, const struct request *request, bool *found)
{
	int error = 0;

	for (size_t i = 0; !error && i < p->catalog.count; i++) {
		struct evs_definition *definition = &p->catalog.definitions[i];

		if (evs_is_offered(definition) &&
		    (!evs_casecmp(request->name, "all") ||
		     !evs_casecmp(request->name, definition->of[EVS_METRIC_NAME]) ||
		     evs_groups_have(definition->of[EVS_METRIC_GROUPS], request->name))) {
			*found = true;
			error = add_definition(p, definition, request);
		}
	}
	return error;
}

static int fail_unknown(struct evs_planner *p, const char *text, struct evspec_span span,
			const char *name)
{
	bool has_vendors = false;
	int error = level_of(name)
			    ? evspec_diag_new(p->diag, EVSPEC_E_UNSUPPORTED, text, span,
					      "level %u of TopDown is not known for this CPU",
					      level_of(name))
			    : evspec_diag_new(p->diag, EVSPEC_E_UNKNOWN_METRIC, text, span,
					      "no metric or group named '%s'", name);

	evs_catalog_offer(&p->catalog, name, p->diag);
	for (size_t i = 0; i < p->catalog.count; i++) {
		const struct evs_definition *definition = &p->catalog.definitions[i];
		const char *list = definition->of[EVS_METRIC_GROUPS], *group;

		has_vendors |= definition->origin == EVS_FROM_VENDOR;
		for (size_t length;
		     evs_is_offered(definition) && (length = evs_groups_take(&list, &group));)
			evspec_diag_offer(p->diag, name,
					  evs_arena_strndup(p->arena, group, length) ?: "");
	}
	if (has_vendors || p->opts.flags & EVSPEC_METRIC_BUILTIN_ONLY)
		return error;
	if (p->machine->tables.bytes)
		evspec_diag_set_hint(
			p->diag, "%s has no metrics for this CPU%s", p->machine->tables.path,
			p->machine->tables.metrics.link_count ? "" : ": compile it again");
	else
		evspec_diag_set_hint(
			p->diag,
			"no vendor tables are loaded, so only the built-in metrics are known%s",
			p->machine->tables.searched ?: "");
	return error;
}

static int check_modifiers(struct evs_planner *p, const char *text, struct evspec_span span,
			   const char *modifiers)
{
	const char *spec = evs_arena_printf(p->arena, "dummy:%s", modifiers);
	struct evspec_list *list = NULL;
	int error = spec ? evspec_resolve(p->set->ctx, spec, NULL, &list, NULL) : -ENOMEM;

	evspec_list_free(list);
	if (error == -ENOMEM)
		return evs_no_memory(p->diag);
	return error ? evspec_diag_new(p->diag, EVSPEC_E_BAD_MODIFIER, text, span,
				       "'%s' are not modifiers that an event can take", modifiers)
		     : 0;
}

/* Copies the span's text, and narrows the span, without the white space around it. */
static const char *trim(struct evs_arena *arena, const char *text, struct evspec_span *span)
{
	while (span->start < span->end && evs_is_space(text[span->start]))
		span->start++;
	while (span->start < span->end && evs_is_space(text[span->end - 1]))
		span->end--;
	return evs_arena_strndup(arena, text + span->start, span->end - span->start);
}

static int add_item(struct evs_planner *p, const char *text, struct evspec_span span)
{
	const char *colon = memchr(text + span.start, ':', span.end - span.start);
	struct evspec_span name = { span.start, colon ? (size_t)(colon - text) : span.end };
	struct evspec_span letters = { colon ? name.end + 1 : span.end, span.end };
	struct request request = { trim(p->arena, text, &name), trim(p->arena, text, &letters) };
	bool found = false;

	if (!request.name || !request.modifiers)
		return evs_no_memory(p->diag);
	if (!*request.name)
		return evspec_diag_new(p->diag, EVSPEC_E_SYNTAX, text, name,
				       "the name of a metric is missing here");

	int error = *request.modifiers ? check_modifiers(p, text, letters, request.modifiers) : 0;
	const char *written = request.name;

	error = error ? error : add_matches(p, &request, &found);
	if (!error && !found && level_of(written)) {
		request.name =
			evs_arena_printf(p->arena, "%s%u", level_prefixes[1], level_of(written));
		error = request.name ? add_matches(p, &request, &found) : evs_no_memory(p->diag);
	}
	return error || found ? error : fail_unknown(p, text, name, written);
}

static int add_names(struct evs_planner *p, const char *text)
{
	const char *start = evs_after(text, EVS_BYTE_ORDER_MARK) ?: text;

	if (strnlen(text, EVSPEC_FORMULA_MAX_BYTES + 1) > EVSPEC_FORMULA_MAX_BYTES)
		return evspec_diag_new(p->diag, EVSPEC_E_LIMIT, NULL, EVS_NO_SPAN,
				       "the list of metrics is longer than the limit of %d bytes",
				       EVSPEC_FORMULA_MAX_BYTES);
	for (struct evspec_span span = { (size_t)(start - text), 0 };; span.start = span.end + 1) {
		span.end = span.start + strcspn(text + span.start, ",");

		int error = add_item(p, text, span);

		if (error || !text[span.end])
			return error;
	}
}

static bool is_plain_name(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!evs_is_letter(*c) && !evs_is_digit(*c) && !strchr("_.-% ", *c) && !(*c & 0x80))
			return false;
	return *name;
}

static int add_formula(struct evs_planner *p, const char *given)
{
	struct evs_definition definition = { .origin = EVS_FROM_CALLER };

	if (!given)
		return evspec_diag_new(p->diag, EVSPEC_E_BAD_ARGUMENT, NULL, EVS_NO_SPAN,
				       "a formula is NULL");

	const char *text =
		evs_arena_strdup(p->arena, evs_after(given, EVS_BYTE_ORDER_MARK) ?: given);
	size_t equals = text ? strcspn(text, "=") : 0;
	struct evspec_span span = { 0, equals };
	const char *name = text ? trim(p->arena, text, &span) : NULL;
	int error;

	if (!name)
		return evs_no_memory(p->diag);
	if (!text[equals] || !is_plain_name(name)) {
		error = evspec_diag_new(p->diag, EVSPEC_E_SYNTAX, text, span,
					"a metric of your own starts with its name and '='");
		evspec_diag_set_hint(p->diag, "for example: ipc=instructions/cycles");
		return error;
	}

	void **known = evs_trie_at(p->arena, &p->formulas, name, evs_casecmp);

	if (!known)
		return evs_no_memory(p->diag);
	if (*known)
		return evspec_diag_new(p->diag, EVSPEC_E_CONFLICT, text, span,
				       "the metric '%s' is defined twice", name);
	*known = p;
	definition.of[EVS_METRIC_NAME] = name;
	definition.of[EVS_METRIC_FORMULA] = evs_skip_spaces(text + equals + 1);
	error = evs_formula_parse(p->arena, text, equals + 1, &definition.formula, p->diag);
	return error ? error : evs_catalog_add(&p->catalog, definition);
}

static int fill_catalog(struct evs_planner *p, const char *names)
{
	bool needs_topdown =
		p->opts.formula_count || p->opts.events || !names || !evs_names_only_ratios(names);
	int error = 0;

	if (p->opts.formula_count > EVSPEC_METRICS_MAX)
		return evspec_diag_new(p->diag, EVSPEC_E_LIMIT, NULL, EVS_NO_SPAN,
				       "that is more than the limit of %d formulas",
				       EVSPEC_METRICS_MAX);
	for (size_t i = 0; !error && i < p->opts.formula_count; i++)
		error = add_formula(p, p->opts.formulas ? p->opts.formulas[i] : NULL);
	if (!error && !(p->opts.flags & EVSPEC_METRIC_BUILTIN_ONLY))
		error = evs_catalog_add_vendor(&p->catalog);
	if (!error && needs_topdown)
		error = evs_catalog_add_topdown(&p->catalog);
	error = error ? error : evs_catalog_add_ratios(&p->catalog);
	if (!error)
		evs_catalog_finish(&p->catalog);
	return error;
}

/* In the caller's order. Its formulas were the first in the catalog. */
static int add_formulas(struct evs_planner *p)
{
	size_t count = p->opts.formula_count;
	struct evs_definition **given = evs_arena_array(p->arena, count + 1, sizeof(void *));
	int error = 0;

	if (!given)
		return evs_no_memory(p->diag);
	for (size_t i = 0; i < p->catalog.count; i++)
		if (p->catalog.definitions[i].order < count)
			given[p->catalog.definitions[i].order] = &p->catalog.definitions[i];
	for (; !error && *given; given++)
		error = add_definition(p, *given, &(struct request){ "", "" });
	return error;
}

int evs_plan_select(struct evs_planner *p, const char *names)
{
	int error = fill_catalog(p, names);

	if (!error && names)
		error = add_names(p, names);
	return error ? error : add_formulas(p);
}
