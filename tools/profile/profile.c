/* profile.c: add samples up into a tree of stacks. */
#include "profile/profile.h"

#include "common/memory.h"
#include "perfdata/read/event_names.h"
#include "profile/astray.h"
#include "symbols/lines.h"

#include <stdlib.h>
#include <strings.h>

static bool takes_part(const struct call_tree *tree, const struct recording *recording,
		       const struct recorded_event *event)
{
	for (size_t i = 0; i < tree->part_count; i++)
		if (!events_are_one_count(recording, tree->parts[i], event))
			return false;
	return true;
}

/* The name of the tree in which the event is added to waits, or NULL. */
static const char *tree_of_waits(const struct profile *profile, const struct recording *recording,
				 const struct recorded_event *event)
{
	const char *wanted = profile->wanted_event, *waits = thread_state_event(THREAD_WAITING);
	bool wants_all = !wanted || !strcasecmp(wanted, WALL_TIME);
	const struct recorded_event *clock = NULL;

	for (size_t i = recording->event_count; i--;)
		if (event_is_clock(recording->events[i]) &&
		    recording->events[i]->attr.sample_period)
			clock = recording->events[i];
	if (wants_all && clock &&
	    (event == clock ? recording_has_waits(recording) : event_is_measured(event)))
		return WALL_TIME;
	return event_state(event) && (wants_all || !strcasecmp(wanted, waits)) ? waits : NULL;
}

static struct call_tree *tree_for(struct profile *profile, const struct recording *recording,
				  const struct recorded_event *event)
{
	const char *shared = tree_of_waits(profile, recording, event);
	struct call_tree *tree;

	for (size_t i = 0; shared && i < profile->tree_count; i++)
		if (profile->trees[i]->has_waits && !strcmp(profile->trees[i]->name, shared))
			return profile->trees[i];
	for (size_t i = 0; !shared && event_may_be_part(event) && i < profile->tree_count; i++) {
		tree = profile->trees[i];
		if (!tree->has_waits && takes_part(tree, recording, event)) {
			free(tree->name);
			tree->name = event_count_name(event);
			return tree;
		}
	}
	tree = xcalloc(1, sizeof(*tree));
	tree->name = xstrdup(shared ?: event->name);
	tree->has_waits = shared || event_is_measured(event);
	tree->merges_threads = profile->merges_threads;
	APPEND(profile->trees, profile->tree_count) = tree;
	return tree;
}

void profile_place_events(struct profile *profile, const struct recording *recording)
{
	for (; profile->events_placed < recording->event_count; profile->events_placed++) {
		const struct recorded_event *event = recording->events[profile->events_placed];
		struct call_tree *tree = tree_for(profile, recording, event);

		APPEND(tree->parts, tree->part_count) = event;
		map_put(&profile->trees_by_event, event->index, 0, tree);
	}
}

struct call_tree *profile_tree_of(const struct profile *profile, const struct recorded_event *event)
{
	return map_get(&profile->trees_by_event, event->index, 0);
}

const char *tree_unit(const struct call_tree *tree)
{
	return tree->has_waits || event_is_clock(tree->parts[0]) ? "nanoseconds" : "count";
}

uint64_t weight_by_period(const struct sample *sample)
{
	/* What a BPF program sends has the period 0, but it did happen once. */
	return sample->data.period ?: 1;
}

void tally_add(struct tally *to, struct tally more)
{
	to->samples += more.samples;
	to->weight += more.weight;
	to->squares += more.squares;
}

static struct tally tally_of(const struct profile *profile, const struct sample *sample)
{
	uint64_t weight = profile->weight_of(sample);

	/* A wait is measured, so it adds no noise of sampling. */
	return (struct tally){ 1, weight,
			       event_is_measured(sample->event) ? 0
								: (double)weight * (double)weight };
}

/* The child has its parent's thread. */
static struct node *add_child(struct profile *profile, struct node *parent, uint64_t a, uint64_t b)
{
	struct node *child = xcalloc(1, sizeof(*child));

	*child = (struct node){ .parent = parent,
				.next_sibling = parent->first_child,
				.comm = parent->comm,
				.tid = parent->tid,
				.cpu = parent->cpu,
				.labels = parent->labels,
				.depth = parent->depth + 1 };
	parent->first_child = child;
	map_put(&profile->nodes, a, b, child);
	return child;
}

/* Returns the one array that has the labels of `before`, and then the sample's next. */
static const struct name **add_label(struct profile *profile, const struct name **before, size_t i,
				     const struct moment *moment)
{
	profile->label.size = 0;
	profile->labellers[i].add(profile->labellers[i].state, moment, &profile->label);

	const struct name *label = name_of(profile->names, bytes_text(&profile->label));
	const struct name **labels =
		map_get(&profile->threads, (uintptr_t)before, (uintptr_t)label);

	if (!labels) {
		labels = xcalloc(i + 1, sizeof(struct name *));
		memcpy(labels, before, i * sizeof(struct name *));
		labels[i] = label;
		map_put(&profile->threads, (uintptr_t)before, (uintptr_t)label, labels);
	}
	return labels;
}

