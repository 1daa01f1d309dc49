/* trie.c: each node holds a key, and two more bits of the hash choose among its children. */
#include "metric/trie.h"

#include "tables/file.h"

struct evs_trie {
	struct evs_trie *children[4];
	const char *key;
	void *value;
};

void **evs_trie_at(struct evs_arena *arena, struct evs_trie **trie, const char *key,
		   int (*compare)(const char *, const char *))
{
	for (uint32_t hash = evs_name_hash(key); *trie; hash >>= 2) {
		if (!compare((*trie)->key, key))
			return &(*trie)->value;
		trie = &(*trie)->children[hash % 4];
	}
	if (!arena || !(*trie = EVS_NEW(arena, struct evs_trie)))
		return NULL;
	(*trie)->key = key;
	return &(*trie)->value;
}
