/* signals.c: turn the signals that end a run into something to poll for. */
#include "target/signals.h"

#include "common/clock.h"
#include "common/memory.h"
#include "target/target.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* timeout(1) and some shells send one request twice, so only a later one shows impatience. */
#define REPEAT_NS NS_PER_SECOND

static const int changed[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE, SIGXFSZ };
static struct sigaction original_actions[NSIG];
static sigset_t original_mask;

static int wake_fd = -1;
static volatile sig_atomic_t interruption, from_terminal, victim;

static void insist(int number)
{
	if (victim) {
		kill(victim, SIGKILL);
		victim = 0;
	} else {
		signal(number, SIG_DFL);
		raise(number);
	}
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	static uint64_t first_ns;
	int saved = errno;

	(void)context;
	if (number != SIGCHLD && !interruption) {
		first_ns = monotonic_ns();
		from_terminal = number == SIGINT && info->si_code == SI_KERNEL;
		interruption = number;
	} else if (number != SIGCHLD && monotonic_ns() - first_ns >= REPEAT_NS) {
		insist(number);
	}
	eventfd_write(wake_fd, 1);
	errno = saved;
}

void signals_remember(void)
{
	sigprocmask(SIG_SETMASK, NULL, &original_mask);
	for (size_t i = 0; i < ARRAY_SIZE(changed); i++)
		sigaction(changed[i], NULL, &original_actions[changed[i]]);
	/* While it is ignored, no child can be waited for. */
	if (signals_was_ignored(SIGCHLD))
		signal(SIGCHLD, SIG_DFL);
}

bool signals_was_ignored(int number)
{
	return original_actions[number].sa_handler == SIG_IGN;
}

int signals_catch(void)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP };

	if (wake_fd >= 0)
		return 0;
	wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (wake_fd < 0)
		return -errno;
	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(changed); i++)
		sigaddset(&action.sa_mask, changed[i]);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGCHLD, &action, NULL);
	if (!signals_was_ignored(SIGHUP)) /* as under nohup */
		sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
	return 0;
}

pid_t signals_fork(void)
{
	sigset_t all, ours;

	/* Blocked, so that our handler never takes a signal that was meant for the child. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &ours);

	pid_t pid = fork();

	for (size_t i = 0; !pid && i < ARRAY_SIZE(changed); i++)
		sigaction(changed[i], &original_actions[changed[i]], NULL);
	sigprocmask(SIG_SETMASK, pid ? &ours : &original_mask, NULL);
	return pid;
}

int signals_fd(void)
{
	return wake_fd;
}

void signals_clear(void)
{
	eventfd_t count;

	eventfd_read(wake_fd, &count);
}

int signals_interruption(void)
{
	return interruption;
}

bool signals_came_from_terminal(void)
{
	return from_terminal;
}

void signals_set_victim(pid_t pid)
{
	victim = pid;
}
