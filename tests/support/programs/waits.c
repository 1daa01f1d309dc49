/* waits.c: waits of known lengths, for --off-cpu. It prints "NAME NANOSECONDS" for each function
 * that it has timed, for each thread's life under the thread's name, and under NAME_delay for
 * the time that the kernel says it has waited for a CPU.
 *
 *   waits mix N     one wait of 400 * N µs, and a hundred of N µs
 *   waits rivals N  two threads spin on one CPU, for N ms of it each
 *   waits rally N   two threads pass a byte to and fro 2 * N times, with slow and fast answers
 *   waits queue N   a thread has N naps, and after each must wait for one that spins
 *   waits toil N    a thread spins, and has N naps far apart
 *   waits pest N    a thread has N very short naps, and after each preempts what runs
 *   waits exec N    a second thread sleeps for N ms, and then runs true(1)
 *   waits nap N     prints "ready", and then a second thread sleeps while the first has N naps
 */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static long count;
static _Atomic bool is_done;
static int there[2], back[2];

static int64_t read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int64_t now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

static void show(const char *name, int64_t ns)
{
	printf("%s %lld\n", name, (long long)ns);
}

KEPT static void long_wait(void)
{
	int64_t start = now();

	usleep(400 * count);
	show("long_wait", now() - start);
}

KEPT static void short_waits(void)
{
	int64_t start = now();

	for (int i = 0; i < 100; i++)
		usleep(count);
	show("short_waits", now() - start);
}

static void *mix(void *unused)
{
	long_wait();
	short_waits();
	return unused;
}

static void *spin(void *unused)
{
	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < count * 1000000)
		for (volatile int i = 0; i < 100000; i++)
			continue;
	return unused;
}

static inline __attribute__((always_inline)) int64_t ask(char microseconds)
{
	int64_t start = now();

	if (write(there[1], &microseconds, 1) != 1 || read(back[0], &microseconds, 1) != 1)
		exit(1);
	return now() - start;
}

/* Their frames are alike, so that only the return address tells them apart. */
KEPT static int64_t ask_slow(void)
{
	return ask(12);
}

KEPT static int64_t ask_fast(void)
{
	return ask(0);
}

static void *serve(void *unused)
{
	int64_t slow = 0, fast = 0;

	for (long i = 0; i < count; i++) {
		slow += ask_slow();
		fast += ask_fast();
	}
	close(there[1]);
	show("ask_slow", slow);
	show("ask_fast", fast);
	return unused;
}

static void *answer(void *unused)
{
	for (char microseconds; read(there[0], &microseconds, 1) == 1;) {
		for (int64_t end = now() + microseconds * INT64_C(1000); now() < end;)
			continue;
		if (write(back[1], &microseconds, 1) != 1)
			exit(1);
	}
	return unused;
}

static void *queue_up(void *unused)
{
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	for (long i = 0; i < count; i++)
		usleep(1000);
	is_done = true;
	return unused;
}

static void *hog(void *unused)
{
	while (!is_done)
		continue;
	return unused;
}

static void *spin_and_nap(void *unused)
{
	for (long i = 0; i <= count; i++) {
		for (int64_t end = now() + (i < count ? 300000000 : 50000000); now() < end;)
			continue;
		if (i < count)
			usleep(500);
	}
	return unused;
}

static void *pester(void *unused)
{
	for (long i = 0; i < count; i++)
		usleep(50);
	return unused;
}

static void *take_naps(void *unused)
{
	puts("ready");
	fflush(stdout);
	for (long i = 0; i < count; i++)
		usleep(1000);
	exit(0);
	return unused;
}

static void *sleep_through(void *unused)
{
	sleep(1000);
	return unused;
}

static void *sleep_and_exec(void *unused)
{
	usleep(count * 1000);
	execlp("true", "true", (char *)NULL);
	return unused;
}

struct job {
	const char *name;
	void *(*run)(void *);
};

static void *run_job(void *state)
{
	const struct job *job = state;

	pthread_setname_np(pthread_self(), job->name);

	int64_t start = now();

	job->run(NULL);
	show(job->name, now() - start);

	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	char delay[32];

	if (file && fscanf(file, "%*s %31s", delay) == 1)
		printf("%s_delay %s\n", job->name, delay);
	if (file)
		fclose(file);
	return NULL;
}

static void stay_on_one_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

int main(int argc, char **argv)
{
	static struct {
		const char *mode;
		struct job jobs[2];
	} modes[] = {
		{ "mix", { { "mixer", mix } } },
		{ "rivals", { { "rival1", spin }, { "rival2", spin } } },
		{ "rally", { { "server", serve }, { "answerer", answer } } },
		{ "queue", { { "queuer", queue_up }, { "hog", hog } } },
		{ "toil", { { "toiler", spin_and_nap } } },
		{ "pest", { { "pest", pester } } },
		{ "exec", { { "execer", sleep_and_exec } } },
		{ "nap", { { "sleeper", sleep_through }, { "napper", take_naps } } },
	};
	struct job *jobs = NULL;
	pthread_t threads[2];
	int started = 0;

	for (size_t i = 0; argc == 3 && i < sizeof(modes) / sizeof(*modes); i++)
		if (!strcmp(argv[1], modes[i].mode))
			jobs = modes[i].jobs;
	if (!jobs || pipe(there) || pipe(back))
		return 2;
	count = strtol(argv[2], NULL, 10);
	stay_on_one_cpu();
	for (; started < 2 && jobs[started].name; started++)
		if (pthread_create(&threads[started], NULL, run_job, &jobs[started]))
			return 1;
	while (started--)
		pthread_join(threads[started], NULL);
	return 0;
}
