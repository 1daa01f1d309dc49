/* open.h: from a list of events to file descriptors and counts.
 * The rules of <evspec/base.h> apply. One thread at a time may use a set of counters. */
#ifndef EVSPEC_OPEN_H
#define EVSPEC_OPEN_H

#include <evspec/resolve.h>

EVSPEC_BEGIN_DECLS

/* The opened events of one list, which must outlive them. */
struct evspec_counters;

#define EVSPEC_OPEN_SYSTEM_WIDE 0x01U /* every task, on `cpus` */
#define EVSPEC_OPEN_PER_CPU	0x02U /* a descriptor for each task and CPU, as rings need */
#define EVSPEC_OPEN_INHERIT	0x04U /* follow new threads and children, unless `no-inherit` */
#define EVSPEC_OPEN_ON_EXEC	0x08U /* start counting when the task calls exec */
#define EVSPEC_OPEN_PARTIAL	0x10U /* go on without refused events, as long as one opens */

/* Changes that the caller allows when the kernel refuses an event. Each one made leaves a note. */
#define EVSPEC_FALLBACK_PRECISION 0x01U /* lower precision for :P */
#define EVSPEC_FALLBACK_USER_ONLY 0x02U /* user space only, where the spec names no level */
#define EVSPEC_FALLBACK_WEAK	  0x04U /* open the members of a :W group one by one */
#define EVSPEC_FALLBACK_GUEST	  0x08U /* exclude_guest, for PMUs that insist on it */

struct evspec_open_opts {
	size_t size;
	uint64_t flags;	    /* EVSPEC_OPEN_* */
	uint64_t fallbacks; /* EVSPEC_FALLBACK_* */
	const int *tasks;   /* thread ids; none: the calling thread */
	size_t task_count;
	const struct evspec_cpus *cpus; /* NULL: any CPU, or each online one */
	/* For each event, the path of the cgroup folder to confine it to, or NULL. */
	const char *const *cgroups;
	/* Called once for each event, before it is opened, to finish its attr. `attr` points at
	 * 256 bytes or more, zero where unset. A result other than 0 ends the open with it. */
	int (*configure)(size_t event, struct perf_event_attr *attr, void *user);
	void *user;
};

/* Opens every event, stopped and close-on-exec, or none. */
int evspec_open(const struct evspec_list *list, const struct evspec_open_opts *opts,
		struct evspec_counters **counters, struct evspec_diag **diag);
void evspec_counters_close(struct evspec_counters *counters);

int evspec_counters_enable(struct evspec_counters *counters);
int evspec_counters_disable(struct evspec_counters *counters);

const struct evspec_list *evspec_counters_list(const struct evspec_counters *counters);
/* What the fallbacks changed; NULL past the last. */
const struct evspec_diag *evspec_counters_note(const struct evspec_counters *counters, size_t i);
/* Why an event was left out under EVSPEC_OPEN_PARTIAL, or NULL. */
const struct evspec_diag *evspec_counters_refusal(const struct evspec_counters *counters,
						  size_t event);
/* The attr that the kernel took, copied as by evspec_event_attr(). */
int evspec_counters_attr(const struct evspec_counters *counters, size_t event,
			 struct perf_event_attr *attr, size_t attr_size);

/* The library may add members at the end. */
struct evspec_descriptor {
	int fd;	  /* lent: do not close it */
	int task; /* -1: every task; 0: the thread that opened it */
	int cpu;  /* -1: any CPU */
};

/* The descriptors of one event; NULL past the last. */
const struct evspec_descriptor *evspec_counters_descriptor(const struct evspec_counters *counters,
							   size_t event, size_t i);

struct evspec_count {
	double value; /* scaled for multiplexing and by the event's scale */
	uint64_t raw;
	uint64_t enabled_ns;
	uint64_t running_ns; /* 0: the event never ran, and `value` means nothing */
};

/* Reads the whole count that `event` is a part of, over all its parts, tasks and CPUs. */
int evspec_counters_read(struct evspec_counters *counters, size_t event,
			 struct evspec_count *count);

EVSPEC_END_DECLS

#endif
