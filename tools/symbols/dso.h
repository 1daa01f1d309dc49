/* dso.h: the files and other pieces of code that a recording saw mapped, and their symbols. */
#ifndef TOOL_SYMBOLS_DSO_H
#define TOOL_SYMBOLS_DSO_H

#include "symbols/image.h"
#include "symbols/origin.h"
#include "symbols/source_files.h"
#include "symbols/symtab.h"

enum dso_kind {
	DSO_FILE,
	DSO_VDSO,
	DSO_JIT,
	DSO_KERNEL,
	DSO_MODULE,
	DSO_PLAIN, /* nothing to load: the heap, or a BPF program that came with its name */
};

/* What tells a file from a later one at the same path. Zeros where the recording does not say. */
struct file_identity {
	struct build_id build_id;
	dev_t device;
	uint64_t inode, generation;
};

struct dso {
	enum dso_kind kind;
	const struct name *path;
	const struct name *short_name;
	struct file_identity identity;
	int32_t pid;	 /* of the first process that mapped it */
	uint64_t start;	 /* of a module, as recorded */
	struct jit *jit; /* of DSO_JIT */
	struct dso *next_of_path;
	bool is_stored; /* the recorder has looked at it, and kept its names */
	bool is_wanted; /* the next system_sweep() keeps it, also if nothing maps it */
	bool loaded;
	bool is_explained; /* a warning has said why it lacks names */
	/* Once it is loaded: */
	struct symtab symtab;
	struct image *image;   /* NULL unless it is the file that was recorded */
	uint64_t bias;	       /* without an image: from a recorded address to the table's */
	struct image *vmlinux; /* of the kernel, if its symbols came from there */
	struct units *units;
	struct map lines;
	size_t lines_missed;
};

struct dsos {
	const struct symbol_settings *settings;
	const struct origin *origin;
	struct map *names;
	struct map by_path;
	struct map jits;      /* by pid */
	struct jit *last_jit; /* leads to all others */
	struct kernel *kernel;
	struct source_files source_files;
	/* If set, dso_load() first offers it the dso. It returns whether it has done the loading.
	 */
	bool (*own_load)(void *state, struct dso *dso);
	void *own_load_state;
};

/* The one dso of this kind, path and identity. */
struct dso *dsos_get(struct dsos *dsos, enum dso_kind kind, const char *path,
		     const struct file_identity *identity);
void dsos_release(struct dsos *dsos, void (*unload)(struct dso *dso));

/* The build id from its mapping, or else from the origin. */
struct build_id dsos_recorded_id(const struct dsos *dsos, const struct dso *dso);

/* The image that has its instructions and their debug information, or NULL. */
struct image *dso_code(const struct dso *dso);

/* The address in its table for `place`: an offset in a file, or else a recorded address.
 * The dso must be loaded. Returns false if there is none. */
bool dso_address_of(const struct dso *dso, uint64_t place, uint64_t *address);

/* The symbol at `place` of a loaded dso, or NULL. Sets the offset from its start. */
struct symbol *dso_symbol_at(const struct dso *dso, uint64_t place, bool is_return_address,
			     uint64_t *offset);

/* `symbol`, demangled if the settings ask for it. */
const struct name *dsos_symbol_name(struct dsos *dsos, const char *symbol);

#endif
