/* region.c: count any events over regions of your own code.
 *
 *	cc region.c -o region $(pkg-config --cflags --libs libevspec)
 *	./region '{cycles,instructions},page-faults'
 */
#include <evspec/evspec.h>
#include <stdio.h>

static volatile char memory[4 << 20];

static void fill(void)
{
	for (size_t i = 0; i < sizeof(memory); i += 64)
		memory[i] = 1;
}

static void show(const struct evspec_diag *diag)
{
	char text[4096];

	evspec_diag_format(diag, 0, text, sizeof(text));
	fputs(text, stderr);
}

static void measure(struct evspec_counters *counters, const char *title, void (*region)(void))
{
	const struct evspec_list *list = evspec_counters_list(counters);

	evspec_counters_reset(counters);
	evspec_counters_enable(counters);
	region();
	evspec_counters_disable(counters);

	for (size_t i = 0; i < evspec_list_count(list); i++) {
		const struct evspec_event *event = evspec_list_get(list, i);
		struct evspec_count count;

		/* On a hybrid CPU `cycles` has a part for each type of core. A read adds them up.
		 */
		if (evspec_event_first_part(event) != i)
			continue;
		if (evspec_counters_read(counters, i, &count) || !count.running_ns)
			printf("%s: %s was not counted\n", title, evspec_event_name(event));
		else
			printf("%s: %.0f %s\n", title, count.value, evspec_event_name(event));
	}
}

int main(int argc, char **argv)
{
	/* Without privileges, settle for user space. */
	EVSPEC_OPTS(evspec_open_opts, opts, .fallbacks = EVSPEC_FALLBACK_USER_ONLY);
	struct evspec_ctx *ctx = NULL;
	struct evspec_list *list = NULL;
	struct evspec_counters *counters = NULL;
	struct evspec_diag *diag = NULL;
	int status = 0;

	if (evspec_ctx_new(NULL, &ctx, &diag) ||
	    evspec_resolve(ctx, argc > 1 ? argv[1] : "task-clock,page-faults", NULL, &list,
			   &diag) ||
	    evspec_open(list, &opts, &counters, &diag)) {
		show(diag);
		status = 1;
	} else {
		for (size_t i = 0; evspec_counters_note(counters, i); i++)
			show(evspec_counters_note(counters, i));
		measure(counters, "cold", fill);
		measure(counters, "warm", fill);
	}
	evspec_diag_free(diag);
	evspec_counters_close(counters);
	evspec_list_free(list);
	evspec_ctx_unref(ctx);
	return status;
}
