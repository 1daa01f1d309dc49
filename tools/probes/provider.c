/* provider.c: the tool's symbols for probes: libevspec-bpf's, with DWARF and demangled names. */
#include "probes/provider.h"

#include "common/memory.h"
#include "probes/inlining.h"
#include "probes/parameters.h"
#include "probes/respelling.h"
#include "probes/types.h"
#include "symbols/demangle.h"
#include "symbols/spellings.h"

#include <errno.h>
#include <evspec/bpf_symbols.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_SPAN ((struct evspec_span){ 0, 0 })

struct provider {
	struct evspec_symbol_provider public;
	struct evspec_symbol_provider *elf;
	bool is_live; /* else the running kernel's types are not the machine's */
	const int *tasks;
	size_t task_count;
	struct map debug_infos, inlinings; /* by binary */
};

/* Without what the demangler adds, and no source says. */
static char *source_name(const char *symbol, bool with_parameters)
{
	char *name = with_parameters ? demangle_with_parameters(symbol) : demangle(symbol);

	if (name)
		spell_as_source(name);
	return name;
}

static struct debug_info *debug_info_of(struct provider *provider,
					const struct evspec_binary *binary)
{
	struct debug_info *info = map_get(&provider->debug_infos, (uintptr_t)binary->handle, 0);

	if (!info) {
		info = debug_info_read(binary->path, evspec_bpf_symbols_debug_file(binary));
		map_put(&provider->debug_infos, (uintptr_t)binary->handle, 0, info);
	}
	return info;
}

static const struct inlining *inlining_of(struct provider *provider,
					  const struct evspec_binary *binary)
{
	struct inlining *inlining = map_get(&provider->inlinings, (uintptr_t)binary->handle, 0);

	if (!inlining) {
		inlining = inlining_new(binary->path, evspec_bpf_symbols_debug_file(binary));
		map_put(&provider->inlinings, (uintptr_t)binary->handle, 0, inlining);
	}
	if (!inlining_is_known(inlining))
		inlining_learn(inlining, debug_info_of(provider, binary));
	return inlining;
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static int refuse_other_file(const struct provider *provider, const char *name,
			     const struct evspec_binary *first, struct evspec_diag **diag)
{
	const struct evspec_symbol_provider *elf = provider->elf;

	for (size_t i = 1; i < provider->task_count; i++) {
		const struct evspec_binary *other;

		/* A task that has no such file cannot call into it. */
		if (elf->find_binary(elf->user, name, provider->tasks[i], &other, NULL) ||
		    is_same_file(first->path, other->path))
			continue;

		int error = evspec_diag_new(diag, EVSPEC_E_CONFLICT, NULL, NO_SPAN,
					    "'%s' is %s to task %d, but %s to task %d", name,
					    first->path, provider->tasks[0], other->path,
					    provider->tasks[i]);

		evspec_diag_set_hint(diag,
				     "a probe is in one file: trace each in a run of its own");
		return error;
	}
	return 0;
}

static int find_binary(void *user, const char *name, int pid, const struct evspec_binary **binary,
		       struct evspec_diag **diag)
{
	const struct provider *provider = user;
	int error = provider->elf->find_binary(provider->elf->user, name, pid, binary, diag);

	return error ? error : refuse_other_file(provider, name, *binary, diag);
}

struct symbol_walk {
	struct provider *provider;
	const struct evspec_binary *binary;
	evspec_symbol_visitor *visit;
	void *state;
	size_t count;
};

static int remark_on_inlining(const struct evspec_symbol *symbol, void *state)
{
	struct symbol_walk *walk = state;
	struct evspec_symbol remarked = *symbol;

	if (!symbol->is_data &&
	    inlining_has_symbol(inlining_of(walk->provider, walk->binary), symbol))
		remarked.remarks |= EVSPEC_REMARK_INLINED;
	walk->count++;
	return walk->visit(&remarked, walk->state);
}

static int symbols(void *user, const struct evspec_binary *binary, const char *pattern,
		   evspec_symbol_visitor *visit, void *state, struct evspec_diag **diag)
{
	struct provider *provider = user;
	const struct evspec_symbol_provider *elf = provider->elf;
	struct symbol_walk walk = { provider, binary, visit, state, 0 };

	if (!pattern)
		return elf->symbols(elf->user, binary, NULL, visit, state, diag);

	int error = elf->symbols(elf->user, binary, pattern, remark_on_inlining, &walk, diag);

	if (!error && !walk.count)
		error = visit_respelled(elf, binary, pattern, remark_on_inlining, &walk, diag);
	if (error || walk.count || !inlining_has_name(inlining_of(provider, binary), pattern))
		return error;
	error = evspec_diag_new(diag, EVSPEC_E_UNKNOWN_SYMBOL, NULL, NO_SPAN,
				"'%s' is inlined wherever %s calls it, so it has no entry to probe",
				pattern, binary->path);
	evspec_diag_set_hint(diag, "probe a caller, or build it with __attribute__((noinline))");
	return error;
}

static int markers(void *user, const struct evspec_binary *binary, evspec_marker_visitor *visit,
		   void *state, struct evspec_diag **diag)
{
	const struct evspec_symbol_provider *elf = ((struct provider *)user)->elf;

	return elf->markers(elf->user, binary, visit, state, diag);
}

static int parameters(void *user, const struct evspec_binary *binary,
		      const struct evspec_symbol *function, uint64_t offset,
		      evspec_variable_visitor *visit, void *state, struct evspec_diag **diag)
{
	struct provider *provider = user;

	if (binary)
		return parameters_visit(debug_info_of(provider, binary), binary->machine, function,
					offset, visit, state);
	return provider->is_live ? provider->elf->parameters(provider->elf->user, NULL, function,
							     offset, visit, state, diag)
				 : -ENODATA;
}

static int members(void *user, const struct evspec_binary *binary, uint64_t struct_id,
		   evspec_variable_visitor *visit, void *state, struct evspec_diag **diag)
{
	struct provider *provider = user;

	if (binary)
		return type_visit_members(debug_info_of(provider, binary), struct_id, visit, state);
	return provider->elf->members(provider->elf->user, NULL, struct_id, visit, state, diag);
}

static int check_offset(void *user, const struct evspec_binary *binary,
			const struct evspec_symbol *function, uint64_t offset,
			struct evspec_diag **diag)
{
	const struct evspec_symbol_provider *elf = ((struct provider *)user)->elf;

	return elf->check_offset(elf->user, binary, function, offset, diag);
}

struct evspec_symbol_provider *provider_new(const struct evspec_ctx *ctx, const int *tasks,
					    size_t task_count)
{
	EVSPEC_OPTS(evspec_bpf_symbols_opts, opts, .environment = environ, .demangle = source_name);
	struct provider *provider = xcalloc(1, sizeof(*provider));

	evspec_bpf_symbols_new(&opts, &provider->elf, NULL);
	allocated(provider->elf);
	provider->tasks = tasks;
	provider->task_count = task_count;
	provider->is_live = evspec_ctx_is_live(ctx);
	provider->public = (struct evspec_symbol_provider){
		.size = sizeof(provider->public),
		.user = provider,
		.find_binary = find_binary,
		.symbols = symbols,
		.markers = markers,
		.parameters = parameters,
		.members = members,
		.check_offset = check_offset,
	};
	return &provider->public;
}

void provider_free(struct evspec_symbol_provider *provider)
{
	if (!provider)
		return;

	struct provider *own = provider->user;

	map_clear(&own->inlinings, inlining_free);
	map_clear(&own->debug_infos, debug_info_free);
	evspec_bpf_symbols_free(own->elf);
	free(own);
}
