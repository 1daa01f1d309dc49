/* test_faults.c: fail each allocation and each file operation in turn. The call must give an error
 * or the right result, leak nothing, and leave a context that works. */
#include "base/attr.h"
#include "support/demo_symbols.h"
#include "support/faults.h"
#include "support/machines.h"

#include <errno.h>
#include <evspec/pmu.h>
#include <evspec/syntax.h>
#include <evspec/tables.h>

struct job {
	const char *machine;
	/* Adds what it found to *digest. */
	int (*run)(struct evspec_ctx *ctx, const char *spec, uint64_t *digest,
		   struct evspec_diag **diag);
	const char *spec;
};

static void add_bytes(uint64_t *digest, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*digest = *digest * 31 + ((const unsigned char *)bytes)[i];
}

static int add_text(const char *text, void *digest)
{
	add_bytes(digest, text, text ? strlen(text) : 0);
	return 0;
}

static void add_probe(uint64_t *digest, const struct evspec_probe *probe)
{
	add_text(probe->name, digest);
	add_text(probe->path, digest);
	add_text(probe->remark, digest);
	for (size_t i = 0; i < probe->site_count; i++) {
		add_text(probe->sites[i]->symbol, digest);
		for (size_t j = 0; j < probe->field_count; j++) {
			add_text(probe->fields[j]->type, digest);
			add_text(probe->sites[i]->fetches[j], digest);
		}
	}
}

static void add_list(uint64_t *digest, const struct evspec_list *list)
{
	for (size_t i = 0; i < evspec_list_count(list); i++) {
		const struct evspec_event *event = evspec_list_get(list, i);
		double scale = evspec_event_scale(event);
		struct evs_attr attr;

		evspec_event_attr(event, (struct perf_event_attr *)&attr, sizeof(attr));
		add_bytes(digest, &attr, sizeof(attr));
		add_bytes(digest, &scale, sizeof(scale));
		add_text(evspec_event_name(event), digest);
		if (evspec_event_probe(event))
			add_probe(digest, evspec_event_probe(event));
		add_text(evspec_event_cpus(event) ? evspec_cpus_text(evspec_event_cpus(event)) : "",
			 digest);
	}
}

static int resolve(struct evspec_ctx *ctx, const char *spec, uint64_t *digest,
		   struct evspec_diag **diag)
{
	EVSPEC_OPTS(evspec_resolve_opts, opts,
		    .flags = EVSPEC_RESOLVE_OBJECTS | EVSPEC_RESOLVE_STEPS,
		    .symbols = &demo_provider, .pid = DEMO_PID);
	const struct evspec_expansion expansion = { 0, "sched:sched_switch", "program" };
	struct evspec_list *list = NULL, *expanded = NULL;
	int error = evspec_resolve(ctx, spec, &opts, &list, diag);

	if (!error && evspec_list_object(list, 0))
		error = evspec_list_expand(list, &expansion, 1, &expanded, diag);
	if (!error)
		add_list(digest, expanded ? expanded : list);
	evspec_list_free(expanded);
	evspec_list_free(list);
	return error;
}

static int keep_going(struct evspec_ctx *ctx, const char *spec, uint64_t *digest,
		      struct evspec_diag **diag)
{
	EVSPEC_OPTS(evspec_resolve_opts, opts, .flags = EVSPEC_RESOLVE_KEEP_GOING);
	struct evspec_list *list;
	int error = evspec_resolve(ctx, spec, &opts, &list, diag);

	if (error)
		return error;
	add_list(digest, list);
	for (size_t i = 0; evspec_list_skipped(list, i); i++)
		error |= evspec_diag_code(evspec_list_skipped(list, i)) == EVSPEC_E_PATH_DENIED;
	evspec_list_free(list);
	return error;
}

static int encode_all(struct evspec_ctx *ctx, const char *spec, uint64_t *digest,
		      struct evspec_diag **diag)
{
	struct evs_attr attrs[4] = { 0 };
	size_t count = COUNT(attrs);
	int error = evspec_encode_all(ctx, spec, (void *)attrs, sizeof(*attrs), &count, diag);

	add_bytes(digest, attrs, sizeof(attrs));
	return error;
}

static int describe(struct evspec_ctx *ctx, const char *spec, uint64_t *digest,
		    struct evspec_diag **diag)
{
	struct evs_attr attr;
	struct perf_event_attr *opaque = (struct perf_event_attr *)&attr;
	char *text = NULL;
	int error = evspec_encode(ctx, spec, opaque, sizeof(attr), diag);

	error = error ? error : evspec_describe(ctx, opaque, sizeof(attr), &text, diag);
	add_text(text, digest);
	free(text);
	return error ? error
		     : evspec_describe_names(ctx, opaque, sizeof(attr), add_text, digest, diag);
}

