/* fields.h: which fields script prints for an event: the defaults, and -F. */
#ifndef TOOL_CMD_SCRIPT_FIELDS_H
#define TOOL_CMD_SCRIPT_FIELDS_H

#include "perfdata/read/recording.h"

enum {
	SHOW_COMM = 1 << 0,
	SHOW_PID = 1 << 1,
	SHOW_TID = 1 << 2,
	SHOW_CPU = 1 << 3,
	SHOW_MISC = 1 << 4,
	SHOW_TIME = 1 << 5,
	SHOW_PERIOD = 1 << 6,
	SHOW_EVENT = 1 << 7,
	SHOW_TRACE = 1 << 8,
	SHOW_ADDR = 1 << 9,
	SHOW_WEIGHT = 1 << 10,
	SHOW_IP = 1 << 11,
	SHOW_SYM = 1 << 12,
	SHOW_SYMOFF = 1 << 13,
	SHOW_DSO = 1 << 14,
	SHOW_BPF_OUTPUT = 1 << 15,
	SHOW_PHYS_ADDR = 1 << 16,
	SHOW_INS_LAT = 1 << 17,
	SHOW_RETIRE_LAT = 1 << 18,
	SHOW_SRCLINE = 1 << 19,
	SHOW_DSOFF = 1 << 20,
	SHOW_DATA_SRC = 1 << 21,
	SHOW_TRANSACTION = 1 << 22,
	SHOW_CGROUP = 1 << 23,
	SHOW_IREGS = 1 << 24,
	SHOW_UREGS = 1 << 25,
	SHOW_BRSTACK = 1 << 26,
	SHOW_BRSTACKSYM = 1 << 27,
	SHOW_BRSTACKOFF = 1 << 28,
	SHOW_DATA_PAGE_SIZE = 1 << 29,
	SHOW_CODE_PAGE_SIZE = 1 << 30,
};

enum event_class { CLASS_HW, CLASS_SW, CLASS_TRACE, CLASS_RAW, CLASS_BREAK, CLASS_OTHER, CLASSES };

/* Zeros give the defaults. */
struct field_options {
	bool given;
	struct {
		bool replaces_defaults;
		unsigned int added, removed;
	} classes[CLASSES];
};

/* Takes one -F. Returns 0, or shows an error and returns the exit status. */
int fields_parse(struct field_options *options, const char *text);

/* Whether -F adds one of these fields for some events; and whether it does nothing else. */
bool fields_add(const struct field_options *options, unsigned int fields);
bool fields_only_add(const struct field_options *options, unsigned int fields);

/* What to print for the event, of what its samples hold. */
unsigned int fields_of_event(const struct field_options *options,
			     const struct recorded_event *event, bool with_stacks);

/* Shows an error and returns -1 if -F names a field that no event of the recording holds. */
int fields_check(const struct field_options *options, const struct recording *recording);

#endif
