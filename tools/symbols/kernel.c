/* kernel.c: choose symbols for the recorded kernel and its modules, and move them to where it was.
 *
 * With a build id, the kernel is known, and may have been loaded anywhere. Without one, only the
 * same release at the same addresses counts as the same kernel.
 */
#include "symbols/kernel.h"

#include "common/cache.h"
#include "common/memory.h"
#include "common/message.h"
#include "symbols/saved_kallsyms.h"
#include "symbols/sources.h"

#include <errno.h>
#include <evspec/system.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

void kernel_set(struct dsos *dsos, const char *name, const struct file_identity *identity,
		uint64_t start, uint64_t length, uint64_t anchor_address)
{
	const char *anchor = name + strlen(KERNEL_MAP_NAME);

	if (dsos->kernel)
		return;
	dsos->kernel = xcalloc(1, sizeof(*dsos->kernel));
	*dsos->kernel = (struct kernel){
		.dso = dsos_get(dsos, DSO_KERNEL, KERNEL_MAP_NAME, identity),
		.start = start,
		.end = start + length < start ? UINT64_MAX : start + length,
		.anchor = name_of(dsos->names, *anchor ? anchor : "_text")->text,
		.anchor_address = anchor_address,
	};
}

static void free_table(void *symtab)
{
	symtab_release(symtab);
	free(symtab);
}

void kernel_free(struct kernel *kernel)
{
	if (kernel)
		map_clear(&kernel->modules, free_table);
	free(kernel);
}

static struct build_id recorded_kernel_id(struct dsos *dsos)
{
	struct dso *dso = dsos->kernel ? dsos->kernel->dso
				       : dsos_get(dsos, DSO_KERNEL, KERNEL_MAP_NAME,
						  &(struct file_identity){ 0 });
	struct build_id id = dsos_recorded_id(dsos, dso);

	return id.size ? id : dsos->origin->vmlinux_id;
}

/* 1 if the build ids are the same, -1 if they differ, 0 if one is not known. */
static int compare_ids(const struct build_id *recorded, struct build_id running)
{
	if (!recorded->size || !running.size)
		return 0;
	return build_ids_equal(recorded, &running) ? 1 : -1;
}

static int compare_with_running(struct dsos *dsos)
{
	struct build_id id = recorded_kernel_id(dsos);
	const char *release = dsos->origin->kernel_release;
	int sameness = compare_ids(&id, build_id_of_kernel());
	struct utsname running;

	if (!sameness && release && !uname(&running) && strcmp(release, running.release) != 0)
		return -1;
	return sameness;
}

bool kernel_is_running(struct dsos *dsos)
{
	return compare_with_running(dsos) >= 0;
}

static void forget_symbols(struct kernel *kernel)
{
	symtab_release(&kernel->dso->symtab);
	map_clear(&kernel->modules, free_table);
	kernel->modules_are = MODULES_UNKNOWN;
}

/* Keeps the symbols that were just read from `source` only if they can be put in their place. */
static bool anchor_symbols(struct kernel *kernel, const char *source)
{
	uint64_t address = symtab_address_of(&kernel->dso->symtab, kernel->anchor);

	kernel->dso->bias = address - kernel->anchor_address;
	if (address)
		return true;
	warning("no kernel symbols: %s gives no address for %s", source, kernel->anchor);
	forget_symbols(kernel);
	return false;
}

static bool read_kallsyms(struct dsos *dsos, const char *path)
{
	struct kernel *kernel = dsos->kernel;

	if (symtab_read_kallsyms(&kernel->dso->symtab, path, &kernel->modules, dsos->names))
		return anchor_symbols(kernel, path);
	warning("no kernel symbols: cannot read %s: %s", path, strerror(errno));
	forget_symbols(kernel);
	return false;
}

/* Takes over the image, which may be NULL. */
static bool read_vmlinux(struct kernel *kernel, struct image *image)
{
	if (!image)
		return false;
	symtab_read_image(&kernel->dso->symtab, image);
	if (anchor_symbols(kernel, image->path))
		kernel->dso->vmlinux = image;
	else
		image_free(image);
	return true;
}

static void read_named_vmlinux(struct dsos *dsos, const char *path)
{
	struct build_id id = recorded_kernel_id(dsos);
	struct image *image = image_open(dsos->settings, path);

	if (!image)
		warning("no kernel symbols: cannot read %s: %s", path, strerror(errno));
	else if (!read_vmlinux(dsos->kernel, id.size ? image_if_it_is(image, &id) : image))
		warning("no kernel symbols: %s is not the kernel that was recorded", path);
}

static bool read_saved_by_id(struct dsos *dsos)
{
	struct build_id id = recorded_kernel_id(dsos);
	char *debug = build_id_debug_path(&id, dsos->settings->symfs);
	char *kallsyms = build_id_cache_path(&id, "kallsyms");
	bool found = id.size && (read_vmlinux(dsos->kernel,
					      image_if_it_is(image_open(dsos->settings, debug), &id)
						      ?: image_find(dsos->settings, &id)) ||
				 (!access(kallsyms, R_OK) && read_kallsyms(dsos, kallsyms)));

	free(debug);
	free(kallsyms);
	return found;
}

