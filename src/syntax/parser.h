/* parser.h: the state that the scanner, the grammar and their error messages share. */
#ifndef EVS_PARSER_H
#define EVS_PARSER_H

#include "base/arena.h"
#include "syntax/scanner_pool.h"

#include <evspec/syntax.h>

struct evs_nodes {
	struct evspec_node *first, *last;
};

struct evs_terms {
	struct evspec_term *first, *last;
};

struct evs_indices {
	struct evspec_index *first, *last;
};

struct evs_token {
	int kind;
	struct evspec_span span;
};

/* The latest pair of braces, slashes or brackets, for error messages. 0: not seen. */
struct evs_pair {
	size_t after_opener, after_closer;
};

struct evs_parser {
	struct evs_arena *arena;
	const char *text;
	struct evspec_diag **diag;
	int error;
	bool is_term_list;
	bool has_begun;
	size_t offset;
	struct evs_token previous, current;
	struct evs_pair braces, slashes, brackets;
	const struct evspec_node *nodes;
	const struct evspec_term *terms;
	struct evs_scanner_pool *pool;
};

/* The builders give NULL or false once `error` is set. */
bool evs_word_new(struct evs_parser *p, struct evspec_span span, size_t front, size_t back,
		  struct evspec_word *word);
struct evspec_node *evs_node_new(struct evs_parser *p, enum evspec_node_kind kind,
				 struct evspec_word name);
struct evspec_node *evs_group_node_new(struct evs_parser *p, struct evspec_word name,
				       const struct evspec_node *members,
				       struct evspec_word modifiers);
struct evspec_term *evs_term_new(struct evs_parser *p, struct evspec_word key);
/* From "key=value". */
struct evspec_term *evs_assignment_new(struct evs_parser *p, struct evspec_span span);
struct evspec_index *evs_index_new(struct evs_parser *p, struct evspec_word first,
				   struct evspec_word last);

/* Says why `current` cannot follow `previous`. */
void evs_syntax_error(struct evs_parser *p);

#endif
