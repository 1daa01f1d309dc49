/* check_specs.c: check event strings, one to a line, against a saved server.
 *
 *	ssh server evsel-tool snapshot saved && scp -r server:saved .
 *	cc check_specs.c -o check_specs $(pkg-config --cflags --libs libevspec)
 *	./check_specs saved <events.txt
 */
#include <evspec/evspec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void show(const struct evspec_diag *diag)
{
	char text[4096];

	evspec_diag_format(diag, 0, text, sizeof(text));
	fputs(text, stdout);
}

static bool check(struct evspec_ctx *ctx, const char *spec, int line)
{
	struct evspec_list *list;
	struct evspec_diag *diag;

	if (evspec_resolve(ctx, spec, NULL, &list, &diag)) {
		printf("line %d: ", line);
		show(diag);
		evspec_diag_free(diag);
		return false;
	}
	printf("line %d: %zu events\n", line, evspec_list_count(list));
	for (size_t i = 0; evspec_list_note(list, i); i++)
		show(evspec_list_note(list, i));
	evspec_list_free(list);
	return true;
}

int main(int argc, char **argv)
{
	EVSPEC_OPTS(evspec_ctx_opts, opts, .sysroot = argc > 1 ? argv[1] : NULL);
	struct evspec_ctx *ctx;
	struct evspec_diag *diag;
	char *spec = NULL;
	size_t size = 0;
	bool all_good = true;

	if (evspec_ctx_new(&opts, &ctx, &diag)) {
		show(diag);
		evspec_diag_free(diag);
		return 2;
	}
	for (int line = 1; getline(&spec, &size, stdin) > 0; line++) {
		spec[strcspn(spec, "\r\n")] = '\0';
		if (*spec)
			all_good &= check(ctx, spec, line);
	}
	free(spec);
	evspec_ctx_unref(ctx);
	return !all_good;
}
