/* probes.c: find the tracepoint of a program or make its probe, and resolve its arguments. */
#include "arguments.h"
#include "loader.h"
#include "symbols.h"

#include <errno.h>
#include <evspec/tracing.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int resolve_arguments(struct evspec_bpf *bpf, struct evs_program *program,
			     const char *format, struct evspec_diag **diag)
{
	const struct evs_argument_source source = { &program->section, evs_arch_native(),
						    &bpf->kernel, format };
	int error = 0;

	for (size_t i = 0; !error && i < program->section.argument_count; i++)
		error = evs_argument_resolve(&source, i, &program->fetches[i], diag);
	return error;
}

/* Points at the section, where libevspec points at a name that the user never typed. */
static int retell(const struct evs_section *section, struct evspec_diag *cause,
		  struct evspec_diag **diag)
{
	struct evspec_span part = evspec_diag_span(cause);
	size_t start = section->target.span.start;
	int error = evs_section_fail(
		section, (struct evspec_span){ start + part.start, start + part.end }, diag,
		evspec_diag_code(cause), "%s", evspec_diag_message(cause));
	const char *near;
	char typed[NAME_MAX];

	snprintf(typed, sizeof(typed), "%.*s", (int)(part.end - part.start),
		 section->target.text + part.start);
	for (size_t i = 0; (near = evspec_diag_suggestion(cause, i)); i++)
		evspec_diag_offer(diag, typed, near);
	if (evspec_diag_hint(cause))
		evspec_diag_set_hint(diag, "%s", evspec_diag_hint(cause));
	evspec_diag_free(cause);
	return error;
}

static int find_tracepoint(struct evspec_bpf *bpf, struct evs_program *program,
			   struct evspec_diag **diag)
{
	const struct evs_section *section = &program->section;
	struct evspec_diag *cause;
	struct evspec_list *list;
	char *format = NULL;
	int error = 0;

	if (evspec_resolve(bpf->ctx, section->target.text, NULL, &list, &cause))
		return retell(section, cause, diag);

	const struct evspec_event *event = evspec_list_get(list, 0);

	if (!evspec_event_tracepoint(event))
		error = evs_section_fail(section, section->target.span, diag,
					 EVSPEC_E_UNKNOWN_TRACEPOINT, "'%s' is no tracepoint",
					 section->target.text);
	else if (section->argument_count)
		error = evspec_tracepoint_format(bpf->ctx, event, NULL, &format, diag);
	if (!error)
		error = resolve_arguments(bpf, program, format, diag);
	free(format);
	evspec_list_free(list);
	return error;
}

static int need_probes(struct evspec_bpf *bpf, const struct evs_section *section,
		       enum evs_probe_kind kind, struct evspec_diag **diag)
{
	int error = evs_lease_take(&bpf->lease, bpf->ctx, diag);

	if (error || evs_lease_can_probe(&bpf->lease, kind))
		return error;
	error = evs_section_fail(section, section->target.span, diag, EVSPEC_E_UNSUPPORTED,
				 "this kernel has no %s",
				 kind == EVS_KPROBE ? "kprobes" : "uprobes");
	evspec_diag_set_hint(diag,
			     "use a tracepoint, or a kernel that was built with CONFIG_%s_EVENTS",
			     kind == EVS_KPROBE ? "KPROBE" : "UPROBE");
	return error;
}

static const char *kprobe_refusal(int error, bool has_offset)
{
	switch (error) {
	case EILSEQ:
		return "no instruction starts at this offset";
	case EADDRNOTAVAIL:
		return "the kernel has several functions of this name";
	case EINVAL:
	case ERANGE:
		return has_offset ? "the kernel allows no probe at this offset"
				  : "the kernel allows no probe in this function";
	default:
		return NULL;
	}
}

/* Some kernels give EINVAL for an unknown function, as for one that may not be probed. */
static bool kernel_lacks_symbol(const char *prefix, const char *name)
{
	char pattern[PATH_MAX], *symbols;
	int length = snprintf(pattern, sizeof(pattern), " %s%s", prefix, name);

	if (length >= (int)sizeof(pattern) ||
	    evs_bpf_read_file(AT_FDCWD, "/proc/kallsyms", &symbols))
		return false;

	const char *found = symbols;

	while ((found = strstr(found, pattern)) && !strchr("\t\n", found[length]))
		found++;

	bool is_missing = !found;

	free(symbols);
	return is_missing;
}

static int make_kprobe(struct evspec_bpf *bpf, struct evs_program *program,
		       struct evspec_diag **diag)
{
	const struct evs_section *section = &program->section;
	const char *prefix = section->is_syscall ? evs_arch_native()->syscall_prefix : "";
	char place[PATH_MAX];
	int error = resolve_arguments(bpf, program, NULL, diag);

