/* event.y: the grammar of event lists and term lists. Actions only build the tree. */

%require "3.6"
%define api.pure full
%define api.prefix {evs_event_}
%define api.token.prefix {TOK_}
%define api.location.type {struct evspec_span}
%define parse.error custom
%locations
%expect 0
%param {void *scanner}
%parse-param {struct evs_parser *p}

%code requires {
#include "syntax/parser.h"
}

%code provides {
#define YYSTYPE EVS_EVENT_STYPE
#define YYLTYPE EVS_EVENT_LTYPE
}

%code {
#include "event.lex.h"

#define YYLLOC_DEFAULT(span, parts, count) \
	((span) = (struct evspec_span){ (count) ? (parts)[1].start : (parts)[0].end, (parts)[count].end })

#define NEW(result, made) do { if (!((result) = (made))) YYABORT; } while (0)
#define LIST(list, item) ((list).first = (list).last = (item))
#define APPEND(list, old, item) ((list).first = (old).first, (old).last->next = (list).last = (item))
#define NO_WORD ((struct evspec_word){ 0 })

/* Bison calls this only when its stack overflows, and no rule here nests. */
#define evs_event_error(span, scanner, p, message) ((void)yynerrs, evs_syntax_error(p))
}

%union {
	struct evspec_word word;
	struct evspec_node *node;
	struct evspec_term *term;
	struct evspec_index *index;
	struct evs_nodes nodes;
	struct evs_terms terms;
	struct evs_indices indices;
}

%token EVENT_LIST TERM_LIST MEM ALL DOTS STRAY
%token <word> WORD STRING OBJECT LENGTH NUMBER DRIVER

%type <nodes> items events
%type <node> item group event unplaced_event head single pair object
%type <word> modifiers
%type <terms> term_list
%type <term> terms slashes term key
%type <indices> indices
%type <index> brackets index

%%

input: EVENT_LIST items			{ p->nodes = $2.first; }
     | TERM_LIST terms			{ p->terms = $2; }

items: item				{ LIST($$, $1); }
     | items ',' item			{ APPEND($$, $1, $3); }

item: event
    | group modifiers			{ $$ = $1; $$->modifiers = $2; $$->span = @$; }

group: brace events end_brace		{ NEW($$, evs_node_new(p, EVSPEC_NODE_GROUP, NO_WORD)); $$->members = $2.first; }
     | WORD brace events end_brace	{ NEW($$, evs_node_new(p, EVSPEC_NODE_GROUP, $1)); $$->members = $3.first; }

events: event				{ LIST($$, $1); }
      | events ',' event		{ APPEND($$, $1, $3); }

event: unplaced_event			{ $$ = $1; $$->span = @1; }

unplaced_event: single
     | single ':'			{ $$ = $1; }
     | pair modifiers			{ $$ = $1; $$->modifiers = $2; }
     | object modifiers			{ $$ = $1; $$->modifiers = $2; }
     | head slashes modifiers		{ $$ = $1; $$->has_slashes = true; $$->terms = $2; $$->modifiers = $3; }
     | head slashes WORD		{ $$ = $1; $$->has_slashes = true; $$->terms = $2; $$->modifiers = $3; }

head: single | pair | object

single: WORD				{ NEW($$, evs_node_new(p, EVSPEC_NODE_EVENT, $1)); }
      | MEM WORD			{ NEW($$, evs_node_new(p, EVSPEC_NODE_BREAKPOINT, $2)); }
      | MEM WORD LENGTH			{ NEW($$, evs_node_new(p, EVSPEC_NODE_BREAKPOINT, $2)); $$->length = $3; }

pair: single ':' WORD			{ $$ = $1; $$->second = $3; }

object: OBJECT				{ NEW($$, evs_node_new(p, EVSPEC_NODE_OBJECT, $1)); }

modifiers: %empty			{ $$ = NO_WORD; }
	 | ':'				{ $$ = NO_WORD; }
	 | ':' WORD			{ $$ = $2; }

slashes: slash terms end_slash		{ $$ = $2; }

terms: %empty				{ $$ = NULL; }
     | term_list			{ $$ = $1.first; }

term_list: term				{ LIST($$, $1); $1->span = @1; }
	 | term_list ',' term		{ APPEND($$, $1, $3); $3->span = @3; }

term: key
    | key '=' WORD			{ $$ = $1; $$->value = $3; }
    | key '=' STRING			{ $$ = $1; $$->value = $3; $$->quoted = true; }
    | DRIVER				{ NEW($$, evs_term_new(p, NO_WORD)); $$->value = $1; }

key: WORD				{ NEW($$, evs_term_new(p, $1)); }
   | WORD brackets			{ NEW($$, evs_term_new(p, $1)); $$->indices = $2; $$->brackets = @2; }

brackets: bracket ALL end_bracket	{ $$ = NULL; }
	| bracket indices end_bracket	{ $$ = $2.first; }

indices: index				{ LIST($$, $1); }
       | indices ',' index		{ APPEND($$, $1, $3); }

index: NUMBER				{ NEW($$, evs_index_new(p, $1, $1)); }
     | NUMBER DOTS NUMBER		{ NEW($$, evs_index_new(p, $1, $3)); }

/* Error messages point at what is still open. */
brace: '{'				{ p->brace = @1; }
slash: '/'				{ p->slash = @1; }
bracket: '['				{ p->bracket = @1; }
end_brace: '}'				{ p->brace.end = 0; }
end_slash: '/'				{ p->slash.end = 0; }
end_bracket: ']'			{ p->bracket.end = 0; }

%%

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, struct evs_parser *p)
{
	(void)context, (void)scanner;
	(void)yypcontext_expected_tokens, (void)yypcontext_token, (void)yypcontext_location;
	(void)yysymbol_name;
	evs_syntax_error(p);
	return 0;
}
