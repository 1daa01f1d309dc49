/* Attach a sample filter to your own perf event descriptor.
 *
 *     cc filter.c -o filter $(pkg-config --cflags --libs libevspec-bpf)
 *     sudo ./filter 'addr & 0x1000'
 *
 * The program touches 64 pages, and samples its own page faults through the filter.
 */
#include <evspec/bpf_filter.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGES 64

static void die(struct evspec_diag *diag)
{
	char text[1024];

	evspec_diag_format(diag, 0, text, sizeof(text));
	fputs(text, stderr);
	evspec_diag_free(diag);
	exit(1);
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.disabled = 1,
	};
	struct evspec_bpf_filter *loaded;
	struct evspec_filter *filter;
	struct evspec_diag *diag;
	uint64_t kept, dropped;

	if (evspec_filter_parse(argc > 1 ? argv[1] : "addr & 0x1000", &filter, &diag) ||
	    evspec_bpf_filter_load(filter, &loaded, &diag))
		die(diag);
	evspec_filter_free(filter);

	/* This may add to attr.sample_type, which says how to read the samples from a ring. */
	evspec_bpf_filter_configure(loaded, &attr);

	long page_size = sysconf(_SC_PAGESIZE);
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	volatile char *pages = mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (fd < 0 || pages == MAP_FAILED) {
		perror(fd < 0 ? "perf_event_open" : "mmap");
		exit(1);
	}
	if (evspec_bpf_filter_attach(loaded, fd, &attr, &diag))
		die(diag);

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	for (int i = 0; i < PAGES; i++)
		pages[i * page_size] = 1;
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	if (evspec_bpf_filter_counts(loaded, &kept, &dropped) == 0)
		printf("kept %llu, dropped %llu\n", (unsigned long long)kept,
		       (unsigned long long)dropped);
	close(fd);
	evspec_bpf_filter_free(loaded);
	return 0;
}
