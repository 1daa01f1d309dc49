/* tables.h: build the file of vendor event names that a context maps. evspec-tables(5) gives its
 * format. The rules of <evspec/base.h> apply. One thread at a time may use a builder. */
#ifndef EVSPEC_TABLES_H
#define EVSPEC_TABLES_H

#include <evspec/diag.h>

EVSPEC_BEGIN_DECLS

struct evspec_tables_builder;

/* Only `table`, `name` and `terms` may not be NULL. The builder copies every string. */
struct evspec_vendor_event {
	size_t size;
	const char *table; /* any name, which evspec_tables_add_cpu() refers to */
	const char *name;
	const char *terms;	/* a term list: "event=0xd1,umask=0x8" */
	const char *pmu;	/* matched as in a spec; NULL for the core PMUs */
	const char *compat;	/* a regular expression that the PMU's `identifier` must match */
	const char *scale_unit; /* a scale followed by a unit: "64Bytes" */
	const char *topic;
	const char *summary;
	const char *description;
	uint64_t flags; /* EVSPEC_VENDOR_* */
};

#define EVSPEC_VENDOR_PER_PKG	 1U
#define EVSPEC_VENDOR_DEPRECATED 2U

int evspec_tables_builder_new(struct evspec_tables_builder **builder, struct evspec_diag **diag);
void evspec_tables_builder_free(struct evspec_tables_builder *builder);

/* Of two events with the same table, name (in any letter case), PMU and `compat`, the first wins.
 */
int evspec_tables_add_event(struct evspec_tables_builder *builder,
			    const struct evspec_vendor_event *event, struct evspec_diag **diag);
/* Gives `table` to the CPUs of `arch` ("x86", "arm64", "powerpc", "s390", "riscv") whose whole id
 * matches the regular expression `cpu`; the first match wins. With `cpu` NULL, every machine of
 * `arch` has the table beside its CPU's. */
int evspec_tables_add_cpu(struct evspec_tables_builder *builder, const char *arch, const char *cpu,
			  const char *table, struct evspec_diag **diag);

/* Gives the file's bytes, which the caller frees with free(). The same input gives the same bytes
 * on every machine. Programs map this file: replace it by rename(), and never write into it. */
int evspec_tables_build(struct evspec_tables_builder *builder, void **bytes, size_t *size,
			struct evspec_diag **diag);

EVSPEC_END_DECLS

#endif
