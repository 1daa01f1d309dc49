/* function_words.h: the functions that a command line names, before and after samples are read. */
#ifndef TOOL_PROFILE_FUNCTION_WORDS_H
#define TOOL_PROFILE_FUNCTION_WORDS_H

#include "profile/select.h"

/* Demangles the words, and asks for names with parameters if a word has them. */
void function_words_prepare(struct word_list *words, struct symbol_settings *settings);

/* For a word that names none of the map's values. They suggest near ones, or else give the advice.
 */
void hint_at_functions(const struct map *functions, const char *word, const char *advice);
void note_unsampled_function(const struct map *functions, const char *word, const char *advice);

#endif
