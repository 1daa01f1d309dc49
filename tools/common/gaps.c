/* gaps.c: the kinds of gap, with their names and their words. */
#include "common/gaps.h"

#include "common/clock.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"

#include <inttypes.h>

/* A clause is `before`, the amount with its unit, and `after`. */
static const struct kind {
	const char *name;
	const char *before;
	const char *one, *many; /* the unit; NULL for a time, or for no amount */
	const char *after;	/* NULL for no amount */
} kinds[GAP_KINDS] = {
	[GAP_UNFINISHED] = { .name = "unfinished",
			     .before = "it was never finished, or was cut short" },
	[GAP_LOST_SAMPLES] = { "lost-samples", "the kernel lost ", "record", "records",
			       " to full buffers" },
	[GAP_DROPPED_SAMPLES] = { "dropped-samples", "the kernel or the PMU dropped ", "sample",
				  "samples", "" },
	[GAP_THROTTLED] = { "throttled", "the kernel throttled sampling ", "time", "times",
			    ", so busy spells have too few samples" },
	[GAP_CPU_OPENED_LATE] = { "cpu-opened-late", "CPUs that came online ran for ", NULL, NULL,
				  " before their events could be opened" },
	[GAP_UNFOLLOWED_TASKS] = { "unfollowed-tasks", "an event could not follow ",
				   "new thread or process", "new threads or processes", "" },
	[GAP_SETUID_EXEC] = { "setuid-exec", "the kernel dropped the events of ", "process",
			      "processes", " at the exec of a set-user-id or privileged program" },
	[GAP_USER_STACKS] = { "missing-user-stacks", "the deferred user frames of ", "sample",
			      "samples", " never came" },
	[GAP_LOST_WAITS] = { "lost-waits", "the waits of ", NULL, NULL,
			     " are left out, since records of switches may be lost" },
	[GAP_WAIT_STACKS] = { "estimated-wait-stacks", "the stacks of ", NULL, NULL,
			      " of waits were not seen, and are those of like waits" },
	[GAP_WAKEUPS] = { .name = "no-wakeups",
			  .before = "the wait for a CPU after some wake-ups is not known, and "
				    "counts as sleeping" },
	[GAP_OF_A_LATER_VERSION] = { .name = "unknown",
				     .before = "it has a gap that only a later version can "
					       "describe" },
};

void gaps_add(struct gaps *gaps, enum gap_kind kind, uint64_t amount)
{
	gaps->kinds |= 1U << kind;
	if (kinds[kind].after &&
	    __builtin_add_overflow(gaps->amounts[kind], amount, &gaps->amounts[kind]))
		gaps->amounts[kind] = UINT64_MAX;
}

void gaps_add_all(struct gaps *gaps, const struct gaps *more)
{
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (gaps_has(more, kind))
			gaps_add(gaps, kind, more->amounts[kind]);
}

struct gaps gaps_since(const struct gaps *now, const struct gaps *before)
{
	struct gaps added = { 0 };

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (now->amounts[kind] > before->amounts[kind])
			gaps_add(&added, kind, now->amounts[kind] - before->amounts[kind]);
		else if (gaps_has(now, kind) && !gaps_has(before, kind))
			gaps_add(&added, kind, 0);
	return added;
}

struct gaps gaps_that_pass(const struct gaps *gaps)
{
	static const enum gap_kind passing[] = { GAP_LOST_SAMPLES, GAP_DROPPED_SAMPLES,
						 GAP_THROTTLED,	   GAP_CPU_OPENED_LATE,
						 GAP_LOST_WAITS,   GAP_WAIT_STACKS };
	struct gaps over = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(passing); i++)
		if (gaps_has(gaps, passing[i]))
			gaps_add(&over, passing[i], gaps->amounts[passing[i]]);
	return over;
}

struct gaps_text gaps_words_of(const struct gaps *gaps, enum gap_kind kind)
{
	const struct kind *row = &kinds[kind];
	uint64_t amount = gaps->amounts[kind];
	struct gaps_text words = { "" };
	char size[64];

	if (!gaps_has(gaps, kind))
		return words;
	if (!row->after)
		size[0] = '\0';
	else if (!amount)
		snprintf(size, sizeof(size), "some %s", row->many ? row->many : "time");
	else if (row->many)
		snprintf(size, sizeof(size), "%" PRIu64 " %s", amount,
			 amount == 1 ? row->one : row->many);
	else
		snprintf(size, sizeof(size), "up to %.3f ms", (double)amount / NS_PER_MS);
	snprintf(words.text, sizeof(words.text), "%s%s%s", row->before, size,
		 row->after ? row->after : "");
	return words;
}

static void append(struct gaps_text *out, const char *separator, const char *text)
{
	size_t used = strlen(out->text);

	snprintf(out->text + used, sizeof(out->text) - used, "%s%.200s", used ? separator : "",
		 text);
}

struct gaps_text gaps_words(const struct gaps *gaps)
{
	struct gaps_text words = { "" };

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (gaps_has(gaps, kind))
			append(&words, "; ", gaps_words_of(gaps, kind).text);
	return words;
}

struct gaps_text gaps_names(const struct gaps *gaps)
{
	struct gaps_text names = { "" };
	char amount[24];

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++) {
		if (!gaps_has(gaps, kind))
			continue;
		append(&names, " ", kinds[kind].name);
		snprintf(amount, sizeof(amount), "%" PRIu64, gaps->amounts[kind]);
		if (gaps->amounts[kind])
			append(&names, "=", amount);
	}
	return names;
}

static enum gap_kind kind_named(const char *name, size_t length)
{
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (strlen(kinds[kind].name) == length && !memcmp(kinds[kind].name, name, length))
			return kind;
	return GAP_OF_A_LATER_VERSION;
}

void gaps_add_names(struct gaps *gaps, const char *names)
{
	for (; *(names += strspn(names, " ")); names += strcspn(names, " ")) {
		size_t length = strcspn(names, "= ");

		gaps_add(gaps, kind_named(names, length),
			 names[length] == '=' ? strtoull(names + length + 1, NULL, 10) : 0);
	}
}

void gaps_set_json(const struct gaps *gaps, struct json_object *object)
{
	if (!gaps_any(gaps))
		return;

	struct json_object *members = json_set_object(object, "gaps");

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (gaps->amounts[kind])
			json_set_number(members, kinds[kind].name, gaps->amounts[kind]);
		else if (gaps_has(gaps, kind))
			json_set_text(members, kinds[kind].name, NULL);
}

void gaps_warn(const struct gaps *gaps, const char *subject)
{
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (gaps_has(gaps, kind))
			warning("%s is incomplete: %s", subject, gaps_words_of(gaps, kind).text);
}
