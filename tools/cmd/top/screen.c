/* screen.c: the terminal, by the control codes that all of xterm's kin share. */
#include "cmd/top/screen.h"

#include "common/files.h"
#include "common/message.h"
#include "common/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* To the other screen, without a cursor, and without wrapping, in case it measures a character
 * otherwise than we do. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
/* First ends any sequence that a kill has cut short. */
#define LEAVE "\030\033[m\033[?7h\033[?25h\033[?1049l"

#define USUAL_LINES 24

/* Standard input may be the command's. */
static int open_keys(void)
{
	return isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				    : open("/dev/tty", O_RDONLY | O_CLOEXEC);
}

bool screen_is_possible(void)
{
	const char *kind = getenv("TERM");
	int keys = isatty(STDOUT_FILENO) && kind && *kind && strcmp(kind, "dumb") != 0 ? open_keys()
										       : -1;

	if (keys >= 0)
		close(keys);
	return keys >= 0;
}

int screen_open(struct screen *screen)
{
	if ((screen->keys_fd = open_keys()) < 0 ||
	    (screen->draw_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) < 0 ||
	    (screen->leave_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) < 0)
		return fail("cannot use the terminal: %s", strerror(errno));
	return 0;
}

void screen_close(struct screen *screen)
{
	screen_give_back(screen);
	close(screen->keys_fd);
	close(screen->draw_fd);
	close(screen->leave_fd);
}

bool screen_take(struct screen *screen)
{
	if (screen->keys_fd < 0 || screen->is_taken)
		return false;

	pid_t owner = tcgetpgrp(screen->keys_fd);

	if ((owner > 0 && owner != getpgrp()) || tcgetattr(screen->keys_fd, &screen->users_modes))
		return false;
	screen->our_modes = screen->users_modes;
	screen->our_modes.c_lflag &= ~(ICANON | ECHO);
	screen->our_modes.c_iflag &= ~IXON;
	screen->our_modes.c_cc[VMIN] = screen->our_modes.c_cc[VTIME] = 0;
	screen->is_taken = true;
	tcsetattr(screen->keys_fd, TCSANOW, &screen->our_modes);
	write_all(screen->draw_fd, ENTER, strlen(ENTER));
	return true;
}

/* After a kill or a stop, the shell may have been quicker to set its own. */
static bool has_our_modes(const struct screen *screen)
{
	const struct termios *ours = &screen->our_modes;
	struct termios now;

	return !tcgetattr(screen->keys_fd, &now) && now.c_lflag == ours->c_lflag &&
	       now.c_iflag == ours->c_iflag && now.c_cc[VMIN] == ours->c_cc[VMIN];
}

void screen_give_back(struct screen *screen)
{
	sigset_t stop, before;

	if (!screen->is_taken)
		return;
	/* It would keep us from doing so in the background. */
	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &stop, &before);
	if (has_our_modes(screen))
		tcsetattr(screen->keys_fd, TCSANOW, &screen->users_modes);
	write_all(screen->leave_fd, LEAVE, strlen(LEAVE));
	screen->is_taken = false;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct screen_size screen_size(const struct screen *screen)
{
	struct winsize size = { 0 };

	ioctl(screen->leave_fd, TIOCGWINSZ, &size);
	return (struct screen_size){ size.ws_row ?: USUAL_LINES, terminal_width() ?: 1 };
}

void picture_add_line(struct bytes *picture, struct screen_size size, size_t number,
		      const char *text, enum line_style style)
{
	static const char *const styles[] = {
		[LINE_PLAIN] = "", [LINE_BOLD] = "\033[1m", [LINE_REVERSE] = "\033[7m"
	};
	struct bytes line = { 0 };

	if (number >= size.lines)
		return;
	bytes_add_text(&line, text);
	line_cut(&line, size.columns);

	size_t width = evspec_text_width(bytes_text(&line), line.size);

	bytes_add_text(picture, "\033[");
	bytes_add_decimal(picture, number + 1, 0, ' ');
	bytes_add_text(picture, ";1H");
	bytes_add_text(picture, styles[style]);
	bytes_add(picture, line.data, line.size);
	/* In the last column, it would erase the last character. */
	if (width < size.columns && style == LINE_REVERSE)
		bytes_add_padded(picture, "", 0, size.columns - width, ' ');
	else if (width < size.columns)
		bytes_add_text(picture, "\033[K");
	bytes_add_text(picture, style == LINE_PLAIN ? "" : "\033[m");
	free(line.data);
}

void screen_draw(const struct screen *screen, const struct bytes *picture)
{
	if (screen->is_taken)
		write_all(screen->draw_fd, picture->data, picture->size);
}
