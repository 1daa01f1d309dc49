/* section.c: parse a program's section name, in libbpf's forms and in perf's. */
#include "probe/section.h"

#include "common/errors.h"
#include "util/ascii.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

static const struct libbpf_form {
	const char *prefix;
	enum evs_section_kind kind;
	bool is_return;
	bool is_syscall;
	bool is_sleepable;
} libbpf_forms[] = {
	{ "tracepoint", .kind = EVS_SECTION_TRACEPOINT },
	{ "tp", .kind = EVS_SECTION_TRACEPOINT },
	{ "kprobe", .kind = EVS_SECTION_KPROBE },
	{ "kretprobe", .kind = EVS_SECTION_KPROBE, .is_return = true },
	{ "ksyscall", .kind = EVS_SECTION_KPROBE, .is_syscall = true },
	{ "kretsyscall", .kind = EVS_SECTION_KPROBE, .is_return = true, .is_syscall = true },
	{ "uprobe", .kind = EVS_SECTION_UPROBE },
	{ "uprobe.s", .kind = EVS_SECTION_UPROBE, .is_sleepable = true },
	{ "uretprobe", .kind = EVS_SECTION_UPROBE, .is_return = true },
	{ "uretprobe.s", .kind = EVS_SECTION_UPROBE, .is_return = true, .is_sleepable = true },
	{ "usdt", .kind = EVS_SECTION_USDT },
	{ "usdt.s", .kind = EVS_SECTION_USDT, .is_sleepable = true },
	{ "perf_event", .kind = EVS_SECTION_SAMPLER },
};

struct parser {
	struct evs_section *section;
	const char *text;
	char *words; /* a copy of the text, in which each word gets its NUL */
	size_t at;
	struct evspec_diag **diag;
};

int evs_section_report(const struct evs_section *section, struct evspec_span span,
		       struct evspec_diag **diag, enum evspec_code code, const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return evspec_diag_new(diag, code, section->text, span, "%s: %s", section->file, message);
}

static int expected(const struct parser *parser, const char *what)
{
	size_t end = parser->at + strcspn(parser->text + parser->at, SPACES);
	int error = evs_section_fail(parser->section, (struct evspec_span){ parser->at, end },
				     parser->diag, EVSPEC_E_BAD_SECTION,
				     "expected %s in the name of a section", what);

	evspec_diag_set_hint(
		parser->diag,
		parser->section->is_perf_style
			? "the forms are SUBSYSTEM:TRACEPOINT and [exec=PATH;]NAME=FUNCTION"
			  "[+OFFSET|%%return], then up to three arguments"
			: "the forms are tp/SUBSYSTEM/TRACEPOINT, kprobe/FUNCTION[+OFFSET], "
			  "uprobe/PATH:FUNCTION[+OFFSET] and usdt/PATH:PROVIDER:NAME");
	return error;
}

static void skip_spaces(struct parser *parser)
{
	parser->at += strspn(parser->text + parser->at, SPACES);
}

