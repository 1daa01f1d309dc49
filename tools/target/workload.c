/* workload.c: a command that is forked first and runs only when told to. */
#include "target/workload.h"

#include "common/clock.h"
#include "common/message.h"
#include "target/session.h"
#include "target/signals.h"
#include "target/target.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

/* How long a command may take over SIGINT or SIGHUP before it gets SIGTERM. */
#define GRACE_MS 1000

/* A file of ours must not take the place of a closed stream, or messages would land in it. The
 * stand-ins close at exec, so the command finds the streams as we did. */
static void fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY | O_CLOEXEC);
}

void workload_init(struct workload *workload)
{
	*workload = (struct workload){ .channel = -1 };
	fill_closed_streams();
	signals_remember();
	getrlimit(RLIMIT_NOFILE, &workload->descriptor_limit);
	getrlimit(RLIMIT_MEMLOCK, &workload->lock_limit);
}

static bool is_on_path(const char *name)
{
	const char *folder = getenv("PATH");
	char path[PATH_MAX];

	while (folder) {
		int length = (int)strcspn(folder, ":");

		snprintf(path, sizeof(path), "%.*s%s%s", length, folder, length ? "/" : "", name);
		if (!access(path, F_OK))
			return true;
		folder = folder[length] ? folder + length + 1 : NULL;
	}
	return false;
}

static _Noreturn void run_child(const struct workload *workload, int channel)
{
	char go;

	if (workload->output_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (workload->streams)
		setsid();
	for (int fd = STDIN_FILENO; workload->streams && fd <= STDERR_FILENO; fd++)
		if (workload->streams[fd] >= 0)
			dup2(workload->streams[fd], fd);
	setrlimit(RLIMIT_NOFILE, &workload->descriptor_limit);
	setrlimit(RLIMIT_MEMLOCK, &workload->lock_limit);
	if (read(channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	execvp(workload->argv[0], workload->argv);

	int error = errno;

	/* execvp() also says so if it only met a folder of PATH that we may not search. */
	if (error == EACCES && !strchr(workload->argv[0], '/') && !is_on_path(workload->argv[0]))
		error = ENOENT;
	send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT || error == ENOTDIR ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int workload_fork(struct workload *workload)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start '%s': %s", workload->argv[0], strerror(errno));

	pid_t pid = signals_fork();
	int error = errno;

	if (!pid) {
		close(ends[0]);
		run_child(workload, ends[1]);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return fail("cannot start '%s': %s", workload->argv[0], strerror(error));
	}
	workload->pid = pid;
	workload->session = workload->streams ? pid : 0;
	workload->channel = ends[0];
	signals_set_victim(pid);
	return 0;
}

static bool reap(struct workload *workload, int flags)
{
	int status;

	if (!workload->pid)
		return true;
	if (wait4(workload->pid, &status, flags, &workload->usage) != workload->pid)
		return false;
	signals_set_victim(0);
	workload->pid = 0;
	workload->status =
		WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
	if (WIFSIGNALED(status) && workload->channel < 0 && !signals_interruption() &&
	    WTERMSIG(status) != SIGTERM && WTERMSIG(status) != SIGPIPE)
		note("%s: %s", workload->argv[0], strsignal(WTERMSIG(status)));
	return true;
}

static void close_channel(struct workload *workload)
{
	close(workload->channel);
	workload->channel = -1;
}

int workload_exec(struct workload *workload)
{
	int error = 0;
	bool told = send(workload->channel, "", 1, MSG_NOSIGNAL) == 1;
	/* The child's end closes at exec, so an empty answer is success. */
	ssize_t answer = told ? read(workload->channel, &error, sizeof(error)) : -1;

	close_channel(workload);
	if (!answer)
		return 0;
	reap(workload, 0);
	if (!error)
		fail("'%s' was killed before it could start", workload->argv[0]);
	else if (error == ENOENT && !strchr(workload->argv[0], '/'))
		fail("%s: command not found", workload->argv[0]);
	else
		fail("cannot run '%s': %s", workload->argv[0], strerror(error));
	return workload->status;
}

bool workload_has_ended(struct workload *workload)
{
	return reap(workload, WNOHANG);
}

static bool ends_within(struct workload *workload, int timeout_ms)
{
	uint64_t deadline = monotonic_ns() + (uint64_t)timeout_ms * NS_PER_MS;
	struct pollfd wake = { .fd = signals_fd(), .events = POLLIN };

	while (!workload_has_ended(workload)) {
		uint64_t now = monotonic_ns();

		if (now >= deadline)
			return false;
		poll(&wake, 1, (int)((deadline - now) / NS_PER_MS) + 1);
		signals_clear();
	}
	return true;
}

/* No signal of the terminal's has reached it. */
static void end_detached(struct workload *workload, int number)
{
	if (number && number != SIGTERM && !signals_was_ignored(number)) {
		session_signal(workload->session, number);
		ends_within(workload, GRACE_MS);
	}
	session_end(workload->session);
	workload->session = 0;
	reap(workload, 0);
}

void workload_end(struct workload *workload)
{
	int number = signals_interruption();

	if (workload->channel >= 0) {
		kill(workload->pid, SIGKILL);
		reap(workload, 0);
		close_channel(workload);
	}
	if (workload->session)
		end_detached(workload, number);
	if (workload_has_ended(workload))
		return;
	if (number && number != SIGTERM && !signals_was_ignored(number)) {
		if (!signals_came_from_terminal())
			kill(workload->pid, number);
		if (ends_within(workload, GRACE_MS))
			return;
	}
	kill(workload->pid, SIGTERM);
	kill(workload->pid, SIGCONT);
	if (!ends_within(workload, GRACE_MS))
		note("waiting for '%s' to end; interrupt again to kill it", workload->argv[0]);
	reap(workload, 0);
}
