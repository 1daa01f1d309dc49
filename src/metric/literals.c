/* literals.c: what a formula may know of the machine and the run beforehand. Nothing is cached,
 * since CPUs come and go. Inside this file, -ENOENT means that the machine does not say. */
#include "metric/literals.h"

#include "base/diag.h"
#include "pmu/context.h"
#include "pmu/pmus.h"
#include "pmu/vendor.h"
#include "system/siblings.h"
#include "system/tsc.h"
#include "util/ascii.h"
#include "util/util.h"

#define MIDR_VARIANT_AND_REVISION UINT64_C(0x00f0000f)

static const char *const names[EVS_LITERAL_COUNT] = {
	[EVS_LITERAL_SMT_ON] = "#smt_on",
	[EVS_LITERAL_NUM_CPUS] = "#num_cpus",
	[EVS_LITERAL_NUM_CPUS_ONLINE] = "#num_cpus_online",
	[EVS_LITERAL_NUM_PACKAGES] = "#num_packages",
	[EVS_LITERAL_NUM_DIES] = "#num_dies",
	[EVS_LITERAL_NUM_CORES] = "#num_cores",
	[EVS_LITERAL_SYSTEM_TSC_FREQ] = "#system_tsc_freq",
	[EVS_LITERAL_SLOTS] = "#slots",
	[EVS_LITERAL_HAS_PMEM] = "#has_pmem",
	[EVS_LITERAL_CORE_WIDE] = "#core_wide",
	[EVS_LITERAL_TARGET_CPU] = "#target_cpu",
};

struct query {
	struct evs_reader in;
	struct evs_machine *machine;
	const char *core;
	const struct evspec_metric_opts *run;
};

const char *evs_literal_name(enum evs_literal literal)
{
	return names[literal];
}

int evs_literal_find(const char *name, enum evs_literal *literal, struct evspec_diag **diag)
{
	for (size_t i = 0; i < EVS_COUNT(names); i++) {
		if (!evs_casecmp(name + (*name == '#'), names[i] + 1)) {
			*literal = (enum evs_literal)i;
			return 0;
		}
	}

	int error = evspec_diag_new(diag, EVSPEC_E_UNKNOWN_VALUE, NULL, EVS_NO_SPAN,
				    "no literal named '%s'", name);

	for (size_t i = 0; i < EVS_COUNT(names); i++)
		evspec_diag_offer(diag, name, names[i]);
	return error;
}

static int read_number(const struct evs_reader *in, const char *path, uint64_t *value)
{
	const char *text;
	int error = path ? evs_read_text(in, &text, "%s", path) : evs_no_memory(in->diag);

	if (!error && evs_parse_number(text, value))
		return evs_bad_file(in, text, "a number", "%s", path);
	return error;
}

int evs_machine_number(struct evs_machine *machine, const char *path, uint64_t *value,
		       struct evspec_diag **diag)
{
	struct evs_arena scratch = { 0 };
	int error = read_number(&(struct evs_reader){ machine->root, &scratch, diag }, path, value);

	evs_arena_release(&scratch);
	return error;
}

/* Each core, die or package is counted at the first of its CPUs that is online. */
static int count_distinct(const struct evs_reader *in, enum evs_siblings level, uint64_t *count)
{
	const struct evspec_cpus *online, *siblings;
	int error = evs_read_online_cpus(in, &online);

	*count = 0;
	for (int cpu = -1; !error && (cpu = evspec_cpus_next(online, cpu)) >= 0;) {
		int first = -1;

		error = evs_read_siblings(in, cpu, level, &siblings);
		while (!error &&
		       !evspec_cpus_has(online, first = evspec_cpus_next(siblings, first)))
			continue;
		*count += first == cpu;
	}
	return error;
}

static int read_cpu_count(const struct evs_reader *in, bool online_only, uint64_t *count)
{
	const struct evspec_cpus *cpus;
	int error = evs_read_cpu_list(in, online_only ? "online" : "present", &cpus);

	if (error)
		return error;
	*count = online_only ? cpus->count : (uint64_t)cpus->ranges[cpus->range_count - 1].last + 1;
	return 0;
}

static int read_smt(const struct evs_reader *in, uint64_t *on)
{
	uint64_t cores, cpus;
	int error = read_number(in, EVS_SMT_PATH, on);

	if (error != -ENOENT)
		return error;
	error = count_distinct(in, EVS_SAME_CORE, &cores);
	error = error ? error : read_cpu_count(in, true, &cpus);
	*on = !error && cpus > cores;
	return error;
}

static int read_core_wide(const struct query *q, uint64_t *is_wide)
{
	const struct evspec_cpus *counted = q->run->cpus, *siblings;

	*is_wide = (q->run->flags & EVSPEC_METRIC_SYSTEM_WIDE) != 0;
	for (int cpu = -1; *is_wide && counted && (cpu = evspec_cpus_next(counted, cpu)) >= 0;) {
		int error = evs_read_siblings(&q->in, cpu, EVS_SAME_CORE, &siblings);

		if (error)
			return error;
		for (int other = -1; (other = evspec_cpus_next(siblings, other)) >= 0;)
			*is_wide &= evspec_cpus_has(counted, other);
	}
	return 0;
}

static int read_tsc(const struct query *q, uint64_t *hz)
{
	int error = evs_machine_need_identity(q->machine, q->in.diag);
	const char *id = error ? NULL : q->machine->identity.cpu_id;

	*hz = 0;
	return id && evs_after(id, "GenuineIntel") ? evs_read_tsc_hz(&q->in, hz) : error;
}

