/* filter.l: the scanner for sample filters. It knows no names, only their shapes. */

%top{
#include "filter.tab.h"
}

%{
/* Unreachable: the input is one buffer, every byte has a rule, and memory comes from a pool. */
#define YY_FATAL_ERROR(message) ((void)yy_fatal_error, (void)yyscanner, __builtin_trap())
#define YY_INPUT(buffer, result, size) ((void)(size), (result) = 0)

#define YY_USER_ACTION *yylloc = (struct evspec_span){ p->offset, p->offset + (size_t)yyleng }; \
		       p->offset = yylloc->end;

/* `then` is what must follow this token, for the message if it does not. */
#define TOKEN(kind, then) return deliver(p, kind, *yylloc, EVS_FILTER_WANT_##then)
#define OPERATOR(name) BEGIN(value); yylval->op = EVSPEC_FILTER_##name; TOKEN(FILTER_OPERATOR, VALUE)

static int deliver(struct evs_filter_parser *p, int kind, struct evspec_span span,
		   enum evs_filter_want then)
{
	p->previous = p->current;
	p->current = (struct evs_filter_token){ span, then };
	return kind;
}
%}

%option reentrant bison-bridge bison-locations prefix="evs_filter_"
%option extra-type="struct evs_filter_parser *"
%option 8bit nodefault warn never-interactive nounistd
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

%x value

space		[ \t\n\r\f\v]|\\\r?\n
word		[A-Za-z0-9_]+
	/* Wide enough for the names that systemd gives to cgroups: user@1000.service, a\x2db. */
value_word	([A-Za-z0-9_./@:+$\x80-\xff-]|\\x)+
stray		[\xc2-\xf4][\x80-\xbf]{1,3}|"=>"|"=<"|"<>"|"==="|.|\n

%%
	struct evs_filter_parser *p = yyextra;

<*>{space}+			/* skipped */
<*>\0				{ yylloc->end = yylloc->start; TOKEN(FILTER_YYEOF, COMPARISON); }

{word}				{ TOKEN(FILTER_WORD, OPERATOR); }
<value>{value_word}		{ BEGIN(INITIAL); TOKEN(FILTER_VALUE, JOINER); }
<*>'[^'\0]*'|\"[^"\0]*\"	{ BEGIN(INITIAL); TOKEN(FILTER_VALUE, JOINER); }

<*>{
"=="				{ OPERATOR(EQ); }
"!="				{ OPERATOR(NE); }
"<"				{ OPERATOR(LT); }
"<="				{ OPERATOR(LE); }
">"				{ OPERATOR(GT); }
">="				{ OPERATOR(GE); }
"&"				{ OPERATOR(ANY_BIT); }
"&&"				{ TOKEN(FILTER_AND, COMPARISON); }
"||"				{ TOKEN(FILTER_OR, COMPARISON); }
[,!(]				{ TOKEN(yytext[0], COMPARISON); }
")"				{ TOKEN(')', JOINER); }
{stray}				{ TOKEN(FILTER_STRAY, COMPARISON); }
}

%%

void *yyalloc(yy_size_t size, yyscan_t scanner)
{
	return evs_scanner_pool_take(yyget_extra(scanner)->pool, size);
}

/* Only a stack of buffers would grow. */
void *yyrealloc(void *block, yy_size_t size, yyscan_t scanner)
{
	(void)block, (void)size, (void)scanner;
	__builtin_trap();
}

void yyfree(void *block, yyscan_t scanner)
{
	(void)block, (void)scanner;
}
