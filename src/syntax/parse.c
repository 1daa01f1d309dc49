/* parse.c: drive the scanner and the grammar, and build the nodes that they ask for. */
#include "syntax/parse.h"

#include "base/diag.h"
#include "event.lex.h"
#include "util/ascii.h"
#include "util/util.h"

#include <stdlib.h>

/* The string's own NUL, which the scanner sees, and the two that flex wants. */
static const char end_bytes[3];

static void *checked(struct evs_parser *p, void *memory)
{
	if (!memory)
		p->error = evs_no_memory(p->diag);
	return memory;
}

struct evspec_node *evs_node_new(struct evs_parser *p, enum evspec_node_kind kind,
				 struct evspec_word name)
{
	struct evspec_node *node = checked(p, EVS_NEW(p->arena, struct evspec_node));

	if (node) {
		node->kind = kind;
		node->name = name;
	}
	return node;
}

struct evspec_node *evs_group_node_new(struct evs_parser *p, struct evspec_span name,
				       const struct evspec_node *members,
				       struct evspec_span modifiers)
{
	struct evspec_node *group = evs_node_new(p, EVSPEC_NODE_GROUP, evs_word_at(p, name, 0, 0));

	if (group) {
		group->members = members;
		group->modifiers = evs_word_at(p, modifiers, 0, 0);
	}
	return group;
}

static struct evspec_node *add_place(struct evs_parser *p, struct evspec_node *node,
				     struct evspec_place place)
{
	struct evspec_place *kept =
		node ? checked(p, EVS_NEW(p->arena, struct evspec_place)) : NULL;

	if (!kept)
		return NULL;
	*kept = place;
	node->place = kept;
	return node;
}

struct evspec_node *evs_probe_node_new(struct evs_parser *p, struct evspec_span prefix,
				       struct evspec_word path, struct evspec_word provider,
				       struct evspec_word symbol)
{
	p->open_head = 0;
	return add_place(
		p, evs_node_new(p, EVSPEC_NODE_PROBE, evs_word_at(p, prefix, 0, 0)),
		(struct evspec_place){ .path = path, .provider = provider, .symbol = symbol });
}

struct evs_suffix *evs_suffix_new(struct evs_parser *p, struct evspec_span parentheses,
				  const struct evspec_argument *arguments)
{
	struct evs_suffix *suffix = checked(p, EVS_NEW(p->arena, struct evs_suffix));

	if (suffix) {
		suffix->parentheses = parentheses;
		suffix->arguments = arguments;
	}
	return suffix;
}

void evs_add_suffix(struct evspec_node *probe, struct evs_suffix suffix)
{
	struct evspec_place *place = (struct evspec_place *)probe->place;

	place->offset = suffix.offset;
	place->arguments = suffix.arguments;
	place->parentheses = suffix.parentheses;
}

struct evspec_node *evs_breakpoint_node_new(struct evs_parser *p, struct evspec_word path,
					    struct evspec_word name, struct evspec_span offset)
{
	struct evspec_node *node = evs_node_new(p, EVSPEC_NODE_BREAKPOINT, name);

	p->open_head = 0;
	if (evs_is_digit(*name.text) && !path.text && !offset.end)
		return node;
	return add_place(p, node,
			 (struct evspec_place){ .path = path,
						.symbol = name,
						.offset = evs_word_at(p, offset, 0, 0) });
}

struct evspec_argument *evs_argument_new(struct evs_parser *p, struct evspec_span source,
					 const struct evspec_member *members)
{
	struct evspec_argument *argument = checked(p, EVS_NEW(p->arena, struct evspec_argument));

	if (argument) {
		argument->source = evs_word_at(p, source, 0, 0);
		argument->members = members;
	}
	return argument;
}

struct evspec_member *evs_member_new(struct evs_parser *p, struct evspec_span name, bool has_arrow)
{
	struct evspec_member *member = checked(p, EVS_NEW(p->arena, struct evspec_member));

	if (member) {
		member->name = evs_word_at(p, name, 0, 0);
		member->has_arrow = has_arrow;
	}
	return member;
}

struct evspec_term *evs_term_new(struct evs_parser *p, struct evspec_word key)
{
	struct evspec_term *term = checked(p, EVS_NEW(p->arena, struct evspec_term));

	if (term)
		term->key = key;
	return term;
}

static bool read_index(struct evs_parser *p, struct evspec_word word, uint64_t *value)
{
	int error = evs_parse_number(word.text, value);

	if (error == -ERANGE)
		p->error = evspec_diag_new(p->diag, EVSPEC_E_RANGE, p->text, word.span,
					   "Index too large: it does not fit 64 bits");
	else if (error)
		p->error = evspec_diag_new(p->diag, EVSPEC_E_BAD_VALUE, p->text, word.span,
					   "'%s' is not a decimal or 0x number", word.text);
	return !error;
}

