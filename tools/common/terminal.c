/* terminal.c: the width of the terminal on standard output, and its pager. */
#include "common/terminal.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define USUAL_WIDTH 80
/* Where there is no less, the output just goes by. */
#define USUAL_PAGER "command -v less >/dev/null && exec less; exec cat"

static const int endings[] = { SIGPIPE, SIGINT, SIGQUIT, SIGTERM, SIGHUP };

/* A signal handler needs all of this. */
static struct {
	const char *command;
	char *failure; /* what to say if it fails */
	pid_t pid;
	int terminal; /* standard output as it was */
	FILE *held;
	int held_fd;
	off_t held_shown;
} pager = { .terminal = STDOUT_FILENO, .held_fd = -1 };

size_t terminal_width(void)
{
	struct winsize size;

	if (ioctl(pager.terminal, TIOCGWINSZ, &size))
		return 0;

	long columns = size.ws_col ?: strtol(getenv("COLUMNS") ?: "", NULL, 10);

	return columns > 0 ? columns : USUAL_WIDTH;
}

size_t width_of(const char *text)
{
	return evspec_text_width(text, SIZE_MAX);
}

/* The bytes of the longest start of `text` that fits into `columns`. */
static size_t fitting_length(const char *text, size_t columns)
{
	size_t end = 0;

	for (size_t used = 0, length; text[end]; end += length) {
		length = evspec_utf8_length(text + end) ?: 1;
		used += evspec_text_width(text + end, length);
		if (used > columns)
			break;
	}
	return end;
}

static void cut_after(struct bytes *line, size_t columns, size_t head_columns)
{
	char *text = bytes_text(line);
	size_t width = columns && line->size > columns ? evspec_text_width(text, line->size) : 0;

	if (width <= columns)
		return;

	size_t tail_columns = columns - head_columns - 1;
	size_t tail = fitting_length(text, width - tail_columns);

	/* The cut fell within a wide character. */
	if (width_of(text + tail) > tail_columns)
		tail += evspec_utf8_length(text + tail) ?: 1;

	char *rest = xstrdup(text + tail);

	line->size = fitting_length(text, head_columns);
	bytes_add_text(line, ELLIPSIS);
	bytes_add_text(line, rest);
	bytes_text(line);
	free(rest);
}

void line_cut(struct bytes *line, size_t columns)
{
	cut_after(line, columns, columns - 1);
}

void name_cut(struct bytes *name, size_t columns)
{
	cut_after(name, columns, columns * 2 / 5);
}

static void show_held(int fd)
{
	char text[BUFSIZ];
	ssize_t size;

	while ((size = pread(pager.held_fd, text, sizeof(text), pager.held_shown)) > 0 &&
	       (size = write(fd, text, size)) > 0)
		pager.held_shown += size;
}

/* Safe in a signal handler. Returns false if the pager failed. */
static bool end_paging(void)
{
	int status = 0;

	if (pager.pid) {
		dup2(pager.terminal, STDOUT_FILENO);
		TEMP_FAILURE_RETRY(waitpid(pager.pid, &status, 0));
		pager.pid = 0;
	}

	bool was_interrupted = WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
	bool failed = status && !was_interrupted;

	if (failed)
		pager.held_shown = 0;
	show_held(STDERR_FILENO);
	if (failed)
		TEMP_FAILURE_RETRY(write(STDERR_FILENO, pager.failure, strlen(pager.failure)));
	if (was_interrupted) {
		signal(SIGINT, SIG_DFL);
		raise(SIGINT);
	}
	return !failed;
}

/* The shell must not get the terminal back while the pager has it. */
static void end_by_signal(int number)
{
	bool was_quit = number == SIGPIPE && pager.pid;
	bool worked = end_paging();

	if (was_quit)
		_exit(worked ? EXIT_SUCCESS : EXIT_FAILURE);
	signal(number, SIG_DFL);
	raise(number);
}

static void end_by_exit(void)
{
	end_paging();
}

static const char *choose_pager(void)
{
	const char *command = getenv("PERF_PAGER") ?: getenv("PAGER");

	if (!command)
		return strcmp(getenv("TERM") ?: "dumb", "dumb") != 0 ? USUAL_PAGER : NULL;
	command += strspn(command, " \t");
	return *command && strcmp(command, "cat") != 0 ? command : NULL;
}

void pager_prepare(void)
{
	struct sigaction action = { .sa_handler = end_by_signal }, before;

	pager.command = isatty(STDOUT_FILENO) ? choose_pager() : NULL;
	if (!pager.command)
		return;
	if (isatty(STDERR_FILENO) && (pager.held_fd = memfd_create("messages", MFD_CLOEXEC)) >= 0) {
		pager.held = allocated(fdopen(pager.held_fd, "w"));
		setvbuf(pager.held, NULL, _IONBF, 0);
		messages_divert(pager.held);
	}
	atexit(end_by_exit);
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!sigaction(endings[i], NULL, &before) &&
		    (before.sa_handler != SIG_IGN || endings[i] == SIGPIPE))
			sigaction(endings[i], &action, NULL);
}

/* Returns 0 or an errno. */
static int spawn_pager(int input)
{
	char *argv[] = { "sh", "-c", (char *)pager.command, NULL };
	posix_spawn_file_actions_t actions;

	/* Quit if all fits on one screen, pass colours on, and leave the text on the screen. */
	setenv("LESS", "FRX", false);
	posix_spawn_file_actions_init(&actions);

	int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO)
			    ?: posix_spawn(&pager.pid, "/bin/sh", &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	return error;
}

/* Without the means to start it, the output goes straight to the terminal. */
void pager_start(void)
{
	int ends[2];

	if (!pager.command || pager.failure || pipe2(ends, O_CLOEXEC))
		return;

	char *shown = printable(pager.command);
	int terminal = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

	pager.failure = xasprintf("error: the pager '%s' failed\n"
				  "hint: PERF_PAGER or PAGER names it; --no-pager does without\n",
				  shown);
	free(shown);
	fflush(stdout);
	if (terminal >= 0 && !spawn_pager(ends[0])) {
		/* In less, ^C only ends a search, and the rest of the output is still wanted. */
		signal(SIGINT, SIG_IGN);
		pager.terminal = terminal;
		dup2(ends[1], STDOUT_FILENO);
	}
	close(ends[0]);
	close(ends[1]);
	show_held(STDOUT_FILENO);
}

int pager_finish(int status)
{
	if (!pager.command)
		return status;
	/* A pager that the user has quit must not hide a failure of ours. */
	if (status)
		signal(SIGPIPE, SIG_IGN);
	fflush(stdout);
	messages_divert(NULL);
	return end_paging() ? status : status ?: EXIT_FAILURE;
}
