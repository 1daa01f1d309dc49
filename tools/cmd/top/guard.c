/* guard.c: handlers for the signals that stop or kill us, and a child for those that have none.
 *
 * SIGINT, SIGTERM and SIGHUP are the target's, and end the run in the ordinary way. */
#include "cmd/top/guard.h"

#include "common/cleanup.h"
#include "common/memory.h"
#include "common/message.h"
#include "target/session.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

static const int crashes[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS };
static const int endings[] = { SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGVTALRM, SIGPWR };
static const int wakings[] = { SIGTSTP, SIGCONT, SIGWINCH };

/* What the child must see as it was at our death. */
static struct guarded {
	struct screen screen;
	pid_t session;
} * guarded;

static pid_t child;
static int wake_fd = -1;
static atomic_bool is_asked_to_stop, was_continued;
static struct sigaction earlier_actions[NSIG];
static sigset_t caught;

static void tidy(void *unused)
{
	(void)unused;
	screen_give_back(&guarded->screen);
	session_end(guarded->session);
}

/* The child would be too late for the shell's next prompt. */
static void give_back_at_once(void)
{
	if (!guarded)
		return;
	/* So that the other thread draws nothing on the user's own screen. */
	close(guarded->screen.draw_fd);
	screen_give_back(&guarded->screen);
	if (!child && guarded->session)
		kill(-guarded->session, SIGKILL);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	give_back_at_once();
	sigaction(number, &earlier_actions[number], NULL);
	/* A fault comes again by itself, and then shows where it is. */
	if (info->si_code <= 0 || (number != SIGSEGV && number != SIGBUS))
		raise(number);
}

static void on_waking_signal(int number, siginfo_t *info, void *context)
{
	int saved = errno;

	(void)info, (void)context;
	if (number != SIGWINCH)
		is_asked_to_stop = number != SIGCONT;
	if (number == SIGCONT)
		was_continued = true;
	eventfd_write(wake_fd, 1);
	errno = saved;
}

static void catch_signals(const int *numbers, size_t count,
			  void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = { .sa_sigaction = handler,
				    .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };

	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < count; i++) {
		sigaction(numbers[i], NULL, &earlier_actions[numbers[i]]);
		if (earlier_actions[numbers[i]].sa_handler != SIG_IGN) {
			sigaction(numbers[i], &action, NULL);
			sigaddset(&caught, numbers[i]);
		}
	}
}

int guard_start(bool uses_screen, struct screen **screen)
{
	void *shared = mmap(NULL, sizeof(*guarded), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	guarded = allocated(shared == MAP_FAILED ? NULL : shared);
	guarded->screen = SCREEN_CLOSED;
	*screen = &guarded->screen;
	wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (wake_fd < 0)
		return fail("cannot make an eventfd: %s", strerror(errno));

	int status = uses_screen ? screen_open(*screen) : 0;

	if (!status)
		child = cleanup_start(tidy, NULL);
	return status;
}

void guard_arm(pid_t session)
{
	guarded->session = session;
	atexit(give_back_at_once);
	catch_signals(crashes, ARRAY_SIZE(crashes), on_fatal_signal);
	catch_signals(endings, ARRAY_SIZE(endings), on_fatal_signal);
	catch_signals(wakings, ARRAY_SIZE(wakings), on_waking_signal);
}

void guard_end(void)
{
	struct guarded *was = guarded;

	screen_give_back(&guarded->screen);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&caught, number) == 1)
			sigaction(number, &earlier_actions[number], NULL);
	cleanup_cancel(child);
	screen_close(&guarded->screen);
	close(wake_fd);
	guarded = NULL;
	munmap(was, sizeof(*was));
}

/* Returns the mask as it was. */
static sigset_t unblock(int number)
{
	sigset_t set, before;

	sigemptyset(&set);
	sigaddset(&set, number);
	pthread_sigmask(SIG_UNBLOCK, &set, &before);
	return before;
}

void guard_this_thread(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++)
		unblock(crashes[i]);
	unblock(SIGWINCH);
}

int guard_fd(void)
{
	return wake_fd;
}

/* Returns once we are continued. */
static void stop(void)
{
	struct sigaction ours;

	screen_give_back(&guarded->screen);
	/* The kernel would drop a SIGTSTP, since no shell is in that session. */
	session_signal(guarded->session, SIGSTOP);
	sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = SIG_DFL }, &ours);
	raise(SIGTSTP);

	sigset_t mask = unblock(SIGTSTP);

	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	sigaction(SIGTSTP, &ours, NULL);
	session_signal(guarded->session, SIGCONT);
}

void guard_obey(void)
{
	eventfd_t count;

	eventfd_read(wake_fd, &count);
	/* After a SIGSTOP, the shell has had the terminal without our knowing. */
	if (atomic_exchange(&was_continued, false))
		screen_give_back(&guarded->screen);
	if (atomic_exchange(&is_asked_to_stop, false))
		stop();
}
