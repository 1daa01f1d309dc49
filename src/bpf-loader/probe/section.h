/* section.h: what a program's section name says about where the program goes. */
#ifndef EVS_PROBE_SECTION_H
#define EVS_PROBE_SECTION_H

#include <evspec/diag.h>

/* A program gets its context, an error and its arguments in BPF's five registers. */
#define EVS_MAX_ARGUMENTS 3

enum evs_section_kind {
	EVS_SECTION_TRACEPOINT,
	EVS_SECTION_KPROBE,
	EVS_SECTION_UPROBE,
	EVS_SECTION_USDT,
	EVS_SECTION_SAMPLER,   /* perf_event */
	EVS_SECTION_NO_TARGET, /* "kprobe" or "tp" alone: only a tail call reaches it */
	EVS_SECTION_OTHER,     /* for libbpf to judge */
};

/* A part of the section's name. */
struct evs_word {
	const char *text; /* NULL if there is none */
	struct evspec_span span;
};

struct evs_section {
	const char *file; /* the object's path, for messages */
	char *text;
	enum evs_section_kind kind;
	bool is_return;
	bool is_sleepable;
	bool has_tracepoint_prefix; /* "tp" or "tracepoint", with a target or without */
	bool is_syscall;	    /* ksyscall: the symbol lacks the architecture's prefix */
	bool is_perf_style;	/* the program takes an error and the arguments after its context */
	struct evs_word name;	/* before perf's "=" */
	struct evs_word target; /* a symbol, "subsystem:tracepoint" or "provider:marker" */
	struct evs_word path;	/* a uprobe's or a marker's file */
	uint64_t offset;
	struct evs_word arguments[EVS_MAX_ARGUMENTS];
	size_t argument_count;
};

/* Free the section after a failure too. */
int evs_section_parse(struct evs_section *section, const char *file, const char *text,
		      struct evspec_diag **diag);
void evs_section_free(struct evs_section *section);

/* An error that names the file, with the caret on `span` of the section's name. */
int evs_section_report(const struct evs_section *section, struct evspec_span span,
		       struct evspec_diag **diag, enum evspec_code code, const char *format, ...)
	EVSPEC_PRINTF(5, 6);
#define evs_section_fail(...) evs_bpf_failure(evs_section_report(__VA_ARGS__))

#endif
