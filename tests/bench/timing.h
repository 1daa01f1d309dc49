/* timing.h: the clock and the median, for every benchmark. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void require(bool condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "%s: %s failed\n", program_invocation_short_name, what);
		exit(1);
	}
}

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static inline double median_of(double *seconds, size_t count)
{
	qsort(seconds, count, sizeof(*seconds), compare_doubles);
	return seconds[count / 2];
}

#endif
