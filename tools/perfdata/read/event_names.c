/* event_names.c: what to call a recorded event, and which events are parts of one count.
 *
 * A recording does not list the parts of a count, so they are told by their names and attrs.
 * In doubt, events stay apart.
 */
#include "perfdata/read/event_names.h"

#include "common/memory.h"
#include "common/prefix.h"
#include "tracepoints/formats.h"

#include <evspec/describe.h>
#include <evspec/pmu.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static int take_first_name(const char *spec, void *name)
{
	*(char **)name = xstrdup(spec);
	return 1;
}

/* Only generic events mean the same here as on the machine that recorded. Returns NULL for others.
 */
static char *generic_name(const struct perf_event_attr *attr)
{
	struct perf_event_attr bare = { .type = attr->type, .config = (uint32_t)attr->config };
	EVSPEC_OPTS(evspec_ctx_opts, opts, .tables = "");
	struct evspec_ctx *ctx;
	char *name = NULL;

	if ((!is_generic(attr) && attr->type != PERF_TYPE_SOFTWARE) ||
	    evspec_ctx_new(&opts, &ctx, NULL))
		return NULL;
	evspec_describe_names(ctx, &bare, sizeof(bare), take_first_name, &name, NULL);
	evspec_ctx_unref(ctx);
	return name;
}

char *event_name_from_attr(const struct recorded_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (event->tracepoint)
		return xstrdup(tracepoint_name(event->tracepoint));

	char *name = generic_name(attr);
	const char *level = attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";
	char *whole = name ? xasprintf("%s%s", name, level)
			   : xasprintf("type-%" PRIu32 "/config=%#llx/%s", attr->type, attr->config,
				       level + (*level != '\0'));

	free(name);
	return whole;
}

/* As the kernel names the PMUs of machines with several kinds of core. */
static bool names_core_type(const char *pmu)
{
	return starts_with(pmu, "cpu_") || starts_with(pmu, "armv") || starts_with(pmu, "apple_");
}

char *event_count_name(const struct recorded_event *event)
{
	const char *open = strchr(event->name, '/');
	const char *close = strrchr(event->name, '/');

	if (open == close || !names_core_type(event->name))
		return xstrdup(event->name);

	const char *modifiers = close + 1 + (close[1] == ':');

	return xasprintf("%.*s%s%s", (int)(close - open - 1), open + 1, *modifiers ? ":" : "",
			 modifiers);
}

uint32_t event_pmu_type(const struct recorded_event *event)
{
	if (!is_generic(&event->attr))
		return event->attr.type;
	return event->attr.config >> 32 ? event->attr.config >> 32 : PERF_TYPE_RAW;
}

const char *event_pmu_name(const struct recording *recording, const struct recorded_event *event)
{
	for (size_t i = 0; !event->tracepoint && i < recording->pmu_count; i++)
		if (recording->pmus[i].type == event_pmu_type(event))
			return recording->pmus[i].name;
	return NULL;
}

static bool word_is_raw_code(const char *word, size_t length)
{
	size_t prefix = starts_with(word, "r0x") ? 3 : 1;

	return starts_with(word, "event=") || starts_with(word, "umask=") ||
	       starts_with(word, "config=") ||
	       (*word == 'r' && length > prefix &&
		prefix + strspn(word + prefix, HEX_DIGITS) == length);
}

/* True for "inst_retired.any:u" and "cpu/slots,period=9/"; false for "r1a" and "cpu/event=1/". */
static bool names_an_event(const char *name)
{
	const char *word = starts_with(name, "cpu/") ? name + strlen("cpu/") : name;

	if (word[strcspn(word, "=,/:")] == '=')
		return false;
	while (*word) {
		size_t length = strcspn(word, ",/: ");

		if (word_is_raw_code(word, length))
			return false;
		word += length + (word[length] != '\0');
	}
	return true;
}

/* A name= term can put one label on anything. */
static bool is_users_label(const struct recording *recording, const char *name)
{
	const char *at = recording->command_line;
	size_t length = strcspn(name, ":"); /* the recorder may have added modifiers */

	while (at && (at = strstr(at, "name"))) {
		at += strlen("name");
		at += strspn(at, " ");
		if (*at != '=')
			continue;
		at += strspn(at, "= '\"");
		if (!strncmp(at, name, length) && strchr(",/: '\"", at[length]))
			return true;
	}
	return false;
}

/* Core types, or the numbered boxes of one family. */
static bool pmus_are_related(const char *a, const char *b)
{
	if (!a || !b || (names_core_type(a) && names_core_type(b)))
		return true;

	char family_a[NAME_MAX + 1], family_b[NAME_MAX + 1];

	evspec_pmu_family(a, family_a, sizeof(family_a));
	evspec_pmu_family(b, family_b, sizeof(family_b));
	return !strcmp(family_a, family_b);
}

static bool has_own_codes(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX;
}

/* A probe has the name of its spec, and not that of the tracepoint that was made for it. */
static bool is_probe(const struct recorded_event *event)
{
	static const char *const heads[] = { "uprobe:", "uretprobe:", "kprobe:", "kretprobe:",
					     "usdt:" };

	for (size_t i = 0; event->tracepoint && i < ARRAY_SIZE(heads); i++)
		if (starts_with(event->name, heads[i]))
			return true;
	return false;
}

/* Overloads are events of their own only if their fields differ. Two that are alike come from a
 * spec that was given twice, and have the same hits. */
static bool are_overloads(const struct recorded_event *a, const struct recorded_event *b)
{
	return is_probe(a) && is_probe(b) && !strcmp(a->name, b->name) &&
	       !tracepoints_are_alike(a->tracepoint, b->tracepoint);
}

bool event_may_be_part(const struct recorded_event *event)
{
	return is_generic(&event->attr) || has_own_codes(&event->attr) || is_probe(event);
}

/* Intel's topdown metrics: event 0, with a unit mask from 0x80 to 0x87. Each is a share of its own
 * core type's slots, which a sum would not be. */
static bool is_topdown_metric(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_RAW && (attr->config & 0xf8ff) == 0x8000;
}

static bool mean_the_same(const struct recording *recording, const struct recorded_event *a,
			  const struct recorded_event *b, const char *name)
{
	if (is_generic(&a->attr))
		return a->attr.type == b->attr.type &&
		       (uint32_t)a->attr.config == (uint32_t)b->attr.config;
	if (is_topdown_metric(&a->attr) || is_topdown_metric(&b->attr))
		return false;
	return has_own_codes(&a->attr) && has_own_codes(&b->attr) && names_an_event(name) &&
	       !is_users_label(recording, a->name) && !is_users_label(recording, b->name) &&
	       pmus_are_related(event_pmu_name(recording, a), event_pmu_name(recording, b));
}

bool events_are_one_count(const struct recording *recording, const struct recorded_event *a,
			  const struct recorded_event *b)
{
	if (a->tracepoint || b->tracepoint)
		return are_overloads(a, b);
	if (event_pmu_type(a) == event_pmu_type(b) ||
	    a->attr.exclude_user != b->attr.exclude_user ||
	    a->attr.exclude_kernel != b->attr.exclude_kernel)
		return false;

	char *name_a = event_count_name(a);
	char *name_b = event_count_name(b);
	bool same = !strcmp(name_a, name_b) && mean_the_same(recording, a, b, name_a);

	free(name_a);
	free(name_b);
	return same;
}