/* A walk hands a denied file to its visitor, who here makes that an error. */
static int note_problem(const struct evspec_diag *problem, const char *name, void *digest)
{
	return problem && evspec_diag_code(problem) == EVSPEC_E_PATH_DENIED
		       ? 1
		       : add_text(name, digest);
}

static int add_pmu(const struct evspec_pmu_info *pmu, void *digest)
{
	return note_problem(pmu->problem, pmu->family, digest);
}

static int add_format(const struct evspec_format_info *format, void *digest)
{
	return note_problem(format->problem, format->bits, digest);
}

static int add_alias(const struct evspec_alias_info *alias, void *digest)
{
	return note_problem(alias->problem, alias->terms, digest);
}

static int add_file(const struct evspec_file_info *file, void *digest)
{
	add_bytes(digest, file->bytes, file->size);
	return note_problem(file->problem, file->path, digest);
}

static int add_tracepoint(const char *subsystem, const char *name, void *digest)
{
	return add_text(subsystem, digest) || add_text(name, digest);
}

static int walk(struct evspec_ctx *ctx, const char *pmu, uint64_t *digest,
		struct evspec_diag **diag)
{
	struct evspec_cpus *online = NULL;
	int result = evspec_pmu_walk(ctx, add_pmu, digest, diag);

	result = result ? result : evspec_format_walk(ctx, pmu, add_format, digest, diag);
	result = result ? result : evspec_alias_walk(ctx, pmu, add_alias, digest, diag);
	result = result ? result : evspec_snapshot_walk(ctx, add_file, digest, diag);
	result = result ? result : evspec_ctx_online_cpus(ctx, &online, diag);
	evspec_cpus_free(online);
	return result;
}

static int trace(struct evspec_ctx *ctx, const char *spec, uint64_t *digest,
		 struct evspec_diag **diag)
{
	struct evspec_list *list = NULL;
	char *name = NULL, *format = NULL;
	int error = evspec_resolve(ctx, spec, NULL, &list, diag);

	error = error ? error
		      : evspec_tracepoint_format(ctx, evspec_list_get(list, 0), &name, &format,
						 diag);
	error = error ? error : evspec_tracepoint_walk(ctx, add_tracepoint, digest, diag);
	add_text(name, digest);
	add_text(format, digest);
	free(name);
	free(format);
	evspec_list_free(list);
	return error;
}

static int build(struct evspec_ctx *ctx, const char *spec, uint64_t *digest,
		 struct evspec_diag **diag)
{
	EVSPEC_OPTS(evspec_vendor_event, event, .table = "t", .name = "a", .terms = "event=1");
	EVSPEC_OPTS(evspec_vendor_metric, metric, .table = "t", .name = "m", .formula = "a");
	struct evspec_tables_builder *builder = NULL;
	struct evspec_tree *tree = NULL;
	struct evspec_cpus *cpus = NULL;
	void *bytes = NULL;
	size_t size = 0;
	int error = evspec_tables_builder_new(&builder, diag);

	(void)ctx;
	error = error ? error : evspec_tables_add_event(builder, &event, diag);
	error = error ? error : evspec_tables_add_metric(builder, &metric, diag);
	error = error ? error : evspec_tables_add_cpu(builder, "x86", ".*", "t", diag);
	error = error ? error : evspec_tables_build(builder, &bytes, &size, diag);
	error = error ? error : evspec_parse(spec, &tree, diag);
	error = error ? error : evspec_cpus_parse("0-3,8", &cpus, diag);
	add_bytes(digest, bytes, size);
	free(bytes);
	evspec_cpus_free(cpus);
	evspec_tree_free(tree);
	evspec_tables_builder_free(builder);
	return error;
}

static enum evspec_metric_status give_count(const struct evspec_metric_input *input,
					    struct evspec_metric_count *count, void *digest)
{
	add_text(input->spec, digest);
	count->value = 2;
	return input->event == EVSPEC_NONE ? EVSPEC_METRIC_NO_COUNT : EVSPEC_METRIC_OK;
}

static int add_metric(const struct evspec_metric_info *metric, void *digest)
{
	return add_text(metric->name, digest);
}

static int add_values(struct evspec_metrics *metrics, uint64_t *digest)
{
	const struct evspec_metric *metric;
	int result = 0;

	for (size_t i = 0; !result && (metric = evspec_metrics_get(metrics, i)); i++) {
		evspec_metrics_compute(metrics, i, give_count, digest);
		add_text(metric->reason, digest);
		result = note_problem(metric->problem, metric->name, digest);
	}
	return result;
}

