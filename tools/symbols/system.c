/* system.c: follow the records that say what runs and what is mapped. */
#include "symbols/system.h"

#include "common/memory.h"
#include "common/prefix.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/load.h"

#include <linux/perf_event.h>
#include <sys/sysmacros.h>

static struct file_identity identity_of(const struct evspec_record *map)
{
	if (map->build_id)
		return (struct file_identity){ .build_id = build_id_of_bytes(map->build_id,
									     map->build_id_size) };
	/* perf inject makes up the generation of its files. */
	return (struct file_identity){ .device = makedev(map->major, map->minor),
				       .inode = map->inode,
				       .generation =
					       jit_is_injected(map->name) ? 0 : map->generation };
}

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
						"[heap]", "[stack",    "[anon" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(path, prefixes[i]))
			return true;
	return !*path;
}

static enum dso_kind kind_of(const struct evspec_record *record)
{
	/* A memfd is how some JIT compilers map their code twice. */
	if (is_anonymous(record->name) ||
	    (starts_with(record->name, "/memfd:") && !record->build_id))
		return record->is_executable ? DSO_JIT : DSO_PLAIN;
	/* A 32-bit process has another vdso than a 64-bit one, under the same name. */
	if (!strcmp(record->name, VDSO_MAP_NAME))
		return (record->start > UINT32_MAX) == (sizeof(void *) > 4) ? DSO_VDSO : DSO_PLAIN;
	return *record->name == '/' ? DSO_FILE : DSO_PLAIN;
}

static bool is_of_program(const struct process *process, const struct mapping *mapping)
{
	return mapping && mapping->dso == process->program;
}

/* To get huge pages, a program moves its code into anonymous memory at the same address. Nothing
 * else can take its place, whereas a library may have been unloaded, which no record tells. */
static void map_anonymous_code(struct process *process, struct mapping code, bool is_huge)
{
	struct space *space = &process->space;

	for (uint64_t at = code.start; at < code.end;) {
		const struct mapping *old = space_from(space, at);

		if (!old || old->start >= code.end)
			break;
		at = old->end;
		if (is_of_program(process, old) || (is_huge && old->dso->kind == DSO_FILE)) {
			space_map(space,
				  (struct mapping){ code.start, old->start, code.place, code.dso });
			code.place = code.start = at;
		}
	}
	space_map(space, code);
}

/* If that happened before the recording, the code is a hole between two parts of the program. */
static void close_hole(const struct process *process, struct mapping *mapping)
{
	const struct mapping *hole = space_find(&process->space, mapping->start - 1);
	const struct mapping *before = hole && hole->dso->kind == DSO_JIT
					       ? space_find(&process->space, hole->start - 1)
					       : NULL;

	if (is_of_program(process, before) &&
	    before->start - before->place == mapping->start - mapping->place) {
		mapping->place -= mapping->start - hole->start;
		mapping->start = hole->start;
	}
}

struct dso *system_file_of(struct system *system, const struct evspec_record *map)
{
	struct file_identity identity = identity_of(map);

	if (kind_of(map) != DSO_FILE)
		return NULL;
	return dsos_get(&system->dsos, DSO_FILE, map->name, &identity);
}

void system_foresee(struct system *system, const struct evspec_record *map)
{
	enum dso_kind kind = kind_of(map);

	if (kind == DSO_JIT || kind == DSO_FILE)
		jit_foresee(&system->dsos, map->pid, kind == DSO_FILE ? map->name : NULL);
}

static void map_in_process(struct system *system, const struct evspec_record *record)
{
	struct process *process = tasks_thread(&system->tasks, record->pid, record->tid)->process;
	struct mapping mapping = { record->start, record->start + record->length,
				   .place = record->start };
	enum dso_kind kind = kind_of(record);
	struct file_identity identity = { 0 };

	if (kind == DSO_JIT) {
		mapping.dso = jit_dso(&system->dsos, record->pid);
		map_anonymous_code(process, mapping, starts_with(record->name, "/anon_hugepage"));
		return;
	}
	if (kind != DSO_PLAIN) {
		mapping.place = kind == DSO_VDSO ? 0 : record->offset;
		identity = identity_of(record);
	}
	mapping.dso = dsos_get(&system->dsos, kind, record->name, &identity);
	if (!mapping.dso->pid)
		mapping.dso->pid = record->pid;
	if (kind == DSO_FILE && record->is_executable) {
		jit_notice_file(&system->dsos, record->pid, record->name);
		process->program = process->program ?: mapping.dso;
	}
	if (is_of_program(process, &mapping))
		close_hole(process, &mapping);
	space_map(&process->space, mapping);
}

