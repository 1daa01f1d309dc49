/* describe.c: tell a reader of the kernel and the tasks that were there before it. */
#include "capture/capture.h"
#include "common/message.h"
#include "target/tasks.h"

#include <string.h>

#define BATCH_BYTES	(256 << 10)
#define TASKS_PER_ROUND 8

static bool samples_kernel(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (!events->items[i].attr->exclude_kernel)
			return true;
	return false;
}

void capture_describe_kernel(struct capture *capture)
{
	struct kernel_layout layout;

	kernel_layout_read(&layout);
	if (!capture->has_described_kernel && !layout.start && samples_kernel(capture->events)) {
		long restriction = 0;

		evspec_sysctl("kernel/kptr_restrict", &restriction);
		warning("the kernel hides its addresses, so its samples will have no symbols");
		hint("run as root, or set kernel.kptr_restrict=0 (it is %ld) and "
		     "kernel.perf_event_paranoid=1",
		     restriction);
	}
	if (capture->synthesizer.build_ids)
		build_ids_add_system(&capture->build_ids, &layout);
	synthesize_kernel(&capture->synthesizer, &layout);
	kernel_layout_clear(&layout);
	capture->has_described_kernel = true;
}

/* The tracker runs from here on, so it reports whatever changes while we read. */
static int describe_running_tasks(struct capture *capture)
{
	struct synthesizer *out = &capture->synthesizer;
	struct task_list tasks = { 0 };
	struct task_walk walk = { 0 };
	int error = evspec_counters_enable(capture->events->tracker)
			    ?: off_cpu_sources_enable(&capture->events->off_cpu);

	if (error)
		return fail("cannot start the events: %s", strerror(-error));
	target_list_running(capture->target, &tasks);
	for (size_t i = 0; !error && i < tasks.count; i++) {
		synthesize_task(out, &tasks.items[i], &walk);
		if (out->records.size > BATCH_BYTES)
			error = capture_add_synthesized(capture, out);
	}
	if (walk.hidden_processes)
		warning("%zu running processes hide their maps from us, and will have no symbols",
			walk.hidden_processes);
	capture->hidden_processes = walk.hidden_processes;
	if (!error && capture->off_cpu && !(error = capture_add_synthesized(capture, out)))
		off_cpu_add_tasks(capture->off_cpu, &tasks);
	tasks_clear(&tasks);
	return error;
}

int capture_describe_tasks(struct capture *capture)
{
	int error = target_is_command(capture->target) ? 0 : describe_running_tasks(capture);

	if (capture->settings->sample_bits & PERF_SAMPLE_CGROUP)
		synthesize_cgroups(&capture->synthesizer);
	return error ? error : capture_add_synthesized(capture, &capture->synthesizer);
}

int capture_describe_again(struct capture *capture, struct task_list *tasks)
{
	struct task_walk walk = { 0 };
	const struct task *task;
	int last_pid = 0;

	capture_describe_kernel(capture);
	if (capture->settings->sample_bits & PERF_SAMPLE_CGROUP)
		synthesize_cgroups(&capture->synthesizer);
	if (target_is_system_wide(capture->target))
		tasks_add_all(tasks);
	for (size_t i = 0; (task = target_task(capture->target, i)); last_pid = task->pid, i++)
		if (task->pid != last_pid)
			tasks_add_process(tasks, task->pid);
	tasks_sort(tasks);

	int error = capture_round(capture);

	for (size_t i = 0; !error && i < tasks->count; i++) {
		synthesize_task(&capture->synthesizer, &tasks->items[i], &walk);
		if ((i + 1) % TASKS_PER_ROUND == 0)
			error = capture_round(capture);
	}
	if (walk.hidden_processes > capture->hidden_processes)
		warning("%zu running processes hide their maps from us, and will have no symbols "
			"in the next file",
			walk.hidden_processes);
	capture->hidden_processes = walk.hidden_processes;
	return error;
}
