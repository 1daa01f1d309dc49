/* stack_copy.h: which events we unwind while recording, and what they ask of the kernel for it. */
#ifndef TOOL_CAPTURE_STACK_COPY_H
#define TOOL_CAPTURE_STACK_COPY_H

#include "capture/plan.h"

/* A ring of this size or more is enough for the usual rate. */
#define UNWINDING_RING_BYTES (2 << 20)

bool can_unwind_here(void);
bool is_unwound(const struct plan *plan, size_t index);
/* The ring for the copies of events that unwind nearly every hit; 0 if there is no such event. */
size_t burst_ring_bytes(const struct plan *plan);
/* Says so if the rings or the machine have lowered the default rate of the unwound events. */
void note_unwinding_rate(const struct plan *plan);
/* How much of a stack is copied, unless an event has a term for it. */
uint32_t stack_copy_bytes(const struct plan *plan);
/* Adds registers and a copy of the stack to the complete attr of an unwound event. */
void stack_copy_add(const struct plan *plan, size_t index, struct perf_event_attr *attr);
/* Makes it the attr of the samples that we write. */
void stack_copy_remove(const struct plan *plan, struct perf_event_attr *attr);

#endif
