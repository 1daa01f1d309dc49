/* unwind.h: walk the copy of a user stack in a sample, while recording or afterwards. */
#ifndef TOOL_SYMBOLS_UNWIND_H
#define TOOL_SYMBOLS_UNWIND_H

#include "symbols/frame_rules.h"
#include "symbols/space.h"
#include "symbols/stack_end.h"

#include <evspec/sample.h>

/* As many frames as the largest copy can hold. */
#define UNWIND_MAX_DEPTH 4096

struct user_stack {
	/* Innermost first. All but the first lie just past their instruction, as return addresses.
	 */
	uint64_t addresses[UNWIND_MAX_DEPTH];
	size_t depth;
	enum stack_end end;
};

/* Gives the unwinder the rules of a file that the process has mapped, or NULL. */
typedef struct frame_rules *frame_rules_finder(void *state, const struct mapping *mapping,
					       int32_t pid);

/* `arch` is as uname(2) gives it. */
bool unwinder_knows(const char *arch, uint64_t register_abi);

struct unwinder *unwinder_new(frame_rules_finder *find, void *state);
void unwinder_free(struct unwinder *unwinder);
/* Frees what it has read of a dso that is about to be freed. */
void unwinder_forget(struct unwinder *unwinder, const struct dso *dso);

/* Where the copy does not lead to the root, the user's part of the sample's own chain helps out.
 * The result is valid until the next call. */
const struct user_stack *unwind(struct unwinder *unwinder, const char *arch,
				const struct space *space, const struct evspec_sample *sample);

/* Where the user's addresses start in the sample's chain; its length if it has none. */
size_t chain_user_start(const struct evspec_sample *sample);

#endif
