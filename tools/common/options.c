/* options.c: getopt_long() and --help from one table. */
#include "common/options.h"

#include "common/memory.h"
#include "common/message.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#define HELP_COLUMN 30

struct known_option {
	struct option_row row;
	const struct option_table *table;
	int number;	     /* what getopt_long() returns for it */
	const char *instead; /* a hint, for one that is refused */
};

/* The options of all of a command's tables. */
struct parser {
	const char *command;
	struct known_option *options;
	size_t count;
	struct option *names;
	size_t name_count;
	char letters[3 * OPTION_LONG_ONLY];
	char **unsupported; /* hold the names of those options */
	size_t unsupported_count;
};

static bool is_optional(const struct option_row *row)
{
	return row->argument && row->argument[0] == '[';
}

static void print_row(const struct option_row *row)
{
	int width = row->key < OPTION_LONG_ONLY ? printf("  -%c%s", row->key, row->name ? ", " : "")
						: printf("      ");

	if (row->name)
		width += printf("--%s", row->name);
	if (is_optional(row))
		width += printf("[=%s", row->argument + 1);
	else if (row->argument)
		width += printf(" %s", row->argument);
	if (width >= HELP_COLUMN - 1) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - width, "", row->help);
}

static void add_option(struct parser *parser, const struct option_table *table,
		       struct option_row row)
{
	int colons = is_optional(&row) ? optional_argument : row.argument != NULL;
	int number = row.key < OPTION_LONG_ONLY ? row.key : OPTION_LONG_ONLY + (int)parser->count;

	APPEND(parser->options, parser->count) = (struct known_option){ row, table, number, NULL };
	if (row.name)
		APPEND(parser->names, parser->name_count) =
			(struct option){ row.name, colons, NULL, number };
	if (row.key < OPTION_LONG_ONLY)
		sprintf(strchr(parser->letters, '\0'), "%c%.*s", row.key, colons, "::");
}

static void add_unsupported(struct parser *parser, const struct option_row *row)
{
	char *rest = xstrdup(row->name);

	APPEND(parser->unsupported, parser->unsupported_count) = rest;
	for (const char *word; (word = strsep(&rest, " "));) {
		add_option(parser, NULL,
			   (struct option_row){ word[1] == '-' ? OPTION_UNSUPPORTED : word[1],
						strstr(word, "--") + 2, "[VALUE]", NULL });
		parser->options[parser->count - 1].instead = row->argument;
	}
}

static void add_tables(struct parser *parser, const struct command_syntax *syntax)
{
	stpcpy(parser->letters, syntax->runs_workload ? "+:" : ":");
	for (const struct option_table *table = syntax->tables; table->rows; table++) {
		for (const struct option_row *row = table->rows; row->key; row++) {
			if (row->key == OPTION_UNSUPPORTED)
				add_unsupported(parser, row);
			else
				add_option(parser, table, *row);
		}
	}
	add_option(parser, NULL, (struct option_row){ 'h', "help", NULL, "show this text" });
	APPEND(parser->names, parser->name_count) = (struct option){ 0 };
}

static void print_help(const struct parser *parser, const char *usage)
{
	printf("usage: evsel-tool %s %s\n\n", parser->command, usage);
	for (size_t i = 0; i < parser->count; i++)
		if (parser->options[i].row.help)
			print_row(&parser->options[i].row);
}

static int refuse_unsupported(const struct known_option *option, const char *command)
{
	const struct option_row *row = &option->row;

	if (row->key >= OPTION_LONG_ONLY)
		fail_usage("evsel-tool %s does not have perf's --%s", command, row->name);
	else
		fail_usage("evsel-tool %s does not have perf's -%c (--%s)", command, row->key,
			   row->name);
	if (option->instead)
		hint("%s", option->instead);
	return EXIT_USAGE;
}

static bool is_one_of(const char *word, const char *choices)
{
	for (size_t length; (length = strcspn(choices, "|")); choices += length + !!choices[length])
		if (strlen(word) == length && !strncasecmp(word, choices, length))
			return true;
	return false;
}

