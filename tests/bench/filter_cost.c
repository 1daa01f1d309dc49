/* filter_cost.c: what a sample filter costs. It needs root.
 *
 *   filter_cost         for each sample of a page fault: the best of many short, interleaved runs
 *   filter_cost FILTER  to load and close: the median, in seconds
 */
#include "timing.h"

#include <evspec/bpf_filter.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGES	   256
#define RUNS	   2000
#define LOADS	   41
#define RING_PAGES 16

#define TIMES_8(text) text "," text "," text "," text "," text "," text "," text "," text

static struct variant {
	const char *label, *filter;
	int fd;
	double best_ns;
} variants[] = {
	{ .label = "no filter" },
	{ .label = "kept", .filter = "period > 0" },
	{ .label = "dropped", .filter = "period == 0" },
	{ .label = "kept, by the prepared sample", .filter = "ip > 0" },
	{ .label = "dropped, by the prepared sample", .filter = "ip == 0" },
	{ .label = "kept, after 64 comparisons", .filter = TIMES_8(TIMES_8("period > 0")) },
};

#define VARIANTS (sizeof(variants) / sizeof(*variants))

static void die(const char *message)
{
	fprintf(stderr, "filter_cost: %s\n", message);
	exit(1);
}

static struct evspec_bpf_filter *load(const char *text)
{
	struct evspec_bpf_filter *loaded = NULL;
	struct evspec_filter *filter;
	struct evspec_diag *diag;

	if (evspec_filter_parse(text, &filter, &diag) ||
	    evspec_bpf_filter_load(filter, &loaded, &diag))
		die(evspec_diag_message(diag));
	evspec_filter_free(filter);
	return loaded;
}

/* A ring that is mapped read-only overwrites itself, so it needs no reader. */
static int open_event(const char *text, size_t page_size)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.disabled = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	struct evspec_bpf_filter *loaded = text ? load(text) : NULL;
	struct evspec_diag *diag;

	if (fd < 0 ||
	    mmap(NULL, (RING_PAGES + 1) * page_size, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED)
		die("cannot sample page faults");
	if (loaded && evspec_bpf_filter_attach(loaded, fd, &attr, &diag))
		die(evspec_diag_message(diag));
	evspec_bpf_filter_free(loaded);
	return fd;
}

static void time_faults(char *pages, size_t page_size, double *best_ns)
{
	madvise(pages, PAGES * page_size, MADV_DONTNEED);

	double start = now();

	for (size_t i = 0; i < PAGES; i++)
		(void)*(volatile char *)(pages + i * page_size);

	double each = (now() - start) * 1e9 / PAGES;

	if (!*best_ns || each < *best_ns)
		*best_ns = each;
}

static void show_load_time(const char *text)
{
	double seconds[LOADS];

	for (int i = 0; i < LOADS; i++) {
		double start = now();

		evspec_bpf_filter_free(load(text));
		seconds[i] = now() - start;
	}
	printf("%g\n", median_of(seconds, LOADS));
}

static void show_sample_costs(void)
{
	size_t page_size = sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, PAGES * page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	double bare_ns = 0;

	if (pages == MAP_FAILED)
		die("out of memory");
	madvise(pages, PAGES * page_size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < VARIANTS; i++)
		variants[i].fd = open_event(variants[i].filter, page_size);
	for (int run = 0; run < RUNS; run++) {
		time_faults(pages, page_size, &bare_ns);
		for (size_t i = 0; i < VARIANTS; i++) {
			ioctl(variants[i].fd, PERF_EVENT_IOC_ENABLE, 0);
			time_faults(pages, page_size, &variants[i].best_ns);
			ioctl(variants[i].fd, PERF_EVENT_IOC_DISABLE, 0);
		}
	}
	for (size_t i = 0; i < VARIANTS; i++)
		printf("%8.1f ns a sample: %s\n", variants[i].best_ns - bare_ns, variants[i].label);
	printf("%8.1f ns for the page fault itself, not included above\n", bare_ns);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		show_load_time(argv[1]);
	else
		show_sample_costs();
	return 0;
}
