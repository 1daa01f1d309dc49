/* function_words.c: the functions that a command line names, before and after samples are read. */
#include "profile/function_words.h"

#include "common/message.h"
#include "symbols/demangle.h"

void function_words_prepare(struct word_list *words, struct symbol_settings *settings)
{
	for (size_t i = 0; i < words->count && settings->demangle; i++) {
		char *demangled = demangle_with_parameters(words->words[i]);

		if (demangled) {
			free(words->words[i]);
			words->words[i] = demangled;
		}
		if (has_parameters(words->words[i]))
			settings->name_style = NAMES_FULL;
	}
}

void hint_at_functions(const struct map *functions, const char *word, const char *advice)
{
	char *question = suggest_near_functions(functions, word);

	hint("%s", question ?: advice);
	free(question);
}

void note_unsampled_function(const struct map *functions, const char *word, const char *advice)
{
	char *question = suggest_near_functions(functions, word);

	note("no sample fell in a function named '%s' itself; %s", word, question ?: advice);
	free(question);
}
