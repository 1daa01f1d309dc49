/* flamegraph.h: draws any finished tree as a flame graph, in the caller's words and colours. */
#ifndef TOOL_PROFILE_VIEWS_FLAMEGRAPH_H
#define TOOL_PROFILE_VIEWS_FLAMEGRAPH_H

#include "profile/profile.h"

#include <stdio.h>

struct colour {
	unsigned int hue, saturation, lightness;
};

/* All its text must be printable. */
struct flamegraph {
	const struct call_tree *tree;
	bool by_samples; /* width is the number of samples, not their weight */
	const char *heading, *caption;
	const char *warnings; /* lines that each end in a newline */
	/* Adds what hovering shows in parentheses after the name. It holds none itself. */
	void (*add_numbers)(const struct flamegraph *graph, const struct node *node,
			    struct bytes *out);
	struct colour (*colour_of)(const struct flamegraph *graph, const struct node *node,
				   const char *name);
	const void *state;
};

void flamegraph_draw(const struct flamegraph *graph, FILE *out);
/* Whether a node is wide enough to be drawn. */
bool flamegraph_shows(const struct flamegraph *graph, const struct node *node);

#endif
