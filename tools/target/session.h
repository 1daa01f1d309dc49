/* session.h: signal or end all the processes of a session, whatever their process groups. */
#ifndef TOOL_TARGET_SESSION_H
#define TOOL_TARGET_SESSION_H

#include <stddef.h>
#include <sys/types.h>

/* Returns how many of them have not ended. Both calls do nothing for session 0. */
size_t session_signal(pid_t session, int number);
/* By SIGTERM, and two seconds later by SIGKILL. It reaps none. */
void session_end(pid_t session);

#endif
