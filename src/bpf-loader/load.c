/* load.c: give each program of an inspected object its gate and arguments, and load it. */
#include "loader.h"
#include "maps/values.h"
#include "util/io.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Each longer log costs another run of the verifier, so there are few steps. */
#define FIRST_LOG_BYTES (64 << 10)
#define LOG_GROWTH	16
#define MAX_LOG_BYTES	(256 << 20)

/* As the kernel's license_is_gpl_compatible(). */
static bool may_call_gpl_helpers(const struct evs_image *image)
{
	static const char *const licences[] = {
		"GPL",		"GPL v2",	"GPL and additional rights",
		"Dual BSD/GPL", "Dual MIT/GPL", "Dual MPL/GPL"
	};
	size_t section = evs_image_find(image, "license");

	for (size_t i = 0; section && i < EVS_COUNT(licences); i++)
		if (!strcmp(image->sections[section].data, licences[i]))
			return true;
	return false;
}

/* The gate calls a helper that only a GPL program may, so another is called by a program of ours.
 */
static bool needs_gate_stub(const struct evs_bpf_object *object, const struct evs_program *program)
{
	return program->role == EVS_ROLE_EVENT && !may_call_gpl_helpers(&object->image);
}

static int plan_prologue(struct evs_bpf_object *object, const struct evs_program *program,
			 struct evs_splice *splice, struct evspec_diag **diag)
{
	const struct evs_section *section = &program->section;
	bool is_event = program->role == EVS_ROLE_EVENT;

	if (!is_event && program->role != EVS_ROLE_SIDE_EFFECT)
		return 0;

	int error = object->gate ? 0 : evs_gate_new(&object->gate, diag);

	if (error)
		return error;
	splice->prologue = calloc(1, sizeof(*splice->prologue));
	if (!splice->prologue)
		return evs_bpf_no_memory(diag);
	if (!needs_gate_stub(object, program))
		evs_gate_emit(splice->prologue, object->gate, is_event);
	if (section->is_perf_style)
		evs_fetch_emit(splice->prologue, program->place.fetches, section->argument_count);
	return 0;
}

static enum evs_verdict_kind verdict_kind(const struct evs_section *section)
{
	if (section->kind != EVS_SECTION_TRACEPOINT)
		return EVS_VERDICT_CALLED;
	return evs_is_syscall_tracepoint(section->target.text) ? EVS_VERDICT_SYSCALL
							       : EVS_VERDICT_OTHER;
}

/* A program that a tail call reaches gives the verdict in its caller's stead. */
static int plan_epilogue(const struct evs_bpf_object *object, const struct evs_program *program,
			 struct evs_splice *splice, struct evspec_diag **diag)
{
	const struct evs_section *section = &program->section;
	bool is_relayed = section->kind == EVS_SECTION_TRACEPOINT || section->has_tracepoint_prefix;

	if (program->role != EVS_ROLE_EVENT && section->kind != EVS_SECTION_NO_TARGET)
		return 0;
	splice->epilogue = calloc(1, sizeof(*splice->epilogue));
	if (!splice->epilogue)
		return evs_bpf_no_memory(diag);
	evs_gate_emit_verdict(splice->epilogue, is_relayed ? object->gate : NULL,
			      verdict_kind(section));
	return 0;
}

static int rewrite(struct evspec_bpf *bpf, struct evs_bpf_object *object, struct evspec_diag **diag)
{
	const struct evs_probe_scope scope = {
		.ctx = bpf->ctx,
		.symbols = bpf->opts.symbols,
		.pid = bpf->opts.pid,
		.cannot_throw = object->spec->cannot_throw,
		.notes = &bpf->notes,
		.kernel = &bpf->kernel,
		.tracefs = &bpf->tracefs,
	};
	int error = 0;

	for (size_t i = 0; !error && i < object->program_count; i++)
		if (object->programs[i].role == EVS_ROLE_EVENT)
			error = evs_section_place(&scope, &object->programs[i].section,
						  &object->programs[i].place, diag);
	for (size_t i = 0; !error && i < object->program_count; i++)
		error = plan_prologue(object, &object->programs[i], &object->splices.programs[i],
				      diag);
	for (size_t i = 0; !error && i < object->program_count; i++)
		error = plan_epilogue(object, &object->programs[i], &object->splices.programs[i],
				      diag);
	if (!error)
		error = evs_legacy_maps_create(&object->legacy, object->spec->path, diag);
	if (error)
		return error;
	evs_legacy_maps_link(&object->legacy, &object->image);
	error = evs_splices_apply(&object->splices, &object->image, diag);
	for (size_t i = 0; i < object->program_count; i++)
		object->misses_an_exit |= object->splices.programs[i].misses_an_exit;
	return error;
}

