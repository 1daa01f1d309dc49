/* signals.h: turn the signals that end a run into something to poll for. */
#ifndef TOOL_SIGNALS_H
#define TOOL_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

/* Remembers the dispositions and the mask that we were started with. */
void signals_remember(void);
/* Starts to catch signals, unless it already has. Returns 0 or -errno. */
int signals_catch(void);
/* fork(), with the remembered dispositions and mask in the child. */
pid_t signals_fork(void);

/* Readable once a signal has come or a child has ended, until signals_clear(). */
int signals_fd(void);
void signals_clear(void);

/* The first signal that asked us to stop, or 0. */
int signals_interruption(void);
/* Whether that signal came from the terminal, and so reached our children too. */
bool signals_came_from_terminal(void);
bool signals_was_ignored(int number);
/* A user who asks again, a second or more after the first time, kills this process; or us, if it
 * is 0. */
void signals_set_victim(pid_t pid);

#endif