	if (!error)
		error = need_probes(bpf, section, EVS_KPROBE, diag);
	if (error)
		return error;
	snprintf(place, sizeof(place), "%s%s+%" PRIu64, prefix, section->target.text,
		 section->offset);
	error = -evs_lease_add_probe(&bpf->lease, EVS_KPROBE, section->is_return, place,
				     program->probe);
	if (error == ENOENT ||
	    (error == EINVAL && kernel_lacks_symbol(prefix, section->target.text)))
		return evs_unknown_function(section, prefix, &bpf->kernel, diag);

	const char *reason = kprobe_refusal(error, section->offset);

	if (reason)
		return evs_section_fail(section, section->target.span, diag,
					EVSPEC_E_KERNEL_REFUSED, "cannot probe %s: %s", place,
					reason);
	return error ? evs_bpf_fail_errno(diag, error, "make a kprobe at %s", place) : 0;
}

static bool search_probed_file(const char *name, char *const *environment, char *path)
{
	const char *triplet = evs_arch_native()->triplet, *suffix = strstr(name, ".so");
	char folders[256];

	if (!suffix || (suffix[strlen(".so")] && suffix[strlen(".so")] != '.'))
		return evs_bpf_search_program(name, environment, path);
	snprintf(folders, sizeof(folders), "/usr/lib/%s:/lib/%s:/usr/lib64:/usr/lib:/usr/local/lib",
		 triplet, triplet);
	return evs_bpf_search(name, environment, "LD_LIBRARY_PATH", folders, path);
}

static int open_probed_file(const struct evspec_bpf *bpf, const struct evs_section *section,
			    int *fd, struct evspec_diag **diag)
{
	char path[PATH_MAX];

	if (!search_probed_file(section->path.text, bpf->opts.environment, path)) {
		int error = evs_section_fail(section, section->path.span, diag, EVSPEC_E_UNREADABLE,
					     "cannot find the program or library '%s'",
					     section->path.text);

		evspec_diag_set_hint(diag,
				     "give a path, with ./ for this folder, or a library's whole "
				     "name, such as libc.so.6");
		return error;
	}
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (*fd < 0)
		return evs_section_fail(section, section->path.span, diag, EVSPEC_E_UNREADABLE,
					"cannot open %s: %s", path, evs_bpf_errno_text(errno));
	return 0;
}

static int make_uprobe(struct evspec_bpf *bpf, struct evs_program *program,
		       struct evspec_diag **diag)
{
	const struct evs_section *section = &program->section;
	int fd = -1, error = resolve_arguments(bpf, program, NULL, diag);
	uint64_t offset = 0;
	char place[64];

	if (!error)
		error = open_probed_file(bpf, section, &fd, diag);
	if (!error)
		error = evs_symbol_locate(section, fd, &offset, diag);
	if (!error)
		error = need_probes(bpf, section, EVS_UPROBE, diag);
	if (!error) {
		/* By descriptor, since the kernel would split a path at its spaces. */
		snprintf(place, sizeof(place), "/proc/thread-self/fd/%d:%#" PRIx64, fd, offset);
		error = evs_lease_add_probe(&bpf->lease, EVS_UPROBE, section->is_return, place,
					    program->probe);
		if (error)
			error = evs_bpf_fail_errno(diag, -error, "make a uprobe at %s in %s",
						   section->target.text, section->path.text);
	}
	evs_bpf_close(&fd);
	return error;
}

/* perf's sections name their event. For libbpf's, "uretprobe/libc.so.6:free" is "uretprobe:free".
 */
static char *name_event(const struct evs_section *section)
{
	char offset[32] = "", *name;

	if (section->kind == EVS_SECTION_TRACEPOINT)
		return strdup(section->target.text);
	if (section->is_perf_style)
		return strdup(section->name.text);
	if (section->offset)
		snprintf(offset, sizeof(offset), "+%" PRIu64, section->offset);
	return asprintf(&name, "%.*s:%s%s", (int)strcspn(section->text, "./"), section->text,
			section->target.text, offset) < 0
		       ? NULL
		       : name;
}

int evs_program_place(struct evspec_bpf *bpf, struct evs_program *program,
		      struct evspec_diag **diag)
{
	program->event_name = name_event(&program->section);
	if (!program->event_name)
		return evs_bpf_no_memory(diag);
	if (program->section.kind == EVS_SECTION_TRACEPOINT)
		return find_tracepoint(bpf, program, diag);
	return program->section.kind == EVS_SECTION_KPROBE ? make_kprobe(bpf, program, diag)
							   : make_uprobe(bpf, program, diag);
}
