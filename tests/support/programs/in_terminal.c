/* in_terminal.c: run a command in a pseudo-terminal, as a shell's job in the foreground.
 *
 *	in_terminal STEP... -- COMMAND [ARGUMENT...]
 *
 *	see=TEXT     wait until the command writes this, after what was last seen
 *	type=KEYS    type them
 *	size=L,C     resize the terminal to so many lines and columns; it starts with 24,80
 *	signal=N     send it to the command alone
 *	stopped      wait until it has stopped, and the terminal is as it was
 *	sh=COMMAND   run this too, with the pid in $JOB
 *
 * Then it waits until the command has ended and the terminal is as it was, and exits as a shell
 * would report it. All that was written goes to standard output. A wait fails after a minute.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define FAILED	     99
#define WAIT_SECONDS 60

static int master, slave;
static pid_t job;
static struct termios first_modes;
static char written[16 << 20];
static size_t size, seen;
static time_t deadline;
static const char *step;

static bool read_some(int wait_ms)
{
	if (time(NULL) > deadline) {
		kill(job, SIGKILL);
		errx(FAILED, "gave up at: %s", step);
	}
	if (poll(&(struct pollfd){ master, POLLIN, 0 }, 1, wait_ms) <= 0)
		return false;

	ssize_t got = read(master, written + size, sizeof(written) - 1 - size);

	if (got <= 0)
		return false;
	fwrite(written + size, 1, got, stdout);
	size += got;
	return true;
}

/* Whether the last of these private modes' codes, if there is one, ends in `letter`. */
static bool mode_is(const char *code, char letter)
{
	char last = letter;

	for (const char *at = written; (at = strstr(at, code)); at++)
		last = at[strlen(code)];
	return last == letter;
}

static bool is_as_it_was(void)
{
	struct termios now = { 0 };

	while (read_some(0))
		continue;
	tcgetattr(slave, &now);
	return now.c_lflag == first_modes.c_lflag && now.c_iflag == first_modes.c_iflag &&
	       now.c_oflag == first_modes.c_oflag && !memcmp(now.c_cc, first_modes.c_cc, NCCS) &&
	       mode_is("\033[?1049", 'l') && mode_is("\033[?25", 'h') && mode_is("\033[?7", 'h');
}

static int wait_for_job(int flags)
{
	int status;

	while (waitpid(job, &status, WNOHANG | flags) != job)
		read_some(2);
	/* Only a kill that cannot be caught may leave that to later. */
	if (!is_as_it_was() && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
		errx(FAILED, "the terminal is not as it was at: %s", step);
	while (!is_as_it_was())
		read_some(2);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void resize(const char *text)
{
	char *comma;
	struct winsize window = { .ws_row = strtoul(text, &comma, 10) };

	window.ws_col = strtoul(comma + 1, NULL, 10);
	ioctl(master, TIOCSWINSZ, &window);
}

static void start(char **command)
{
	master = posix_openpt(O_RDWR | O_CLOEXEC);
	if (master < 0 || unlockpt(master) || setsid() < 0 ||
	    (slave = open(ptsname(master), O_RDWR | O_CLOEXEC)) < 0 ||
	    tcgetattr(slave, &first_modes))
		err(FAILED, "no terminal");
	resize("24,80");
	job = fork();
	if (job)
		return;
	signal(SIGTTOU, SIG_IGN);
	setpgid(0, 0);
	tcsetpgrp(slave, getpid());
	for (int number = 1; number < SIGSYS; number++)
		signal(number, SIG_DFL);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(slave, fd);
	execvp(*command, command);
	err(FAILED, "%s", *command);
}

static void see(const char *text)
{
	const char *at;

	while (!(at = strstr(written + seen, text)))
		read_some(100);
	seen = at - written + strlen(text);
}

static bool take_step(const char *value)
{
	if (!strncmp(step, "see=", 4))
		see(value);
	else if (!strncmp(step, "size=", 5))
		resize(value);
	else if (!strcmp(step, "stopped"))
		wait_for_job(WUNTRACED);
	else if (!strncmp(step, "type=", 5))
		return write(master, value, strlen(value)) > 0;
	else if (!strncmp(step, "signal=", 7))
		return !kill(job, (int)strtol(value, NULL, 10));
	else
		return !strncmp(step, "sh=", 3) && !system(value); /* NOLINT(cert-env33-c) */
	return true;
}

int main(int argc, char **argv)
{
	char pid[16];
	int end = 1;

	while (end < argc && strcmp(argv[end], "--") != 0)
		end++;
	if (end + 1 >= argc)
		errx(FAILED, "usage: in_terminal STEP... -- COMMAND [ARGUMENT...]");
	setenv("TERM", "xterm", true);
	start(argv + end + 1);
	snprintf(pid, sizeof(pid), "%d", job);
	setenv("JOB", pid, true);
	for (int i = 1; i < end; i++) {
		step = argv[i];
		deadline = time(NULL) + WAIT_SECONDS;
		if (!take_step(strchrnul(step, '=') + 1)) {
			kill(job, SIGKILL);
			errx(FAILED, "failed at: %s", step);
		}
	}
	step = "the end";
	deadline = time(NULL) + WAIT_SECONDS;
	return wait_for_job(0);
}
