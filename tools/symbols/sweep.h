/* sweep.h: keep a system that follows the running machine from growing with all that ever ran. */
#ifndef TOOL_SYMBOLS_SWEEP_H
#define TOOL_SYMBOLS_SWEEP_H

#include "symbols/system.h"

/* How long to wait between two sweeps, at least. A thread is sampled for a moment after its exit.
 */
#define SWEEP_MS 2000

/* Frees the threads that had exited by the last sweep, the stored names, and the dsos that nothing
 * maps and that are not `is_wanted`, each after a call of `forget`.
 *
 * All names are made anew, so the system's map of them must be its own, and nobody may hold a name,
 * a thread or a frame across the call. The kernel's symbols must not have been loaded. */
void system_sweep(struct system *system, void (*forget)(void *state, const struct dso *dso),
		  void *state);

#endif
