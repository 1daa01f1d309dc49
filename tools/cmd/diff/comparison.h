/* comparison.h: one event in both recordings, and the verdict on a change in some part of it. */
#ifndef TOOL_CMD_DIFF_COMPARISON_H
#define TOOL_CMD_DIFF_COMPARISON_H

#include "cmd/diff/functions.h"
#include "cmd/diff/noise.h"

struct comparison {
	const struct call_tree *trees[SIDES];
	/* Set by comparison_begin(): */
	struct sampling sampling;
	double lost[SIDES];  /* the most weight that the recording's gaps can have taken */
	struct map nameless; /* the weight in code without names, by file and side */
	bool is_time;
};

/* After the functions are paired and the samples selected. */
void comparison_begin(struct comparison *comparison, const struct diff *diff);
void comparison_release(struct comparison *comparison);
/* "cpu-clock", or with two names "cpu-clock and task-clock". Printable; free it. */
char *comparison_name(const struct comparison *comparison);
/* Adds a line for each gap of either recording. */
void add_gap_lines(const struct diff *diff, struct bytes *out);

enum verdict {
	CHANGED,
	NOISE,
	DOUBTFUL, /* samples or names that a recording lacks could explain it */
};

struct change {
	struct tally of[SIDES];
	enum verdict weight, share;
};

/* Sets the verdicts of one of `tests` changes that are shown together. `function` is NULL unless
 * the change is that of one. */
void judge(struct change *change, const struct comparison *comparison,
	   const struct function *function, size_t tests);

/* How much the weight grew or shrank. */
uint64_t change_size(const struct change *change);

struct amount_text {
	char text[32];
};

/* "12.25ms" or "1.234M"; `in_full`, all digits and no unit. */
struct amount_text weight_text(const struct comparison *comparison, uint64_t weight, bool in_full);
/* The same with a sign. */
struct amount_text change_text(const struct comparison *comparison, const struct change *change,
			       bool in_full);
/* "+12%", "x31", "new" or "gone". */
struct amount_text growth_text(const struct change *change);
/* "1.00ms to 1.50ms, +0.50ms, +50%, within sampling noise". */
void add_change_words(const struct comparison *comparison, const struct change *change,
		      bool in_full, struct bytes *out);

#endif
