/* events.c: from a name in a formula to the one count that it means: on the metric's own core type
 * or PMU, with the modifiers that were asked for. */
#include "base/attr.h"
#include "base/diag.h"
#include "base/intel.h"
#include "metric/plan.h"
#include "pmu/pmus.h"
#include "util/ascii.h"
#include "util/util.h"

#include <inttypes.h>

#define LEVEL_LETTERS "ukh"

static bool is_on_msr(const struct evspec_event *event)
{
	return evspec_event_pmu(event) && !strcmp(evspec_event_pmu(event), "msr");
}

/* The attr does not tell all of a probe, and a tracepoint may get a filter. */
const char *evs_event_key(struct evs_arena *arena, const struct evspec_event *first, size_t parts)
{
	enum evspec_kind kind = evspec_event_kind(first);
	const struct evspec_cpus *cpus = evspec_event_cpus(first);
	double scale = evspec_event_scale(first);
	uint64_t inherit, percore, scale_bits;
	struct evs_attr attr;

	if (kind != EVSPEC_KIND_HARDWARE && kind != EVSPEC_KIND_SOFTWARE &&
	    kind != EVSPEC_KIND_TOOL && !(evspec_event_flags(first) & EVSPEC_FLAG_NO_TASK) &&
	    !is_on_msr(first))
		return "";
	if (evspec_event_attr(first, (struct perf_event_attr *)&attr, sizeof(attr)))
		return "";
	if (!evspec_event_field(first, EVSPEC_FIELD_INHERIT, &inherit))
		inherit = 2;
	evspec_event_field(first, EVSPEC_FIELD_PERCORE, &percore);
	/* One encoding under two scales stays two events, so that an input's scale is its count's.
	 */
	memcpy(&scale_bits, &scale, sizeof(scale));
	return evs_arena_printf(
		arena,
		"%d %" PRIu32 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64
		" %d%d%d%d%d%d %d%d%d %d%d %zu %" PRIx64 " %" PRIx64 " %s",
		kind, attr.type, attr.config, attr.config1, attr.config2, attr.config3,
		attr.config4, (int)attr.exclude_user, (int)attr.exclude_kernel,
		(int)attr.exclude_hv, (int)attr.exclude_idle, (int)attr.exclude_host,
		(int)attr.exclude_guest, (int)attr.precise_ip, (int)attr.pinned,
		(int)attr.exclusive, (int)inherit, (int)percore, parts, scale_bits,
		evspec_event_flags(first) & (EVSPEC_FLAG_PER_PKG | EVSPEC_FLAG_SNAPSHOT),
		cpus ? evspec_cpus_text(cpus) : "");
}

int evs_plan_add_callers_place(struct evs_planner *p, const struct evspec_event *callers,
			       const struct evs_metric_event *event,
			       struct evs_metric_place **place)
{
	struct evs_metric_place found = {
		event,
		evspec_event_source(callers),
		evspec_event_span(callers).start,
		evs_arena_strdup(p->arena, evspec_event_name(callers)),
		evs_arena_strdup(p->arena, evspec_event_pmu(callers) ?: ""),
		EVSPEC_NONE,
	};

	return found.name && found.pmu ? evs_plan_add_place(p, found, place)
				       : evs_no_memory(p->diag);
}

/* "cpu" is no PMU's name where it stands for all core types. */
static bool starts_with_pmu(const struct evs_planner *p, const char *spec)
{
	size_t length = strcspn(spec, "/");

	for (size_t i = 0; spec[length] && i < p->machine->pmu_count; i++)
		if (evs_after(spec, p->machine->pmus[i]->name) == spec + length)
			return true;
	return false;
}

/* Events on different boxes would make resolving split their group. */
static int find_family(struct evs_planner *p, struct evs_metric_event *event,
		       const struct evspec_event *first)
{
	if (event->core_parts)
		event->family = event->core_parts == 1 && event->core ? event->core : "cpu";
	else if (event->flags & EVSPEC_FLAG_NO_TASK)
		event->family =
			evs_arena_printf(p->arena, "%s %zu", evspec_event_pmu(first), event->parts);
	else
		return 0;
	return event->family ? 0 : evs_no_memory(p->diag);
}

