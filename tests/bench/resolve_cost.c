/* resolve_cost.c: time resolving beside libpfm4, in one process.
 *
 *   resolve_cost SYSROOT TABLES
 *
 * SYSROOT is the Ice Lake server, and libpfm4 is told to take that CPU. Each figure is the median
 * of several rounds, in which the contenders take turns. */
#include <evspec/evspec.h>
#include <fcntl.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS	      21
#define CALLS	      20000
#define VARIANTS      1000
#define VENDOR_NAME   "mem_load_retired.l1_miss"
#define VENDOR_CONFIG 0x8d1
#define TERMS	      "cpu/event=0xd1,umask=0x8"

/* In place of a contender's number. */
#define BARE_READS 99

struct contender {
	const char *label;
	/* The text before and after the period, which differs from call to call. */
	const char *front, *back;
	double wanted; /* how many times as fast as libpfm4; 0 for libpfm4 itself */
	bool needs_tables;
	double seconds[ROUNDS];
};

static struct evspec_ctx_opts machine = { .size = sizeof(machine) };

static void require(bool condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "resolve_cost: %s failed\n", what);
		exit(1);
	}
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
	qsort(values, ROUNDS, sizeof(*values), compare_doubles);
	return values[ROUNDS / 2];
}

/* With no context, libpfm4 does it. */
static void encode(struct evspec_ctx *ctx, const char *spec, uint64_t period)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t argument = { .attr = &attr, .size = sizeof(argument) };
	struct evspec_list *list;

	if (ctx) {
		require(!evspec_resolve(ctx, spec, NULL, &list, NULL), spec);
		require(!evspec_event_attr(evspec_list_get(list, 0), &attr, sizeof(attr)), spec);
		evspec_list_free(list);
	} else {
		require(pfm_get_os_event_encoding(spec, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT,
						  &argument) == PFM_SUCCESS,
			spec);
	}
	require(attr.sample_period == period &&
			(!attr.type || (attr.config & 0xffff) == VENDOR_CONFIG),
		spec);
}

static double time_warm(struct evspec_ctx *ctx, const struct contender *contender)
{
	static char specs[VARIANTS][96];

	for (int i = 0; i < VARIANTS; i++)
		snprintf(specs[i], sizeof(specs[i]), "%s%d%s", contender->front, 10000 + i,
			 contender->back);

	double start = now();

	for (int i = 0; i < CALLS; i++)
		encode(contender->wanted ? ctx : NULL, specs[i % VARIANTS], 10000 + i % VARIANTS);
	return (now() - start) / CALLS;
}

/* The floor under any first event: the reads that no library could do without. */
static int print_bare_reads_time(void)
{
	static const char *const files[] = { "type", "format/event", "format/umask" };
	char paths[sizeof(files) / sizeof(files[0])][4096], text[64];

	for (size_t i = 0; i < sizeof(files) / sizeof(files[0]); i++)
		snprintf(paths[i], sizeof(paths[i]), "%s/sys/bus/event_source/devices/cpu/%s",
			 machine.sysroot, files[i]);

	double start = now();

	for (size_t i = 0; i < sizeof(files) / sizeof(files[0]); i++) {
		int fd = open(paths[i], O_RDONLY);

		require(read(fd, text, sizeof(text)) > 0 && !close(fd), files[i]);
	}
	printf("%g\n", now() - start);
	return 0;
}

static int print_first_event_time(const struct contender *contender)
{
	struct evspec_ctx *ctx = NULL;
	char spec[96];

	snprintf(spec, sizeof(spec), "%s1%s", contender->front, contender->back);
	machine.tables = contender->needs_tables ? machine.tables : NULL;

	double start = now();

	require(contender->wanted ? !evspec_ctx_new(&machine, &ctx, NULL) : !pfm_initialize(),
		"start");
	encode(ctx, spec, 1);
	printf("%g\n", now() - start);
	return 0;
}

