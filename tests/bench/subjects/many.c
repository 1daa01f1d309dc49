/* many.c: a program with many of one thing. It takes a page fault in each.
 *
 *   many threads|mappings|stacks COUNT
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STACK_BITS 20

/* The linker names the ends of a section. */
extern const char code_start[] __asm__("__start_mapped"), image_start[] __asm__("__ehdr_start");

static volatile char *page;

static void fault(void)
{
	madvise((void *)page, 1, MADV_DONTNEED);
	*page = 1;
}

static void *run_thread(void *unused)
{
	fault();
	return unused;
}

static void make_thread(long number)
{
	pthread_t thread;

	(void)number;
	if (pthread_create(&thread, NULL, run_thread, NULL) || pthread_join(thread, NULL))
		abort();
}

static __attribute__((section("mapped"))) void write_to(volatile char *byte)
{
	*byte = 1;
}

/* Runs a new copy of write_to(), which is first in its section. */
static void make_mapping(long number)
{
	size_t offset = code_start - image_start, within = offset % getpagesize();
	int fd = open("/proc/self/exe", O_RDONLY);
	char *code = mmap(NULL, within + getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd,
			  (off_t)(offset - within));

	(void)number;
	if (code == MAP_FAILED || close(fd))
		abort();
	((__typeof__(write_to) *)(code + within))(page);
	/* Or our memory would hide the recorder's. */
	madvise(code, within + getpagesize(), MADV_DONTNEED);
}

static void descend(long path, int depth);

static void left(long path, int depth)
{
	descend(path, depth);
}

static void right(long path, int depth)
{
	descend(path, depth);
}

static void descend(long path, int depth)
{
	if (depth--)
		(path >> depth & 1 ? right : left)(path, depth);
	else
		fault();
}

static void make_stack(long number)
{
	descend(number, STACK_BITS);
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fputs("usage: many threads|mappings|stacks COUNT\n", stderr);
		return 2;
	}

	void (*make)(long) = !strcmp(argv[1], "threads")    ? make_thread
			     : !strcmp(argv[1], "mappings") ? make_mapping
							    : make_stack;

	page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	write_to(page);
	for (long i = 0, count = strtol(argv[2], NULL, 10); i < count; i++)
		make(i);
	return 0;
}
