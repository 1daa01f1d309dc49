/* profile.h: samples added up into a tree of stacks, whose size does not depend on their number. */
#ifndef TOOL_PROFILE_PROFILE_H
#define TOOL_PROFILE_PROFILE_H

#include "perfdata/read/waits.h"
#include "symbols/frames.h"

struct tally {
	uint64_t samples;
	uint64_t weight;
	double squares; /* of each sample's weight, which tell how uncertain the sum is */
};

/* A root stands for an event, its children for threads, and theirs for frames, outermost first. */
struct node {
	struct node *parent, *first_child, *next_sibling;
	struct tally self;
	struct tally total; /* with its descendants; set by profile_finish() */
	const struct name *comm;
	int32_t tid, cpu;		  /* -1 unless they are kept apart */
	const struct name *const *labels; /* what each of the profile's labellers gave */
	struct frame frame;
	uint32_t depth;		/* 0 for a root */
	enum thread_state wait; /* of a mark below the stack of a wait; else THREAD_RUNNING */
};

#define THREAD_DEPTH 1

/* The name of the tree of a clock and the waits. */
#define WALL_TIME "wall-time"

/* The samples of one event, of the parts of one on several PMUs, or of a clock and the waits. */
struct call_tree {
	char *name;
	const struct recorded_event **parts;
	size_t part_count;
	bool has_stacks;
	bool merges_threads;	  /* so its thread is none to show */
	uint64_t at_kernel_limit; /* samples whose chains the kernel has probably cut */
	uint64_t gone_astray;	  /* samples whose frame pointers led to where no code is */
	bool has_waits;
	uint64_t by_state[THREAD_STATES]; /* the weight, if it has waits */
	struct tally unselected;
	struct node root;
};

/* Frames under one parent share a node if this gives them the same address. */
typedef const void *frame_key(const struct frame *frame);
const void *key_by_function(const struct frame *frame);
/* The same where the settings ask for no more detail. */
const void *key_by_address(const struct frame *frame);
/* Functions of one name are one, whatever file or recording they are in. */
const void *key_by_name(const struct frame *frame);

typedef uint64_t sample_weight(const struct sample *sample);
uint64_t weight_by_period(const struct sample *sample);

/* A sample, with the machine as it was then. */
struct moment {
	const struct sample *sample;
	const struct thread *thread;
	struct frames *frames;
};

/* Puts something that a sample holds into words. Samples with other words get other nodes. */
struct labeller {
	void (*add)(const void *state, const struct moment *moment, struct bytes *out);
	const void *state;
};

/* Starts as zeros, but for its settings. */
struct profile {
	/* Settings: */
	frame_key *key_of;
	sample_weight *weight_of;
	uint64_t splits_by; /* PERF_SAMPLE_TID and PERF_SAMPLE_CPU keep threads and CPUs apart */
	const struct labeller *labellers;
	size_t labeller_count;
	struct map *names; /* takes the labels */
	bool without_stacks;
	bool marks_waits;	  /* with a last frame such as [sleeping]; it needs `names` */
	const char *wanted_event; /* if that is one of the parts of WALL_TIME, they stay apart */
	bool merges_threads;	  /* whatever their names; it needs `names` */

	struct call_tree **trees;
	size_t tree_count;
	struct map trees_by_event;
	struct symbol wait_marks[THREAD_STATES];
	size_t events_placed;
	struct map threads; /* by name, tid, CPU and labels */
	struct bytes label;
	struct map nodes; /* by parent and key */
};

/* Gives each event that the recording has named so far its tree. */
void profile_place_events(struct profile *profile, const struct recording *recording);
struct call_tree *profile_tree_of(const struct profile *profile,
				  const struct recorded_event *event);
void profile_add(struct profile *profile, struct frames *frames, const struct sample *sample,
		 const struct thread *thread);
/* For a sample that counts only towards the whole. */
void profile_add_unselected(struct profile *profile, const struct sample *sample);
/* Adds the samples of another profile of the same events. Neither has labellers. `copy` gives each
 * node's frame as this profile is to hold it, and threads' names go into its `names`. */
void profile_merge(struct profile *profile, const struct profile *other,
		   struct frame (*copy)(void *state, const struct node *node), void *state);
/* Works out the totals, and sorts each node's children by name. */
void profile_finish(struct profile *profile);
void profile_release(struct profile *profile);

void tally_add(struct tally *to, struct tally more);

/* The node after this one, parents before their children; NULL after the last of a tree. */
struct node *node_next(const struct node *node);
/* The thread's or the function's name, else "[file]" or "[unknown]". Adds what is printable. */
void node_add_label(const struct node *node, struct bytes *out);

/* What the period of a tree's samples is measured in: "nanoseconds" or "count". */
const char *tree_unit(const struct call_tree *tree);

#endif
