/* spellings.c: which functions a user's word names. Every command asks here. */
#include "symbols/spellings.h"

#include "common/bytes.h"
#include "common/memory.h"
#include "common/prefix.h"
#include "common/terminal.h"
#include "symbols/short_names.h"

#include <evspec/diag.h>
#include <stdlib.h>
#include <sys/param.h>

#define SUGGESTIONS_MAX 3
#define IDENTIFIER	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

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

/* "f.cold", "f.isra.0" and "f@plt" are kin of f. On x86, glibc's memcpy is its memmove. */
static bool is_kin(const char *name, const char *word)
{
	return is_cpu_variant(name, word) ||
	       (starts_with(name, word) && strchr(".@", name[strlen(word)])) ||
	       (!strcmp(word, "memcpy") && is_cpu_variant(name, "memmove")) ||
	       (!strcmp(word, "memmove") && is_cpu_variant(name, "memcpy"));
}

static void cut_out(char *name, const char *start, char last)
{
	for (char *at; (at = strstr(name, start));) {
		const char *end = strchr(at + strlen(start) - 1, last);

		if (!end)
			return;
		memmove(at, end + 1, strlen(end + 1) + 1);
	}
}

void spell_as_source(char *name)
{
	cut_out(name, "[abi:", ']');
	cut_out(name, "(anonymous namespace)::", ':');
}

/* Where the list of parameters opens, or the name's end if it has none. */
static size_t length_without_parameters(const char *name)
{
	const char *at = strrchr(name, ')');
	size_t depth = 1;

	if (!at || (at[1] && at[1] != ' ') || strpbrk(at, ":>}"))
		return strlen(name);
	while (depth && at > name) {
		at--;
		depth += (*at == ')') - (*at == '(');
	}

	size_t length = at - name, keyword = strlen("operator");
	bool is_call_operator = length >= keyword && operator_length(name, at - keyword);

	return !length || is_call_operator ? strlen(name) : length;
}

bool has_parameters(const char *name)
{
	return name[length_without_parameters(name)];
}

/* Whether the word is the text, perhaps as name_cut() has left it. */
static bool spells(const char *word, const char *text)
{
	const char *gap = strstr(word, ELLIPSIS);

	if (!gap)
		return !strcmp(word, text);

	const char *tail = gap + strlen(ELLIPSIS);
	size_t head = gap - word;

	return strlen(text) > head + strlen(tail) && !strncmp(word, text, head) &&
	       !strcmp(text + strlen(text) - strlen(tail), tail);
}

/* Also "malloc" for "__libc_malloc". */
static bool is_last_part(const char *word, const char *text)
{
	static const char *const scopes[] = { "::", "__GI_", "__libc_" };
	size_t start = strlen(text) - strlen(word);

	if (strlen(text) <= strlen(word) || strcmp(text + start, word) != 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
		if (start >= strlen(scopes[i]) &&
		    starts_with(text + start - strlen(scopes[i]), scopes[i]))
			return true;
	return false;
}

/* Frees the form. */
static enum fit fit_of_form(char *form, const char *word, const char *source_word)
{
	bool is_name = spells(word, form);

	spell_as_source(form);

	enum fit fit = is_name				 ? FIT_NAME
		       : is_kin(form, source_word)	 ? FIT_KIN
		       : is_last_part(source_word, form) ? FIT_LAST_PART
							 : FIT_NONE;

	free(form);
	return fit;
}

static enum fit fit_of_forms(const char *whole, const char *word)
{
	char *bare = allocated(strndup(whole, length_without_parameters(whole)));
	char *source_word = xstrdup(word);
	int digits = tag_digits(word);
	char *forms[] = { xstrdup(whole), bare,
			  digits ? tagged_text(bare, digits) : short_name_text(whole) };
	enum fit best = FIT_NONE;

	spell_as_source(source_word);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		enum fit fit = fit_of_form(forms[i], word, source_word);

		best = MAX(best, fit);
	}
	free(source_word);
	return best;
}

enum fit function_fit(const struct name *function, const char *word)
{
	const char *whole = function->text;

	if (!strcmp(word, whole) || spells(word, function->shown))
		return FIT_NAME;

	/* Most names lack even the word's start, and this may run for every sample. */
	enum fit fit = memmem(whole, strlen(whole), word, strspn(word, IDENTIFIER))
			       ? fit_of_forms(whole, word)
			       : FIT_NONE;

	if (fit < FIT_KIN && is_kin(whole, word))
		return FIT_KIN;
	if (!fit && (strcasestr(whole, word) || strcasestr(function->shown, word)))
		return FIT_PIECE;
	return fit;
}

enum fit best_function_fit(const struct map *functions, const char *word)
{
	enum fit best = FIT_NONE;

	for (size_t i = 0; i < functions->capacity && best < FIT_NAME; i++) {
		const struct name *function = functions->slots[i].value;
		enum fit fit = function ? function_fit(function, word) : FIT_NONE;

		best = MAX(best, fit);
	}
	return best;
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static char *question_of(const char *const *names, size_t count)
{
	size_t shown = MIN(count, SUGGESTIONS_MAX);
	struct bytes text = { 0 };

	if (!count)
		return NULL;
	for (size_t i = 0; i < shown; i++) {
		bytes_add_text(&text, !i ? "did you mean '" : i + 1 < count ? "', '" : "' or '");
		bytes_add_text(&text, names[i]);
	}
	bytes_add_text(&text, shown < count ? "' or another like them?" : "'?");
	return bytes_text(&text);
}

char *suggest_functions(const struct map *functions)
{
	const char **names = NULL;
	size_t count = 0;

	for (size_t i = 0; i < functions->capacity; i++)
		if (functions->slots[i].value)
			APPEND(names, count) = ((struct name *)functions->slots[i].value)->shown;
	if (count)
		qsort(names, count, sizeof(*names), compare_texts);

	char *question = question_of(names, count);

	free(names);
	return question;
}

static void offer_spellings(struct evspec_diag **diag, const struct name *function,
			    const char *stem)
{
	char *text = short_name_text(function->text);

	spell_as_source(text);
	for (const char *part = text; part; part = strstr(part, "::")) {
		part += strspn(part, ":");
		evspec_diag_offer(diag, stem, part);
	}
	free(text);
}

char *suggest_near_functions(const struct map *functions, const char *word)
{
	char *stem = short_name_text(word);
	struct map alike = { 0 }; /* but for a scope, a tag, template arguments or parameters */
	const char *slips[SUGGESTIONS_MAX];
	struct evspec_diag *diag;
	size_t count = 0;

	if (tag_digits(stem))
		*strrchr(stem, '#') = '\0';
	spell_as_source(stem);
	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 }, "%s", word);
	for (size_t i = 0; i < functions->capacity; i++) {
		struct name *function = functions->slots[i].value;

		if (function && function_fit(function, stem) >= FIT_LAST_PART)
			map_put(&alike, 0, (uintptr_t)function, function);
		else if (function)
			offer_spellings(&diag, function, stem);
	}
	while (count < SUGGESTIONS_MAX && (slips[count] = evspec_diag_suggestion(diag, count)))
		count++;

	char *question = suggest_functions(&alike) ?: question_of(slips, count);

	evspec_diag_free(diag);
	map_clear(&alike, NULL);
	free(stem);
	return question;
}
