/* groups.h: which events --group puts side by side. */
#ifndef TOOL_CMD_REPORT_GROUPS_H
#define TOOL_CMD_REPORT_GROUPS_H

#include "profile/profile.h"

/* Moves the trees that are of one group with the first up behind it, and returns how many that
 * makes. As in perf, the events of a recording without groups are all of one. */
size_t gather_group(const struct profile *profile, const struct recording *recording,
		    const struct call_tree **trees, size_t count);

#endif
