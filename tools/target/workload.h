/* workload.h: a command that is forked first and runs only when told to. */
#ifndef TOOL_WORKLOAD_H
#define TOOL_WORKLOAD_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

struct workload {
	char **argv;
	bool output_to_stderr;
	const int *streams; /* unless NULL, it is detached; see target_detach_command() */
	struct rlimit descriptor_limit, lock_limit;

	pid_t pid;     /* 0 before the fork, and once it has been waited for */
	pid_t session; /* of a detached one, until all in it have ended */
	int channel;   /* to the child until it execs, else -1 */
	int status;    /* as a shell would give it */
	struct rusage usage;
};

/* Remembers the limits and signals that the command is to get. */
void workload_init(struct workload *workload);
/* These two show their own errors, and return 0 or the exit status. */
int workload_fork(struct workload *workload);
int workload_exec(struct workload *workload);
bool workload_has_ended(struct workload *workload);
/* Ends it, by the signal that interrupted us or by SIGTERM, and waits for it. */
void workload_end(struct workload *workload);

#endif