/* Sums up the events of `list` that have this name, or with NULL all that were written. */
static int describe(struct evs_planner *p, const struct evspec_list *list, const char *name,
		    struct evs_metric_event *event, const struct evspec_event **first)
{
	const struct evspec_event *part;
	struct evs_attr attr = { 0 };

	*first = NULL;
	for (size_t i = 0; (part = evspec_list_get(list, i)); i++) {
		const char *pmu = evspec_event_pmu(part);

		if (name ? strcmp(name, evspec_event_name(part)) != 0
			 : (evspec_event_flags(part) & EVSPEC_FLAG_ADDED) != 0)
			continue;
		*first = *first ? *first : part;
		event->parts++;
		event->counts += evspec_event_first_part(part) == i;
		if (evspec_event_kind(part) != EVSPEC_KIND_HARDWARE)
			continue;

		int error = evs_machine_need_cores(p->machine, p->diag);

		if (error)
			return error;
		event->core_parts++;
		if (pmu && evs_pmu_named(p->machine, pmu))
			event->core = evs_pmu_named(p->machine, pmu)->name;
		else if (p->machine->core_count == 1)
			event->core = p->machine->cores[0]->name;
	}
	if (!*first)
		return 0;
	evspec_event_attr(*first, (struct perf_event_attr *)&attr, sizeof(attr));
	event->kind = evspec_event_kind(*first);
	event->flags = evspec_event_flags(*first);
	event->scale = evspec_event_scale(*first);
	event->config = attr.config;
	event->names_pmu =
		starts_with_pmu(p, evspec_event_text(*first) + evspec_event_span(*first).start);
	event->is_topdown = event->core_parts &&
			    (event->flags & EVSPEC_FLAG_COUNTS_ONLY ||
			     (attr.type >= EVS_TYPE_RAW && attr.config == EVS_INTEL_SLOTS));
	return find_family(p, event, *first);
}

/* Gives the event that is known by this text, or a new one. */
static int intern(struct evs_planner *p, const char *spec, bool is_callers,
		  struct evs_metric_event **event)
{
	struct evs_trie **known = is_callers ? &p->callers_events : &p->events;
	void **kept = spec ? evs_trie_at(p->arena, known, spec, strcmp) : NULL;

	if (!kept)
		return evs_no_memory(p->diag);
	*event = *kept;
	if (*event)
		return 0;
	if (p->event_count == EVSPEC_METRICS_MAX) {
		evspec_diag_new(p->diag, EVSPEC_E_LIMIT, NULL, EVS_NO_SPAN,
				"the metrics name more than the limit of %d events",
				EVSPEC_METRICS_MAX);
		return -E2BIG;
	}
	*event = EVS_NEW(p->arena, struct evs_metric_event);
	if (!*event)
		return evs_no_memory(p->diag);
	**event = (struct evs_metric_event){ .spec = spec, .key = "", .scale = 1 };
	*kept = *event;
	p->event_count++;
	return 0;
}

static int resolve_new(struct evs_planner *p, struct evs_metric_event *event)
{
	struct evspec_list *list = NULL;
	const struct evspec_event *first = NULL;
	EVSPEC_OPTS(evspec_resolve_opts, how, .symbols = p->opts.symbols, .pid = p->opts.pid);
	int error = evspec_resolve(p->set->ctx, event->spec, &how, &list, p->diag);

	error = error ? error : describe(p, list, NULL, event, &first);
	if (!error && first && event->counts == 1)
		event->key = evs_event_key(p->arena, first, event->parts);
	evspec_list_free(list);
	if (!event->key)
		return evs_no_memory(p->diag);
	if (!error && event->flags & (EVSPEC_FLAG_RETIRE_LAT | EVSPEC_FLAG_BPF_COUNTER)) {
		event->key = "";
		error = evspec_diag_new(p->diag, EVSPEC_E_UNSUPPORTED, NULL, EVS_NO_SPAN,
					"'%s' asks for %s, which is not implemented", event->spec,
					event->flags & EVSPEC_FLAG_RETIRE_LAT
						? "a retirement latency"
						: "a BPF counter");
	}
	return evs_plan_keep(p, error, &event->problem);
}

