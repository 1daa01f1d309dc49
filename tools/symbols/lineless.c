/* lineless.c: say why code has no source lines, in one message for each cause. */
#include "common/memory.h"
#include "common/message.h"
#include "symbols/lines.h"
#include "symbols/units.h"

#define FILES_NAMED 3

enum cause { NO_DEBUG_INFO, PARTLY, FILE_GONE, KERNEL_CODE, MODULE_CODE, MADE_AT_RUN_TIME, CAUSES };

static const struct lines_lack causes[CAUSES + 1] = {
	[NO_DEBUG_INFO] = { "no debug information was found", "build with -g, or install the debug "
							      "package; --debuginfod fetches it" },
	[PARTLY] = { "the debug information does not cover some of the code",
		     "build every part with -g, and link without --gc-sections" },
	[FILE_GONE] = { "the file that ran is gone, or has changed",
			"--symfs DIR looks for it under DIR" },
	[KERNEL_CODE] = { "they are in the kernel's image",
			  "--vmlinux names that, with its debug information" },
	[MODULE_CODE] = { "modules' files are not read", "their functions and offsets are shown" },
	[MADE_AT_RUN_TIME] = { "that code was made as the program ran",
			       "for a jitdump, 'perf inject --jit' makes files that have them" },
};

/* CAUSES for none that is worth a word. */
static enum cause cause_of(const struct dso *dso)
{
	switch (dso->kind) {
	case DSO_JIT:
		return MADE_AT_RUN_TIME;
	case DSO_MODULE:
		return MODULE_CODE;
	case DSO_PLAIN:
	case DSO_VDSO:
		return CAUSES;
	case DSO_KERNEL:
	case DSO_FILE:
		break;
	}
	if (dso->units && !units_are_none(dso->units))
		return PARTLY;
	if (dso->kind == DSO_KERNEL)
		return KERNEL_CODE;
	return dso->units ? NO_DEBUG_INFO : FILE_GONE;
}

struct lines_lack lines_lack(const struct dso *dso)
{
	return causes[cause_of(dso)];
}

/* The linker's stubs never have lines, nor has the start-up code that is on every stack. */
void lines_miss(struct dso *dso, const struct symbol *function, bool is_sampled)
{
	bool is_stub = function && strstr(function->name->text, "@plt");

	dso->lines_missed += cause_of(dso) != PARTLY || (is_sampled && !is_stub);
}

static int compare_misses(const void *left, const void *right)
{
	const struct dso *a = *(struct dso *const *)left, *b = *(struct dso *const *)right;

	if (a->lines_missed != b->lines_missed)
		return a->lines_missed > b->lines_missed ? -1 : 1;
	return strcmp(a->path->text, b->path->text);
}

static void explain(enum cause cause, const struct dso **files, size_t count)
{
	struct bytes names = { 0 };

	qsort(files, count, sizeof(struct dso *), compare_misses);
	for (size_t i = 0; i < count && i < FILES_NAMED; i++) {
		bytes_add_text(&names, !i ? "" : i + 1 < count ? ", " : " and ");
		bytes_add_text(&names, files[i]->short_name->text);
	}
	if (count > FILES_NAMED) {
		bytes_add_text(&names, " and ");
		bytes_add_decimal(&names, count - FILES_NAMED, 0, ' ');
		bytes_add_text(&names, " more");
	}
	note("%s source lines for %s: %s; %s", cause == PARTLY ? "not all" : "no",
	     bytes_text(&names), causes[cause].why, causes[cause].remedy);
	free(names.data);
}

void lines_explain(const struct dsos *dsos)
{
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		const struct dso **files = NULL;
		size_t count = 0;

		for (size_t i = 0; i < dsos->by_path.capacity; i++)
			for (const struct dso *dso = dsos->by_path.slots[i].value; dso;
			     dso = dso->next_of_path)
				if (dso->lines_missed && cause_of(dso) == cause)
					APPEND(files, count) = dso;
		if (count)
			explain(cause, files, count);
		free(files);
	}
}