/* perf ends the kernel's mapping at one of these symbols, which few other builds would share. */
static bool ends_where_recorded(const struct kernel *kernel, bool has_release)
{
	static const char *const ends[] = { "_etext", "_edata", "_end" };
	const struct symtab *symtab = &kernel->dso->symtab;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (symtab_address_of(symtab, ends[i]) == kernel->end)
			return true;
	/* Or it runs on to the modules, and says nothing; then the release has to. */
	return has_release && kernel->end > symtab->symbols[symtab->count - 1].start;
}

static int find_anchor(const struct evspec_kernel_symbol *symbol, void *state)
{
	struct evspec_kernel_symbol *anchor = state;

	if (strcmp(symbol->name, anchor->name) != 0)
		return 0;
	anchor->address = symbol->address;
	return 1;
}

/* The anchor is among the first lines of kallsyms, and is 0 if the kernel hides it now. */
static bool take_from_earlier_run(struct kernel *kernel)
{
	struct evspec_kernel_symbol anchor = { .name = kernel->anchor };

	evspec_kallsyms_walk(-1, find_anchor, &anchor);
	if (!anchor.address || !saved_kallsyms_map(&kernel->dso->symtab, folder_for_this_boot()))
		return false;
	kernel->dso->bias = anchor.address - kernel->anchor_address;
	kernel->modules_are = MODULES_RUNNING;
	kernel->are_modules_unread = true;
	return true;
}

/* Returns false if the recording's kernel is not known to be the one that runs. */
static bool read_running(struct dsos *dsos)
{
	struct kernel *kernel = dsos->kernel;
	int sameness = compare_with_running(dsos);

	if (sameness < 0)
		return false;
	if (sameness > 0 && take_from_earlier_run(kernel))
		return true;
	if (!read_kallsyms(dsos, "/proc/kallsyms")) {
		hint("kernel.kptr_restrict decides who may see kernel addresses; root may");
		return true;
	}
	kernel->modules_are = MODULES_RUNNING;
	if (sameness > 0) {
		symtab_finish(&kernel->dso->symtab);
		saved_kallsyms_write(&kernel->dso->symtab, folder_for_this_boot());
	}
	if (sameness > 0 ||
	    (!kernel->dso->bias && ends_where_recorded(kernel, dsos->origin->kernel_release)))
		return true;
	forget_symbols(kernel);
	return false;
}

void kernel_load(struct dsos *dsos, struct dso *dso)
{
	const struct symbol_settings *settings = dsos->settings;

	if (!dsos->kernel->anchor_address) {
		warning("no kernel symbols: the recorder was not allowed to see the kernel's "
			"address");
	} else if (settings->vmlinux) {
		read_named_vmlinux(dsos, settings->vmlinux);
	} else if (settings->kallsyms) {
		if (read_kallsyms(dsos, settings->kallsyms) && !dso->bias)
			dsos->kernel->modules_are = MODULES_SAVED;
	} else if (!read_running(dsos) && !read_saved_by_id(dsos)) {
		warning("no kernel symbols: the recording comes from another kernel or boot");
		hint("--kallsyms takes a copy of that kernel's /proc/kallsyms, --vmlinux its "
		     "image");
	}
}

/* Where the module is loaded now, or 0. */
static uint64_t running_module_address(const char *module)
{
	FILE *modules = fopen("/proc/modules", "re");
	uint64_t address = 0;
	char *line = NULL;
	size_t capacity = 0;

	while (modules && !address && getline(&line, &capacity, modules) > 0) {
		const char *hex = strstr(line, " 0x");

		if (hex && strcspn(line, " ") == strlen(module) &&
		    !strncmp(line, module, strlen(module)))
			address = strtoull(hex, NULL, 16);
	}
	free(line);
	if (modules)
		fclose(modules);
	return address;
}

static bool anchor_running_module(struct dsos *dsos, struct dso *dso)
{
	const char *bracketed = dso->short_name->text;
	char *module = allocated(strndup(bracketed + 1, strcspn(bracketed + 1, "]")));
	struct build_id id = dsos_recorded_id(dsos, dso);
	int sameness = compare_ids(&id, build_id_of_module(module));
	uint64_t address = running_module_address(module);

	free(module);
	dso->bias = address - dso->start;
	return address && (sameness > 0 || (!sameness && !dso->bias));
}

void kernel_load_module(struct dsos *dsos, struct dso *dso)
{
	struct kernel *kernel = dsos->kernel;

	if (kernel->are_modules_unread) {
		struct symtab core = { 0 };

		symtab_read_kallsyms(&core, "/proc/kallsyms", &kernel->modules, dsos->names);
		symtab_release(&core);
		kernel->are_modules_unread = false;
	}

	struct symtab *symtab = map_get(&kernel->modules, (uintptr_t)dso->short_name, 0);

	if (symtab &&
	    (kernel->modules_are == MODULES_SAVED ||
	     (kernel->modules_are == MODULES_RUNNING && anchor_running_module(dsos, dso)))) {
		dso->symtab = *symtab;
		*symtab = (struct symtab){ 0 };
	} else if (kernel->dso->symtab.count) {
		warning("no symbols for the module %s: it is not loaded as it was when recorded",
			dso->short_name->text);
	}
}
