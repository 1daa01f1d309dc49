/* row_choice.c: which rows a table shows, by the names of their functions. */
#include "profile/row_choice.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/prefix.h"
#include "symbols/short_names.h"

/* What glibc puts after "__memcpy_" and its kin, for the version that suits the CPU. */
static const char *const cpu_variants[] = { "sse",  "ssse",	"avx",	 "evex",    "erms",
					    "sve",  "generic",	"simd",	 "asimd",   "advsimd",
					    "mops", "thunderx", "a64fx", "kunpeng", "nosimd" };

static bool is_cpu_variant(const char *name, const char *function)
{
	if (!starts_with(name, "__") || !starts_with(name + strlen("__"), function))
		return false;

	const char *rest = name + strlen("__") + strlen(function);

	for (size_t i = 0; *rest == '_' && i < ARRAY_SIZE(cpu_variants); i++)
		if (starts_with(rest + 1, cpu_variants[i]))
			return true;
	return false;
}

/* Also "f.cold", "f.isra.0" and "f@plt". On x86, glibc's memcpy is its memmove. */
static bool is_function(const struct name *name, const char *word)
{
	const char *text = name->text;

	return function_is_named(name, word) || is_cpu_variant(text, word) ||
	       (starts_with(text, word) && strchr(".@", text[strlen(word)])) ||
	       (!strcmp(word, "memcpy") && is_cpu_variant(text, "memmove")) ||
	       (!strcmp(word, "memmove") && is_cpu_variant(text, "memcpy"));
}

/* "push_back" for "std::vector<int>::push_back", and "malloc" for "__libc_malloc". */
static bool is_function_in_scope(const struct name *name, const char *word)
{
	static const char *const scopes[] = { "::", "__GI_", "__libc_" };
	char *text = short_name_text(name->text);
	size_t start = strlen(text) - strlen(word);
	bool is_found = false;

	if (strlen(text) > strlen(word) && !strcmp(text + start, word))
		for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
			is_found |= start >= strlen(scopes[i]) &&
				    starts_with(text + start - strlen(scopes[i]), scopes[i]);
	free(text);
	return is_found;
}

static bool holds_word(const struct name *name, const char *word)
{
	return strcasestr(name->text, word) || strcasestr(name->shown, word);
}

static int refuse_word(const struct map *functions, const char *word)
{
	struct evspec_diag *diag;

	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			"no sample has a function named '%s' on its stack", word);
	for (size_t i = 0; i < functions->capacity; i++)
		if (functions->slots[i].value)
			evspec_diag_offer(&diag, word,
					  ((struct name *)functions->slots[i].value)->shown);
	evspec_diag_set_hint(&diag, "if the compiler has inlined it, --inline may find it");
	show_diag(diag);
	evspec_diag_free(diag);
	return EXIT_FAILURE;
}

static bool add_matches(struct row_choice *choice, const struct map *functions, const char *word,
			bool (*matches)(const struct name *name, const char *word))
{
	bool is_found = false;

	for (size_t i = 0; i < functions->capacity; i++) {
		struct name *name = functions->slots[i].value;

		if (name && matches(name, word)) {
			map_put(&choice->names, (uintptr_t)name, 0, name);
			is_found = true;
		}
	}
	return is_found;
}

bool row_choice_add_named(struct row_choice *choice, const struct map *functions, const char *word)
{
	return add_matches(choice, functions, word, is_function) ||
	       add_matches(choice, functions, word, is_function_in_scope);
}

static int resolve_word(struct row_choice *choice, const struct map *functions, const char *word)
{
	if (row_choice_add_named(choice, functions, word))
		return 0;
	if (!add_matches(choice, functions, word, holds_word))
		return refuse_word(functions, word);
	note("no function is named '%s', so these are all whose names hold it", word);
	return 0;
}

int row_choice_resolve(struct row_choice *choice, const struct call_tree *const *trees,
		       size_t tree_count)
{
	struct map functions = { 0 };
	int status = 0;

	for (size_t i = 0; i < tree_count && choice->wanted.count; i++)
		for (const struct node *node = &trees[i]->root; node; node = node_next(node))
			if (node->frame.symbol)
				map_put(&functions, 0, (uintptr_t)node->frame.symbol->name,
					(void *)node->frame.symbol->name);
	for (size_t i = 0; i < choice->wanted.count && !status; i++)
		status = resolve_word(choice, &functions, choice->wanted.words[i]);
	map_clear(&functions, NULL);
	return status;
}

bool row_choice_is_all(const struct row_choice *choice)
{
	return !choice->part && !choice->wanted.count;
}

bool row_choice_has(const struct row_choice *choice, const struct frame *frame)
{
	const struct name *name = frame->symbol ? frame->symbol->name : NULL;

	if (choice->wanted.count && !map_get(&choice->names, (uintptr_t)name, 0))
		return false;
	return !choice->part ||
	       (name && (strstr(name->text, choice->part) || strstr(name->shown, choice->part)));
}

struct tally row_choice_tally(const struct row_choice *choice, const struct call_tree *tree,
			      bool only_self)
{
	struct tally sum = { 0 };
	uint32_t counted_depth = UINT32_MAX; /* of the chosen node that the walk is below */

	for (const struct node *node = &tree->root; node; node = node_next(node)) {
		if (node->depth <= counted_depth)
			counted_depth =
				row_choice_has(choice, &node->frame) ? node->depth : UINT32_MAX;
		if (only_self ? row_choice_has(choice, &node->frame) : counted_depth != UINT32_MAX)
			tally_add(&sum, node->self);
	}
	return sum;
}

void row_choice_release(struct row_choice *choice)
{
	word_list_release(&choice->wanted);
	map_clear(&choice->names, NULL);
}
