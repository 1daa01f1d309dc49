/* filter_births.c: each task gets a group of one dummy event, which later gains a member. A child
 * born in between holds a copy without that member, and the kernel then refuses to read the group.
 * Unlike a look at /proc, this also sees a fork that is still under way. */
#include "events/filter_births.h"

#include "common/memory.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct birth_guard {
	int task, fd;
};

static int open_dummy(int task, int group)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_GROUP,
		.disabled = 1,
		.inherit = 1,
		.exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, task, -1, group, PERF_FLAG_FD_CLOEXEC);
}

int filter_births_watch(struct filter_births *births, const struct evspec_open_opts *opts)
{
	filter_births_end(births);
	/* A command that waits for its exec cannot fork. */
	if (!(opts->flags & EVSPEC_OPEN_INHERIT) || opts->flags & EVSPEC_OPEN_ON_EXEC)
		return 0;
	for (size_t i = 0; i < opts->task_count; i++) {
		int fd = open_dummy(opts->tasks[i], -1);

		if (fd >= 0)
			APPEND(births->guards, births->count) =
				(struct birth_guard){ opts->tasks[i], fd };
		/* Opening the events will meet these too, and explain them. */
		else if (errno != ESRCH && errno != EACCES && errno != EPERM)
			return -errno;
	}
	return 0;
}

/* Joining fails too, if the kernel has swapped the task's events with their copies in a child. */
static bool saw_birth(const struct birth_guard *guard)
{
	int member = open_dummy(guard->task, guard->fd);
	uint64_t counts[3];
	bool born = member < 0 || read(guard->fd, counts, sizeof(counts)) <= 0;

	if (member >= 0)
		close(member);
	return born;
}

bool filter_births_end(struct filter_births *births)
{
	bool born = false;

	for (size_t i = 0; i < births->count; i++) {
		born = born || saw_birth(&births->guards[i]);
		close(births->guards[i].fd);
	}
	free(births->guards);
	*births = (struct filter_births){ 0 };
	return born;
}
