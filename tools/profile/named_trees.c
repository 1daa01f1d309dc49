/* named_trees.c: find a profile's trees by the name of their event. */
#include "profile/named_trees.h"

#include "common/message.h"

#include <strings.h>

/* With `exactly` false, "cycles" also names "cycles:u" and "cycles/period=9/". */
static bool is_named(const struct call_tree *tree, const char *name, bool exactly)
{
	size_t length = strlen(name);

	return !strncasecmp(tree->name, name, length) &&
	       (!tree->name[length] || (!exactly && strchr(":/", tree->name[length])));
}

static size_t find(const struct profile *profile, const char *name, const struct call_tree **trees,
		   bool exactly)
{
	size_t found = 0;

	for (size_t i = 0; i < profile->tree_count; i++) {
		const struct call_tree *tree = profile->trees[i];

		if (name ? is_named(tree, name, exactly) : !event_is_dummy(tree->parts[0]))
			trees[found++] = tree;
	}
	return found;
}

size_t find_named_trees(const struct profile *profile, const char *name,
			const struct call_tree **trees)
{
	return find(profile, name, trees, true) ?: find(profile, name, trees, false);
}

int refuse_tree_name(const struct profile *profile, const struct recording *recording,
		     const char *name)
{
	struct evspec_diag *diag;

	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			"%s has no event named '%s'", recording->name, name);
	for (size_t i = 0; i < profile->tree_count; i++)
		evspec_diag_offer(&diag, name, profile->trees[i]->name);
	evspec_diag_set_hint(&diag, "'evsel-tool report' shows the events of a recording");
	return fail_with_diag(diag);
}
