/* json_values.h: the values that samples and other records share in JSON. */
#ifndef TOOL_CMD_SCRIPT_JSON_VALUES_H
#define TOOL_CMD_SCRIPT_JSON_VALUES_H

#include "common/json.h"
#include "perfdata/read/sample.h"
#include "symbols/frames.h"

/* An integer that a double cannot hold becomes a hex string. */
struct json_object *json_exact(uint64_t number);
struct json_object *json_exact_signed(int64_t number);
struct json_object *json_hex(uint64_t number);
struct json_object *json_bytes(const void *data, size_t size);

/* The time, thread and CPU, of those that the sample holds. */
void json_add_start(struct json_object *object, const struct sample *sample,
		    const struct thread *thread);
void json_add_frame(struct json_object *object, const struct frame *frame);
/* The functions and lines at a sample's ip, innermost first, if any is inlined there. */
void json_add_inlined(struct json_object *object, const struct frame *frame);

#endif
