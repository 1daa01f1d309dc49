/* output.h: where stat writes, and in what order. */
#ifndef STAT_OUTPUT_H
#define STAT_OUTPUT_H

#include "stat/tally.h"

#include <stdio.h>

/* All zeros is closed. */
struct output {
	const struct stat_settings *settings;
	FILE *file;
	bool has_cgroups;
	size_t intervals; /* shown so far */
	int error;	  /* of the first write that failed */
};

/* What stands above and below the table of totals. */
struct run_facts {
	char *subject;
	const struct rusage *usage; /* or NULL */
	uint64_t *run_ns;
	size_t run_count;
};

/* Leaves what the file holds alone, until output_begin(). Returns 0 or the exit status. */
int output_open(struct output *output, const struct stat_settings *settings);
void output_begin(struct output *output);
void output_interval(struct output *output, const struct tally *tally, uint64_t time_ns);
void output_totals(struct output *output, const struct tally *tally, const struct run_facts *facts);
/* Returns 0, or shows that something could not be written and returns the exit status. */
int output_close(struct output *output);

#endif
