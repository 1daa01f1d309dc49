/* folded.c: one line for each stack, as flame graph tools take them: "comm;main;work 42". */
#include "profile/views/views.h"

#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* Semicolons part the frames, so one inside a name, as in Rust's [u8; 4], becomes a colon. */
static void add_frame(struct bytes *line, const struct node *node, uint32_t first_depth)
{
	if (node->depth < first_depth)
		return;
	if (node->depth > first_depth)
		bytes_add_char(line, ';');

	size_t start = line->size;

	node_add_label(node, line);
	for (char *at = bytes_text(line) + start; (at = strchr(at, ';'));)
		*at = ':';
}

void write_folded(const struct call_tree *tree, bool by_samples, FILE *out)
{
	size_t *lengths = NULL, depths = 0; /* of the line, at each depth */
	struct bytes line = { 0 };

	APPEND(lengths, depths) = 0;
	for (const struct node *node = node_next(&tree->root); node; node = node_next(node)) {
		if (node->depth == depths)
			APPEND(lengths, depths) = 0;
		line.size = lengths[node->depth - 1];
		add_frame(&line, node, THREAD_DEPTH + tree->merges_threads);
		lengths[node->depth] = line.size;
		if (node->self.samples)
			fprintf(out, "%s %" PRIu64 "\n", bytes_text(&line),
				by_samples ? node->self.samples : node->self.weight);
	}
	free(line.data);
	free(lengths);
}
