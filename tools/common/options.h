/* options.h: getopt_long() and --help from one table. */
#ifndef TOOL_OPTIONS_H
#define TOOL_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Keys from here up have no short form. A key need only be unique in its own table. */
#define OPTION_LONG_ONLY 256

/* A table ends with a row of zeros. */
struct option_row {
	int key;	      /* the short option's letter, or OPTION_LONG_ONLY and up */
	const char *name;     /* the long option, or NULL */
	const char *argument; /* "FILE"; "[LEVEL]" if it is optional; NULL if there is none */
	const char *help;
};

enum { OPTION_IGNORED = INT_MAX - 1, OPTION_UNSUPPORTED };

/* A row for a long option of perf's that changes no result here. Its value must be a number if
 * `argument` is "N" or "[N]", and one of the words if that is in lower case, as "node|cpu". */
#define IGNORED(name, argument)                                                                    \
	{                                                                                          \
		OPTION_IGNORED, name, argument, "accepted for perf's sake; no effect"              \
	}

/* One row for all the options of perf's that a command refuses by name: "-g,--group --topdown". */
#define UNSUPPORTED(options)                                                                       \
	{                                                                                          \
		OPTION_UNSUPPORTED, options, NULL, NULL                                            \
	}

/* The same for options that something else replaces, which the hint names. */
#define REPLACED(options, hint)                                                                    \
	{                                                                                          \
		OPTION_UNSUPPORTED, options, hint, NULL                                            \
	}

struct option_table {
	const struct option_row *rows;
	/* Returns 0, or shows an error and returns the exit status. */
	int (*take)(void *state, int key, const char *argument);
	void *state;
};

struct command_syntax {
	const char *usage;		   /* "[OPTION...] [--] COMMAND" */
	const struct option_table *tables; /* ends with a table of zeros */
	bool runs_workload;		   /* options end at the first other word */
};

/* Returns true to go on, with the other words from argv[optind]. Returns false after --help or
 * an error, with the exit status in *status. */
bool options_parse(const struct command_syntax *syntax, int argc, char **argv, int *status);

/* Reads a decimal or 0x number from `min` to `max`, or shows an error that names `option` and
 * returns the exit status. */
int option_number(const char *option, const char *text, uint64_t min, uint64_t max,
		  uint64_t *value);
/* The same for a number and perhaps B, K, M or G; with none of those it counts `bare_unit` bytes.
 */
int option_size(const char *option, const char *text, uint64_t bare_unit, uint64_t max,
		uint64_t *bytes);
/* The same for a number from 0 to 100, and perhaps a percent sign. */
int option_percent(const char *option, const char *text, double *percent);

#endif
