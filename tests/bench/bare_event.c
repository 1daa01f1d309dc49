/* bare_event.c: open an event on this thread and close it, which is the least that a run can cost.
 *
 *   bare_event SPEC
 */
#include "timing.h"

#include <evspec/evspec.h>

int main(int argc, char **argv)
{
	struct evspec_counters *counters;

	require(argc == 2, "usage: bare_event SPEC; it");
	require(!evspec_start(argv[1], NULL, &counters, NULL), argv[1]);
	evspec_counters_close(counters);
	return 0;
}
