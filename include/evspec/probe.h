/* probe.h: functions and markers as events: where their symbols come from, and what a resolved
 * probe tells whoever opens or shows it. The rules of <evspec/base.h> apply. Since 0.2.
 *
 * A fetch is text in the syntax of the kernel's kprobe_events and uprobe_events, with no type and
 * no white space: "%di", "+8(%sp)", "+0(+16(%x1))", "$retval", "\42", "@+0x4010".
 *
 * The library may add members at the end of every struct here. A provider therefore starts each
 * struct that it hands over with its size, as an options struct does. */
#ifndef EVSPEC_PROBE_H
#define EVSPEC_PROBE_H

#include <evspec/resolve.h>

EVSPEC_BEGIN_DECLS

/* Past these, a probe is refused with EVSPEC_E_LIMIT. */
#define EVSPEC_MAX_PROBE_SITES	1024 /* of one name or pattern */
#define EVSPEC_MAX_PROBE_FIELDS 32

/* Why a count may differ from the calls that the source makes. */
#define EVSPEC_REMARK_INLINED  0x1U /* partly inlined: those calls are not seen */
#define EVSPEC_REMARK_SHARED   0x2U /* another function has the same code, and is counted too */
#define EVSPEC_REMARK_INDIRECT 0x4U /* an indirect function: the sites are its implementations */
#define EVSPEC_REMARK_CLONE    0x8U /* the compiler's copy (.isra.0), with parameters of its own */

/* What resolving gives. */

enum evspec_probe_kind { EVSPEC_PROBE_KERNEL, EVSPEC_PROBE_USER, EVSPEC_PROBE_MARKER };

struct evspec_probe_field {
	const char *name; /* a C identifier of at most 32 bytes that the kernel does not reserve */
	const char *type; /* as the kernel takes it: "s32", "x64", "string", "b3@5/32" */
	const char *source; /* what it holds, to show: "req->path", "$arg2" */
};

/* One instruction to probe. */
struct evspec_probe_site {
	const char *symbol; /* as in the symbol table; NULL for a marker or a bare file offset */
	const char *module; /* of a kernel function; NULL for the kernel itself */
	uint64_t offset;    /* in the file; in the kernel, from the symbol */
	/* Only where the kernel has several functions of this name, and 0 otherwise: the probe must
	 * then be put by this address, which includes `offset`. */
	uint64_t address;
	uint64_t semaphore;	    /* the file offset of a marker's reference counter, or 0 */
	const char *const *fetches; /* one for each of the probe's fields */
};

/* One event of tracefs, yet to be made: all its sites have the same fields, and add to one count.
 * Sites of one function or marker that need other fields, as overloads may, are further events of
 * the list, and parts of the same count: see evspec_event_first_part(). */
struct evspec_probe {
	enum evspec_probe_kind kind;
	bool is_return;
	/* Each function that a pattern matches is a count of its own, and they all have the same
	 * source and span. Opening may leave one out that the kernel refuses, if it says so. */
	bool is_from_pattern;
	unsigned int remarks; /* EVSPEC_REMARK_* */
	const char *remark;   /* the same in a few words, for a row; NULL if there is none */
	const char *name; /* the function as its source names it, "PROVIDER:NAME", or "0x1f30" */
	/* The file as this process can open it, perhaps below /proc/PID/root; NULL for the kernel.
	 * It may hold any byte, white space too. */
	const char *path;
	const struct evspec_probe_field *const *fields;
	size_t field_count;
	const struct evspec_probe_site *const *sites; /* at least one; no two at one place */
	size_t site_count;
};

/* NULL unless the event is a probe. A probe's kind is EVSPEC_KIND_TRACEPOINT, but its `config` is 0
 * and evspec_event_tracepoint() is NULL: it gets an id only when evspec_open() makes it. */
const struct evspec_probe *evspec_event_probe(const struct evspec_event *event);

/* What a provider gives. The library copies what it keeps, so all that is handed to a visitor need
 * live only until that returns. Any member that the provider does not know is 0. */

/* A program or library. */
struct evspec_binary {
	size_t size;
	const char *path;     /* absolute, and as this process can open it */
	void *handle;	      /* the provider's own */
	unsigned int machine; /* ELF's e_machine; 0 for that of the context */
	bool is_go;	      /* Go's runtime is in it */
	bool is_mapped;	      /* by the process that was asked about; then `bias` is set */
	uint64_t bias;	      /* a symbol's address in that process, less the one in the file */
};

struct evspec_symbol {
	size_t size;
	const char *name;	 /* as in the symbol table, without its version */
	const char *version;	 /* "GLIBC_2.14" */
	const char *source_name; /* of C++ or Rust, with no parameters or hash: "app::handle" */
	const char *signature;	 /* the same with its parameters: "app::handle(int)" */
	const char *module;	 /* set by the library, for a function of a kernel module */
	uint64_t address;	 /* as the file has it */
	uint64_t offset;	 /* of a function's first instruction, in the file */
	uint64_t length;	 /* in bytes */
	uint64_t id;		 /* the provider's own */
	bool is_data;		 /* a variable; none that is thread-local is visited */
	/* INLINED, SHARED and INDIRECT. An indirect function is visited once for each
	 * implementation that may run, under its own name, and never with the place of its
	 * resolver. */
	unsigned int remarks;
	const char *shared_with; /* under SHARED, another function at this address */
	/* Where a probe with no offset goes, in bytes past the first instruction: Go runs its check
	 * of the stack again whenever that grows, so a probe before it would count too much. */
	uint64_t entry;
};

