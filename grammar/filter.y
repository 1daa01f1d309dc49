/* filter.y: the grammar of sample filters. Actions only build the tree. */

%require "3.6"
%define api.pure full
%define api.prefix {evs_filter_}
%define api.token.prefix {FILTER_}
%define api.location.type {struct evspec_span}
%define parse.error custom
%locations
%expect 0
%param {void *scanner}
%parse-param {struct evs_filter_parser *p}

%code requires {
#include "filter/parser.h"
}

%code provides {
#define YYSTYPE EVS_FILTER_STYPE
#define YYLTYPE EVS_FILTER_LTYPE
}

%code {
#include "filter.lex.h"

#define YYLLOC_DEFAULT(span, parts, count) \
	((span) = (struct evspec_span){ (count) ? (parts)[1].start : (parts)[0].end, (parts)[count].end })

#define CHECK(done) do { if (!(done)) YYABORT; } while (0)
#define NODE(result, kind, left, right) CHECK((result) = evs_filter_node_new(p, EVSPEC_FILTER_##kind, left, right))

/* A level holds at most eight symbols, as in "a, b || c && !(", so the stack never grows. */
#define YYINITDEPTH (8 * (EVSPEC_FILTER_MAX_DEPTH + 3))
#define YYMAXDEPTH YYINITDEPTH
#define evs_filter_error(span, scanner, p, message) ((void)yynerrs, evs_filter_syntax_error(p))
}

%union {
	const struct evspec_filter_node *node;
	enum evspec_filter_term term;
	enum evspec_filter_op op;
}

%token WORD VALUE AND OR STRAY
%token <op> OPERATOR

%type <node> list any all factor ungrouped group
%type <term> term

%%

input: list			{ p->root = $1; }

list: any
    | list ',' any		{ NODE($$, AND, $1, $3); }

any: all
   | any OR all			{ NODE($$, OR, $1, $3); }

all: factor
   | all AND factor		{ NODE($$, AND, $1, $3); }

factor: group | ungrouped

/* "!(" is one level of nesting, not two. */
ungrouped: term OPERATOR VALUE	{ CHECK($$ = evs_filter_compare(p, $1, @1, $2, @2, @3)); }
	 | '!' group		{ NODE($$, NOT, $2, NULL); }
	 | '!' deeper ungrouped	{ NODE($$, NOT, $3, NULL); p->depth--; }

group: open list ')'		{ $$ = $2; p->depth--; }

open: '('			{ CHECK(evs_filter_enter(p, @1)); }

deeper: %empty			{ CHECK(evs_filter_enter(p, p->previous.span)); }

term: WORD			{ CHECK(evs_filter_read_term(p, @1, &$$)); }

%%

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner,
				 struct evs_filter_parser *p)
{
	(void)context, (void)scanner;
	(void)yypcontext_expected_tokens, (void)yypcontext_token, (void)yypcontext_location;
	(void)yysymbol_name;
	evs_filter_syntax_error(p);
	return 0;
}