static void map_in_kernel(struct system *system, const struct evspec_record *record)
{
	struct mapping mapping = { record->start, record->start + record->length,
				   .place = record->start };
	struct file_identity identity = identity_of(record);

	if (starts_with(record->name, KERNEL_MAP_NAME)) {
		kernel_set(&system->dsos, record->name, &identity, record->start, record->length,
			   record->offset);
		return;
	}
	if (*record->name != '/' && *record->name != '[')
		return;

	/* A module's size includes its data, which may lie elsewhere, so it ends at the next. */
	const struct mapping *next = space_from(&system->kernel_space, mapping.start);

	if (next && next->start <= mapping.start)
		next = space_from(&system->kernel_space, next->end);
	if (next && next->start < mapping.end)
		mapping.end = next->start;
	mapping.dso = dsos_get(&system->dsos, DSO_MODULE, record->name, &identity);
	if (!mapping.dso->start)
		mapping.dso->start = record->start;
	if (mapping.dso->start == record->start)
		space_map(&system->kernel_space, mapping);
}

static void take_mmap(struct system *system, const struct evspec_record *record)
{
	uint16_t mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (mode == PERF_RECORD_MISC_KERNEL)
		map_in_kernel(system, record);
	else if (mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER)
		map_in_process(system, record);
}

/* Code that the kernel made as it ran, such as a BPF program. */
static void take_kernel_symbol(struct system *system, const struct evspec_record *record)
{
	const char *name = record->name;
	struct mapping mapping = { record->start, record->start + record->length, .place = 0 };

	if (!(record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)) {
		mapping.dso =
			dsos_get(&system->dsos, DSO_PLAIN, name, &(struct file_identity){ 0 });
		if (!mapping.dso->loaded && !mapping.dso->symtab.count)
			symtab_add(&mapping.dso->symtab,
				   (struct symbol){ .end = UINT32_MAX, .sized = true }, name,
				   strlen(name));
	}
	space_map(&system->kernel_space, mapping);
}

void system_update(struct system *system, const struct evspec_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_mmap(system, record);
		break;
	case PERF_RECORD_KSYMBOL:
		take_kernel_symbol(system, record);
		break;
	case PERF_RECORD_CGROUP:
		map_put(&system->cgroups, record->id, 0,
			(void *)name_of(system->dsos.names, record->name));
		break;
	case PERF_RECORD_COMM:
		tasks_rename(&system->tasks, record->pid, record->tid, record->name,
			     record->is_exec);
		if (record->is_exec)
			jit_begin_process(&system->dsos, record->pid);
		break;
	case PERF_RECORD_FORK:
		tasks_fork(&system->tasks, record->pid, record->tid, record->other_pid,
			   record->other_tid, !(record->misc & PERF_RECORD_MISC_FORK_EXEC));
		if (record->pid == record->tid && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
			jit_begin_process(&system->dsos, record->pid);
		break;
	case PERF_RECORD_EXIT:
		tasks_exit(&system->tasks, record->tid);
		break;
	default:
		break;
	}
}

bool system_may_be_kernel(const struct system *system, uint64_t address)
{
	const struct kernel *kernel = system->dsos.kernel;

	return address >> 63 || space_find(&system->kernel_space, address) ||
	       (kernel && kernel->start && address >= kernel->start && address < kernel->end);
}

void system_init(struct system *system, const struct origin *origin,
		 const struct symbol_settings *settings, struct map *names)
{
	*system = (struct system){ .dsos = { settings, origin, .names = names },
				   .tasks.names = names };
}

void system_release(struct system *system)
{
	stored_release(&system->stored);
	map_clear(&system->cgroups, NULL);
	tasks_release(&system->tasks);
	space_release(&system->kernel_space);
	kernel_free(system->dsos.kernel);
	jit_release(&system->dsos);
	dsos_release(&system->dsos, dso_unload);
}