/* One site of a USDT marker, from its note in .note.stapsdt. */
struct evspec_marker {
	size_t size;
	const char *provider;
	const char *name;
	const char *arguments; /* as the note has them: "-4@%edi 8@16(%rbp)" */
	uint64_t address;      /* as the file's symbols have it */
	uint64_t offset;       /* in the file */
	uint64_t semaphore;    /* in the file too; 0 if there is none */
};

/* Seen through typedefs and qualifiers. */
enum evspec_type_kind {
	EVSPEC_TYPE_OTHER, /* floating point, void, and all else that no field can hold */
	EVSPEC_TYPE_SIGNED,
	EVSPEC_TYPE_UNSIGNED, /* also bool; an enum is one of these two */
	EVSPEC_TYPE_POINTER,  /* also a reference */
	EVSPEC_TYPE_ARRAY,
	EVSPEC_TYPE_STRUCT, /* also a union or a class */
};

/* What a pointer points at, or an array is made of. */
enum evspec_contents {
	EVSPEC_CONTENTS_UNKNOWN, /* void too; `string` is allowed */
	EVSPEC_CONTENTS_CHARS,	 /* of one byte */
	EVSPEC_CONTENTS_OTHER,	 /* `string` is refused */
};

/* A parameter, a function's result, or a member. */
struct evspec_variable {
	size_t size;
	const char *name; /* NULL for the result; "" for a parameter that has none */
	enum evspec_type_kind kind;
	const char *type_name; /* for messages: "struct sock *" */
	uint64_t length;       /* of the type, in bytes */
	/* Not 0 for a struct, and for a pointer straight to one: what `members` takes. */
	uint64_t struct_id;
	/* A parameter's fetch at the instruction that was asked about. NULL where it has none
	 * there, or none is certain: the library then refuses it. That of a struct is "+N(...)". */
	const char *fetch;
	uint64_t bit_offset;	 /* of a member, from the start of the struct, as DWARF 4 counts */
	unsigned int bit_length; /* of a bit field; else 0 */
	enum evspec_contents contents;
};

/* A visitor's result other than 0 ends the walk, and is returned with no diagnostic. */
typedef int evspec_symbol_visitor(const struct evspec_symbol *symbol, void *state);
typedef int evspec_marker_visitor(const struct evspec_marker *marker, void *state);
typedef int evspec_variable_visitor(const struct evspec_variable *variable, void *state);

/* The source of symbols, for evspec_resolve_opts. Without one, kernel functions and variables, file
 * offsets, registers and $argN still resolve.
 *
 * Any call may be NULL. Each returns 0 or a negative errno, with a diagnostic that has no text: the
 * library points it at the spec. `diag` may be NULL. Calls come only from the thread that resolves,
 * and never from within a visitor. `binary` is NULL for the kernel. The struct is copied, but
 * `user` must outlive the last evspec_list_expand() of a list that was resolved with it. */
struct evspec_symbol_provider {
	size_t size;
	void *user;
	/* Finds PATH: a file, or a program or library as the shell and the loader would; if `pid`
	 * is not 0, as that process sees it. Lends a struct that lives as long as `user`. */
	int (*find_binary)(void *user, const char *name, int pid,
			   const struct evspec_binary **binary, struct evspec_diag **diag);
	/* Visits at least those defined functions and variables of which a name passes
	 * evspec_symbol_matches(). More do no harm, nor does one that comes twice. With a NULL
	 * `pattern` it visits all, and may leave out their remarks. The pattern has no
	 * @VERSION. Never called for the kernel. */
	int (*symbols)(void *user, const struct evspec_binary *binary, const char *pattern,
		       evspec_symbol_visitor *visit, void *state, struct evspec_diag **diag);
	/* Visits every site of every marker. */
	int (*markers)(void *user, const struct evspec_binary *binary, evspec_marker_visitor *visit,
		       void *state, struct evspec_diag **diag);
	/* Visits the parameters in order, as they are `offset` bytes into the function, and then
	 * its result, void too. Gives -ENODATA, with no diagnostic, if it has no types for it. */
	int (*parameters)(void *user, const struct evspec_binary *binary,
			  const struct evspec_symbol *function, uint64_t offset,
			  evspec_variable_visitor *visit, void *state, struct evspec_diag **diag);
	/* Visits a struct's members, with those of its nameless members and its base classes. */
	int (*members)(void *user, const struct evspec_binary *binary, uint64_t struct_id,
		       evspec_variable_visitor *visit, void *state, struct evspec_diag **diag);
	/* Fails if no instruction starts `offset` bytes into the function: a probe there would
	 * corrupt the program. Never called for the kernel, which checks by itself. */
	int (*check_offset)(void *user, const struct evspec_binary *binary,
			    const struct evspec_symbol *function, uint64_t offset,
			    struct evspec_diag **diag);
};

/* Whether FUNCTION, a name or a pattern, means a symbol that has this name, source name or
 * signature. A name also means the compiler's copies and pieces of it, such as NAME.isra.0. */
bool evspec_symbol_matches(const char *pattern, const char *name);

EVSPEC_END_DECLS

#endif