static int check_ignored(const struct option_row *row, const char *value)
{
	char *option = xasprintf("--%s", row->name);
	uint64_t number;
	int status = 0;

	if (value && is_one_of(row->argument, "N|[N]"))
		status = option_number(option, value, 0, UINT32_MAX, &number);
	else if (value && islower((unsigned char)*row->argument) &&
		 !is_one_of(value, row->argument))
		status =
			fail_usage("%s takes only %s here, not '%s'", option, row->argument, value);
	free(option);
	return status;
}

static int take_option(const struct parser *parser, int number)
{
	const struct known_option *option = parser->options;

	while (option->number != number)
		option++;
	if (!option->row.help)
		return refuse_unsupported(option, parser->command);
	if (option->row.key == OPTION_IGNORED)
		return check_ignored(&option->row, optarg);
	return option->table->take(option->table->state, option->row.key, optarg);
}

static int refuse_unknown(const struct parser *parser, const char *word)
{
	bool is_long = !strncmp(word, "--", 2) && (!optopt || strchr(word, '='));
	char *typed = is_long ? xasprintf("%.*s", (int)strcspn(word, "="), word)
			      : xasprintf("-%c", optopt);
	struct evspec_diag *diag;

	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			is_long && optopt ? "evsel-tool %s takes no value for %s"
					  : "evsel-tool %s has no option %s",
			parser->command, typed);
	for (size_t i = 0; !optopt && i < parser->count; i++) {
		const struct option_row *row = &parser->options[i].row;

		if (row->name && row->help) {
			char *name = xasprintf("--%s", row->name);

			evspec_diag_offer(&diag, typed, name);
			free(name);
		}
	}
	evspec_diag_set_hint(&diag, "'evsel-tool %s --help' lists the options", parser->command);
	free(typed);
	return fail_with_diag(diag);
}

bool options_parse(const struct command_syntax *syntax, int argc, char **argv, int *status)
{
	struct parser parser = { .command = argv[0] };
	int key;

	add_tables(&parser, syntax);
	*status = 0;
	do {
		key = getopt_long(argc, argv, parser.letters, parser.names, NULL);
		if (key == 'h')
			print_help(&parser, syntax->usage);
		else if (key == ':')
			*status = fail_usage("%s needs a value", argv[optind - 1]);
		else if (key == '?')
			*status = refuse_unknown(&parser, argv[optind - 1]);
		else if (key != -1)
			*status = take_option(&parser, key);
	} while (key != -1 && key != 'h' && !*status);
	free(parser.options);
	free(parser.names);
	for (size_t i = 0; i < parser.unsupported_count; i++)
		free(parser.unsupported[i]);
	free(parser.unsupported);
	return key == -1;
}

int option_number(const char *option, const char *text, uint64_t min, uint64_t max, uint64_t *value)
{
	const char *digits = text + strspn(text, " \t");
	char *end;

	errno = 0;
	uint64_t number = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);

	if (!isdigit((unsigned char)*digits) || end[strspn(end, " \t\r\n")] || errno ||
	    number < min || number > max)
		return fail_usage("%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
				  option, min, max, text);
	*value = number;
	return 0;
}

int option_size(const char *option, const char *text, uint64_t bare_unit, uint64_t max,
		uint64_t *bytes)
{
	static const char units[] = "BKMG";
	const char *digits = text + strspn(text, " ");
	char *end;
	uint64_t count = strtoull(digits, &end, 10), unit = bare_unit;

	end += strspn(end, " ");

	const char *letter = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;

	if (letter) {
		unit = UINT64_C(1) << 10 * (letter - units);
		end++;
		if (unit > 1 && (!strcasecmp(end, "B") || !strcasecmp(end, "iB")))
			end += strlen(end);
	}
	if (!isdigit((unsigned char)*digits) || *end || !count)
		return fail_usage("%s takes a size such as 512K or 4M, not '%s'", option, text);
	if (count > max / unit)
		return fail_usage("%s takes at most %" PRIu64 "G, not '%s'", option, max >> 30,
				  text);
	*bytes = count * unit;
	return 0;
}

int option_percent(const char *option, const char *text, double *percent)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || end[strspn(end, "% ")] || !(number >= 0 && number <= 100))
		return fail_usage("%s takes a number from 0 to 100, not '%s'", option, text);
	*percent = number;
	return 0;
}
