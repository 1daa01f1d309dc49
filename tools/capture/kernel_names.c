/* kernel_names.c: name kernel addresses while recording.
 *
 * Reading kallsyms takes longer than a short recording. So the kernel's own symbols, which last for
 * a boot, are kept in a file, and it is read again only for an address outside them. */
#include "capture/kernel_names.h"

#include "capture/kernel.h"
#include "common/cache.h"
#include "common/clock.h"
#include "common/memory.h"
#include "symbols/saved_kallsyms.h"
#include "symbols/sources.h"

#include <linux/bpf.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel allows a program no more. */
#define BPF_FUNCTIONS_MAX 256
/* Of code whose size nothing tells, such as a trampoline, which is at most a page. */
#define UNSIZED_MAX 4096
/* Between two readings of kallsyms, we wait this many times as long as one takes. */
#define REST_FACTOR 4

struct kernel_names {
	const char *cache;
	bool has_started, is_hidden, is_current;
	uint64_t next_read_ns;
	struct symtab core;
	struct map modules, module_names;
	struct map bpf_ends; /* by the start of a function, to a uint64_t */
	struct kernel_layout layout;
};

static void measure_bpf_program(struct kernel_names *names, int fd)
{
	uint64_t starts[BPF_FUNCTIONS_MAX] = { 0 };
	uint32_t sizes[BPF_FUNCTIONS_MAX] = { 0 };
	struct bpf_prog_info info = { .nr_jited_ksyms = BPF_FUNCTIONS_MAX,
				      .nr_jited_func_lens = BPF_FUNCTIONS_MAX,
				      .jited_ksyms = (uintptr_t)starts,
				      .jited_func_lens = (uintptr_t)sizes };
	union bpf_attr attr = { .info = { fd, sizeof(info), (uintptr_t)&info } };

	if (syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &attr, sizeof(attr.info)))
		return;
	for (size_t i = 0; i < BPF_FUNCTIONS_MAX && starts[i]; i++) {
		uint64_t *end = map_get(&names->bpf_ends, starts[i], 0) ?: xcalloc(1, sizeof(*end));

		*end = starts[i] + sizes[i];
		map_put(&names->bpf_ends, starts[i], 0, end);
	}
}

/* kallsyms has no sizes, and code that it does not list may follow a program. */
static void measure_bpf_programs(struct kernel_names *names)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	while (!syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &attr, sizeof(attr))) {
		attr.start_id = attr.next_id;
		attr.next_id = 0;

		int fd = (int)syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &attr, sizeof(attr));

		if (fd >= 0) {
			measure_bpf_program(names, fd);
			close(fd);
		}
	}
}

static void free_table(void *symtab)
{
	symtab_release(symtab);
	free(symtab);
}

static void forget_modules(struct kernel_names *names)
{
	map_clear(&names->modules, free_table);
	map_clear(&names->bpf_ends, free);
	kernel_layout_clear(&names->layout);
}

static void read_kallsyms(struct kernel_names *names)
{
	uint64_t began = monotonic_ns();
	struct symtab core = { 0 };

	forget_modules(names);
	kernel_layout_read(&names->layout);
	names->is_hidden = !names->layout.start ||
			   !symtab_read_kallsyms(&core, "/proc/kallsyms", &names->modules,
						 &names->module_names);
	for (size_t i = 0; i < names->modules.capacity; i++)
		if (names->modules.slots[i].value)
			symtab_finish(names->modules.slots[i].value);
	measure_bpf_programs(names);
	if (names->core.count || names->is_hidden) {
		symtab_release(&core);
	} else {
		symtab_finish(&core);
		names->core = core;
		saved_kallsyms_write(&core, names->cache);
	}
	names->is_current = true;
	names->next_read_ns = monotonic_ns() + REST_FACTOR * (monotonic_ns() - began);
}

static bool reaches(const struct kernel_names *names, const struct kernel_name *name,
		    uint64_t address)
{
	const uint64_t *end = map_get(&names->bpf_ends, name->start, 0);

	if (end)
		return address < *end;
	for (size_t i = 0; i < names->layout.module_count; i++) {
		const struct kernel_module *module = &names->layout.modules[i];
		size_t length = strlen(module->name);

		if (!strncmp(name->module + 1, module->name, length) &&
		    name->module[length + 1] == ']')
			return address - module->start < module->size;
	}
	return address - name->start < UNSIZED_MAX;
}

static bool find_in_modules(const struct kernel_names *names, uint64_t address,
			    struct kernel_name *found)
{
	*found = (struct kernel_name){ 0 };
	for (size_t i = 0; i < names->module_names.capacity; i++) {
		const struct name *module = names->module_names.slots[i].value;
		const struct symtab *table = map_get(&names->modules, (uintptr_t)module, 0);
		const struct symbol *symbol = table ? symtab_find(table, address) : NULL;

		if (module && symbol && symbol->start > found->start)
			*found = (struct kernel_name){ module->text, symtab_text(table, symbol),
						       symbol->start };
	}
	return found->module && reaches(names, found, address);
}

bool kernel_names_are_for(const struct system *system, uint64_t address)
{
	const struct mapping *mapping = space_find(&system->kernel_space, address);

	/* Names that were saved earlier must not tell what the kernel hides now. A program that was
	 * loaded meanwhile came with its name. */
	return system->dsos.kernel && !(mapping && mapping->dso->kind == DSO_PLAIN);
}

bool kernel_names_find(struct kernel_names *names, uint64_t address, struct kernel_name *found)
{
	if (!names->has_started) {
		names->has_started = true;
		if (!saved_kallsyms_map(&names->core, names->cache))
			read_kallsyms(names);
	}

	const struct symbol *symbol = symtab_find(&names->core, address);

	if (symbol && symbol->text < names->core.strings.size) {
		*found = (struct kernel_name){ NULL, symtab_text(&names->core, symbol),
					       symbol->start };
		return true;
	}
	if (!names->is_current && !names->is_hidden &&
	    (monotonic_ns() >= names->next_read_ns || !find_in_modules(names, address, found)))
		read_kallsyms(names);
	return find_in_modules(names, address, found);
}

void kernel_names_expire(struct kernel_names *names)
{
	names->is_current = false;
}

struct kernel_names *kernel_names_new(const char *cache)
{
	struct kernel_names *names = xcalloc(1, sizeof(*names));

	names->cache = folder_for_this_boot() ?: cache;
	return names;
}

void kernel_names_free(struct kernel_names *names)
{
	forget_modules(names);
	map_clear(&names->module_names, free);
	symtab_release(&names->core);
	free(names);
}