/* In a new process, so that each library starts from nothing. */
static double time_cold(size_t contender)
{
	char number[32] = "";
	int channel[2];

	snprintf(number, sizeof(number), "%zu", contender);
	require(!pipe(channel), "pipe");
	if (!fork()) {
		dup2(channel[1], STDOUT_FILENO);
		execl("/proc/self/exe", "resolve_cost", machine.sysroot, machine.tables, number,
		      NULL);
		_exit(1);
	}
	close(channel[1]);

	ssize_t length = read(channel[0], number, sizeof(number) - 1);

	require(length > 0, "the first event");
	number[length] = '\0';
	close(channel[0]);
	wait(NULL);
	return strtod(number, NULL);
}

static void show_cold(const char *label, size_t contender)
{
	double seconds[ROUNDS];

	for (int round = 0; round < ROUNDS; round++)
		seconds[round] = time_cold(contender);
	printf("# %s: %.0f us\n", label, median(seconds) * 1e6);
}

/* The first contender is libpfm4. */
static void race(struct evspec_ctx *ctx, struct contender *contenders, size_t count)
{
	for (int round = 0; round < ROUNDS; round++)
		for (size_t i = 0; i < count; i++)
			contenders[i].seconds[round] =
				ctx ? time_warm(ctx, &contenders[i]) : time_cold(i);
	for (size_t i = 1; i < count; i++)
		printf("%s\t%g\t%g\t%g\n", contenders[i].label, median(contenders[i].seconds),
		       median(contenders[0].seconds), contenders[i].wanted);
}

/* In a new process, so that its peak memory is that of this one list. */
static void show_growth(struct evspec_ctx *ctx, int events)
{
	fflush(stdout);
	if (fork()) {
		wait(NULL);
		return;
	}

	char *spec = malloc((size_t)events * sizeof(",cs/period=99999/")), *end = spec;
	struct rusage before, after;
	struct evspec_list *list;

	require(spec != NULL, "malloc");
	for (int i = 0; i < events; i++)
		end += sprintf(end, ",cs/period=%d/", 10000 + i);
	getrusage(RUSAGE_SELF, &before);

	double start = now();

	require(!evspec_resolve(ctx, spec + 1, NULL, &list, NULL), "a long spec");

	double seconds = now() - start;

	getrusage(RUSAGE_SELF, &after);
	printf("# a spec of %d events: %.1f ms, %.1f MiB\n", events, seconds * 1e3,
	       (double)(after.ru_maxrss - before.ru_maxrss) / 1024);
	exit(0);
}

int main(int argc, char **argv)
{
	struct contender cold[] = {
		{ "", VENDOR_NAME ":period=", "", 0, false, { 0 } },
		{ "new context, first terms", TERMS ",period=", "/", 3, false, { 0 } },
		{ "new context, first vendor name", VENDOR_NAME "/period=", "/", 0.5, true, { 0 } },
	};
	struct contender warm[] = {
		cold[0],
		{ "resolve terms", TERMS ",period=", "/", 2.5, false, { 0 } },
		{ "resolve a generic name", "cycles/period=", "/u", 3, false, { 0 } },
		{ "resolve a vendor name", VENDOR_NAME "/period=", "/", 2.5, true, { 0 } },
	};
	struct evspec_ctx *ctx;

	require(argc >= 3, "usage: resolve_cost SYSROOT TABLES; it");
	machine.sysroot = argv[1];
	machine.tables = argv[2];
	if (argc > 3 && strtoul(argv[3], NULL, 10) == BARE_READS)
		return print_bare_reads_time();
	if (argc > 3)
		return print_first_event_time(&cold[strtoul(argv[3], NULL, 10)]);
	setenv("LIBPFM_FORCE_PMU", "icx", 1);
	race(NULL, cold, sizeof(cold) / sizeof(cold[0]));
	show_cold("the three bare file reads of those first terms", BARE_READS);
	require(!evspec_ctx_new(&machine, &ctx, NULL) && !pfm_initialize(), "start");
	race(ctx, warm, sizeof(warm) / sizeof(warm[0]));
	show_growth(ctx, 5000);
	show_growth(ctx, 50000);
	evspec_ctx_unref(ctx);
	return 0;
}
