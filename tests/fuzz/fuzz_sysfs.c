/* fuzz_sysfs.c: the files of a machine. The input holds their contents, with a form feed between
 * one and the next. */
#include "fuzz/spec_checks.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PMU "sys/bus/event_source/devices/"

static const char *const files[] = {
	PMU "cpu/type",
	PMU "cpu/cpus",
	PMU "cpu/format/event",
	PMU "cpu/format/x",
	PMU "cpu/events/slots",
	PMU "cpu/events/a",
	PMU "cpu/events/a.scale",
	PMU "cpu/events/a.unit",
	PMU "intel_pt/type",
	PMU "intel_pt/cpumask",
	PMU "intel_pt/alias",
	PMU "intel_pt/identifier",
	PMU "intel_pt/format/mtc_period",
	PMU "intel_pt/caps/mtc",
	PMU "intel_pt/caps/mtc_periods",
	"sys/kernel/tracing/events/s/t/id",
	"sys/devices/system/cpu/online",
	"sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
	"proc/cpuinfo",
	"proc/sysinfo",
	"proc/service_levels",
};

static const char *const specs[] = {
	"cpu/event=1,x=1/",
	"a/x=0,cpu=0-3/",
	"{cycles,cpu/config=0x8000/}",
	"intel_pt//",
	"demo_ddr//",
	"s:*",
	"demo.loads",
	"demo_ddr.cycles",
	"mem:1:x",
	"9:1",
};

static void write_file(const char *root, const char *name, const void *bytes, size_t size)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	if (access(path, F_OK)) {
		for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
			*slash = '\0';
			mkdir(path, 0777);
		}
	}

	/* Truncating to zero first would make ext4 write each file to the disk. */
	int fd = open(path, O_WRONLY | O_CREAT, 0666);

	require(write(fd, bytes, size) == (ssize_t)size && !ftruncate(fd, (off_t)size));
	close(fd);
}

static int check_file(const struct evspec_file_info *file, void *user)
{
	(void)user;
	require(*file->path && *file->path != '/');
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *root = strdup(built("../fuzz/", "sysroot"));
	EVSPEC_OPTS(evspec_ctx_opts, opts, .sysroot = root, .tables = built("", "tables"));
	struct evspec_ctx *ctx;

	for (size_t i = 0; i < sizeof(files) / sizeof(files[0]); i++) {
		const uint8_t *end = size ? memchr(data, '\f', size) : NULL;
		size_t length = end ? (size_t)(end - data) : size;

		write_file(root, files[i], data, length);
		data += length + !!end;
		size -= length + !!end;
	}
	require(!evspec_ctx_new(&opts, &ctx, NULL));
	for (size_t i = 0; i < sizeof(specs) / sizeof(specs[0]); i++)
		check_spec(ctx, specs[i], i < 2);
	evspec_alias_walk(ctx, "cpu", check_alias, ctx, NULL);
	/* It looks for a file of each online CPU. */
	struct evspec_cpus *online = NULL;

	if (evspec_ctx_online_cpus(ctx, &online, NULL) || evspec_cpus_count(online) < 64)
		evspec_snapshot_walk(ctx, check_file, NULL, NULL);
	evspec_cpus_free(online);
	evspec_ctx_unref(ctx);
	free(root);
	return 0;
}
