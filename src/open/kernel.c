/* kernel.c: the calls that opening makes to the running kernel. */
#include "open/kernel.h"

#include "base/ascii.h"
#include "base/io.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FLAG_PID_CGROUP 0x4UL
#define FLAG_FD_CLOEXEC 0x8UL
#define IOC_ENABLE	_IO('$', 0)
#define IOC_DISABLE	_IO('$', 1)

struct evs_request evs_request_dummy(int task, int cpu)
{
	struct evs_request request = {
		.attr.bytes = { 0 }, .task = task, .cpu = cpu, .group_fd = -1, .cgroup_fd = -1
	};

	request.attr.known.type = EVS_TYPE_SOFTWARE;
	request.attr.known.size = sizeof(request.attr.known);
	request.attr.known.config = EVS_SW_DUMMY;
	request.attr.known.exclude_kernel = request.attr.known.exclude_hv = 1;
	return request;
}

static int call(const struct evs_request *request, unsigned long flags)
{
	/* An older kernel takes a larger attr whose tail is zero, and else writes to its size. */
	union evs_wide_attr attr = request->attr;
	long task = request->cgroup_fd < 0 ? request->task : request->cgroup_fd;
	long fd;

	do {
		fd = syscall(SYS_perf_event_open, &attr, task, (long)request->cpu,
			     (long)request->group_fd, flags);
	} while (fd < 0 && errno == EINTR);
	return fd < 0 ? -errno : (int)fd;
}

int evs_kernel_open(const struct evs_request *request)
{
	return call(request, FLAG_FD_CLOEXEC | (request->cgroup_fd < 0 ? 0 : FLAG_PID_CGROUP));
}

int evs_kernel_probe(const struct evs_request *request)
{
	struct evs_request stopped = *request;

	stopped.attr.known.disabled = 1;
	stopped.attr.known.enable_on_exec = 0;

	int fd = evs_kernel_open(&stopped);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

/* The perf code checks its flags before anything else, permissions included. */
bool evs_kernel_is_screened(void)
{
	struct evs_request request = evs_request_dummy(0, -1);

	return call(&request, ~0UL) != -EINVAL;
}

int evs_kernel_switch(int fd, bool on)
{
	return ioctl(fd, on ? IOC_ENABLE : IOC_DISABLE, 0) ? -errno : 0;
}

static int read_text(const char *path, char *text, size_t size)
{
	int fd = evs_open_to_read(AT_FDCWD, path, 0);

	if (fd < 0)
		return fd;

	ssize_t length = evs_read_fully(fd, text, size - 1);

	close(fd);
	if (length < 0)
		return (int)length;
	text[length] = '\0';
	return 0;
}

int evs_kernel_number(const char *path, int *value)
{
	char text[32] = "";
	uint64_t magnitude;
	int error = read_text(path, text, sizeof(text));

	if (error)
		return error;

	bool negative = text[0] == '-';

	text[strcspn(text, "\n")] = '\0';
	if (evs_parse_digits(text + negative, 10, &magnitude) || magnitude > INT_MAX)
		return -EBADMSG;
	*value = negative ? -(int)magnitude : (int)magnitude;
	return 0;
}

int evs_kernel_setting(const char *name, int *value)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/sys/kernel/perf_event_%s", name);
	return evs_kernel_number(path, value);
}
