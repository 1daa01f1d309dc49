/* test_describe.c: describing an attr and resolving the text gives the same attr. */
#include "base/attr.h"
#include "support/machines.h"

#include <errno.h>
#include <evspec/pmu.h>

#define SEED		    0x5eed0001
#define ATTRS_FOR_A_MACHINE 600

#define OPAQUE(attr) (struct perf_event_attr *)&(attr), sizeof(attr)

struct types {
	uint32_t of[256];
	size_t count;
};

static int keep_type(const struct evspec_pmu_info *pmu, void *user)
{
	struct types *types = user;

	/* No spec gives an event on a PMU whose CPUs are all offline. */
	if (!pmu->problem && (!pmu->cpus || evspec_cpus_count(pmu->cpus)) &&
	    types->count < COUNT(types->of))
		types->of[types->count++] = pmu->type;
	return 0;
}

/* Mostly zero or small, so that names and single formats come up too. */
static uint64_t random_word(uint64_t *state, unsigned int one_in)
{
	static const uint64_t masks[] = {
		0x7, 0xff, 0x8700, 0xffff, 0x10307, 0xffffffff, UINT64_MAX
	};

	return next_random(state) % one_in
		       ? 0
		       : next_random(state) & masks[next_random(state) % COUNT(masks)];
}

static struct evs_attr random_attr(const struct types *types, uint64_t *state)
{
	uint64_t levels = next_random(state) % 14, sides = next_random(state) % 9;
	uint64_t rare = next_random(state), aux = next_random(state) % 24;
	struct evs_attr attr = { .size = sizeof(attr) };

	rare &= next_random(state);
	rare &= next_random(state);
	attr.type = next_random(state) % 2 ? types->of[next_random(state) % types->count]
					   : next_random(state) % 7;
	for (unsigned int word = 0; word < EVS_CONFIG_WORDS; word++)
		*evs_attr_word(&attr, word) = random_word(state, 1 + 4 * word);
	if (attr.type == EVS_TYPE_HARDWARE && next_random(state) % 2)
		attr.config = (attr.config & 7) |
			      (uint64_t)types->of[next_random(state) % types->count] << 32;
	if (attr.type == EVS_TYPE_BREAKPOINT) {
		attr.bp_type = 1 + next_random(state) % 4;
		attr.config2 |= 4;
	}
	attr.sample_period = random_word(state, 3) >> 1;
	attr.exclude_user = levels < 7 && levels & 1;
	attr.exclude_kernel = levels < 7 && levels & 2;
	attr.exclude_hv = levels < 7 && levels & 4;
	attr.exclude_host = sides == 0;
	attr.exclude_guest = sides == 1;
	attr.freq = attr.sample_period && rare & 1;
	attr.inherit = rare >> 1 & 1;
	attr.pinned = rare >> 2 & 1;
	attr.exclusive = rare >> 3 & 1;
	attr.exclude_idle = rare >> 4 & 1;
	attr.write_backward = rare >> 5 & 1;
	attr.aux_output = rare >> 6 & 1;
	attr.precise_ip = rare >> 7 & 3;
	attr.aux_start_paused = aux == 0;
	attr.aux_pause = aux == 1;
	attr.aux_resume = aux == 2;
	attr.sample_max_stack = (uint16_t)random_word(state, 8);
	attr.aux_sample_size = (uint32_t)random_word(state, 8);
	attr.branch_sample_type = rare >> 9 & 1 ? (next_random(state) & 0xfffff) | 0x10 : 0;
	return attr;
}

static void assert_round_trip(struct evspec_ctx *ctx, struct evs_attr attr)
{
	struct evs_attr again;
	char *spec;

	if (evspec_describe(ctx, OPAQUE(attr), &spec, NULL))
		fail_msg("no spec for type %u, config %#llx", attr.type,
			 (unsigned long long)attr.config);

	struct evspec_list *list = resolved(ctx, spec);
	size_t added = !!(evspec_event_flags(evspec_list_get(list, 0)) & EVSPEC_FLAG_ADDED);

	assert_int_equal(evspec_list_count(list), 1 + added);
	assert_int_equal(evspec_event_attr(evspec_list_get(list, added), OPAQUE(again)), 0);
	assert_memory_equal(&again, &attr, sizeof(attr));
	evspec_list_free(list);
	free(spec);
}