static int plan_metrics(struct evspec_ctx *ctx, const char *names, uint64_t *digest,
			struct evspec_diag **diag)
{
	const char *specs[8] = { "cs/name=own/,cycles" };
	const char *formula = "x=own * IPC / #num_cpus + has_event(msr@tsc@) + cpu@event\\=1@";
	EVSPEC_OPTS(evspec_metric_opts, opts, .formulas = &formula, .formula_count = 1);
	struct evspec_list *own = NULL, *list = NULL;
	struct evspec_metrics *metrics = NULL;
	size_t count = 1;
	int result = evspec_resolve(ctx, specs[0], NULL, &own, diag);

	opts.events = own;
	result = result ? result : evspec_metrics_plan(ctx, names, &opts, &metrics, diag);
	while (!result && (specs[count] = evspec_metrics_spec(metrics, count - 1)))
		count++;
	result = result ? result : evspec_resolve_all(ctx, specs, count, NULL, &list, diag);
	result = result ? result : evspec_metrics_bind(metrics, list, diag);
	result = result ? result : add_values(metrics, digest);
	evspec_metrics_free(metrics);
	evspec_list_free(list);
	evspec_list_free(own);
	return result;
}

static int describe_metrics(struct evspec_ctx *ctx, const char *formula, uint64_t *digest,
			    struct evspec_diag **diag)
{
	const char *path = NULL, *arch;
	char id[EVSPEC_CPU_ID_BYTES] = "";
	double cpus = 0;
	int error = evspec_formula_check(formula, diag);

	error = error ? error : evspec_metric_walk(ctx, add_metric, digest, diag);
	error = error ? error : evspec_metric_literal(ctx, "num_cpus", NULL, &cpus, diag);
	error = error ? error : evspec_ctx_cpu_id(ctx, NULL, &arch, id, diag);
	error = error ? error : evspec_ctx_tables(ctx, &path, diag);
	add_bytes(digest, &cpus, sizeof(cpus));
	add_text(id, digest);
	add_text(path, digest);
	return error;
}

/* On the running machine. A refused event is a result, so only the names go into the digest. */
static int start_metrics(struct evspec_ctx *ctx, const char *names, uint64_t *digest,
			 struct evspec_diag **diag)
{
	struct evspec_metrics *metrics = NULL;
	int error = evspec_metrics_start(names, NULL, NULL, &metrics, diag);

	(void)ctx;
	if (!error) {
		evspec_metrics_read(metrics, NULL);
		add_text(evspec_metrics_get(metrics, 0)->name, digest);
	}
	evspec_metrics_free(metrics);
	return error;
}

static int add_first_symbol(const struct evspec_kernel_symbol *symbol, void *digest)
{
	add_text(symbol->name, digest);
	return 1;
}

/* These calls take no context, and make no diagnostic. */
static int ask_system(struct evspec_ctx *ctx, const char *setting, uint64_t *digest,
		      struct evspec_diag **diag)
{
	struct evspec_cpus *cpus = NULL;
	long value = 0;
	int node = 0, error = evspec_sysctl(setting, &value);

	(void)ctx;
	if (!error)
		error = evspec_topology_cpus(0, EVSPEC_TOPOLOGY_SOCKET, &cpus);
	if (!error)
		error = evspec_topology_id(0, EVSPEC_TOPOLOGY_NODE, &node);
	if (!error)
		error = evspec_kallsyms_walk(-1, add_first_symbol, digest);
	add_bytes(digest, &value, sizeof(value));
	add_bytes(digest, &node, sizeof(node));
	/* test_system.c checks the CPUs: sysfs gives nothing of this list to a read of one byte. */
	evspec_cpus_free(cpus);
	if (error >= 0)
		return 0;
	evspec_diag_new(diag, EVSPEC_E_UNREADABLE, NULL, (struct evspec_span){ 0 }, "no answer");
	return error;
}

