/* spellings.h: which functions a user's word names. Every command asks here. */
#ifndef TOOL_SYMBOLS_SPELLINGS_H
#define TOOL_SYMBOLS_SPELLINGS_H

#include "common/names.h"

#include <stdbool.h>

/* A word means the functions that it fits best. */
enum fit {
	FIT_NONE,
	FIT_PIECE,     /* the name holds the word, in any case */
	FIT_LAST_PART, /* "push_back" for "std::vector<int>::push_back" */
	FIT_KIN,       /* as the source has it, and clones and versions for one CPU */
	FIT_NAME,      /* as some command prints it: whole, short, with its tag, or cut by "…" */
};

enum fit function_fit(const struct name *function, const char *word);
/* Over the names that are the map's values. */
enum fit best_function_fit(const struct map *functions, const char *word);

/* "did you mean 'a' or 'b'?", of the first few of the map's names; NULL if it has none. Free it. */
char *suggest_functions(const struct map *functions);
/* The same of those spellings of the map's names that are near the word. */
char *suggest_near_functions(const struct map *functions, const char *word);

/* Removes what the demangler adds and no source says, as "(anonymous namespace)::". */
void spell_as_source(char *name);
/* As in "f(int)" and "f(int) const", but not in "(anonymous namespace)::f" or "f::operator()". */
bool has_parameters(const char *name);

#endif
