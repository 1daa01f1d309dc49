/* machines.h: cmocka, and contexts for the test machines. BUILD names the build's folder. */
#ifndef TEST_MACHINES_H
#define TEST_MACHINES_H

#include <evspec/evspec.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct test_path {
	char text[4096];
};

static inline struct test_path built(const char *folder, const char *name)
{
	const char *build = getenv("BUILD");
	struct test_path path;

	snprintf(path.text, sizeof(path.text), "%s/tests/%s%s", build ? build : "build", folder,
		 name);
	return path;
}

/* With the made-up vendor tables. */
static inline int try_machine(const char *name, struct evspec_ctx **ctx, struct evspec_diag **diag)
{
	struct test_path sysroot = built("machines/", name), tables = built("", "tables");
	EVSPEC_OPTS(evspec_ctx_opts, opts, .sysroot = sysroot.text, .tables = tables.text);

	return evspec_ctx_new(&opts, ctx, diag);
}

static inline struct evspec_ctx *machine(const char *name)
{
	struct evspec_ctx *ctx = NULL;

	assert_int_equal(try_machine(name, &ctx, NULL), 0);
	return ctx;
}

static inline struct evspec_list *resolved(struct evspec_ctx *ctx, const char *spec)
{
	EVSPEC_OPTS(evspec_resolve_opts, opts,
		    .flags = EVSPEC_RESOLVE_OBJECTS | EVSPEC_RESOLVE_STEPS);
	struct evspec_list *list = NULL;
	struct evspec_diag *diag;

	if (evspec_resolve(ctx, spec, &opts, &list, &diag))
		fail_msg("%.200s: %s", spec, evspec_diag_message(diag));
	return list;
}

/* xorshift64: the same numbers from a seed everywhere. */
static inline uint64_t next_random(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state;
}

#endif
