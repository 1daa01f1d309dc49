/* sweep.c: free what the running machine no longer has, and move the rest to new names. */
#include "symbols/sweep.h"

#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/load.h"

#include <stdlib.h>

static void want_mapped(const struct space *space)
{
	for (const struct mapping *mapping = space_from(space, 0); mapping;
	     mapping = space_from(space, mapping->end))
		if (mapping->dso)
			mapping->dso->is_wanted = true;
}

static void want_used(struct system *system)
{
	const struct map *threads = &system->tasks.threads;
	struct map versions = { 0 };

	for (size_t i = 0; i < threads->capacity; i++) {
		const struct thread *thread = threads->slots[i].value;
		struct process *process = thread ? thread->process : NULL;

		if (process && process->program)
			process->program->is_wanted = true;
		if (process && !map_get(&versions, process->space.version, 0)) {
			map_put(&versions, process->space.version, 0, process);
			want_mapped(&process->space);
		}
	}
	map_clear(&versions, NULL);
	want_mapped(&system->kernel_space);
	if (system->dsos.kernel)
		system->dsos.kernel->dso->is_wanted = true;
}

/* It keeps its image and its table. What else was read from the file may hold old names. */
static void renew_dso(struct dsos *dsos, struct dso *dso)
{
	const struct name *path = name_of(dsos->names, dso->path->text);
	struct dso old = *dso;

	*dso = (struct dso){ .kind = old.kind,
			     .path = path,
			     .short_name = name_of(dsos->names, old.short_name->text),
			     .identity = old.identity,
			     .pid = old.pid,
			     .start = old.start,
			     .jit = old.jit,
			     .next_of_path = map_get(&dsos->by_path, (uintptr_t)path, old.kind),
			     .loaded = old.loaded,
			     .is_explained = old.is_explained,
			     .symtab = old.symtab,
			     .image = old.image,
			     .bias = old.bias };
	map_put(&dsos->by_path, (uintptr_t)path, dso->kind, dso);
	for (size_t i = 0; i < dso->symtab.count; i++)
		if (dso->symtab.symbols[i].name)
			dso->symtab.symbols[i].name = NULL;
	old.symtab = (struct symtab){ 0 };
	old.image = NULL;
	dso_unload(&old);
}

void system_sweep(struct system *system, void (*forget)(void *state, const struct dso *dso),
		  void *state)
{
	struct dsos *dsos = &system->dsos;
	struct map old_names = *dsos->names, old_paths = dsos->by_path;

	*dsos->names = dsos->by_path = (struct map){ 0 };
	stored_release(&system->stored);
	system->stored = (struct stored_names){ 0 };
	for (size_t i = 0; i < system->cgroups.capacity; i++) {
		void **name = &system->cgroups.slots[i].value;

		if (*name)
			*name = (void *)name_of(dsos->names, ((struct name *)*name)->text);
	}
	tasks_sweep(&system->tasks);
	want_used(system);
	jit_sweep(dsos, &old_paths, &system->tasks.processes);
	for (size_t i = 0; i < old_paths.capacity; i++) {
		for (struct dso *dso = old_paths.slots[i].value, *next; dso; dso = next) {
			next = dso->next_of_path;
			if (dso->is_wanted) {
				renew_dso(dsos, dso);
				continue;
			}
			forget(state, dso);
			dso_unload(dso);
			free(dso);
		}
	}
	if (dsos->kernel)
		dsos->kernel->anchor = name_of(dsos->names, dsos->kernel->anchor)->text;
	map_clear(&old_paths, NULL);
	map_clear(&old_names, free);
}
