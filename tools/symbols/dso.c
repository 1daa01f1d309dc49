/* dso.c: keep one dso for each recorded file. */
#include "symbols/dso.h"

#include "common/memory.h"
#include "symbols/demangle.h"
#include "symbols/short_names.h"

#include <stdlib.h>

static bool same_identity(const struct file_identity *a, const struct file_identity *b)
{
	if (a->build_id.size || b->build_id.size)
		return build_ids_equal(&a->build_id, &b->build_id);
	return a->device == b->device && a->inode == b->inode && a->generation == b->generation;
}

/* A module is "[name]", also where the recording has its file's path. */
static const struct name *short_name_of(struct dsos *dsos, enum dso_kind kind, const char *path)
{
	const char *base =
		strrchr(path, '/') && strcmp(path, "//anon") != 0 ? strrchr(path, '/') + 1 : path;

	if (kind != DSO_MODULE || *base == '[')
		return name_of(dsos->names, base);

	char *module = xasprintf("[%.*s]", (int)strcspn(base, "."), base);

	for (char *dash = module; (dash = strchr(dash, '-'));)
		*dash = '_';

	const struct name *name = name_of(dsos->names, module);

	free(module);
	return name;
}

struct dso *dsos_get(struct dsos *dsos, enum dso_kind kind, const char *path,
		     const struct file_identity *identity)
{
	const struct name *name = name_of(dsos->names, path);
	struct dso *first = map_get(&dsos->by_path, (uintptr_t)name, kind);
	struct dso *dso;

	for (dso = first; dso; dso = dso->next_of_path)
		if (same_identity(&dso->identity, identity))
			return dso;
	dso = xcalloc(1, sizeof(*dso));
	*dso = (struct dso){ kind, name, short_name_of(dsos, kind, path), *identity,
			     .next_of_path = first };
	map_put(&dsos->by_path, (uintptr_t)name, kind, dso);
	return dso;
}

void dsos_release(struct dsos *dsos, void (*unload)(struct dso *dso))
{
	for (size_t i = 0; i < dsos->by_path.capacity; i++) {
		for (struct dso *dso = dsos->by_path.slots[i].value, *next; dso; dso = next) {
			next = dso->next_of_path;
			unload(dso);
			free(dso);
		}
	}
	map_clear(&dsos->by_path, NULL);
	source_files_release(&dsos->source_files);
}

struct build_id dsos_recorded_id(const struct dsos *dsos, const struct dso *dso)
{
	/* The id that is listed for its path may be that of an earlier or later file. */
	if (dso->is_stored && dso->kind == DSO_FILE)
		return dso->identity.build_id;
	return dso->identity.build_id.size ? dso->identity.build_id
					   : origin_build_id(dsos->origin, dso->path);
}

struct image *dso_code(const struct dso *dso)
{
	return dso->image ?: dso->vmlinux;
}

bool dso_address_of(const struct dso *dso, uint64_t place, uint64_t *address)
{
	if (dso->image)
		return image_address_of(dso->image, place, address);
	*address = place + dso->bias;
	return true;
}

/* A call that never returns may be the last instruction of its function, so the byte before a
 * return address is the one to look up. */
struct symbol *dso_symbol_at(const struct dso *dso, uint64_t place, bool is_return_address,
			     uint64_t *offset)
{
	struct symbol *symbol = NULL;
	uint64_t address;

	if (!dso_address_of(dso, place, &address))
		return NULL;
	if (is_return_address)
		symbol = symtab_find(&dso->symtab, address - 1);
	/* Labels in assembly run on into the next, so there the address speaks for itself. */
	if (!symbol || !symbol->sized)
		symbol = symtab_find(&dso->symtab, address);
	if (symbol)
		*offset = address - symbol->start;
	return symbol;
}

const struct name *dsos_symbol_name(struct dsos *dsos, const char *symbol)
{
	enum name_style style = dsos->settings->name_style;
	char *demangled = NULL;

	if (dsos->settings->demangle)
		demangled =
			style == NAMES_FULL ? demangle_with_parameters(symbol) : demangle(symbol);

	const struct name *name = name_of(dsos->names, demangled ? demangled : symbol);

	if (demangled && style == NAMES_SHORT)
		name_shorten(dsos->names, name);
	free(demangled);
	return name;
}
