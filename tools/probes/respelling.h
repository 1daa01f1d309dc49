/* respelling.h: find a probe's function by a name that only the profiles spell so. */
#ifndef TOOL_PROBES_RESPELLING_H
#define TOOL_PROBES_RESPELLING_H

#include <evspec/probe.h>

/* Visits the C++ and Rust symbols that the word names, with the word as their source name. Fails
 * with suggestions if it is only near some, or may mean several where it should mean one. */
int visit_respelled(const struct evspec_symbol_provider *elf, const struct evspec_binary *binary,
		    const char *word, evspec_symbol_visitor *visit, void *state,
		    struct evspec_diag **diag);

#endif
