/* stack_ends.c: the share of stacks that are cut or broken, and the cure for each kind. */
#include "profile/stack_ends.h"

#include "common/message.h"
#include "symbols/stack_end.h"

#include <inttypes.h>

static const char *const explanations[STACK_ENDS] = {
	[STACK_CUT] = "are cut: record with --call-graph unwind,65528, which copies more of each",
	[STACK_BROKEN] = "are broken, as by code with no frame information: build it with "
			 "-fasynchronous-unwind-tables or -fno-omit-frame-pointer",
	[STACK_BROKEN_IN_JIT] = "are broken in JIT code that keeps no frame pointer: run Java with "
				"-XX:+PreserveFramePointer",
	[STACK_NOT_UNWOUND] = "have only their frame pointers, since unwinding fell behind: take "
			      "fewer samples with -F or -c",
	[STACK_NOT_SEEN] = "is in waits whose stacks were not seen: those of new threads, and "
			   "without privileges brief ones",
	[STACK_NOT_SAMPLED] = "was on a CPU but in no sample: in threads that run briefly, or in a "
			      "kernel that may not be sampled",
};

static void note_share(const struct call_tree *tree, uint64_t samples, const char *explanation)
{
	uint64_t all = tree->root.total.samples;

	if (samples)
		note("%.3g%% of the stacks of '%s' (%" PRIu64 " of %" PRIu64 ") %s",
		     100.0 * (double)samples / (double)all, tree->name, samples, all, explanation);
}

void note_stack_ends(const struct call_tree *tree)
{
	struct tally ends[STACK_ENDS] = { 0 };

	for (const struct node *thread = tree->root.first_child; thread;
	     thread = thread->next_sibling)
		for (const struct node *node = thread->first_child; node; node = node->next_sibling)
			tally_add(&ends[stack_end_of(node->frame.ip)], node->total);
	for (enum stack_end end = STACK_CUT; end < STACK_NOT_SEEN; end++)
		note_share(tree, ends[end].samples, explanations[end]);
	for (enum stack_end end = STACK_NOT_SEEN; end < STACK_ENDS; end++) {
		double share = 100.0 * (double)ends[end].weight / (double)tree->root.total.weight;

		/* Every recording has a little of each. */
		if (share >= 1)
			note("%.3g%% of the time %s", share, explanations[end]);
	}
	note_share(tree, tree->gone_astray,
		   "are broken by code that keeps no frame pointer: record with --call-graph "
		   "unwind, or build with -fno-omit-frame-pointer");
	note_share(tree, tree->at_kernel_limit,
		   "stop at the kernel's usual limit on their depth: record with --call-graph "
		   "unwind, or raise kernel.perf_event_max_stack");
}
