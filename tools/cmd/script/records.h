/* records.h: the records between the samples, as --show-switch-events and its kin print them. */
#ifndef TOOL_CMD_SCRIPT_RECORDS_H
#define TOOL_CMD_SCRIPT_RECORDS_H

#include "cmd/script/print.h"
#include "profile/replay.h"

/* One for each option. */
enum record_group {
	RECORDS_LOST,
	RECORDS_TASK,
	RECORDS_MMAP,
	RECORDS_SWITCH,
	RECORDS_NAMESPACE,
	RECORDS_CGROUP,
	RECORDS_BPF,
	RECORDS_TEXT_POKE,
	RECORDS_ROUND,
};

/* Their RECORD_BIT()s. */
uint64_t record_group_types(enum record_group group);

/* These take a record of any group. The first adds to printer->out, and the second writes to
 * standard output. */
void print_record_text(struct printer *printer, const struct event_layout *layout,
		       const struct replayed_record *record);
void print_record_json(struct printer *printer, const struct replayed_record *record);

#endif
