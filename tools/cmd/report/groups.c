/* groups.c: which events --group puts side by side. */
#include "cmd/report/groups.h"

static bool has_groups(const struct recording *recording)
{
	for (size_t i = 0; i < recording->event_count; i++)
		if (recording->events[i]->leader)
			return true;
	return false;
}

/* A group that was opened for each kind of core has one tree for all its leaders. */
static const struct call_tree *leader_of(const struct profile *profile,
					 const struct call_tree *tree)
{
	return tree->parts[0]->leader ? profile_tree_of(profile, tree->parts[0]->leader) : tree;
}

size_t gather_group(const struct profile *profile, const struct recording *recording,
		    const struct call_tree **trees, size_t count)
{
	size_t gathered = 1;

	if (!has_groups(recording))
		return count;
	for (size_t i = 1; i < count; i++) {
		const struct call_tree *tree = trees[i];

		if (leader_of(profile, tree) == leader_of(profile, trees[0])) {
			memmove(&trees[gathered + 1], &trees[gathered],
				(i - gathered) * sizeof(struct call_tree *));
			trees[gathered++] = tree;
		}
	}
	return gathered;
}
