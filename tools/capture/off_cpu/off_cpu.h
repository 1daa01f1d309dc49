/* off_cpu.h: a sink that turns switches and wake-ups, in the order of time, into samples of waits.
 * The calls do nothing with NULL. Those that return int give 0 or the next sink's error. */
#ifndef TOOL_CAPTURE_OFF_CPU_OFF_CPU_H
#define TOOL_CAPTURE_OFF_CPU_OFF_CPU_H

#include "capture/unwinding.h"
#include "target/tasks.h"

/* It adds to the gaps of `events`. `unwinding` is to stand in front of it. */
struct off_cpu *off_cpu_new(struct events *events, const struct target *target,
			    const struct unwinding *unwinding, struct sink next);
void off_cpu_free(struct off_cpu *off_cpu);
struct sink off_cpu_sink(struct off_cpu *off_cpu);

/* Takes the threads that run already, once the tracker is on and their maps are known. */
void off_cpu_add_tasks(struct off_cpu *off_cpu, const struct task_list *tasks);
/* Comes before the rings are emptied. */
void off_cpu_begin_round(struct off_cpu *off_cpu);
/* Records may be missing from `time` until now. The sink must not have had any later ones. */
void off_cpu_note_loss(struct off_cpu *off_cpu, uint64_t time);
/* Comes when the sink has had all that the rings held at the beginning of the round. */
int off_cpu_advance(struct off_cpu *off_cpu);
/* For the end of a file: writes the waits that go on, as far as they have lasted. */
int off_cpu_flush(struct off_cpu *off_cpu);
/* Comes before the events stop. No later time counts. */
void off_cpu_stop(struct off_cpu *off_cpu);

#endif
