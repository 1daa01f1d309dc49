/* describe.h: from an attr back to text. The rules of <evspec/base.h> apply.
 *
 * `attr_size` is the size of the caller's struct, at least 64. Fields that the language cannot
 * set, such as `sample_type` and `disabled`, are ignored. */
#ifndef EVSPEC_DESCRIBE_H
#define EVSPEC_DESCRIBE_H

#include <evspec/resolve.h>

EVSPEC_BEGIN_DECLS

/* Gives the shortest spec, by name or by a PMU's terms, that resolves to this attr again; bare
 * numbers only where neither can. The caller frees it with free(). Fails with EVSPEC_E_UNSUPPORTED
 * if no spec gives the attr, as when it excludes every level. */
int evspec_describe(struct evspec_ctx *ctx, const struct perf_event_attr *attr, size_t attr_size,
		    char **spec, struct evspec_diag **diag);

/* Visits each generic name, alias, vendor name and tracepoint that has the attr's type and config
 * words, as a spec that lives until `visit` returns. A result other than 0 ends the walk, and is
 * returned with no diagnostic. */
int evspec_describe_names(struct evspec_ctx *ctx, const struct perf_event_attr *attr,
			  size_t attr_size, int (*visit)(const char *spec, void *user), void *user,
			  struct evspec_diag **diag);

EVSPEC_END_DECLS

#endif
