/* fuzz_views.c: any bytes as what the views read beside a recording. The first line says as what.
 */
#include "commands.h"
#include "common/prefix.h"
#include "common/terminal.h"
#include "fuzz/run_command.h"
#include "symbols/short_names.h"
#include "symbols/sources.h"
#include "symbols/spellings.h"

#include <evspec/evspec.h>

#include <assert.h>
#include <fcntl.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define CUT_COLUMNS 12

struct input {
	const char *kind;
	char *text; /* a NUL follows it */
	size_t size;
	char *path; /* of a file that holds the text */
};

static void view(int (*command)(int argc, char **argv), char *option, char *other)
{
	char *recording = in_home(APP_RECORDING);

	run_silently(command, (char *[]){ "fuzz", "-i", recording, "--symfs=/dev/null",
					  "--kallsyms=/dev/null", option, other, NULL });
	free(recording);
}

/* Each line is a function, which must answer to what is shown. */
static void shorten_names(const struct input *input)
{
	struct map names = { 0 };
	const struct name **all = NULL;
	size_t count = 0;

	for (char *rest = input->text; rest;) {
		APPEND(all, count) = name_of(&names, strsep(&rest, "\n"));
		name_shorten(&names, all[count - 1]);
	}
	for (size_t i = 0; i < count; i++) {
		struct bytes cut = { 0 };

		assert(function_fit(all[i], all[i]->shown) == FIT_NAME);
		bytes_add_printable(&cut, all[i]->shown);
		name_cut(&cut, CUT_COLUMNS);
		assert(evspec_text_width(bytes_text(&cut), SIZE_MAX) <= CUT_COLUMNS);
		function_fit(all[0], bytes_text(&cut));
		function_fit(all[i], all[0]->text);
		free(cut.data);
	}
	free(all);
	map_clear(&names, free);
}

static void read_jit_file(const struct input *input)
{
	struct symtab symtab = { .ranks_decide = true };
	FILE *file = allocated(fopen(input->path, "r"));

	(starts_with(input->kind, "jitdump") ? symtab_read_jitdump : symtab_read_jit_map)(&symtab,
											  file);
	fclose(file);
	symtab_finish(&symtab);
	for (size_t i = 0; i < symtab.count; i++) {
		const struct symbol *symbol = &symtab.symbols[i];
		const struct symbol *found = symtab_find(&symtab, symbol->start);

		assert(symbol->end <= symbol->start ||
		       (found && found->rank >= symbol->rank && found->start <= symbol->start &&
			symbol->start < found->end));
	}
	symtab_release(&symtab);
}

static void read_kallsyms(const struct input *input)
{
	view(cmd_report, "--kallsyms", input->path);
}

static void read_objdump_output(const struct input *input)
{
	char *script = xasprintf("#!/bin/sh\nexec cat %s\n", input->path);
	int fd = memfd_create("objdump", 0);
	char *program = path_of(fd, script, strlen(script));

	view(cmd_annotate, "--objdump", program);
	close(fd);
	free(program);
	free(script);
}

static void cache_program(const char *target)
{
	char *link = in_home(CACHED_PROGRAM);

	unlink(link);
	if (symlink(target, link))
		abort();
	free(link);
}

static void read_cached_program(const struct input *input)
{
	char *whole = in_home("app");

	cache_program(input->path);
	view(cmd_report, "--sort=srcfile,srcline", "--inline");
	view(cmd_report, "--pprof=-", NULL);
	cache_program(whole);
	free(whole);
}

static void take_report_option(const struct input *input)
{
	char *option = xasprintf("%s=%s", input->kind, input->text);

	view(cmd_report, option, NULL);
	free(option);
}

static void take_script_fields(const struct input *input)
{
	view(cmd_script, "--fields", input->text);
}

static const struct {
	const char *name;
	void (*run)(const struct input *input);
} kinds[] = {
	{ "names", shorten_names },
	{ "jit-map", read_jit_file },
	{ "jitdump", read_jit_file },
	{ "kallsyms", read_kallsyms },
	{ "objdump", read_objdump_output },
	{ "program", read_cached_program },
	{ "--call-graph", take_report_option },
	{ "--callers", take_report_option },
	{ "--column-widths", take_report_option },
	{ "--field-separator", take_report_option },
	{ "--sort", take_report_option },
	{ "--symbols", take_report_option },
	{ "--time", take_report_option },
	{ "--fields", take_script_fields },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(xcalloc(size + 1, 1), data, size), *rest = text;
	struct input input = { .kind = strsep(&rest, "\n") };

	for (size_t i = 0; rest && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(input.kind, kinds[i].name) != 0)
			continue;

		int fd = memfd_create("input", 0);

		input.text = rest;
		input.size = size - (rest - text);
		input.path = path_of(fd, rest, input.size);
		kinds[i].run(&input);
		free(input.path);
		close(fd);
	}
	free(text);
	return 0;
}
