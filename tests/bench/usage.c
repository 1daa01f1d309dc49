/* usage.c: run a command again and again, and append a line for each run to a file.
 *
 *   usage FILE RUNS COMMAND...
 *
 * A line has the seconds that passed, those of CPU time without the command's children, and the
 * most MiB that it or a child had resident. Before each run new.data is removed. */
#include "timing.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void run(char **command, FILE *out)
{
	struct timespec cpu;
	struct rusage usage;
	siginfo_t end;
	clockid_t clock;
	pid_t child;
	double start = now();

	require(!posix_spawnp(&child, *command, NULL, NULL, command, environ), *command);
	/* The clock of a process can be read until it is reaped. */
	require(!waitid(P_PID, child, &end, WEXITED | WNOWAIT), "waitid");

	double seconds = now() - start;

	require(!clock_getcpuclockid(child, &clock) && !clock_gettime(clock, &cpu), "the clock");
	require(wait4(child, NULL, 0, &usage) == child && !end.si_status, *command);
	fprintf(out, "%.9f %ld.%09ld %.1f\n", seconds, (long)cpu.tv_sec, cpu.tv_nsec,
		(double)usage.ru_maxrss / 1024);
}

int main(int argc, char **argv)
{
	require(argc > 3, "usage: usage FILE RUNS COMMAND...; it");

	FILE *out = fopen(argv[1], "ae");

	require(out != NULL, argv[1]);
	for (long runs = strtol(argv[2], NULL, 10); runs > 0; runs--) {
		unlink("new.data");
		run(argv + 3, out);
	}
	return fclose(out) != 0;
}