static int find_core(const struct query *q, struct evs_pmu **core)
{
	int error = evs_machine_need_cores(q->machine, q->in.diag);

	if (error || !q->machine->core_count)
		return error ? error : -ENOENT;
	*core = (q->core ? evs_pmu_named(q->machine, q->core) : NULL) ?: q->machine->cores[0];
	return evs_pmu_need_basics(*core, q->in.diag);
}

static int read_slots(const struct query *q, uint64_t *slots)
{
	struct evs_pmu *core;
	int error = find_core(q, &core);

	if (!error)
		error = read_number(
			&q->in,
			evs_arena_printf(q->in.arena, EVS_PMU_FOLDER "/%s/caps/slots", core->name),
			slots);
	return error || *slots ? error : -ENOENT;
}

/* A snapshot that has no topology is too old to say that the table was not there. */
static int read_has_pmem(const struct evs_reader *in, uint64_t *has_pmem)
{
	int error = evs_check_exists(in, EVS_NFIT_PATH);
	uint64_t packages;

	*has_pmem = !error;
	if (error != -ENOENT)
		return error;
	return *in->root ? count_distinct(in, EVS_SAME_PACKAGE, &packages) : 0;
}

static int read_literal(const struct query *q, enum evs_literal literal, uint64_t *value)
{
	switch (literal) {
	case EVS_LITERAL_SMT_ON:
		return read_smt(&q->in, value);
	case EVS_LITERAL_NUM_CPUS:
	case EVS_LITERAL_NUM_CPUS_ONLINE:
		return read_cpu_count(&q->in, literal == EVS_LITERAL_NUM_CPUS_ONLINE, value);
	case EVS_LITERAL_NUM_PACKAGES:
		return count_distinct(&q->in, EVS_SAME_PACKAGE, value);
	case EVS_LITERAL_NUM_DIES:
		return count_distinct(&q->in, EVS_SAME_DIE, value);
	case EVS_LITERAL_NUM_CORES:
		return count_distinct(&q->in, EVS_SAME_CORE, value);
	case EVS_LITERAL_SYSTEM_TSC_FREQ:
		return read_tsc(q, value);
	case EVS_LITERAL_SLOTS:
		return read_slots(q, value);
	case EVS_LITERAL_HAS_PMEM:
		return read_has_pmem(&q->in, value);
	case EVS_LITERAL_CORE_WIDE:
		return read_core_wide(q, value);
	case EVS_LITERAL_TARGET_CPU:
		*value = (q->run->flags & EVSPEC_METRIC_SYSTEM_WIDE) != 0;
		return 0;
	}
	return -ENOENT;
}

static int finish(const struct query *q, int error, const char *what)
{
	evs_arena_release(q->in.arena);
	if (error != -ENOENT)
		return error;
	return evspec_diag_new(q->in.diag, EVSPEC_E_UNSUPPORTED, NULL, EVS_NO_SPAN,
			       "this %s does not tell %s", *q->in.root ? "snapshot" : "machine",
			       what);
}

int evs_literal_read(struct evs_machine *machine, enum evs_literal literal, const char *core,
		     const struct evspec_metric_opts *run, double *value, struct evspec_diag **diag)
{
	struct evs_arena scratch = { 0 };
	struct query q = { { machine->root, &scratch, diag }, machine, core, run };
	uint64_t number = 0;
	int error = finish(&q, read_literal(&q, literal, &number), names[literal]);

	if (!error)
		*value = (double)number;
	return error;
}

static int compare_arm_cpu(const struct query *q, const char *id, bool *matches)
{
	const struct evspec_cpus *cpus = NULL;
	struct evs_pmu *core;
	uint64_t ours = 0, wanted;
	int error = find_core(q, &core);

	if (error)
		return error;
	cpus = core->cpus;
	error = -ENOENT;
	/* An offline CPU has no such file. */
	for (int cpu = -1; cpus && error == -ENOENT && (cpu = evspec_cpus_next(cpus, cpu)) >= 0;)
		error = read_number(&q->in, evs_arena_printf(q->in.arena, EVS_MIDR_PATH, cpu),
				    &ours);
	/* The variant lies above the revision, so the rest compares as one number. */
	*matches = !error && !evs_parse_number(id, &wanted) &&
		   !((ours ^ wanted) & ~MIDR_VARIANT_AND_REVISION) && ours >= wanted;
	return error;
}

int evs_cpu_is(struct evs_machine *machine, const char *core, const char *id, double *value,
	       struct evspec_diag **diag)
{
	struct evs_arena scratch = { 0 };
	struct query q = { { machine->root, &scratch, diag }, machine, core, NULL };
	const struct evs_identity *identity = &machine->identity;
	bool matches = false;
	int error = evs_machine_need_identity(machine, diag);

	if (error)
		return error;
	if (identity->arch == EVS_ARCH_ARM64)
		error = compare_arm_cpu(&q, id, &matches);
	else if (identity->cpu_id)
		matches = evs_cpu_id_matches(evs_arch_name(identity->arch), id, identity->cpu_id);
	else
		error = -ENOENT;
	*value = matches;
	return finish(&q, error, "which CPU it has");
}

int evspec_metric_literal(struct evspec_ctx *ctx, const char *name,
			  const struct evspec_metric_opts *opts, double *value,
			  struct evspec_diag **diag)
{
	struct evspec_metric_opts run;
	enum evs_literal literal = EVS_LITERAL_SMT_ON;

	if (!ctx || !name)
		return evspec_diag_new(diag, EVSPEC_E_BAD_ARGUMENT, NULL, EVS_NO_SPAN,
				       "the context or the name is NULL");

	int error = evs_opts_copy(&run, sizeof(run), opts, diag);

	error = error ? error : evs_literal_find(name, &literal, diag);
	return error ? error : evs_literal_read(&ctx->machine, literal, NULL, &run, value, diag);
}
