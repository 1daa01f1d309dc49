/* hot.c: a loop whose lines are known by their marks. It needs no libc. */
#include "mix.h"

unsigned long left(unsigned long number);
unsigned long right(unsigned long number);
static volatile unsigned long sink;

static __attribute__((noinline)) void churn(unsigned long rounds)
{
	while (rounds--) {
		sink = mix(sink); /* CALLS_MIX */
		sink = left(sink);
		sink = right(sink);
	}
}

int main(int argc, char **argv)
{
	churn(argc * 5000000UL); /* CALLS_CHURN */
	return !argv;
}
