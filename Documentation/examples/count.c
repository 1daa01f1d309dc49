/* count.c: count the event that the command line names, while a megabyte is filled.
 *
 *	cc count.c -o count $(pkg-config --cflags --libs libevspec)
 *	./count page-faults:u
 */
#include <evspec/evspec.h>
#include <stdio.h>

static volatile char memory[1 << 20];

int main(int argc, char **argv)
{
	const char *spec = argc > 1 ? argv[1] : "cycles:u";
	struct evspec_counters *counters;
	struct evspec_count count;
	struct evspec_diag *diag;
	char text[4096];

	if (evspec_start(spec, NULL, &counters, &diag)) {
		evspec_diag_format(diag, 0, text, sizeof(text));
		evspec_diag_free(diag);
		fputs(text, stderr);
		return 1;
	}
	for (size_t i = 0; i < sizeof(memory); i++)
		memory[i] = 1;
	bool counted = !evspec_counters_read(counters, 0, &count) && count.running_ns;

	if (counted)
		printf("%.0f %s\n", count.value, spec);
	else
		fprintf(stderr, "%s was not counted\n", spec);
	evspec_counters_close(counters);
	return !counted;
}
