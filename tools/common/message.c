/* message.c: the tool's own messages. */
#include "common/message.h"

#include "common/memory.h"
#include "common/text.h"

#include <string.h>
#include <unistd.h>

#define TABLES_ADVICE "'evsel-tool tables' compiles them, from a kernel's source or from perf"

int verbosity;
static _Thread_local bool is_muted;
static FILE *diversion;

void messages_divert(FILE *stream)
{
	diversion = stream;
}

bool messages_mute(bool mutes)
{
	bool was_muted = is_muted;

	is_muted = mutes;
	return was_muted;
}

bool wants_colour(FILE *stream)
{
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	if ((no_colour && *no_colour) || (terminal && !strcmp(terminal, "dumb")))
		return false;
	return isatty(fileno(stream));
}

EVSPEC_PRINTF(3, 0)
static void say(const char *label, const char *colour, const char *format, va_list args)
{
	if (is_muted)
		return;

	char *raw;
	char *text = printable(allocated(vasprintf(&raw, format, args) < 0 ? NULL : raw));

	if (wants_colour(stderr))
		fprintf(diversion ?: stderr, "\033[1;%sm%s:\033[0m %s\n", colour, label, text);
	else
		fprintf(diversion ?: stderr, "%s: %s\n", label, text);
	free(text);
	free(raw);
}

#define SAY(label, colour, format)                                                                 \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		say(label, colour, format, args);                                                  \
		va_end(args);                                                                      \
	} while (0)

int fail(const char *format, ...)
{
	SAY("error", "31", format);
	return EXIT_FAILURE;
}

int fail_usage(const char *format, ...)
{
	SAY("error", "31", format);
	return EXIT_USAGE;
}

void hint(const char *format, ...)
{
	SAY("hint", "32", format);
}

void warning(const char *format, ...)
{
	SAY("warning", "33", format);
}

void note(const char *format, ...)
{
	if (verbosity >= 0)
		SAY("note", "36", format);
}

/* A library does not know our commands and options, so the way forward through them is added here.
 */
static const struct advice {
	enum evspec_code code;
	const char *topic; /* that the library's message or hint must mention */
	const char *text;
} advices[] = {
	{ EVSPEC_E_UNKNOWN_EVENT, "no vendor tables", TABLES_ADVICE },
	{ EVSPEC_E_UNKNOWN_TERM, "no vendor tables", TABLES_ADVICE },
	{ EVSPEC_E_UNKNOWN_METRIC, "no vendor tables", TABLES_ADVICE },
	{ EVSPEC_E_UNSUPPORTED, "no vendor tables", TABLES_ADVICE },
	{ EVSPEC_E_UNKNOWN_METRIC, "no metric", "'evsel-tool list metric' shows them" },
	{ EVSPEC_E_UNKNOWN_EVENT, "' on ", "'evsel-tool list' shows the events" },
	{ EVSPEC_E_UNKNOWN_TRACEPOINT, "no tracepoint",
	  "'evsel-tool list tracepoint' shows those of this kernel" },
	{ EVSPEC_E_UNREADABLE, "sysroot", "'evsel-tool snapshot DIR' saves a machine as one" },
	{ EVSPEC_E_UNREADABLE, "first be compiled", "'evsel-tool tables SOURCE' does that" },
	{ EVSPEC_E_BAD_TABLES, "compile", "'evsel-tool tables SOURCE' does that" },
	{ EVSPEC_E_UNSUPPORTED, "open it for all tasks", "-a does that" },
	{ EVSPEC_E_UNSUPPORTED, "those that it has", "'evsel-tool list' shows them" },
	{ EVSPEC_E_UNSUPPORTED, "sample no branches", "leave out -b and -j" },
	{ EVSPEC_E_UNSUPPORTED, "sample no physical addresses", "leave out --phys-data" },
	{ EVSPEC_E_UNSUPPORTED, "sample no call chains", "leave out -g and --call-graph" },
	{ EVSPEC_E_NO_COMPILER, "say where it is", "--clang-path names the compiler" },
	{ EVSPEC_E_VERIFIER_REFUSED, "only the end", "-v shows the whole log" },
	{ EVSPEC_E_CONFLICT, "or count on every CPU", "-a counts on every CPU" },
};

static bool mentions(const char *text, const char *topic)
{
	return text && strstr(text, topic);
}

static void advise(const struct evspec_diag *diag)
{
	for (const struct advice *row = advices; row < advices + sizeof(advices) / sizeof(*row);
	     row++)
		if (row->code == evspec_diag_code(diag) &&
		    (mentions(evspec_diag_message(diag), row->topic) ||
		     mentions(evspec_diag_hint(diag), row->topic)))
			hint("%s", row->text);
}

void show_diag(const struct evspec_diag *diag)
{
	if (verbosity < 0 && evspec_code_severity(evspec_diag_code(diag)) == EVSPEC_NOTE)
		return;

	unsigned int flags = wants_colour(stderr) ? EVSPEC_FORMAT_COLOUR : 0;
	size_t size = evspec_diag_format(diag, flags, NULL, 0) + 1;
	char *text = xcalloc(size, 1);

	evspec_diag_format(diag, flags, text, size);
	fputs(text, diversion ?: stderr);
	free(text);
	advise(diag);
}

int status_of_diag(const struct evspec_diag *diag)
{
	return evspec_code_blames_text(evspec_diag_code(diag)) ? EXIT_USAGE : EXIT_FAILURE;
}

int fail_with_diag(struct evspec_diag *diag)
{
	int status = status_of_diag(diag);

	show_diag(diag);
	evspec_diag_free(diag);
	return status;
}
