/* tracing.h: the tracepoints of a machine. Nothing here is cached, since probes come and go.
 * The rules of <evspec/base.h> apply. */
#ifndef EVSPEC_TRACING_H
#define EVSPEC_TRACING_H

#include <evspec/resolve.h>

EVSPEC_BEGIN_DECLS

/* Where tracefs is, from the sysroot: "/sys/kernel/tracing" or its place under debugfs, as a
 * static string. The library never mounts it: EVSPEC_E_NO_TRACEFS says that it is missing. */
int evspec_tracing_path(struct evspec_ctx *ctx, const char **path, struct evspec_diag **diag);

/* Calls `visit` for each tracepoint, in order of name. The strings live until it returns.
 * A result other than 0 ends the walk, and is returned with no diagnostic. */
int evspec_tracepoint_walk(struct evspec_ctx *ctx,
			   int (*visit)(const char *subsystem, const char *name, void *user),
			   void *user, struct evspec_diag **diag);

/* The text of the `format` file of a tracepoint event, whether it was given by name or by id,
 * and its "subsystem:name". The caller frees both with free(); either output may be NULL. */
int evspec_tracepoint_format(struct evspec_ctx *ctx, const struct evspec_event *event, char **name,
			     char **format, struct evspec_diag **diag);

EVSPEC_END_DECLS

#endif
