/* trie.h: a map from a text to a pointer, in an arena. NULL is an empty one. */
#ifndef EVS_METRIC_TRIE_H
#define EVS_METRIC_TRIE_H

#include "util/arena.h"

struct evs_trie;

/* The place of the key's value, which is NULL in a new one. It keeps the key, not a copy. `compare`
 * is strcmp or evs_casecmp. Gives NULL for a new key if `arena` is NULL, or memory runs out. */
void **evs_trie_at(struct evs_arena *arena, struct evs_trie **trie, const char *key,
		   int (*compare)(const char *, const char *));

#endif
