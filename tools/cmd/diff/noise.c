/* noise.c: the exact test for two Poisson counts.
 *
 * If nothing changed, each of a function's samples is as likely to be in one recording as in the
 * other, but for their rates. So given their sum, the number in the new one is binomial. */
#include "cmd/diff/noise.h"

#include <sys/param.h>

/* A term this much below the largest adds nothing to any chance that we tell from 0. */
#define NEGLIGIBLE 1e-20

struct binomial_sums {
	double all, at_most, at_least;
};

static void add_term(struct binomial_sums *sums, double term, uint64_t i, uint64_t seen)
{
	sums->all += term;
	sums->at_most += i <= seen ? term : 0;
	sums->at_least += i >= seen ? term : 0;
}

/* Twice the smaller tail. Terms are taken relative to the largest, so none overflows. */
static double binomial_chance(uint64_t seen, uint64_t trials, double odds)
{
	uint64_t mode = MIN((uint64_t)((double)(trials + 1) * odds / (1 + odds)), trials);
	struct binomial_sums sums = { 0 };
	double term = 1, distance = (double)(MAX(seen, mode) - MIN(seen, mode));
	double variance = (double)trials * odds / (1 + odds) / (1 + odds);

	/* By Bernstein's inequality the tail is then negligible. */
	if (distance * distance > 100 * (variance + distance))
		return 0;
	add_term(&sums, term, mode, seen);
	for (uint64_t i = mode + 1; i <= trials && term > NEGLIGIBLE; i++) {
		term *= odds * (double)(trials - i + 1) / (double)i;
		add_term(&sums, term, i, seen);
	}
	term = 1;
	for (uint64_t i = mode; i && term > NEGLIGIBLE; i--) {
		term *= (double)i / (double)(trials - i + 1) / odds;
		add_term(&sums, term, i - 1, seen);
	}
	return MIN(2 * MIN(sums.at_most, sums.at_least) / sums.all, 1);
}

/* Equal samples of this period would give the sum the same variance. One more sample of the usual
 * period is counted in, since a part that was mostly measured could have had it. */
static double effective_period(struct tally tally, double usual)
{
	return MAX((tally.squares + usual * usual) / ((double)tally.weight + usual), 1);
}

/* Where the part has no samples, it is what one would probably have weighed. */
static double period_in(enum side side, const struct tally part[SIDES],
			const struct sampling *sampling)
{
	const double *usual = sampling->periods;

	if (part[side].weight)
		return effective_period(part[side], usual[side]);
	return usual[side] * MAX(effective_period(part[!side], usual[!side]) / usual[!side], 1);
}

static bool holds_every_event(const struct tally whole[SIDES])
{
	return whole[OLD].weight == whole[OLD].samples && whole[NEW].weight == whole[NEW].samples;
}

/* That the true weight of the new part is `factor` times that of the old. */
static double chance_of(const struct tally part[SIDES], const struct sampling *sampling,
			double factor)
{
	uint64_t counts[SIDES];
	double periods[SIDES];

	if (!part[OLD].weight && !part[NEW].weight)
		return 1;
	for (enum side side = OLD; side < SIDES; side++) {
		periods[side] = period_in(side, part, sampling);
		counts[side] = (uint64_t)((double)part[side].weight / periods[side] + 0.5);
	}
	return binomial_chance(counts[NEW], counts[OLD] + counts[NEW],
			       factor * periods[OLD] / periods[NEW]);
}

double chance_of_weights(const struct tally part[SIDES], const struct sampling *sampling)
{
	if (holds_every_event(sampling->whole))
		return part[OLD].weight == part[NEW].weight;
	return chance_of(part, sampling, 1);
}

double chance_of_shares(const struct tally part[SIDES], const struct sampling *sampling)
{
	const struct tally *whole = sampling->whole;
	struct tally rest[SIDES];
	double shares[SIDES];

	if (!whole[OLD].weight || !whole[NEW].weight)
		return 1;
	for (enum side side = OLD; side < SIDES; side++) {
		shares[side] = (double)part[side].weight / (double)whole[side].weight;
		rest[side] = (struct tally){ whole[side].samples - part[side].samples,
					     whole[side].weight - part[side].weight,
					     whole[side].squares - part[side].squares };
	}
	if (holds_every_event(whole))
		return shares[OLD] == shares[NEW];
	/* A share near 100% is as certain as the small rest. */
	return chance_of(shares[OLD] + shares[NEW] > 1 ? rest : part, sampling,
			 (double)whole[NEW].weight / (double)whole[OLD].weight);
}
