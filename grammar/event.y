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
#define LIST(list, item, at) ((item)->span = (at), (list).first = (list).last = (item))
#define APPEND(list, old, item, at) \
	((item)->span = (at), (list).first = (old).first, (old).last->next = (list).last = (item))
#define WITH_TERMS(result, node, list, letters) \
	((result) = (node), (node)->has_slashes = true, (node)->terms = (list), (node)->modifiers = TEXT(letters))
#define FROM_TO(first, last) ((struct evspec_span){ (first).start, (last).end })
#define NOWHERE ((struct evspec_span){ 0, 0 })
#define NO_WORD TEXT(NOWHERE)

/* A token's text, less the bytes at its ends that only mark it. */
#define TEXT(at) evs_word_at(p, at, 0, 0)
#define QUOTED_TEXT(at) evs_word_at(p, at, 1, 1)
#define DRIVER_TEXT(at) evs_word_at(p, at, 1, 0)

/* No rule nests, so the stack never overflows, and that is all that bison calls this for. */
#define YYINITDEPTH 32
#define YYMAXDEPTH YYINITDEPTH
#define evs_event_error(span, scanner, p, message) ((void)yynerrs, evs_syntax_error(p))
}

/* Every shift and reduction copies one, so its members are small. */
%union {
	struct evspec_span span;
	struct evspec_node *node;
	struct evspec_term *term;
	struct evspec_index *index;
	struct evspec_word word;
	struct evspec_argument *argument;
	struct evspec_member *member;
	struct evs_arguments arguments;
	struct evs_members members;
	struct evs_suffix *suffix;
	struct evs_nodes nodes;
	struct evs_terms terms;
	struct evs_indices indices;
}

%token TERM_LIST WORD STRING EMPTY OBJECT QUOTED_OBJECT MEM LENGTH DRIVER NUMBER ALL DOTS STRAY
%token KPROBE UPROBE USDT FILE QUOTED_FILE OFFSET ARROW

%type <nodes> items events
%type <node> group event single pair whole breakpoint
%type <word> name file
%type <suffix> suffix call
%type <arguments> arguments
%type <argument> argument typed access
%type <members> members
%type <member> member
%type <span> modifiers group_modifiers last_modifiers
%type <terms> terms
%type <term> slashes term key
%type <indices> indices
%type <index> index

%%

input: items				{ p->nodes = $1.first; }
     | TERM_LIST terms			{ p->terms = $2.first; }
     | TERM_LIST

items: event				{ LIST($$, $1, @1); }
     | group				{ LIST($$, $1, @1); }
     | items ',' event			{ APPEND($$, $1, $3, @3); }
     | items ',' group			{ APPEND($$, $1, $3, @3); }

group: '{' events '}' group_modifiers		{ NEW($$, evs_group_node_new(p, NOWHERE, $2.first, $4)); }
     | WORD '{' events '}' group_modifiers	{ NEW($$, evs_group_node_new(p, @1, $3.first, $5)); }

events: event				{ LIST($$, $1, @1); }
      | events ',' event		{ APPEND($$, $1, $3, @3); }

event: single
     | single ':'			{ $$ = $1; }
     | pair modifiers			{ $$ = $1; $$->modifiers = TEXT($2); }
     | whole modifiers			{ $$ = $1; $$->modifiers = TEXT($2); }
     | single slashes last_modifiers	{ WITH_TERMS($$, $1, $2, $3); }
     | pair slashes last_modifiers	{ WITH_TERMS($$, $1, $2, $3); }
     | whole slashes last_modifiers	{ WITH_TERMS($$, $1, $2, $3); }

name: WORD				{ $$ = TEXT(@1); }
    | STRING				{ $$ = QUOTED_TEXT(@1); }

single: WORD				{ NEW($$, evs_node_new(p, EVSPEC_NODE_EVENT, TEXT(@1))); }
      | STRING				{ NEW($$, evs_node_new(p, EVSPEC_NODE_EVENT, QUOTED_TEXT(@1))); }
      | breakpoint
      | breakpoint LENGTH		{ $$ = $1; $$->length = TEXT(@2); }
      | KPROBE ':' name			{ NEW($$, evs_probe_node_new(p, @1, NO_WORD, NO_WORD, $3)); }

pair: single ':' name			{ $$ = $1; $$->second = $3; }

/* A head after which a colon can only bring modifiers. */
whole: OBJECT				{ NEW($$, evs_node_new(p, EVSPEC_NODE_OBJECT, TEXT(@1))); }
     | QUOTED_OBJECT			{ NEW($$, evs_node_new(p, EVSPEC_NODE_OBJECT, QUOTED_TEXT(@1))); }
     | KPROBE ':' name suffix		{ NEW($$, evs_probe_node_new(p, @1, NO_WORD, NO_WORD, $3)); evs_add_suffix($$, *$4); }
     | pair suffix			{ $$ = $1; evs_add_suffix($$, *$2); }
     | UPROBE ':' name ':' name		{ NEW($$, evs_probe_node_new(p, @1, $3, NO_WORD, $5)); }
     | UPROBE ':' name ':' name suffix	{ NEW($$, evs_probe_node_new(p, @1, $3, NO_WORD, $5)); evs_add_suffix($$, *$6); }
     | USDT ':' name ':' name ':' name	{ NEW($$, evs_probe_node_new(p, @1, $3, $5, $7)); }

