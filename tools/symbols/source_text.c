/* source_text.c: symbols from the two text formats, kallsyms and the maps of JIT compilers. */
#include "symbols/sources.h"

#include "common/memory.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define READ_SIZE (64 << 10)
/* kallsyms has no sizes. This keeps the last symbol before a gap from naming all of the gap. */
#define KERNEL_SYMBOL_MAX (1 << 20)

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* Reads a hex number and the blanks after it. strtoull() would be half the cost of kallsyms. */
static bool take_hex(char **text, uint64_t *number)
{
	char *start = *text + ((*text)[0] == '0' && ((*text)[1] | 0x20) == 'x' ? 2 : 0);
	char *at = start;
	uint64_t value = 0;

	for (;; at++) {
		unsigned int digit = *at - '0', letter = (*at | 0x20) - 'a';

		if (digit > 9 && letter > 5)
			break;
		value = value << 4 | (digit <= 9 ? digit : letter + 10);
	}
	*number = value;
	*text = skip_blanks(at);
	return at > start && *text > at;
}

/* Closes `fd`, which may be -1. Each line comes without blanks around it. */
static bool each_line(int fd, void (*take)(char *line, void *state), void *state)
{
	FILE *file = fd < 0 ? NULL : allocated(fdopen(fd, "r"));
	char buffer[READ_SIZE], *line = NULL;
	size_t capacity = 0;

	if (!file)
		return false;
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
		while (length && is_blank(line[length - 1]))
			line[--length] = '\0';
		take(skip_blanks(line + byte_order_mark_length(line)), state);
	}

	int error = ferror(file) ? errno : 0;

	free(line);
	fclose(file);
	errno = error;
	return !error;
}

static void take_jit_line(char *line, void *state)
{
	struct symtab *symtab = state;
	struct symbol symbol = { .rank = symtab->count, .sized = true };
	uint64_t size;

	if (take_hex(&line, &symbol.start) && take_hex(&line, &size) && size) {
		symbol.end = symbol.start + size;
		symtab_add(symtab, symbol, line, strlen(line));
	}
}

bool symtab_read_jit_map(struct symtab *symtab, const char *path)
{
	/* Code is compiled again into the same memory, and the later line is then the true one. */
	symtab->ranks_decide = true;
	/* Anybody can plant a link in /tmp. */
	return each_line(open_plain_file(path, O_NOFOLLOW), take_jit_line, symtab);
}

struct kallsyms {
	struct symtab *core;
	struct map *modules;
	struct map *names;
};

static struct symtab *table_of_module(struct kallsyms *kallsyms, const char *module)
{
	uintptr_t key = (uintptr_t)name_of(kallsyms->names, module);
	struct symtab *symtab = map_get(kallsyms->modules, key, 0);

	if (!symtab) {
		symtab = xcalloc(1, sizeof(*symtab));
		map_put(kallsyms->modules, key, 0, symtab);
	}
	return symtab;
}

static void take_kallsyms_line(char *line, void *state)
{
	struct kallsyms *kallsyms = state;
	uint64_t start;

	/* Type A is a constant, not an address. */
	if (!take_hex(&line, &start) || !start || !*line || (*line | 0x20) == 'a' ||
	    !is_blank(line[1]))
		return;

	char *name = skip_blanks(line + 1);
	size_t length = strcspn(name, " \t");
	char *module = skip_blanks(name + length);
	struct symtab *symtab = *module ? table_of_module(kallsyms, module) : kallsyms->core;
	bool ends_text = name[0] == '_' && (!strcmp(name, "_etext") || !strcmp(name, "_einittext"));
	uint64_t end = start + (ends_text ? 0 : KERNEL_SYMBOL_MAX);

	/* Of aliases the last stays, as in perf. */
	if (*name != '$')
		symtab_add(symtab,
			   (struct symbol){ .start = start,
					    .end = end < start ? UINT64_MAX : end,
					    .rank = symtab->count },
			   name, length);
}

bool symtab_read_kallsyms(struct symtab *symtab, const char *path, struct map *modules,
			  struct map *names)
{
	struct kallsyms kallsyms = { symtab, modules, names };

	return each_line(open(path, O_RDONLY | O_CLOEXEC), take_kallsyms_line, &kallsyms);
}