static int resolve(struct evs_planner *p, const char *spec, struct evs_metric_event **found)
{
	size_t known = p->event_count;
	int error = intern(p, spec, false, found);

	return error || p->event_count == known ? error : resolve_new(p, *found);
}

struct evs_metric_event *evs_plan_find_key(struct evs_planner *p, const char *key)
{
	void **kept = evs_trie_at(NULL, &p->inputs, key, strcmp);

	return kept ? *kept : NULL;
}

int evs_plan_make_input(struct evs_planner *p, struct evs_metric_event *event)
{
	event->same = event;
	if (!*event->key)
		return 0;

	void **kept = evs_trie_at(p->arena, &p->inputs, event->key, strcmp);

	if (!kept)
		return evs_no_memory(p->diag);
	event->same = *kept = *kept ?: event;
	return 0;
}

/* Sets *found only if the caller has an event of this name. */
static int find_callers(struct evs_planner *p, const char *name, struct evs_metric_event **found)
{
	struct evs_metric_event named = { .spec = name, .key = "" };
	const struct evspec_event *first;
	int error = describe(p, p->opts.events, name, &named, &first);

	if (error || !first)
		return error;
	error = intern(p, name, true, found);
	if (error || (*found)->place)
		return error;
	**found = named;
	return evs_plan_add_callers_place(p, first, *found, &(*found)->place);
}

/* A name's first and last '@' stand for slashes. */
static char *with_slashes(struct evs_arena *arena, const char *name)
{
	char *spec = evs_arena_strdup(arena, name);
	char *first = spec ? strchr(spec, '@') : NULL, *last = spec ? strrchr(spec, '@') : NULL;

	if (first != last)
		*first = *last = '/';
	return spec;
}

/* head/terms/modifiers, or head:modifiers. */
struct pieces {
	int head_length, terms_length;
	const char *head, *terms, *modifiers;
};

static struct pieces take_apart(const struct evs_metric_event *event)
{
	const char *spec = event->spec, *first = strchr(spec, '/'), *last = strrchr(spec, '/');
	const char *colon = strrchr(spec, ':');

	if (first != last)
		return (struct pieces){ (int)(first - spec), (int)(last - first - 1), spec,
					first + 1, last + 1 + (last[1] == ':') };
	if (colon && (event->kind != EVSPEC_KIND_TRACEPOINT || colon != strchr(spec, ':')))
		return (struct pieces){ (int)(colon - spec), 0, spec, "", colon + 1 };
	return (struct pieces){ (int)strlen(spec), 0, spec, "", "" };
}

static int move_to_pmu(struct evs_planner *p, const char *pmu, struct evs_metric_event **event)
{
	struct pieces old = take_apart(*event);

	if (evs_after(old.head, "cpu/") || evs_after(old.head, "default_core/"))
		old.head_length = 0;
	return resolve(p,
		       evs_arena_printf(p->arena, "%s/%.*s%s%.*s/%s", pmu, old.head_length,
					old.head, old.head_length && old.terms_length ? "," : "",
					old.terms_length, old.terms, old.modifiers),
		       event);
}

static int keep_to_cpus_of(struct evs_planner *p, const char *core, struct evs_metric_event **event)
{
	struct pieces old = take_apart(*event);

	return resolve(p,
		       evs_arena_printf(p->arena, "%.*s/%.*s%scpu=%s/%s", old.head_length, old.head,
					old.terms_length, old.terms, old.terms_length ? "," : "",
					core, old.modifiers),
		       event);
}

EVSPEC_PRINTF(4, 5)
static int refuse(struct evs_planner *p, struct evs_event_answer *answer, enum evspec_code code,
		  const char *format, ...)
{
	va_list args;

	va_start(args, format);

	int error = evspec_diag_newv(p->diag, code, NULL, EVS_NO_SPAN, format, args);

	va_end(args);
	return evs_plan_keep(p, error, &answer->problem);
}

/* Letters add up, so "X:k" under ":u" would count both levels against the others' one. */
static int add_modifiers(struct evs_planner *p, const struct evs_event_query *query,
			 struct evs_event_answer *answer)
{
	struct evs_metric_event *event = answer->event;
	struct pieces old = take_apart(event);
	char last = event->spec[strlen(event->spec) - 1];

