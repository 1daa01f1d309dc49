/* filter.h: from a sample filter such as "period > 1000, cpu == 1" to a tree.
 * evspec-filters(7) has the language; <evspec/bpf_filter.h> runs a filter in the kernel.
 * Parsing reads no file. The rules of <evspec/base.h> apply. */
#ifndef EVSPEC_FILTER_H
#define EVSPEC_FILTER_H

#include <evspec/diag.h>
#include <evspec/filter_term.h>

/* A filter past these limits, or past EVSPEC_MAX_SPEC_BYTES, is refused with EVSPEC_E_LIMIT. */
#define EVSPEC_FILTER_MAX_COMPARISONS 64
#define EVSPEC_FILTER_MAX_DEPTH	      32

EVSPEC_BEGIN_DECLS

/* It never changes, so any number of threads may read it. */
struct evspec_filter;

/* All values are unsigned. */
enum evspec_filter_op {
	EVSPEC_FILTER_EQ,
	EVSPEC_FILTER_NE,
	EVSPEC_FILTER_LT,
	EVSPEC_FILTER_LE,
	EVSPEC_FILTER_GT,
	EVSPEC_FILTER_GE,
	EVSPEC_FILTER_ANY_BIT,	    /* & */
	EVSPEC_FILTER_ALL_BITS,	    /* == with the name of a flag */
	EVSPEC_FILTER_NOT_ALL_BITS, /* != with the name of a flag */
};

/* The library may add members at the end. */
struct evspec_filter_comparison {
	enum evspec_filter_term term;
	enum evspec_filter_op op;
	uint64_t value;
	/* A user, group or cgroup that stands in place of `value`, still to be looked up; or NULL.
	 */
	const char *lookup;
	const char *text; /* what the spans point into */
	struct evspec_span term_span, value_span;
};

enum evspec_filter_kind {
	EVSPEC_FILTER_COMPARE,
	EVSPEC_FILTER_NOT,
	EVSPEC_FILTER_AND,
	EVSPEC_FILTER_OR,
};

/* The library may add members at the end. */
struct evspec_filter_node {
	enum evspec_filter_kind kind;
	size_t comparison; /* of COMPARE: the index for evspec_filter_comparison() */
	const struct evspec_filter_node *left;	/* of all but COMPARE */
	const struct evspec_filter_node *right; /* of AND and OR */
};

/* The filter keeps its own copy of `text`. */
int evspec_filter_parse(const char *text, struct evspec_filter **filter, struct evspec_diag **diag);
/* Parses one or more texts, as of several --filter options, into a filter that needs them all. */
int evspec_filter_parse_all(const char *const *texts, size_t count, struct evspec_filter **filter,
			    struct evspec_diag **diag);
void evspec_filter_free(struct evspec_filter *filter);

const struct evspec_filter_node *evspec_filter_root(const struct evspec_filter *filter);
/* The comparisons in the order written; NULL past the last. */
const struct evspec_filter_comparison *evspec_filter_comparison(const struct evspec_filter *filter,
								size_t i);

/* Writes the filter as it was understood: with "&&" for each comma, each term's main name, and
 * parentheses wherever the operator changes. Users' names keep their bytes. Like snprintf(),
 * returns the whole length and writes at most `size` bytes. */
size_t evspec_filter_format(const struct evspec_filter *filter, char *buffer, size_t size);

/* The main name, such as "weight2"; NULL for a value that is no term. */
const char *evspec_filter_term_name(enum evspec_filter_term term);

EVSPEC_END_DECLS

#endif
