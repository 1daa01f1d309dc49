/* parser.h: the state that the scanner, the grammar and their error messages share. */
#ifndef EVS_PARSER_H
#define EVS_PARSER_H

#include "base/scanner_pool.h"
#include "util/arena.h"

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

struct evs_arguments {
	struct evspec_argument *first, *last;
};

struct evs_members {
	struct evspec_member *first, *last;
};

/* What may follow a probe's function. */
struct evs_suffix {
	struct evspec_word offset;
	const struct evspec_argument *arguments;
	struct evspec_span parentheses;
};

struct evs_token {
	int kind;
	struct evspec_span span;
};

/* The latest pair of braces, slashes or other brackets, for error messages. 0: not seen. */
struct evs_pair {
	size_t after_opener, after_closer;
};

struct evs_parser {
	struct evs_arena *arena;
	const char *text;
	char *words; /* a copy of the text, in which each word gets its NUL */
	struct evspec_diag **diag;
	int error;
	bool is_term_list;
	bool may_have_spaces;
	size_t offset;
	struct evs_token previous, current;
	struct evs_pair braces, slashes, brackets, parentheses;
	int open_head; /* the first token of a probe or a breakpoint that still lacks a field, or 0
			*/
	const struct evspec_node *nodes;
	const struct evspec_term *terms;
	struct evs_scanner_pool *pool;
};

/* The word of a token, less some bytes at each end; no word for a span that ends at 0. No rule has
 * two words in a row with nothing between them, so the NUL takes no byte of another. */
static inline struct evspec_word evs_word_at(struct evs_parser *p, struct evspec_span span,
					     size_t front, size_t back)
{
	if (span.end)
		p->words[span.end - back] = '\0';
	return (struct evspec_word){ span.end ? p->words + span.start + front : NULL, span };
}

/* The builders give NULL once `error` is set. */
struct evspec_node *evs_node_new(struct evs_parser *p, enum evspec_node_kind kind,
				 struct evspec_word name);
struct evspec_node *evs_group_node_new(struct evs_parser *p, struct evspec_span name,
				       const struct evspec_node *members,
				       struct evspec_span modifiers);
struct evspec_node *evs_probe_node_new(struct evs_parser *p, struct evspec_span prefix,
				       struct evspec_word path, struct evspec_word provider,
				       struct evspec_word symbol);
struct evs_suffix *evs_suffix_new(struct evs_parser *p, struct evspec_span parentheses,
				  const struct evspec_argument *arguments);
void evs_add_suffix(struct evspec_node *probe, struct evs_suffix suffix);
struct evspec_node *evs_breakpoint_node_new(struct evs_parser *p, struct evspec_word path,
					    struct evspec_word name, struct evspec_span offset);
struct evspec_argument *evs_argument_new(struct evs_parser *p, struct evspec_span source,
					 const struct evspec_member *members);
struct evspec_member *evs_member_new(struct evs_parser *p, struct evspec_span name, bool has_arrow);
struct evspec_term *evs_term_new(struct evs_parser *p, struct evspec_word key);
struct evspec_index *evs_index_new(struct evs_parser *p, struct evspec_span first_span,
				   struct evspec_span last_span);

/* Says why `current` cannot follow `previous`. */
void evs_syntax_error(struct evs_parser *p);

#endif
