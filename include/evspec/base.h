/* base.h: what every libevspec header shares. Include <evspec/evspec.h> instead.
 *
 * Rules for the whole API, unless a call says otherwise:
 *
 * Errors.    A call that can fail returns 0 or a negative errno, and sets its outputs only on
 *            success. If its last argument `diag` is not NULL, a failure also stores a diagnostic
 *            there, which the caller frees with evspec_diag_free().
 * Options.   `opts` may be NULL. An options struct starts with its own size, and zero is the
 *            default of every member. Bytes past the members that the library knows must be zero,
 *            or the call gives -E2BIG.
 * Ownership. A getter lends: its result lives as long as the object that it came from. Every
 *            _free, _unref and _close call accepts NULL.
 * Threads.   Threads may share a context. Trees, lists, CPU sets and returned diagnostics never
 *            change, so any number of threads may read them.
 * Process.   The library keeps no process-wide state. It never prints, exits or depends on the
 *            locale, and reads the environment only to find the user's vendor tables.
 *
 * Everything is available since 0.1 unless its comment names a later version.
 */
#ifndef EVSPEC_BASE_H
#define EVSPEC_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EVSPEC_VERSION "0.2.0"

#ifdef __cplusplus
#define EVSPEC_BEGIN_DECLS extern "C" {
#define EVSPEC_END_DECLS   }
#else
#define EVSPEC_BEGIN_DECLS
#define EVSPEC_END_DECLS
#endif

#ifdef __GNUC__
#define EVSPEC_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define EVSPEC_PRINTF(string, first)
#endif

/* bindgen drops a macro with a cast, and takes one above INT64_MAX for negative. A variable of the
 * same name gives it the value. */
#ifdef __clang__
#define EVSPEC_FOR_BINDGEN(definition) __attribute__((unused)) static const definition;
#else
#define EVSPEC_FOR_BINDGEN(definition)
#endif

/* The index of nothing. */
EVSPEC_FOR_BINDGEN(size_t EVSPEC_NONE = ~0UL)
#define EVSPEC_NONE ((size_t)-1)

/* Input past these limits is refused with EVSPEC_E_LIMIT. */
#define EVSPEC_MAX_SPEC_BYTES 1048576
#define EVSPEC_MAX_EVENTS     65536

EVSPEC_BEGIN_DECLS

/* Only declared, so that the caller may take it from the kernel's header or from libpfm4's. */
struct perf_event_attr;

/* A half-open range of bytes in a text. */
struct evspec_span {
	size_t start;
	size_t end;
};

/* The version of the library that runs, as EVSPEC_VERSION gives that of the headers. */
const char *evspec_version(void);

EVSPEC_END_DECLS

/* C++ compilers warn of the members that EVSPEC_OPTS leaves zero on purpose. g++ takes no pragma
 * inside a declaration, but spares the macros in the rest of this file. */
#if defined(__cplusplus) && defined(__clang__)
#define EVSPEC_ZERO_THE_REST(...)                                                                  \
	_Pragma("clang diagnostic push")                                                           \
		_Pragma("clang diagnostic ignored \"-Wmissing-field-initializers\""){              \
			__VA_ARGS__                                                                \
		} _Pragma("clang diagnostic pop")
#else
#if defined(__cplusplus) && __INCLUDE_LEVEL__
#pragma GCC system_header
#endif
#define EVSPEC_ZERO_THE_REST(...)                                                                  \
	{                                                                                          \
		__VA_ARGS__                                                                        \
	}
#endif

/* Declares an options struct: EVSPEC_OPTS(evspec_ctx_opts, opts, .sysroot = "server");
 * C++ needs C++20 for it, and the members in the struct's order. */
#define EVSPEC_OPTS(type, name, ...)                                                               \
	struct type name = EVSPEC_ZERO_THE_REST(.size = sizeof(struct type), __VA_ARGS__)

#endif
