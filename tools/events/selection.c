/* selection.c: gather -e and its companions, and turn them into the list of events to open. */
#include "events/selection.h"

#include "common/machine.h"
#include "common/memory.h"
#include "common/message.h"

enum { OPTION_FILTER = 1024, OPTION_TABLES };

struct selection {
	enum selection_use use;
	const char **specs;
	size_t spec_count;
	const char *tables;
	struct evspec_ctx *ctx;
	struct evspec_list *resolved;
};

static const struct option_row rows[] = {
	{ 'e', "event", "SPEC", "the events; may be repeated" },
	{ OPTION_TABLES, "tables", "FILE", "the vendor tables; '' for none" },
	{ 0 },
};

struct selection *selection_new(enum selection_use use)
{
	struct selection *selection = xcalloc(1, sizeof(*selection));

	selection->use = use;
	return selection;
}

void selection_free(struct selection *selection)
{
	if (!selection)
		return;
	evspec_list_free(selection->resolved);
	evspec_ctx_unref(selection->ctx);
	free(selection->specs);
	free(selection);
}

static int take_option(void *state, int key, const char *argument)
{
	struct selection *selection = state;

	if (key == 'e')
		selection_add(selection, argument);
	else
		selection->tables = argument;
	return 0;
}

struct option_table selection_options(struct selection *selection)
{
	return (struct option_table){ rows, take_option, selection };
}

bool selection_is_empty(const struct selection *selection)
{
	return !selection->spec_count;
}

void selection_add(struct selection *selection, const char *spec)
{
	APPEND(selection->specs, selection->spec_count) = spec;
}

int selection_prepare(struct selection *selection)
{
	const struct evspec_diag *remark;
	struct evspec_diag *diag;

	if (machine_open(NULL, selection->tables, &selection->ctx, &diag) ||
	    machine_resolve(selection->ctx, selection->specs, selection->spec_count, 0,
			    &selection->resolved, &diag))
		return fail_with_diag(diag);
	if (evspec_list_object(selection->resolved, 0))
		return fail("this build cannot load BPF objects");
	for (size_t i = 0; (remark = evspec_list_note(selection_list(selection), i)); i++)
		show_diag(remark);
	return 0;
}

const struct evspec_list *selection_list(const struct selection *selection)
{
	return selection->resolved;
}

void selection_adjust(const struct selection *selection, size_t event, struct perf_event_attr *attr)
{
	(void)selection, (void)event, (void)attr;
}

int selection_attach(struct selection *selection, const struct evspec_open_opts *opts,
		     struct evspec_counters *counters)
{
	(void)selection, (void)opts, (void)counters;
	return 0;
}

void selection_tick(struct selection *selection)
{
	(void)selection;
}

int selection_finish(struct selection *selection)
{
	(void)selection;
	return 0;
}

int selection_watch(struct selection *selection, const struct evspec_open_opts *opts)
{
	(void)selection, (void)opts;
	return 0;
}

void selection_set_running(struct selection *selection, bool running)
{
	(void)selection, (void)running;
}
