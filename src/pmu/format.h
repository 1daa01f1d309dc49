/* format.h: turn "config:0-7,32-35" into a bit layout and pack values into it. */
#ifndef EVS_FORMAT_H
#define EVS_FORMAT_H

#include "pmu/pmu.h"

struct evs_format {
	struct evs_pmu *pmu;
	const char *name;
	struct evs_format *next_known;
	/* The rest is valid after evs_format_need_bits(). */
	atomic_bool has_bits;
	unsigned char word;
	unsigned char width;
	uint64_t mask;
	const char *text;
};

/* Makes the PMU's `formats` valid, with their names only. */
int evs_pmu_need_formats(struct evs_pmu *pmu, struct evspec_diag **diag);
/* Looks among the formats that are known so far. */
struct evs_format *evs_pmu_format(const struct evs_pmu *pmu, const char *name);
/* Sets *format, to NULL if the PMU has none of that name. Only then does it need a listing. */
int evs_pmu_find_format(struct evs_pmu *pmu, const char *name, struct evs_format **format,
			struct evspec_diag **diag);

evs_loader evs_format_load_bits;

static inline int evs_format_need_bits(struct evs_format *format, struct evspec_diag **diag)
{
	return evs_once(format->pmu->machine, &format->has_bits, evs_format_load_bits, format,
			diag);
}

static inline uint64_t evs_format_max(const struct evs_format *format)
{
	return UINT64_MAX >> (64 - format->width);
}

/* Spreads a value over the bits of `mask`, from the lowest up; and gathers it again. */
uint64_t evs_bits_pack(uint64_t mask, uint64_t value);
uint64_t evs_bits_unpack(uint64_t mask, uint64_t word);

#endif
