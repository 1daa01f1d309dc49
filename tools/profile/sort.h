/* sort.h: the keys of --sort, which decide what a row of the table stands for. */
#ifndef TOOL_PROFILE_SORT_H
#define TOOL_PROFILE_SORT_H

#include "profile/profile.h"

#define SORT_DEFAULT  "comm,dso,symbol"
#define SORT_KEYS_MAX 16

/* A key has `value` and `text`, or else takes its text from each sample, by `label`. */
struct sort_key {
	const char *name, *alias, *title;
	uint64_t (*value)(const struct node *node); /* the same for all nodes of a row */
	char *(*text)(const struct node *node);	    /* free it */
	uint64_t splits_by;			    /* as in struct profile */
	struct labeller label;
	uint64_t needs;		 /* PERF_SAMPLE_ bits, of which the samples must hold one */
	const char *recorded_by; /* the option of record that adds it */
	enum frame_detail detail;
	bool needs_waits; /* in the recording, though it labels the other samples too */
	bool is_summed;	  /* its label is a number, and a row shows its samples' sum */
};

struct sort_order {
	const struct sort_key *keys[SORT_KEYS_MAX];
	size_t count;
	uint64_t splits_by;	  /* of all its keys */
	enum frame_detail detail; /* the most that any needs */
	struct labeller labellers[SORT_KEYS_MAX];
	size_t labeller_count;
	size_t label_of[SORT_KEYS_MAX]; /* where in a node's labels each key's is */
	bool takes_fields;		/* a word that is no key names a field of a tracepoint */
	bool is_bound;
};

/* Returns 0, or shows an error and returns the exit status. */
int sort_order_parse(struct sort_order *order, const char *text);
/* The same with fields, for an order of zeros or an earlier one. Bind it before the first sample,
 * and release it. */
int sort_order_parse_with_fields(struct sort_order *order, const char *text);
/* Puts one key last, unless the order has it. Returns as those do. */
int sort_order_add(struct sort_order *order, const char *word);
void sort_order_release(struct sort_order *order);
/* Lets some events lack what a label needs. If all do, and `is_strict`, it shows an error and
 * returns the exit status. */
int sort_order_bind(struct sort_order *order, const struct recording *recording, bool is_strict);
/* A copy without the keys that the trees' events lack, unless that is all of them. Do not release
 * it. */
struct sort_order sort_order_narrow(const struct sort_order *order,
				    const struct call_tree *const *trees, size_t tree_count);

/* Has the profile keep apart what the keys tell apart. The order and `names` must outlive it. */
void sort_order_apply(const struct sort_order *order, struct profile *profile, struct map *names);
/* Shows an error and returns -1 if the event's samples lack what a key needs. */
int sort_order_check(const struct sort_order *order, const struct recorded_event *event);
bool sort_order_has(const struct sort_order *order, const char *name);

/* For key number `i`, and a node of a profile that the order was applied to. Free the text. */
uint64_t sort_value(const struct sort_order *order, size_t i, const struct node *node);
char *sort_cell(const struct sort_order *order, size_t i, const struct node *node);

#endif
