/* frames.h: turn a sample's addresses into functions. */
#ifndef TOOL_SYMBOLS_FRAMES_H
#define TOOL_SYMBOLS_FRAMES_H

#include "symbols/system.h"

#include <evspec/sample.h>

/* There is one for each place of each function, so they compare by address. */
struct instruction {
	const struct symbol *function; /* that holds the code, or NULL */
};

struct frame {
	uint64_t ip;
	uint64_t place;		     /* the offset in its file, or else the ip again */
	struct dso *dso;	     /* NULL if nothing is known to be mapped there */
	const struct symbol *symbol; /* NULL if it is not known; else its name is set */
	uint64_t offset;	     /* from the start of the function that holds the code */
	const struct instruction *instruction; /* from DETAIL_ADDRESSES on, if it has a dso */
	const struct source_line
		*line;	/* under DETAIL_LINES: of the call, in all but the innermost */
	bool is_return; /* its ip follows a call */
	bool kernel;
	bool inlined; /* into the next frame */
};

struct frames *frames_new(struct system *system);
void frames_free(struct frames *frames);

/* Where the sample was taken. */
struct frame frames_of_ip(struct frames *frames, const struct thread *thread,
			  const struct evspec_sample *sample);
/* The same, but as the innermost function that is inlined there, if lines are looked up. */
struct frame frame_innermost(struct frame frame);
/* What its data address points at. */
struct frame frames_of_addr(struct frames *frames, const struct thread *thread,
			    const struct evspec_sample *sample);
/* The same, and it also names the variables of a .bss, which lie in anonymous memory. */
struct frame frames_of_data(struct frames *frames, const struct thread *thread,
			    const struct evspec_sample *sample);
struct frame frames_of_kernel(struct frames *frames, uint64_t address);
/* One end of a branch, which may be the user's or the kernel's. */
struct frame frames_of_branch(struct frames *frames, const struct thread *thread, uint64_t address);
/* The path of the sample's cgroup; NULL if the recording has not named it. */
const struct name *frames_cgroup(const struct frames *frames, const struct evspec_sample *sample);

/* The sample's stack, innermost first, valid until the next call. Returns its depth.
 * `branch_type` is the event's branch_sample_type. */
size_t frames_of_stack(struct frames *frames, const struct thread *thread,
		       const struct evspec_sample *sample, uint64_t branch_type,
		       const struct frame **stack);

#endif