/* `moment` is only for the labellers. */
static struct node *node_of_thread(struct profile *profile, struct call_tree *tree,
				   const struct name *comm, int32_t tid, int32_t cpu,
				   const struct moment *moment)
{
	uint64_t place = (uint64_t)(uint32_t)tid << 32 | (uint32_t)cpu;
	void *kind = map_get(&profile->threads, (uintptr_t)comm, place);

	/* The key is too long for one map, so the first makes a token of most of it. */
	if (!kind) {
		kind = xcalloc(1, 1);
		map_put(&profile->threads, (uintptr_t)comm, place, kind);
	}
	for (size_t i = 0; i < profile->labeller_count; i++)
		kind = add_label(profile, kind, i, moment);

	struct node *node = map_get(&profile->nodes, (uintptr_t)&tree->root, (uintptr_t)kind);

	if (!node) {
		node = add_child(profile, &tree->root, (uintptr_t)&tree->root, (uintptr_t)kind);
		node->comm = comm;
		node->tid = tid;
		node->cpu = cpu;
		node->labels = kind;
	}
	return node;
}

static struct node *thread_node(struct profile *profile, struct call_tree *tree,
				const struct moment *moment)
{
	const struct sample *sample = moment->sample;
	const struct name *comm =
		profile->merges_threads ? name_of(profile->names, "all") : moment->thread->comm;
	int32_t tid = profile->splits_by & PERF_SAMPLE_TID ? sample->data.tid : -1;
	int32_t cpu = profile->splits_by & PERF_SAMPLE_CPU ? sample->data.cpu : -1;

	return node_of_thread(profile, tree, comm, tid, cpu, moment);
}

const void *key_by_function(const struct frame *frame)
{
	return frame->symbol ? (const void *)frame->symbol : frame->dso;
}

/* A return address stands for the instruction before it. */
const void *key_by_address(const struct frame *frame)
{
	if (!frame->instruction)
		return key_by_function(frame);
	return (const char *)frame->instruction + (frame->is_return ? 2 : 0);
}

const void *key_by_name(const struct frame *frame)
{
	if (frame->symbol)
		return frame->symbol->name;
	return frame->dso ? frame->dso->short_name : NULL;
}

static struct node *frame_node(struct profile *profile, struct node *parent,
			       const struct frame *frame)
{
	/* The lowest bit of an address is free for the mode, and the highest for the frames that
	 * are inlined at one instruction. */
	uint64_t key = ((uintptr_t)profile->key_of(frame) | frame->kernel) ^
		       (uint64_t)(frame->line ? frame->line->depth : 0) << 55;
	struct node *node = map_get(&profile->nodes, (uintptr_t)parent, key);

	if (!node) {
		node = add_child(profile, parent, (uintptr_t)parent, key);
		node->frame = *frame;
	}
	return node;
}

/* A stack may be empty, hold only the user's side, or start some instructions after a precise ip.
 */
static bool stack_lacks(const struct frame *leaf, const struct frame *stack, size_t depth)
{
	size_t i = 0;

	while (i < depth && stack[i].inlined)
		i++;
	if (i == depth)
		return !depth;
	return stack[i].symbol != leaf->symbol || stack[i].dso != leaf->dso;
}

/* How many frames at the top are of the leaf's function, but of another instruction. */
static size_t frames_past(const struct frame *leaf, const struct frame *stack, size_t depth)
{
	size_t count = 0;

	if (!depth || stack[0].instruction == leaf->instruction || stack_lacks(leaf, stack, depth))
		return 0;
	while (count < depth && stack[count++].inlined)
		continue;
	return count;
}

static struct node *leaf_node(struct profile *profile, struct node *parent, struct frame leaf,
			      bool with_callers)
{
	struct frame inner = frame_innermost(leaf);

	if (with_callers && inner.inlined) {
		leaf.line = leaf.line->caller;
		parent = leaf_node(profile, parent, leaf, true);
	}
	return frame_node(profile, parent, &inner);
}

static bool is_at_kernel_limit(const struct sample *sample)
{
	const struct evspec_sample *data = &sample->data;
	size_t depth = 0;

	if (sample->event->attr.sample_max_stack || data->chain_length < PERF_MAX_STACK_DEPTH)
		return false;
	for (size_t i = 0; i < data->chain_length; i++)
		depth += data->chain[i] < EVSPEC_CHAIN_MARKS;
	return depth == PERF_MAX_STACK_DEPTH;
}

static struct node *wait_node(struct profile *profile, struct node *parent, enum thread_state state)
{
	struct symbol *mark = &profile->wait_marks[state];

	if (!mark->name) {
		char *text = xasprintf("[%s]", thread_state_name(state));

		mark->name = name_of(profile->names, text);
		free(text);
	}

	struct node *node = frame_node(profile, parent, &(struct frame){ .symbol = mark });

	node->wait = state;
	return node;
}

