/* bpf_filter.h: drop samples in the kernel, before they reach the ring buffer. Link with
 * libevspec-bpf. The rules of <evspec/base.h> apply.
 *
 * The steps: evspec_filter_parse(), evspec_bpf_filter_load(), evspec_bpf_filter_configure() on the
 * attr, your own perf_event_open() with the event disabled, evspec_bpf_filter_attach().
 *
 * A loaded filter never changes, so threads may share it. Every attr is read and written only in
 * its first 64 bytes. */
#ifndef EVSPEC_BPF_FILTER_H
#define EVSPEC_BPF_FILTER_H

#include <evspec/filter.h>

EVSPEC_BEGIN_DECLS

struct evspec_bpf_filter;

/* Looks up the filter's users, groups and cgroups, and loads the program, which takes root, or
 * CAP_BPF with CAP_PERFMON. A term that the running kernel cannot supply gives
 * EVSPEC_E_UNSUPPORTED. `pid` and `tid` are those of the caller's pid namespace, so the events must
 * be opened in it too. `filter` may be freed afterwards. */
int evspec_bpf_filter_load(const struct evspec_filter *filter, struct evspec_bpf_filter **loaded,
			   struct evspec_diag **diag);
/* Events that the filter is attached to stay filtered until they are closed. */
void evspec_bpf_filter_free(struct evspec_bpf_filter *loaded);

/* Turns on the sample fields that the filter compares, so read the layout of samples from `attr`
 * afterwards. PERF_SAMPLE_WEIGHT_STRUCT replaces PERF_SAMPLE_WEIGHT where the filter needs it. */
void evspec_bpf_filter_configure(const struct evspec_bpf_filter *loaded,
				 struct perf_event_attr *attr);

/* Filters the event behind `fd`, which was opened with `attr`, and the children that inherit it
 * from now on. One filter may serve any number of events, but an event takes one program, for
 * good. An event that does not sample, lacks a field that the program reads, or cannot run such a
 * program (a tracepoint, a probe, bpf-output) is refused. */
int evspec_bpf_filter_attach(const struct evspec_bpf_filter *loaded, int fd,
			     const struct perf_event_attr *attr, struct evspec_diag **diag);

/* The samples kept and dropped so far, over all the filter's events. */
int evspec_bpf_filter_counts(const struct evspec_bpf_filter *loaded, uint64_t *kept,
			     uint64_t *dropped);

/* The calls below need no privilege, and load nothing. */

/* The number that a comparison stands for on this machine: its `value`, or the id of the user,
 * group or cgroup that it names. */
int evspec_bpf_filter_value(const struct evspec_filter_comparison *comparison, uint64_t *value,
			    struct evspec_diag **diag);
/* The PERF_SAMPLE_* bit that evspec_bpf_filter_configure() turns on for a term, or 0. */
uint64_t evspec_bpf_filter_sample_type(enum evspec_filter_term term);

EVSPEC_END_DECLS

#endif
