/* session.c: signal or end all the processes of a session. No system call does, so /proc is read.
 */
#include "target/session.h"

#include "common/clock.h"
#include "common/files.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GRACE_MS 2000
#define CHECK_MS 10

static bool has_ended(pid_t pid)
{
	char *line = first_line_of("/proc/%d/stat", pid);
	const char *name_end = line ? strrchr(line, ')') : NULL;
	bool ended = !line || (name_end && !strncmp(name_end, ") Z", 3));

	free(line);
	return ended;
}

size_t session_signal(pid_t session, int number)
{
	if (!session)
		return 0;
	/* The leader's group gets it in one step, which no fork can slip past. */
	kill(-session, number);

	DIR *folder = opendir("/proc");
	size_t living = 0;

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && getsid(pid) == session &&
		    !kill(pid, getpgid(pid) == session ? 0 : number))
			living += !has_ended(pid);
	}
	if (folder)
		closedir(folder);
	return living;
}

static void repeat_until_empty(pid_t session, int number)
{
	uint64_t deadline = monotonic_ns() + (uint64_t)GRACE_MS * NS_PER_MS;

	while (session_signal(session, number) && monotonic_ns() < deadline)
		poll(NULL, 0, CHECK_MS);
}

void session_end(pid_t session)
{
	session_signal(session, SIGTERM);
	session_signal(session, SIGCONT);
	repeat_until_empty(session, 0);
	repeat_until_empty(session, SIGKILL);
}
