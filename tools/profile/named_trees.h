/* named_trees.h: the trees of a profile that --event names. */
#ifndef TOOL_PROFILE_NAMED_TREES_H
#define TOOL_PROFILE_NAMED_TREES_H

#include "profile/profile.h"

/* Fills `trees`, which has room for all of the profile's, and returns their number. Modifiers and
 * terms may be left off the name. NULL gives all but those of dummy events. */
size_t find_named_trees(const struct profile *profile, const char *name,
			const struct call_tree **trees);
/* Says that there is none, and returns the exit status. */
int refuse_tree_name(const struct profile *profile, const struct recording *recording,
		     const char *name);

#endif