	if (strpbrk(old.modifiers, LEVEL_LETTERS) && strpbrk(query->modifiers, LEVEL_LETTERS))
		return refuse(p, answer, EVSPEC_E_CONFLICT,
			      "'%s' names its own levels, so the metric cannot take ':%s'",
			      query->name, query->modifiers);
	return resolve(p,
		       evs_arena_printf(p->arena, "%s%s%s", event->spec,
					*old.modifiers || last == '/' || last == ':' ? "" : ":",
					query->modifiers),
		       &answer->event);
}

static int keep_to_core(struct evs_planner *p, const struct evs_event_query *query,
			struct evs_event_answer *answer)
{
	struct evs_metric_event *event = answer->event;
	bool is_on_one = event->parts == 1 && event->core;
	bool is_there = is_on_one && !strcmp(event->core, query->pmu);

	if ((is_there && (event->names_pmu || event->place)) || event->kind == EVSPEC_KIND_TOOL ||
	    event->flags & (EVSPEC_FLAG_NO_TASK | EVSPEC_FLAG_CPUS_NAMED) ||
	    (event->core_parts && event->names_pmu && query->origin == EVS_FROM_CALLER))
		return 0;
	if (event->place || (event->core_parts && event->names_pmu) || (is_on_one && !is_there))
		return refuse(p, answer, EVSPEC_E_UNSUPPORTED, "'%s' %s %s, the metric's core type",
			      query->name,
			      event->core_parts == 1 ? "does not count on" : "counts beyond",
			      query->pmu);
	return (event->core_parts ? move_to_pmu : keep_to_cpus_of)(p, query->pmu, &answer->event);
}

/* One name on unrelated PMUs means the metric's own, or else the cores'. */
static int choose_pmu(struct evs_planner *p, const struct evs_event_query *query,
		      struct evs_event_answer *answer)
{
	const struct evs_metric_event *event = answer->event;

	if (evs_plan_is_hybrid_core(p, query->pmu))
		return keep_to_core(p, query, answer);
	if (event->counts == 1 || event->place || event->names_pmu)
		return 0;
	if (query->pmu && event->kind != EVSPEC_KIND_TRACEPOINT)
		return move_to_pmu(p, query->pmu, &answer->event);
	if (event->core && event->core_parts < event->parts)
		return move_to_pmu(p, event->core_parts == 1 ? event->core : "cpu", &answer->event);
	return 0;
}

static int find_event(struct evs_planner *p, const struct evs_event_query *query,
		      struct evs_event_answer *answer)
{
	const char *spec = with_slashes(p->arena, query->name);
	struct evs_metric_event *callers = NULL;
	int error = spec ? 0 : evs_no_memory(p->diag);

	if (!error && query->origin == EVS_FROM_CALLER && p->opts.events)
		error = find_callers(p, spec, &callers);
	answer->event = callers;
	/* The caller's "cycles" adds up the core types, but the name can be counted anew on one. */
	if (error || (callers && !evs_plan_is_hybrid_core(p, query->pmu)))
		return error;
	error = resolve(p, spec, &answer->event);
	if (!error && callers && (answer->event->problem || callers->core_parts == 1))
		answer->event = callers;
	return error;
}

int evs_plan_event(struct evs_planner *p, const struct evs_event_query *query,
		   struct evs_event_answer *answer)
{
	*answer = (struct evs_event_answer){ 0 };

	int error = find_event(p, query, answer);

	if (!error && !answer->event->problem)
		error = choose_pmu(p, query, answer);
	if (!error && !answer->problem && !answer->event->problem && *query->modifiers &&
	    answer->event->kind != EVSPEC_KIND_TOOL)
		error = add_modifiers(p, query, answer);
	if (error)
		return error;

	const struct evs_metric_event *event = answer->event;

	answer->problem = answer->problem ?: event->problem;
	if (answer->problem)
		return 0;
	answer->needs_core = !query->pmu && event->core_parts && p->machine->core_count > 1 &&
			     !event->names_pmu && !(event->place && event->counts > 1) &&
			     (event->counts > 1 || event->core_parts < p->machine->core_count);
	if (event->counts == 1 || answer->needs_core)
		return 0;
	return refuse(p, answer, EVSPEC_E_MANY_EVENTS, "'%s' gives %zu counts, which do not add up",
		      query->name, event->counts);
}
