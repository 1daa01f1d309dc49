/* guard.h: however this process stops or ends, the terminal is given back, and the command stops or
 * ends with it. There is one guard for the process. */
#ifndef TOOL_CMD_TOP_GUARD_H
#define TOOL_CMD_TOP_GUARD_H

#include "cmd/top/screen.h"

#include <sys/types.h>

/* Call it before anything is opened that a child of ours should not hold. The screen is closed
 * unless `uses_screen`. Returns 0, or shows an error and returns the exit status. */
int guard_start(bool uses_screen, struct screen **screen);
/* Call it after the fork of the command, whose session this is; with 0 if there is none. */
void guard_arm(pid_t session);
/* Also closes the screen. */
void guard_end(void);

/* For the thread that draws: its crashes are caught too, and SIGWINCH restarts its calls. */
void guard_this_thread(void);
/* Readable when guard_obey() has work to do, or the terminal's size has changed. */
int guard_fd(void);
/* Stops the process if it was asked to, and leaves the screen to be taken again if it was. */
void guard_obey(void);

#endif
