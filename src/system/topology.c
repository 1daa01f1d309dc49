/* topology.c: a machine's CPUs, as they are now. */
#include "system/topology.h"

#include "util/ascii.h"

#include <evspec/system.h>

#include <errno.h>

int evs_read_cpu_list(const struct evs_reader *in, const char *name,
		      const struct evspec_cpus **cpus)
{
	const struct evspec_cpus *read;
	int error = evs_read_cpus(in, &read, EVS_CPU_FOLDER "/%s", name);

	if (error)
		return error;
	/* Every machine has a CPU, so this is a snapshot's file that has lost its text. */
	if (!evspec_cpus_count(read))
		return -ENOENT;
	*cpus = read;
	return 0;
}

int evs_read_pmu_cpus(const struct evs_reader *in, const char *name,
		      const struct evspec_cpus **cpus, bool *is_mask)
{
	*cpus = NULL;

	int error = evs_read_cpus(in, cpus, EVS_PMU_FOLDER "/%s/cpus", name);

	*is_mask = error == -ENOENT &&
		   !(error = evs_read_cpus(in, cpus, EVS_PMU_FOLDER "/%s/cpumask", name));
	return error == -ENOENT ? 0 : error;
}

/* In each CPU's `topology` folder. */
static const struct {
	const char *id, *cpus;
} files[] = {
	[EVSPEC_TOPOLOGY_SOCKET] = { "physical_package_id", "core_siblings_list" },
	[EVSPEC_TOPOLOGY_DIE] = { "die_id", "die_cpus_list" },
	[EVSPEC_TOPOLOGY_CORE] = { "core_id", "thread_siblings_list" },
};

/* The CPU's folder has a link that is named for its node. */
static int read_node(int cpu, long *node)
{
	struct evs_arena arena = { 0 };
	struct evs_names entries;
	int error = evs_list_folder(&(struct evs_reader){ "", &arena, NULL }, &entries,
				    EVS_CPU_FOLDER "/cpu%d", cpu);
	bool found = false;

	for (size_t i = 0; !error && !found && i < entries.count; i++) {
		const char *digits = evs_after(entries.names[i], "node");
		uint64_t number;

		found = digits && !evs_parse_digits(digits, 10, &number);
		if (found)
			*node = (long)number;
	}
	evs_arena_release(&arena);
	return error || found ? error : -ENOENT;
}

int evspec_topology_id(int cpu, enum evspec_topology level, int *id)
{
	long value = 0;
	int error = -EINVAL;

	if (level == EVSPEC_TOPOLOGY_NODE)
		error = read_node(cpu, &value);
	else if ((unsigned int)level < EVSPEC_TOPOLOGY_NODE)
		error = evs_read_number(&value, EVS_CPU_FOLDER "/cpu%d/topology/%s", cpu,
					files[level].id);
	if (!error)
		*id = (int)value;
	return error;
}

int evspec_topology_cpus(int cpu, enum evspec_topology level, struct evspec_cpus **cpus)
{
	struct evs_arena arena = { 0 };
	struct evs_reader in = { "", &arena, NULL };
	const char *text = "";
	long node = 0;
	int error = -EINVAL;

	if (level == EVSPEC_TOPOLOGY_NODE && !(error = read_node(cpu, &node)))
		error = evs_read_text(&in, &text, EVS_CPU_FOLDER "/cpu%d/node%ld/cpulist", cpu,
				      node);
	else if ((unsigned int)level < EVSPEC_TOPOLOGY_NODE)
		error = evs_read_text(&in, &text, EVS_CPU_FOLDER "/cpu%d/topology/%s", cpu,
				      files[level].cpus);
	if (!error)
		error = evspec_cpus_parse(text, cpus, NULL);
	evs_arena_release(&arena);
	return error;
}