static int add_gate_stub(const struct evs_bpf_object *object, struct evs_program *program)
{
	int slot = 0, fd = bpf_program__fd(program->handle);
	struct evs_code code = { 0 };

	program->stub_map = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "evspec_stub", sizeof(slot),
					   sizeof(fd), 1, NULL);
	if (program->stub_map < 0)
		return program->stub_map;
	evs_gate_emit(&code, object->gate, 1);
	evs_code_map(&code, R2, program->stub_map);
	evs_code_op_number(&code, BPF_MOV, R3, slot);
	evs_code_call(&code, BPF_FUNC_tail_call);
	evs_code_return(&code, 1);
	program->gate_stub =
		evs_code_submit(&code, bpf_program__type(program->handle), "evspec_gate");
	return program->gate_stub < 0 ? program->gate_stub
				      : bpf_map_update_elem(program->stub_map, &slot, &fd, BPF_ANY);
}

static int add_gate_stubs(struct evs_bpf_object *object, struct evspec_diag **diag)
{
	for (size_t i = 0; i < object->program_count; i++) {
		struct evs_program *program = &object->programs[i];
		int error = needs_gate_stub(object, program) ? add_gate_stub(object, program) : 0;

		if (error)
			return evs_bpf_fail_errno(
				diag, -error,
				"keep '%s', which has no GPL licence, to the recorded tasks",
				program->name);
	}
	return 0;
}

/* Newer libbpf loads a usdt program for a uprobe_multi link, and the kernel then refuses it on a
 * perf event. A change of type makes libbpf forget the section. */
static void load_as_plain_uprobe(const struct evs_program *program)
{
	bpf_program__set_type(program->handle, BPF_PROG_TYPE_UNSPEC);
	bpf_program__set_type(program->handle, BPF_PROG_TYPE_KPROBE);
	if (program->section.is_sleepable)
		bpf_program__set_flags(program->handle,
				       bpf_program__flags(program->handle) | BPF_F_SLEEPABLE);
}

/* libbpf tries to load an object only once, so each try opens it anew. */
static int reopen(struct evspec_bpf *bpf, struct evs_bpf_object *object,
		  const struct evs_verifier_log *log, struct evspec_diag **diag)
{
	int error = evs_bpf_object_open(bpf, object, log->text, log->size, diag);

	for (size_t i = 0; !error && i < object->program_count; i++) {
		const struct evs_program *program = &object->programs[i];

		if (program->section.is_perf_style)
			bpf_program__set_type(program->handle,
					      program->section.kind == EVS_SECTION_TRACEPOINT
						      ? BPF_PROG_TYPE_TRACEPOINT
						      : BPF_PROG_TYPE_KPROBE);
		else if (program->section.kind == EVS_SECTION_USDT)
			load_as_plain_uprobe(program);
	}
	return error ? error : evs_map_terms_set_variables(&object->maps, diag);
}

/* If it cannot, the log stays as it is. */
static bool grow_log(struct evs_verifier_log *log)
{
	size_t size = log->size ? log->size * LOG_GROWTH : FIRST_LOG_BYTES;
	char *text = size <= MAX_LOG_BYTES ? calloc(size, 1) : NULL;

	if (text) {
		free(log->text);
		*log = (struct evs_verifier_log){ text, size };
	}
	return text != NULL;
}

static int submit(struct evspec_bpf *bpf, struct evs_bpf_object *object, struct evspec_diag **diag)
{
	struct evs_verifier_log log = { 0 };
	int error, cause;

	if (!grow_log(&log))
		return evs_bpf_no_memory(diag);
	do {
		evs_libbpf_enter(&bpf->log);
		error = reopen(bpf, object, &log, diag);
		cause = error ? 0 : -bpf_object__load(object->handle);
		evs_libbpf_leave();
	} while (cause == ENOSPC && *log.text && grow_log(&log));
	if (cause)
		error = evs_explain_refusal(bpf, object, cause, &log, diag);
	free(log.text);
	return error;
}

int evs_bpf_object_load(struct evspec_bpf *bpf, struct evs_bpf_object *object,
			struct evspec_diag **diag)
{
	uint32_t marker_specs = 0;

	evs_libbpf_enter(&bpf->log);

	int error = rewrite(bpf, object, diag);

	evs_libbpf_leave();
	if (!error)
		error = submit(bpf, object, diag);
	evs_libbpf_enter(&bpf->log);
	if (!error)
		error = add_gate_stubs(object, diag);
	for (size_t i = 0; !error && i < object->program_count; i++)
		error = evs_place_fill_specs(&object->programs[i].section,
					     &object->programs[i].place, object->handle,
					     &marker_specs, diag);
	if (!error)
		error = evs_maps_list(&object->maps, &object->legacy, diag);
	evs_libbpf_leave();
	evs_splices_free(&object->splices);
	evs_image_free(&object->image);
	return error ? error : evs_map_terms_set_values(&object->maps, diag);
}

void evs_bpf_object_free(struct evs_bpf_object *object)
{
	evs_gate_free(object->gate);
	for (size_t i = 0; i < object->program_count; i++) {
		struct evs_program *program = &object->programs[i];

		bpf_link__destroy(program->link);
		evs_close(&program->anchor);
		evs_close(&program->gate_stub);
		evs_close(&program->stub_map);
		evs_section_free(&program->section);
		evs_place_free(&program->place);
		free(program->name);
	}
	free(object->programs);
	free(object->maps.items);
	bpf_object__close(object->handle);
	evs_legacy_maps_free(&object->legacy);
	evs_splices_free(&object->splices);
	evs_image_free(&object->image);
}
