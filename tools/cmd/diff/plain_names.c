/* plain_names.c: cut off what compilers, linkers and releases add to names. */
#include "cmd/diff/plain_names.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* What GCC and LLVM call their copies and pieces of a function. Go's names have dots too, so only
 * these words count, and all but two of them only before a number. */
static const struct {
	const char *word;
	bool needs_number;
} suffixes[] = {
	{ ".cold", false },	{ ".localalias", false }, { ".isra", true },
	{ ".constprop", true }, { ".part", true },	  { ".lto_priv", true },
	{ ".llvm", true },	{ ".__uniq", true },	  { ".specialized", true },
	{ ".__part", true },
};

static bool cut_suffix(char *text)
{
	char *dot = strrchr(text, '.');
	bool has_number = dot && dot[1] && !dot[1 + strspn(dot + 1, DIGITS)];
	char *end = has_number ? dot : strchr(text, '\0');

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		size_t length = strlen(suffixes[i].word);

		if ((has_number || !suffixes[i].needs_number) && (size_t)(end - text) > length &&
		    !strncmp(end - length, suffixes[i].word, length)) {
			*(end - length) = '\0';
			return true;
		}
	}
	/* A number alone keeps apart nested functions, and static ones in LLVM's whole program. */
	if (has_number && dot > text && dot == strchr(text, '.')) {
		*dot = '\0';
		return true;
	}
	return false;
}

static void cut_symbol_version(char *text)
{
	char *at = strchr(text, '@');
	const char *version = at ? at + strspn(at, "@") : "";

	if (at > text && *version >= 'A' && *version <= 'Z' && !strpbrk(text, " :/"))
		*at = '\0';
}

const struct name *plain_function_name(const struct name *name, struct map *names)
{
	if (!strpbrk(name->text, ".@"))
		return name;

	char *text = xstrdup(name->text);

	cut_symbol_version(text);
	while (cut_suffix(text))
		continue;
	name = name_of(names, text);
	free(text);
	return name;
}

const struct name *name_without_version(const struct name *name, struct map *names)
{
	const char *text = name->text, *library = strstr(text, ".so");
	size_t length = library ? (size_t)(library - text) : strlen(text);

	while (length > 1 && strchr(DIGITS "._-", text[length - 1]))
		length--;

	char *stem = xasprintf("%.*s%s", (int)length, text, library ? ".so" : "");

	name = name_of(names, stem);
	free(stem);
	return name;
}

const char *address_in_name(const struct name *name)
{
	const char *at = strrchr(name->text, '@');

	return at && !strncmp(at, "@0x", 3) && !at[3 + strspn(at + 3, DIGITS "abcdef")] ? at : NULL;
}

bool tells_of_its_file(const struct name *name)
{
	static const char *const everywhere[] = { "_start", "_init", "_fini", "frame_dummy",
						  "__do_global_dtors_aux" };

	for (size_t i = 0; i < ARRAY_SIZE(everywhere); i++)
		if (!strcmp(name->text, everywhere[i]))
			return false;
	return !address_in_name(name) && !strstr(name->text, "@plt");
}