void profile_add(struct profile *profile, struct frames *frames, const struct sample *sample,
		 const struct thread *thread)
{
	struct call_tree *tree = profile_tree_of(profile, sample->event);
	struct node *node = thread_node(profile, tree, &(struct moment){ sample, thread, frames });
	struct frame leaf = frames_of_ip(frames, thread, &sample->data);
	bool has_ip = sample->event->attr.sample_type & PERF_SAMPLE_IP;
	const struct frame *stack = NULL;
	size_t depth = 0;

	if (event_has_stacks(sample->event) && !profile->without_stacks) {
		depth = frames_of_stack(frames, thread, &sample->data,
					sample->event->attr.branch_sample_type, &stack);
		tree->has_stacks = true;
		tree->at_kernel_limit += is_at_kernel_limit(sample);
		tree->gone_astray += !sample->event->attr.exclude_callchain_user &&
				     stack_goes_astray(stack, depth);
	}

	size_t past = has_ip ? frames_past(&leaf, stack, depth) : 0;

	for (size_t i = depth; i-- > past;)
		node = frame_node(profile, node, &stack[i]);
	if (!depth || past || (has_ip && stack_lacks(&leaf, stack, depth)))
		node = leaf_node(profile, node, leaf, tree->has_stacks);
	if (tree->has_waits) {
		enum thread_state state = event_state(sample->event);

		tree->by_state[state] += profile->weight_of(sample);
		if (state != THREAD_RUNNING && profile->marks_waits)
			node = wait_node(profile, node, state);
	}
	tally_add(&node->self, tally_of(profile, sample));
}

void profile_add_unselected(struct profile *profile, const struct sample *sample)
{
	tally_add(&profile_tree_of(profile, sample->event)->unselected, tally_of(profile, sample));
}

static void merge_tree(struct profile *profile, struct call_tree *tree,
		       const struct call_tree *other,
		       struct frame (*copy)(void *state, const struct node *node), void *state)
{
	struct node *ours = &tree->root;

	tree->has_stacks |= other->has_stacks;
	tree->at_kernel_limit += other->at_kernel_limit;
	tree->gone_astray += other->gone_astray;
	tally_add(&tree->unselected, other->unselected);
	for (const struct node *node = other->root.first_child; node; node = node_next(node)) {
		while (ours->depth >= node->depth)
			ours = ours->parent;
		if (node->depth == THREAD_DEPTH) {
			ours = node_of_thread(profile, tree,
					      name_of(profile->names, node->comm->text), node->tid,
					      node->cpu, NULL);
		} else {
			struct frame frame = copy(state, node);

			ours = frame_node(profile, ours, &frame);
		}
		tally_add(&ours->self, node->self);
	}
}

void profile_merge(struct profile *profile, const struct profile *other,
		   struct frame (*copy)(void *state, const struct node *node), void *state)
{
	for (size_t i = 0; i < other->tree_count; i++)
		merge_tree(profile, profile->trees[i], other->trees[i], copy, state);
}

struct node *node_next(const struct node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

static const char *sort_text(const struct node *node)
{
	if (node->depth == THREAD_DEPTH)
		return node->comm->shown;
	if (node->frame.symbol)
		return node->frame.symbol->name->shown;
	return node->frame.dso ? node->frame.dso->short_name->shown : "unknown";
}

void node_add_label(const struct node *node, struct bytes *out)
{
	const char *text = sort_text(node);
	bool bracketed = node->depth > THREAD_DEPTH && !node->frame.symbol && *text != '[';

	bytes_add_text(out, bracketed ? "[" : "");
	bytes_add_text(out, text);
	bytes_add_text(out, bracketed ? "]" : "");
}

static int compare_nodes(const void *a, const void *b)
{
	return strcmp(sort_text(*(struct node *const *)a), sort_text(*(struct node *const *)b));
}

static void sort_children(struct node *node)
{
	struct node **children = NULL;
	size_t count = 0;

	if (!node->first_child || !node->first_child->next_sibling)
		return;
	for (struct node *child = node->first_child; child; child = child->next_sibling)
		APPEND(children, count) = child;
	qsort(children, count, sizeof(struct node *), compare_nodes);
	node->first_child = NULL;
	while (count--) {
		children[count]->next_sibling = node->first_child;
		node->first_child = children[count];
	}
	free(children);
}

static void finish_tree(struct call_tree *tree)
{
	for (struct node *node = &tree->root; node; node = node_next(node)) {
		sort_children(node);
		node->total = node->self;
		/* A leaf ends its own subtree, and that of each parent whose last child it is in.
		 */
		for (struct node *done = node; !node->first_child && done->parent;
		     done = done->parent) {
			tally_add(&done->parent->total, done->total);
			if (done->next_sibling)
				break;
		}
	}
}

void profile_finish(struct profile *profile)
{
	for (size_t i = 0; i < profile->tree_count; i++)
		finish_tree(profile->trees[i]);
}

void profile_release(struct profile *profile)
{
	for (size_t i = 0; i < profile->tree_count; i++) {
		free(profile->trees[i]->name);
		free(profile->trees[i]->parts);
		free(profile->trees[i]);
	}
	free(profile->trees);
	free(profile->label.data);
	map_clear(&profile->trees_by_event, NULL);
	map_clear(&profile->threads, free);
	map_clear(&profile->nodes, free);
}
