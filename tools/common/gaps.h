/* gaps.h: what the kernel made a result miss. A row of counts and a recording each carry a set. */
#ifndef TOOL_GAPS_H
#define TOOL_GAPS_H

#include <stdbool.h>
#include <stdint.h>

struct json_object;

/* Each has a row in gaps.c. Only the names there reach files and scripts, never these numbers. */
enum gap_kind {
	GAP_UNFINISHED,	       /* the recorder never ended the recording; it has no amount */
	GAP_LOST_SAMPLES,      /* records that found their ring full */
	GAP_DROPPED_SAMPLES,   /* samples that the kernel or the PMU dropped before any ring */
	GAP_THROTTLED,	       /* times that the kernel paused sampling */
	GAP_CPU_OPENED_LATE,   /* nanoseconds, at most, that CPUs ran before their events opened */
	GAP_UNFOLLOWED_TASKS,  /* threads and processes that an event could not follow */
	GAP_SETUID_EXEC,       /* processes whose events the kernel dropped at such an exec */
	GAP_USER_STACKS,       /* samples whose deferred user frames never came */
	GAP_LOST_WAITS,	       /* nanoseconds in which switches may be lost, so no wait counts */
	GAP_WAIT_STACKS,       /* nanoseconds of waits that have the stacks of like ones */
	GAP_WAKEUPS,	       /* the waits after some are not known; it has no amount */
	GAP_OF_A_LATER_VERSION /* read from a file, under a name that we do not know */
};

#define GAP_KINDS (GAP_OF_A_LATER_VERSION + 1)

/* One of zeros is empty. It owns nothing, so it may be copied. */
struct gaps {
	unsigned int kinds; /* a bit for each */
	uint64_t amounts[GAP_KINDS];
};

static inline bool gaps_any(const struct gaps *gaps)
{
	return gaps->kinds;
}

static inline bool gaps_has(const struct gaps *gaps, enum gap_kind kind)
{
	return gaps->kinds >> kind & 1;
}

/* Adds to the kind's amount. With 0 the gap is there too, but its size is not known. */
void gaps_add(struct gaps *gaps, enum gap_kind kind, uint64_t amount);
void gaps_add_all(struct gaps *gaps, const struct gaps *more);
/* What was added to a set between two moments. */
struct gaps gaps_since(const struct gaps *now, const struct gaps *before);
/* Those that are over once they have happened. The others go on spoiling later results. */
struct gaps gaps_that_pass(const struct gaps *gaps);

struct gaps_text {
	char text[1024];
};

/* For people: a clause for each gap, in lower case, with "; " between them. */
struct gaps_text gaps_words(const struct gaps *gaps);
/* The clause of one kind, or "" if the set lacks it. */
struct gaps_text gaps_words_of(const struct gaps *gaps, enum gap_kind kind);
/* For a CSV cell or a file: "unfinished lost-samples=12". An amount that is not known is left out.
 */
struct gaps_text gaps_names(const struct gaps *gaps);
/* Adds what gaps_names() wrote. */
void gaps_add_names(struct gaps *gaps, const char *names);
/* Unless the set is empty, sets "gaps": {"unfinished": null, "lost-samples": 12}. */
void gaps_set_json(const struct gaps *gaps, struct json_object *object);

/* "warning: SUBJECT is incomplete: ...", once for each gap, whatever -q says. */
void gaps_warn(const struct gaps *gaps, const char *subject);

#endif
