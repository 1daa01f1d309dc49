/* event.l: the scanner for event lists and term lists. It knows no names, only their shapes. */

%top{
#include "event.tab.h"
}

%{
/* Unreachable: the input is one buffer, every byte has a rule, and memory comes from a pool. */
#define YY_FATAL_ERROR(message) ((void)yy_fatal_error, (void)yyscanner, __builtin_trap())
#define YY_INPUT(buffer, result, size) ((void)(size), (result) = 0)

#define YY_USER_ACTION *yylloc = (struct evspec_span){ p->offset, p->offset + (size_t)yyleng }; \
		       p->offset = yylloc->end;

#define TOKEN(kind) return deliver(p, kind, *yylloc)
/* A token whose value is its text, less some bytes at each end. */
#define TEXT(kind, front, back) \
	TOKEN(evs_word_new(p, *yylloc, front, back, &yylval->word) ? (kind) : TOK_EVS_EVENT_error)
#define ASSIGNMENT(kind) \
	TOKEN((yylval->term = evs_assignment_new(p, *yylloc)) ? (kind) : TOK_EVS_EVENT_error)
/* A pair inside another of its kind is an error, which is about the outer one. */
#define OPEN(pair, kind) \
	if (!p->pair.after_opener || p->pair.after_closer) \
		p->pair = (struct evs_pair){ yylloc->end, 0 }; \
	TOKEN(kind)
#define CLOSE(pair, kind) \
	if (!p->pair.after_closer) \
		p->pair.after_closer = yylloc->end; \
	TOKEN(kind)

static int deliver(struct evs_parser *p, int kind, struct evspec_span span)
{
	p->previous = p->current;
	p->current = (struct evs_token){ kind, span };
	return kind;
}
%}

%option reentrant bison-bridge bison-locations prefix="evs_event_" extra-type="struct evs_parser *"
%option 8bit nodefault full ecs warn never-interactive nounistd
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

%x head mem tail config array

space		[ \t\n\r\f\v]|\\\r?\n
word		[A-Za-z0-9_.*?!\[\]-]+
term_word	[A-Za-z0-9_.*?!:-]+
number		[0-9][A-Za-z0-9_]*
path		[^ \t\n\r\f\v'"=,:{}\[\]\0]*\.[co]
after_path	[/,:} \t\n\r\f\v\\"]

%%
	struct evs_parser *p = yyextra;

	/* The first token tells the grammar what to parse. */
	if (!p->has_begun) {
		p->has_begun = true;
		BEGIN(p->is_term_list ? config : head);
		*yylloc = (struct evspec_span){ 0, 0 };
		TOKEN(p->is_term_list ? TOK_TERM_LIST : TOK_EVENT_LIST);
	}

<*>{space}+			/* skipped */
<*>\"				{ yylloc->end -= !p->text[yylloc->start]; TOKEN(p->text[yylloc->start] ? TOK_STRAY : TOK_YYEOF); }

<head>{
{path}/{after_path}		{ BEGIN(tail); TEXT(TOK_OBJECT, 0, 0); }
'[^'\0]*\.[co]'			{ BEGIN(tail); TEXT(TOK_OBJECT, 1, 1); }
mem{space}*:{space}*/[0-9]	{ BEGIN(mem); TOKEN(TOK_MEM); }
\.{word}?			{ TOKEN(TOK_STRAY); }
{word}				{ BEGIN(tail); TEXT(TOK_WORD, 0, 0); }
}

<mem>"/"{space}*{number}	{ yylloc->start += strcspn(yytext, "0123456789"); TEXT(TOK_LENGTH, 0, 0); }

<mem,tail>{
{word}				{ TEXT(TOK_WORD, 0, 0); }
":"				{ BEGIN(tail); TOKEN(':'); }
"/"				{ BEGIN(config); OPEN(slashes, '/'); }
}

<head,mem,tail>{
","				{ BEGIN(head); TOKEN(','); }
"{"				{ BEGIN(head); OPEN(braces, '{'); }
"}"				{ BEGIN(tail); CLOSE(braces, '}'); }
}

<config>{
	/* Nearly every term looks like this, and a token costs more than all its bytes do. */
{term_word}={term_word}		{ ASSIGNMENT(TOK_ASSIGNMENT); }
,{term_word}={term_word}	{ yylloc->start++; ASSIGNMENT(TOK_NEXT_ASSIGNMENT); }
{term_word}			{ TEXT(TOK_WORD, 0, 0); }
@{term_word}(={term_word})?	{ TEXT(TOK_DRIVER, 1, 0); }
[,=]				{ TOKEN(yytext[0]); }
"["				{ BEGIN(array); OPEN(brackets, '['); }
"/"				{ BEGIN(tail); CLOSE(slashes, '/'); }
}

<array>{
{number}			{ TEXT(TOK_NUMBER, 0, 0); }
"all"				{ TOKEN(TOK_ALL); }
"..."				{ TOKEN(TOK_DOTS); }
","				{ TOKEN(','); }
"]"				{ BEGIN(config); CLOSE(brackets, ']'); }
\.+|-|[A-Za-z_][A-Za-z0-9_]*	{ TOKEN(TOK_STRAY); }
}

<*>'[^'\0]*'			{ TEXT(TOK_STRING, 1, 1); }
<*>.|\n				{ TOKEN(TOK_STRAY); }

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
