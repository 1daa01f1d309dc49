/* sampled_code.h: the addresses of code that a sample's ip and chain hold. */
#ifndef TOOL_CAPTURE_SAMPLED_CODE_H
#define TOOL_CAPTURE_SAMPLED_CODE_H

#include <evspec/sample.h>

enum code_kind { CODE_OF_KERNEL, CODE_OF_USER, CODE_OF_USERS_CALLER };

/* Those of guests and of the hypervisor are passed over. */
void sampled_code_walk(const struct evspec_sample *sample,
		       void (*take)(void *state, uint64_t address, enum code_kind kind),
		       void *state);

#endif
