/* contest.h: what the benchmarks of the library share. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "timing.h"

#include <evspec/evspec.h>
#include <perfmon/pfmlib_perf_event.h>

/* Many short rounds, in which the contenders take turns, so that all meet the same noise. */
#define ROUNDS	      401
#define VENDOR_NAME   "mem_load_retired.l1_miss"
#define VENDOR_CONFIG 0x8d1
#define TERMS	      "cpu/event=0xd1,umask=0x8"

static inline double median(double seconds[ROUNDS])
{
	return median_of(seconds, ROUNDS);
}

/* As tests/bench/run reads it. */
static inline void print_row(const char *label, double ours[ROUNDS], double peer[ROUNDS],
			     double wanted)
{
	printf("%s\t%g\t%g\t%g\n", label, median(ours), median(peer), wanted);
}

/* With no context, libpfm4 does it. */
static inline void encode(struct evspec_ctx *ctx, const char *spec, uint64_t period)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t argument = { .attr = &attr, .size = sizeof(argument) };
	struct evspec_list *list;

	if (ctx) {
		require(!evspec_resolve(ctx, spec, NULL, &list, NULL), spec);
		require(!evspec_event_attr(evspec_list_get(list, 0), &attr, sizeof(attr)), spec);
		evspec_list_free(list);
	} else {
		require(pfm_get_os_event_encoding(spec, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT,
						  &argument) == PFM_SUCCESS,
			spec);
	}
	require(attr.sample_period == period &&
			(!attr.type || (attr.config & 0xffff) == VENDOR_CONFIG),
		spec);
}

#endif
