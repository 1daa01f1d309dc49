/* first_cost.c: time a new process's first event beside libpfm4's, and the floors under it.
 *
 *   first_cost SYSROOT TABLES
 *
 * SYSROOT is the Ice Lake server. Each contender is this program again, with its number as a third
 * argument. */
#include "contest.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

enum contender { PEER, FORCED_PEER, OUR_TERMS, OUR_NAME, BARE_READS, BARE_SCAN, CONTENDERS };

static void start_peer(void)
{
	require(!pfm_initialize(), "start");
	encode(NULL, "icx::" VENDOR_NAME ":period=1", 1);
}

static void start_ours(const char *sysroot, const char *tables, const char *spec)
{
	EVSPEC_OPTS(evspec_ctx_opts, machine, .sysroot = sysroot, .tables = tables);
	struct evspec_ctx *ctx;

	require(!evspec_ctx_new(&machine, &ctx, NULL), "start");
	encode(ctx, spec, 1);
}

/* What no library could do without for the terms: its first allocation, and three files. */
static void read_bare(const char *pmus)
{
	static const char *const files[] = { "/cpu/type", "/cpu/format/event",
					     "/cpu/format/umask" };
	char *path = malloc(PATH_MAX), text[64];

	require(path != NULL, "malloc");
	for (size_t i = 0; i < sizeof(files) / sizeof(files[0]); i++) {
		stpcpy(stpcpy(path, pmus), files[i]);

		int fd = open(path, O_RDONLY);

		require(read(fd, text, sizeof(text)) > 0 && !close(fd), files[i]);
	}
	free(path);
}

static void scan_pmu(int pmus, const char *name)
{
	static const char *const files[] = { "/alias", "/cpus", "/events" };
	_Alignas(struct dirent64) char entries[4096];
	char path[NAME_MAX + sizeof("/events")];

	for (size_t i = 0; i < sizeof(files) / sizeof(files[0]); i++) {
		stpcpy(stpcpy(path, name), files[i]);

		int fd = openat(pmus, path, O_RDONLY);

		while (fd >= 0 && getdents64(fd, entries, sizeof(entries)) > 0)
			;
		if (fd >= 0)
			close(fd);
	}
}

/* What the language asks of every PMU for NAME/TERMS/: its second name, whether it is a core PMU,
 * and its own events, in any letter case. */
static void scan_bare(const char *pmus)
{
	DIR *folder = opendir(pmus);

	require(folder != NULL, pmus);
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			scan_pmu(dirfd(folder), entry->d_name);
	closedir(folder);
}

static double time_contender(enum contender contender, const char *sysroot, const char *tables)
{
	char pmus[PATH_MAX / 2];

	require(strlen(sysroot) < sizeof(pmus) - sizeof(PMU_FOLDER), sysroot);
	stpcpy(stpcpy(pmus, sysroot), PMU_FOLDER);
	/* The clock's own first use is nobody's cost. */
	now();

	double start = now();

	switch (contender) {
	case PEER:
	case FORCED_PEER:
		start_peer();
		break;
	case OUR_TERMS:
		start_ours(sysroot, NULL, TERMS ",period=1/");
		break;
	case OUR_NAME:
		start_ours(sysroot, tables, VENDOR_NAME "/period=1/");
		break;
	case BARE_READS:
		read_bare(pmus);
		break;
	case BARE_SCAN:
		scan_bare(pmus);
		break;
	case CONTENDERS:
		break;
	}
	return now() - start;
}

static double time_new_process(enum contender contender, char **argv)
{
	/* The first lets libpfm4 encode for Ice Lake on any CPU, and leaves its start as it is.
	 * With the second, a debugging aid, it does not look at the machine at all. */
	char *setting =
		contender == FORCED_PEER ? "LIBPFM_FORCE_PMU=icx" : "LIBPFM_ENCODE_INACTIVE=1";
	char number[] = { (char)('0' + contender), '\0' };
	double seconds;
	int channel[2];

	require(!pipe(channel), "pipe");
	if (!fork()) {
		dup2(channel[1], STDOUT_FILENO);
		putenv(setting);
		execl("/proc/self/exe", argv[0], argv[1], argv[2], number, NULL);
		_exit(1);
	}
	close(channel[1]);
	require(read(channel[0], &seconds, sizeof(seconds)) == sizeof(seconds), "the first event");
	close(channel[0]);
	wait(NULL);
	return seconds;
}

int main(int argc, char **argv)
{
	static double seconds[CONTENDERS][ROUNDS];

	require(argc >= 3, "usage: first_cost SYSROOT TABLES; it");
	if (argc > 3) {
		double own = time_contender(argv[3][0] - '0', argv[1], argv[2]);

		return write(STDOUT_FILENO, &own, sizeof(own)) < 0;
	}
	for (int round = 0; round < ROUNDS; round++)
		for (enum contender each = 0; each < CONTENDERS; each++)
			seconds[each][round] = time_new_process(each, argv);
	print_row("new context, first terms", seconds[OUR_TERMS], seconds[PEER], 3);
	print_row("new context, first vendor name", seconds[OUR_NAME], seconds[PEER], 0.5);
	printf("# libpfm4 with its PMU forced: %.0f us\n", median(seconds[FORCED_PEER]) * 1e6);
	printf("# the floor for the terms, one malloc and three reads: %.0f us\n",
	       median(seconds[BARE_READS]) * 1e6);
	printf("# the floor for the name, a look into every PMU: %.0f us\n",
	       median(seconds[BARE_SCAN]) * 1e6);
	return 0;
}
