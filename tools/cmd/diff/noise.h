/* noise.h: whether the difference between two sums of samples is more than sampling explains. */
#ifndef TOOL_CMD_DIFF_NOISE_H
#define TOOL_CMD_DIFF_NOISE_H

#include "cmd/diff/diff.h"

/* The chance that a table of two equal runs shows any change. */
#define FALSE_ALARMS 0.05

/* Of one event. */
struct sampling {
	struct tally whole[SIDES];
	double periods[SIDES]; /* of a usual sample; at least 1 */
};

/* Each returns the chance of at least such a difference between two runs in which the part has the
 * same true weight, or the same true share. */
double chance_of_weights(const struct tally part[SIDES], const struct sampling *sampling);
double chance_of_shares(const struct tally part[SIDES], const struct sampling *sampling);

#endif
