/* terms.h: the vocabulary of filters: each term's names, its width and the values that it takes. */
#ifndef EVS_FILTER_TERMS_H
#define EVS_FILTER_TERMS_H

#include <evspec/filter.h>

#define EVS_FILTER_TERM_NAMES 3

enum evs_filter_values {
	EVS_FILTER_NUMBERS,
	EVS_FILTER_FLAGS,   /* names stand for bits, and several may be set at once */
	EVS_FILTER_CHOICES, /* names stand for numbers */
	EVS_FILTER_OWNERS,  /* a number, or the name of a user or group */
	EVS_FILTER_PATHS,
};

struct evs_filter_name {
	const char *name;
	unsigned int value;
};

struct evs_filter_term_row {
	const char *names[EVS_FILTER_TERM_NAMES]; /* the main one first */
	unsigned int bits;
	enum evs_filter_values values;
	const struct evs_filter_name *named; /* ends with a NULL name; or NULL */
};

struct evs_filter_term_row evs_filter_term_row(enum evspec_filter_term term);

/* These ignore letter case. */
bool evs_filter_find_term(const char *name, enum evspec_filter_term *term);
const struct evs_filter_name *evs_filter_find_value(enum evspec_filter_term term, const char *name);

#endif