static bool accept(struct parser *parser, const char *token)
{
	if (strncmp(parser->text + parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

/* Takes the next `length` bytes without the spaces around them. Returns whether any are left. */
static bool take(struct parser *parser, size_t length, struct evs_word *word)
{
	size_t start = parser->at, end = start + length;

	parser->at = end;
	while (start < end && strchr(SPACES, parser->text[start]))
		start++;
	while (start < end && strchr(SPACES, parser->text[end - 1]))
		end--;
	parser->words[end] = '\0';
	*word = (struct evs_word){ parser->words + start, { start, end } };
	return start < end;
}

static int parse_tracepoint(struct parser *parser, const char *separator)
{
	size_t start = parser->at;
	size_t length = evs_c_name_length(parser->text + start, "-");

	parser->at += length;
	if (!length || !accept(parser, separator))
		return expected(parser, "a subsystem and a tracepoint");

	size_t name_length = evs_c_name_length(parser->text + parser->at, "-");

	if (!name_length)
		return expected(parser, "a tracepoint");
	parser->words[start + length] = ':';
	parser->at = start;
	take(parser, length + 1 + name_length, &parser->section->target);
	return 0;
}

static int parse_function(struct parser *parser)
{
	struct evs_section *section = parser->section;
	const char *rest = parser->text + parser->at;
	/* A uprobe's symbol never reaches the kernel, and Go's hold such as "main.(*T).Run". */
	size_t length =
		section->path.text ? strcspn(rest, SPACES "+%") : evs_c_name_length(rest, ".");

	if (!take(parser, length, &section->target))
		return expected(parser, "a function");
	if (accept(parser, "+")) {
		length = evs_scan_number(parser->text + parser->at, &section->offset);
		if (!length)
			return expected(parser, "an offset");
		parser->at += length;
	}
	section->is_return |= section->is_perf_style && accept(parser, "%return");
	if (section->is_return && section->offset)
		return evs_section_fail(
			section, (struct evspec_span){ section->target.span.end, parser->at },
			parser->diag, EVSPEC_E_BAD_SECTION,
			"a probe on a function's return takes no offset");
	return 0;
}

/* The last colon before `end` that is no part of a name's "::"; or NULL. */
static const char *last_colon(const char *start, const char *end)
{
	while (end && end-- > start) {
		if (*end == ':' && end > start && end[-1] == ':')
			end--;
		else if (*end == ':')
			return end;
	}
	return NULL;
}

static int parse_marker(struct parser *parser, const char *colon)
{
	const char *rest = parser->text + parser->at, *first = last_colon(rest, colon);

	if (!first || !colon[1] || !take(parser, (size_t)(first - rest), &parser->section->path))
		return expected(parser, "a file, a provider and a marker");
	parser->at++;
	take(parser, strlen(first + 1), &parser->section->target);
	return 0;
}

static int parse_libbpf_target(struct parser *parser)
{
	const char *rest = parser->text + parser->at, *colon = last_colon(rest, strchr(rest, '\0'));

	if (parser->section->kind == EVS_SECTION_USDT)
		return parse_marker(parser, colon);
	if (parser->section->kind == EVS_SECTION_TRACEPOINT)
		return parse_tracepoint(parser, "/");
	if (parser->section->kind == EVS_SECTION_UPROBE) {
		if (!colon || !take(parser, (size_t)(colon - rest), &parser->section->path))
			return expected(parser, "a file, a colon and a function");
		parser->at++;
	}
	return parse_function(parser);
}

static int parse_libbpf_form(struct parser *parser, const struct libbpf_form *form)
{
	struct evs_section *section = parser->section;

	section->kind = form->kind;
	section->has_tracepoint_prefix = form->kind == EVS_SECTION_TRACEPOINT;
	section->is_return = form->is_return;
	section->is_syscall = form->is_syscall;
	section->is_sleepable = form->is_sleepable;
	parser->at += strlen(form->prefix);
	if (form->kind == EVS_SECTION_SAMPLER)
		return 0;
	if (!accept(parser, "/")) {
		section->kind = EVS_SECTION_NO_TARGET;
		return 0;
	}

	int error = parse_libbpf_target(parser);

	skip_spaces(parser);
	return !error && parser->text[parser->at] ? expected(parser, "the end") : error;
}

static int parse_perf_probe(struct parser *parser)
{
	struct evs_section *section = parser->section;

	section->kind = EVS_SECTION_KPROBE;
	if (strchr(parser->text, ';')) {
		if (!accept(parser, "exec"))
			return expected(parser, "exec=PATH before the semicolon");
		skip_spaces(parser);
		if (!accept(parser, "=") ||
		    !take(parser, strcspn(parser->text + parser->at, ";"), &section->path))
			return expected(parser, "exec=PATH before the semicolon");
		accept(parser, ";");
		skip_spaces(parser);
		section->kind = EVS_SECTION_UPROBE;
	}

	bool has_name =
		take(parser, evs_c_name_length(parser->text + parser->at, ":-."), &section->name);

	skip_spaces(parser);
	if (!has_name || !accept(parser, "="))
		return expected(parser, "NAME=FUNCTION");
	skip_spaces(parser);
	return parse_function(parser);
}

static int parse_arguments(struct parser *parser)
{
	struct evs_section *section = parser->section;

	if (parser->text[parser->at] && !strchr(SPACES, parser->text[parser->at]))
		return expected(parser, "a space or the end");
	for (skip_spaces(parser); parser->text[parser->at]; skip_spaces(parser)) {
		if (section->argument_count == EVS_MAX_ARGUMENTS)
			return expected(parser, "at most three arguments");
		take(parser, strcspn(parser->text + parser->at, SPACES),
		     &section->arguments[section->argument_count++]);
	}
	return 0;
}

static int parse_perf_form(struct parser *parser)
{
	const char *rest = parser->text + parser->at;
	size_t head = evs_c_name_length(rest, ":-.");
	int error;

	parser->section->is_perf_style = true;
	if (rest[head + strspn(rest + head, SPACES)] == '=') {
		error = parse_perf_probe(parser);
	} else {
		parser->section->kind = EVS_SECTION_TRACEPOINT;
		error = parse_tracepoint(parser, ":");
	}
	return error ? error : parse_arguments(parser);
}

int evs_section_parse(struct evs_section *section, const char *file, const char *text,
		      struct evspec_diag **diag)
{
	size_t size = strlen(text) + 1, prefix_length = strcspn(text, "/");

	*section = (struct evs_section){ .file = file,
					 .text = malloc(2 * size),
					 .kind = EVS_SECTION_OTHER };
	if (!section->text)
		return evs_bpf_no_memory(diag);

	struct parser parser = { section, text, mempcpy(section->text, text, size), 0, diag };

	memcpy(parser.words, text, size);
	for (size_t i = 0; i < EVS_COUNT(libbpf_forms); i++)
		if (strlen(libbpf_forms[i].prefix) == prefix_length &&
		    !strncmp(libbpf_forms[i].prefix, text, prefix_length))
			return parse_libbpf_form(&parser, &libbpf_forms[i]);
	skip_spaces(&parser);
	return strcspn(text, "=:") < prefix_length ? parse_perf_form(&parser) : 0;
}

void evs_section_free(struct evs_section *section)
{
	free(section->text);
	section->text = NULL;
}