struct evspec_index *evs_index_new(struct evs_parser *p, struct evspec_span first_span,
				   struct evspec_span last_span)
{
	struct evspec_word first = evs_word_at(p, first_span, 0, 0);
	struct evspec_word last = evs_word_at(p, last_span, 0, 0);
	struct evspec_index *index = checked(p, EVS_NEW(p->arena, struct evspec_index));

	if (!index || !read_index(p, first, &index->first) || !read_index(p, last, &index->last))
		return NULL;
	if (index->first <= index->last)
		return index;
	p->error = evspec_diag_new(p->diag, EVSPEC_E_BAD_VALUE, p->text,
				   (struct evspec_span){ first.span.start, last.span.end },
				   "this range runs backwards");
	evspec_diag_set_hint(p->diag, "write %s...%s", last.text, first.text);
	return NULL;
}

static int run_parser(struct evs_parser *p, struct evs_arena *arena, const char *text,
		      bool is_term_list, struct evspec_diag **diag)
{
	struct evs_scanner_pool pool;
	size_t length = strnlen(text, EVSPEC_MAX_SPEC_BYTES + 1);
	yyscan_t scanner;

	memset(p, 0, sizeof(*p));
	p->arena = arena;
	p->text = text;
	p->is_term_list = is_term_list;
	p->diag = diag;
	if (length > EVSPEC_MAX_SPEC_BYTES)
		return evspec_diag_new(p->diag, EVSPEC_E_LIMIT, NULL, EVS_NO_SPAN,
				       "the event string is longer than the limit of 1 MiB");
	if (evs_after(text, EVS_BYTE_ORDER_MARK))
		p->offset = strlen(EVS_BYTE_ORDER_MARK);

	/* The scanner needs a copy of its own, since a word may get its NUL before what follows
	 * it is scanned. */
	size_t size = length + sizeof(end_bytes);
	char *buffer = evs_arena_alloc(arena, 2 * size);

	if (!buffer)
		return evs_no_memory(p->diag);
	memcpy(buffer, text, length);
	memcpy(buffer + length, end_bytes, sizeof(end_bytes));
	p->words = memcpy(buffer + size, text, length);

	/* The pool and the arena hold all that the scanner has, so it needs no destroying. */
	pool.used = 0;
	p->pool = &pool;
	evs_event_lex_init_extra(p, &scanner);
	evs_event__scan_buffer(buffer + p->offset, size - p->offset, scanner);
	evs_event_parse(scanner, p);
	p->pool = NULL;
	return p->error;
}

int evs_parse_events(struct evs_arena *arena, const char *text, struct evs_parsed_events *events,
		     struct evspec_diag **diag)
{
	struct evs_parser p;
	int error = run_parser(&p, arena, text, false, diag);

	*events = (struct evs_parsed_events){ p.nodes, p.may_have_spaces };
	return error;
}

int evs_parse_terms(struct evs_arena *arena, const char *text, const struct evspec_term **terms,
		    struct evspec_diag **diag)
{
	struct evs_parser p;
	int error = run_parser(&p, arena, text, true, diag);

	*terms = p.terms;
	return error;
}

static int parse_tree(const char *text, bool terms_only, struct evspec_tree **tree,
		      struct evspec_diag **diag)
{
	if (!text)
		return evspec_diag_new(diag, EVSPEC_E_BAD_ARGUMENT, NULL, EVS_NO_SPAN,
				       "the text is NULL");

	struct evspec_tree *made = calloc(1, sizeof(*made));

	if (!made)
		return evs_no_memory(diag);

	struct evs_parser p;
	int error = run_parser(&p, &made->arena, text, terms_only, diag);

	made->nodes = p.nodes;
	made->terms = p.terms;
	if (error)
		evspec_tree_free(made);
	else
		*tree = made;
	return error;
}

int evspec_parse(const char *text, struct evspec_tree **tree, struct evspec_diag **diag)
{
	return parse_tree(text, false, tree, diag);
}

int evspec_parse_terms(const char *text, struct evspec_tree **tree, struct evspec_diag **diag)
{
	return parse_tree(text, true, tree, diag);
}

void evspec_tree_free(struct evspec_tree *tree)
{
	if (tree)
		evs_arena_release(&tree->arena);
	free(tree);
}

const struct evspec_node *evspec_tree_nodes(const struct evspec_tree *tree)
{
	return tree->nodes;
}

const struct evspec_term *evspec_tree_terms(const struct evspec_tree *tree)
{
	return tree->terms;
}