breakpoint: MEM ':' name			{ NEW($$, evs_breakpoint_node_new(p, NO_WORD, $3, NOWHERE)); }
	  | MEM ':' name OFFSET			{ NEW($$, evs_breakpoint_node_new(p, NO_WORD, $3, @4)); }
	  | MEM ':' file ':' name		{ NEW($$, evs_breakpoint_node_new(p, $3, $5, NOWHERE)); }
	  | MEM ':' file ':' name OFFSET	{ NEW($$, evs_breakpoint_node_new(p, $3, $5, @6)); }

file: FILE				{ $$ = TEXT(@1); }
    | QUOTED_FILE			{ $$ = QUOTED_TEXT(@1); }

/* The scanner gives these tokens only within a probe. */
suffix: OFFSET				{ NEW($$, evs_suffix_new(p, NOWHERE, NULL)); $$->offset = TEXT(@1); }
      | OFFSET call			{ $$ = $2; $$->offset = TEXT(@1); }
      | call

call: '(' '*' ')'			{ NEW($$, evs_suffix_new(p, @$, NULL)); }
    | '(' arguments ')'			{ NEW($$, evs_suffix_new(p, @$, $2.first)); }

arguments: argument			{ LIST($$, $1, @1); }
	 | arguments ',' argument	{ APPEND($$, $1, $3, @3); }

argument: typed
	| WORD '=' typed		{ $$ = $3; $$->name = TEXT(@1); }

typed: access
     | access ':' WORD			{ $$ = $1; $$->type = TEXT(@3); }

access: WORD				{ NEW($$, evs_argument_new(p, @1, NULL)); }
      | WORD members			{ NEW($$, evs_argument_new(p, @1, $2.first)); }

members: member				{ LIST($$, $1, @1); }
       | members member			{ APPEND($$, $1, $2, @2); }

member: ARROW WORD			{ NEW($$, evs_member_new(p, @2, true)); }
      | '.' WORD			{ NEW($$, evs_member_new(p, @2, false)); }

modifiers: %empty			{ $$ = NOWHERE; }
	 | ':'				{ $$ = NOWHERE; }
	 | ':' WORD			{ $$ = @2; }

group_modifiers: %empty			{ $$ = NOWHERE; }
	       | ':' WORD		{ $$ = @2; }

/* After slashes, the colon may be left out. */
last_modifiers: %empty			{ $$ = NOWHERE; }
	      | WORD			{ $$ = @1; }
	      | ':' WORD		{ $$ = @2; }

slashes: '/' '/'			{ $$ = NULL; }
       | '/' terms '/'			{ $$ = $2.first; }

terms: term				{ LIST($$, $1, @1); }
     | terms ',' term			{ APPEND($$, $1, $3, @3); }

term: key
    | key '=' WORD			{ $$ = $1; $$->value = TEXT(@3); }
    | key '=' EMPTY			{ $$ = $1; $$->value = QUOTED_TEXT(@3); $$->quoted = true; }
    | key '=' STRING			{ $$ = $1; $$->value = QUOTED_TEXT(@3); $$->quoted = true; }
    | DRIVER				{ NEW($$, evs_term_new(p, NO_WORD)); $$->value = DRIVER_TEXT(@1); }

key: WORD				{ NEW($$, evs_term_new(p, TEXT(@1))); }
   | STRING				{ NEW($$, evs_term_new(p, QUOTED_TEXT(@1))); }
   | WORD '[' ALL ']'			{ NEW($$, evs_term_new(p, TEXT(@1))); $$->brackets = FROM_TO(@2, @4); }
   | WORD '[' indices ']'		{ NEW($$, evs_term_new(p, TEXT(@1))); $$->brackets = FROM_TO(@2, @4); $$->indices = $3.first; }

indices: index				{ LIST($$, $1, @1); }
       | indices ',' index		{ APPEND($$, $1, $3, @3); }

index: NUMBER				{ NEW($$, evs_index_new(p, @1, @1)); }
     | NUMBER DOTS NUMBER		{ NEW($$, evs_index_new(p, @1, @3)); }

%%

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, struct evs_parser *p)
{
	(void)context, (void)scanner;
	(void)yypcontext_expected_tokens, (void)yypcontext_token, (void)yypcontext_location;
	(void)yysymbol_name;
	evs_syntax_error(p);
	return 0;
}