static void random_attrs_come_back(void **state)
{
	static const char *const machines[] = { "icelake-server", "alderlake", "zen4",
						"neoverse",	  "power10",   "s390-z16",
						"big-little",	  "oddities",  "no-pmu" };
	uint64_t random = SEED;

	(void)state;
	for (size_t i = 0; i < COUNT(machines); i++) {
		struct evspec_ctx *ctx = machine(machines[i]);
		struct types types = { .count = 0 };

		assert_int_equal(evspec_pmu_walk(ctx, keep_type, &types, NULL), 0);
		for (int n = 0; n < ATTRS_FOR_A_MACHINE; n++)
			assert_round_trip(ctx, random_attr(&types, &random));
		evspec_ctx_unref(ctx);
	}
}

static int join_name(const char *spec, void *user)
{
	char *names = user;

	sprintf(names + strlen(names), "%s ", spec);
	return 0;
}

static void the_shortest_spec_and_every_name(void **state)
{
	static const struct {
		const char *machine, *given, *spec, *names;
	} cases[] = {
		{ "icelake-server", "0:0:u", "cycles:u", "cycles cpu-cycles " },
		{ "icelake-server", "1:3/freq=9/", "cs/freq=9/", "context-switches cs " },
		{ "icelake-server", "r1a80ab1",
		  "cpu/config=0x200000,event=0xb1,umask=0xa,pc,inv,cmask=1/", "" },
		{ "icelake-server", "r1cd/config1=3/", "mem-loads", "mem-loads " },
		{ "icelake-server", "r8d1", "cpu/event=0xd1,umask=8/", "demo.loads " },
		{ "icelake-server", "r8d1/period=5/", "demo.loads/period=5/", "demo.loads " },
		{ "icelake-server", "2:0x136", "sched:sched_switch", "sched:sched_switch " },
		{ "icelake-server", "3:0x10002", "LLC-load-misses", "LLC-load-misses " },
		{ "icelake-server", "mem:16:w", "mem:0x10/4:w", "" },
		{ "icelake-server", "36:0xf04", "uncore_imc_1/cas_count_read/",
		  "uncore_imc_1/cas_count_read/ uncore_imc_1/unc_demo.reads/ " },
		{ "alderlake", "0:0xa00000000", "cpu_atom/cycles/", "cpu_atom/cycles/ " },
		{ "zen4", "r1000003c7", "cpu/event=0x1c7,umask=3/", "" },
		{ "no-pmu", "r1a", "r1a", "" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		struct evspec_ctx *ctx = machine(cases[i].machine);
		struct evs_attr attr;
		char *spec, names[256] = "";

		assert_int_equal(evspec_encode(ctx, cases[i].given, OPAQUE(attr), NULL), 0);
		attr.sample_type = 7;
		attr.disabled = 1;
		assert_int_equal(evspec_describe(ctx, OPAQUE(attr), &spec, NULL), 0);
		assert_int_equal(evspec_describe_names(ctx, OPAQUE(attr), join_name, names, NULL),
				 0);
		assert_string_equal(spec, cases[i].spec);
		assert_string_equal(names, cases[i].names);
		free(spec);
		evspec_ctx_unref(ctx);
	}
}

static void what_no_text_can_say_is_refused(void **state)
{
	struct evspec_ctx *ctx = machine("zen4");
	struct evs_attr attr = { .exclude_user = 1, .exclude_kernel = 1, .exclude_hv = 1 };
	uint64_t newer[32] = { [31] = 1 };
	char *spec;

	(void)state;
	assert_int_equal(evspec_describe(ctx, OPAQUE(attr), &spec, NULL), -EOPNOTSUPP);
	assert_int_equal(evspec_describe(ctx, OPAQUE(newer), &spec, NULL), -E2BIG);
	assert_int_equal(evspec_describe(ctx, (struct perf_event_attr *)newer, 8, &spec, NULL),
			 -EINVAL);
	evspec_ctx_unref(ctx);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_attrs_come_back),
		cmocka_unit_test(the_shortest_spec_and_every_name),
		cmocka_unit_test(what_no_text_can_say_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
