/* bpf_janitor.c: a child that removes our probes if we end without doing so. */
#include "events/bpf_janitor.h"

#include <errno.h>
#include <evspec/bpf.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SWEEPS	       3
#define SWEEP_PAUSE_MS 100

__attribute__((noreturn)) static void serve(struct evspec_ctx *ctx, int parent_fd)
{
	prctl(PR_SET_NAME, "evsel-janitor");
	setsid();
	/* Nobody who reads our pipes is to wait for this process. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fd != parent_fd)
			close(fd);
	while (poll(&(struct pollfd){ parent_fd, POLLIN, 0 }, 1, -1) <= 0)
		;
	/* A command that was forked but not yet run holds our descriptors a moment longer. */
	for (int i = 0; i < SWEEPS; i++) {
		evspec_bpf_sweep(ctx);
		poll(NULL, 0, SWEEP_PAUSE_MS);
	}
	_exit(0);
}

pid_t janitor_start(struct evspec_ctx *ctx)
{
	int self = (int)syscall(SYS_pidfd_open, getpid(), 0);
	sigset_t all, ours;

	if (self < 0)
		return 0;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &ours);

	pid_t pid = fork();

	if (!pid)
		serve(ctx, self);
	sigprocmask(SIG_SETMASK, &ours, NULL);
	close(self);
	return pid > 0 ? pid : 0;
}

void janitor_dismiss(pid_t janitor)
{
	if (janitor && !kill(janitor, SIGKILL))
		TEMP_FAILURE_RETRY(waitpid(janitor, NULL, 0));
}
