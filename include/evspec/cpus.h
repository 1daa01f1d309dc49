/* cpus.h: sets of CPUs. The rules of <evspec/base.h> apply. */
#ifndef EVSPEC_CPUS_H
#define EVSPEC_CPUS_H

#include <evspec/diag.h>

EVSPEC_BEGIN_DECLS

/* CPU numbers are below this. */
#define EVSPEC_MAX_CPUS 65536

struct evspec_cpus;

/* Parses a kernel CPU list such as "0-3,8". Spaces are skipped; "" is the empty set. */
int evspec_cpus_parse(const char *text, struct evspec_cpus **cpus, struct evspec_diag **diag);
void evspec_cpus_free(struct evspec_cpus *cpus);

size_t evspec_cpus_count(const struct evspec_cpus *cpus);
bool evspec_cpus_has(const struct evspec_cpus *cpus, int cpu);
/* The lowest CPU above `after`, or -1. Start a walk with -1. */
int evspec_cpus_next(const struct evspec_cpus *cpus, int after);
/* The set as a sorted kernel CPU list. */
const char *evspec_cpus_text(const struct evspec_cpus *cpus);

EVSPEC_END_DECLS

#endif
