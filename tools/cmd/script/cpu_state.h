/* cpu_state.h: what the CPU put into a sample: branches, registers and the source of its data. */
#ifndef TOOL_CMD_SCRIPT_CPU_STATE_H
#define TOOL_CMD_SCRIPT_CPU_STATE_H

#include "cmd/script/json_values.h"
#include "cmd/script/print.h"

/* These add to printer->out. */
void print_data_source(struct printer *printer, uint64_t source);
void print_registers(struct printer *printer, const struct evspec_registers *registers);
void print_branches(struct printer *printer, unsigned int fields, const struct sample *sample,
		    const struct thread *thread);

/* Adds a key for each of those that the sample holds. */
void json_add_cpu_state(struct json_object *object, struct printer *printer,
			const struct sample *sample, const struct thread *thread);

#endif