static const struct job jobs[] = {
	{ "icelake-server", resolve,
	  "g{cpu/event=0x2e,umask=1,name=x/u,topdown-retiring},L2,intel_pt//" },
	{ "icelake-server", resolve, "upi/unc_demo.link/,power/energy-pkg,cpu=0/,mem:1:x,12:4" },
	{ "icelake-server", resolve,
	  "irq:tasklet*,p.c/maps:m.value[1...2]=3,map:o.event=cs,nr=1/,cs" },
	{ "icelake-server", resolve, "cpu/umaks=1/" },
	{ "icelake-server", resolve, "sched:sched_swich" },
	{ "icelake-server", resolve, "cycles/call-graph=dwraf/" },
	{ "big-little", resolve,
	  "{cycles,cs},demo_own,demo_ddr.cycles,cpu/event=1,cpu=armv8_cortex_a53/" },
	{ "big-little", resolve, "demo_refil:u" },
	{ "s390-z16", resolve, "cpum_cf/demo_writes/" },
	{ "newest", resolve,
	  "kprobe:vfs_*(count),kprobe:memcpy,mem:jiffies,mem:./srv:level,usdt:srv:*:*" },
	{ "newest", resolve,
	  "uretprobe:srv:app::handle/no-throw/"
	  ",uprobe:srv:0x1100(req->next->path:string),uprobe:srv:p*,kprobe:up($arg1)" },
	{ "newest", resolve,
	  "software/cs/,{branches,cycles/period=8,ratio-to-prev=2/},kprobe:vfs_raed" },
	{ "big-little", keep_going, "cs:z,{cycles,software/none/}" },
	{ "big-little", encode_all, "cycles:u,cs" },
	{ "big-little", encode_all, "cycles/call-graph=fp/" },
	{ "big-little", describe, "armv8_cortex_a72/event=0x60,period=9/u" },
	{ "big-little", walk, "armv8_cortex_a72" },
	{ "icelake-server", trace, "tracepoint/config=384/" },
	/* One digit: the kernel gives a sysctl's number only to the first read, however short. */
	{ "riscv", ask_system, "kernel/randomize_va_space" },
	{ "icelake-server", plan_metrics, "demo_sum:u,demo_absent,demo_cycle" },
	{ "icelake-server", plan_metrics, "demo_shore" },
	{ "alderlake", plan_metrics, "demo_each" },
	{ "big-little", describe_metrics, "min(a, #smt_on)" },
	{ "riscv", start_metrics, "IPC,CPUs_utilized" },
	{ "riscv", build, "{a/b[1]=c/}" },
};

struct outcome {
	int result;
	uint64_t digest;
};

static struct outcome attempt(const struct job *job, struct evspec_ctx **ctx)
{
	struct evspec_diag *diag = NULL;
	struct outcome outcome = { *ctx ? 0 : try_machine(job->machine, ctx, &diag), 0 };
	char text[2048];

	if (!outcome.result)
		outcome.result = job->run(*ctx, job->spec, &outcome.digest, &diag);
	assert_int_equal(diag != NULL, outcome.result < 0);
	if (diag)
		evspec_diag_format(diag, 0, text, sizeof(text));
	evspec_diag_free(diag);
	return outcome;
}

/* Returns whether the job came as far as the fault. */
static bool try_fault(const struct job *job, struct outcome right, size_t allocation,
		      size_t operation, int error)
{
	struct evspec_ctx *ctx = NULL;
	int descriptors = count_descriptors();

	faults_reset();
	faults.failing_allocation = allocation;
	faults.failing_operation = operation;
	faults.error = error;

	struct outcome faulty = attempt(job, &ctx);
	bool reached = faults.allocations >= allocation && faults.file_operations >= operation;

	faults.failing_allocation = faults.failing_operation = 0;

	struct outcome after = attempt(job, &ctx);

	evspec_ctx_unref(ctx);
	if ((!faulty.result && (right.result || faulty.digest != right.digest)) ||
	    after.result != right.result || after.digest != right.digest || faults.live_blocks ||
	    count_descriptors() != descriptors)
		fail_msg("%s, with allocation %zu or operation %zu (errno %d) failing, gave %d and "
			 "then %d, and left %ld blocks",
			 job->spec, allocation, operation, error, faulty.result, after.result,
			 faults.live_blocks);
	return reached;
}

static struct outcome without_faults(const struct job *job, size_t longest_read)
{
	struct evspec_ctx *ctx = NULL;

	faults_reset();
	faults.longest_read = longest_read;

	struct outcome outcome = attempt(job, &ctx);

	evspec_ctx_unref(ctx);
	return outcome;
}

static void each_allocation_may_fail(void **state)
{
	(void)state;
	for (const struct job *job = jobs; job < jobs + COUNT(jobs); job++) {
		struct outcome right = without_faults(job, 0);
		size_t n = 1;

		while (try_fault(job, right, n, 0, 0))
			n++;
		assert_true(n > 3);
	}
}

static void each_file_operation_may_fail(void **state)
{
	static const int errors[] = { EMFILE, EACCES, EINTR };

	(void)state;
	for (const struct job *job = jobs; job < jobs + COUNT(jobs); job++) {
		struct outcome right = without_faults(job, 0);

		for (size_t i = 0; i < COUNT(errors); i++) {
			size_t n = 1;

			while (try_fault(job, right, 0, n, errors[i]))
				n++;
			if (n <= 3)
				fail_msg("%s made only %zu file operations", job->spec, n - 1);
		}
	}
}

static void short_reads_change_nothing(void **state)
{
	(void)state;
	for (const struct job *job = jobs; job < jobs + COUNT(jobs); job++) {
		struct outcome right = without_faults(job, 0), slow = without_faults(job, 1);

		assert_int_equal(slow.result, right.result);
		assert_int_equal(slow.digest, right.digest);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_allocation_may_fail),
		cmocka_unit_test(each_file_operation_may_fail),
		cmocka_unit_test(short_reads_change_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
