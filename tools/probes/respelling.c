/* respelling.c: find a probe's function by a name that only the profiles spell so. */
#include "probes/respelling.h"

#include "common/memory.h"
#include "common/terminal.h"
#include "symbols/demangle.h"
#include "symbols/short_names.h"
#include "symbols/spellings.h"

#include <stdlib.h>
#include <string.h>

struct search {
	const char *word;
	struct map names;
	struct map named, near, others; /* of source names */
	const char *source_name;	/* that is being visited */
	evspec_symbol_visitor *visit;
	void *state;
};

/* As a profile has it. */
static const struct name *whole_name(struct search *search, const struct evspec_symbol *symbol)
{
	char *text = has_parameters(search->word) ? demangle_with_parameters(symbol->name)
						  : demangle(symbol->name);
	const struct name *name = name_of(&search->names, text ?: symbol->name);

	free(text);
	return name;
}

static int sort_out(const struct evspec_symbol *symbol, void *state)
{
	struct search *search = state;

	if (!symbol->source_name)
		return 0;

	const struct name *whole = whole_name(search, symbol);
	const struct name *source = name_of(&search->names, symbol->source_name);
	struct map *kind = &search->others;

	if (function_fit(whole, search->word) >= FIT_KIN)
		kind = &search->named;
	else if (symbol->is_data)
		return 0;
	else if (function_fit(whole, search->word) == FIT_LAST_PART)
		kind = &search->near;
	map_put(kind, 0, (uintptr_t)source, (void *)source);
	return 0;
}

static int visit_named(const struct evspec_symbol *symbol, void *state)
{
	struct search *search = state;
	struct evspec_symbol respelled = *symbol;

	if (!symbol->source_name || strcmp(symbol->source_name, search->source_name) != 0 ||
	    function_fit(whole_name(search, symbol), search->word) < FIT_KIN)
		return 0;
	respelled.source_name = search->word;
	return search->visit(&respelled, search->state);
}

/* Returns 0 if it has nothing to suggest that the library would not. */
static int suggest(const struct search *search, const struct evspec_binary *binary,
		   struct evspec_diag **diag)
{
	const struct map *meant = search->named.count ? &search->named : &search->near;
	char *question = suggest_functions(meant);

	if (!question && (tag_digits(search->word) || strstr(search->word, "::")) &&
	    !strpbrk(search->word, "*?["))
		question = suggest_near_functions(&search->others, search->word);
	if (!question)
		return 0;

	int error = evspec_diag_new(diag, EVSPEC_E_UNKNOWN_SYMBOL, NULL, (struct evspec_span){ 0 },
				    search->named.count ? "several functions in %s are named '%s'"
							: "no function in %s is named '%s'",
				    binary->path, search->word);

	evspec_diag_set_hint(diag, "%s", question);
	free(question);
	return error;
}

int visit_respelled(const struct evspec_symbol_provider *elf, const struct evspec_binary *binary,
		    const char *word, evspec_symbol_visitor *visit, void *state,
		    struct evspec_diag **diag)
{
	struct search search = { .word = word, .visit = visit, .state = state };
	int error = elf->symbols(elf->user, binary, NULL, sort_out, &search, diag);
	/* A profile told these apart only among the functions that had samples. */
	bool means_one = tag_digits(word) || strstr(word, ELLIPSIS);

	if (!error && (!search.named.count || (means_one && search.named.count > 1)))
		error = suggest(&search, binary, diag);
	for (size_t i = 0; !error && i < search.named.capacity; i++) {
		const struct name *name = search.named.slots[i].value;

		if (!name)
			continue;
		search.source_name = name->text;
		error = elf->symbols(elf->user, binary, name->text, visit_named, &search, diag);
	}
	map_clear(&search.named, NULL);
	map_clear(&search.near, NULL);
	map_clear(&search.others, NULL);
	map_clear(&search.names, free);
	return error;
}
