/* format.c: turn "config:0-7,32-35" into a bit layout and pack values into it. */
#include "pmu/format.h"

#include "base/ascii.h"
#include "base/attr.h"
#include "base/diag.h"

#define FORMAT_PATH EVS_PMU_FOLDER "/%s/format/%s"

static size_t bucket_of(const char *name)
{
	return (unsigned char)(name[0] ^ (name[0] ? name[1] : 0)) % EVS_FORMAT_BUCKETS;
}

struct evs_format *evs_pmu_format(const struct evs_pmu *pmu, const char *name)
{
	struct evs_format *format = pmu->known_formats[bucket_of(name)];

	while (format && !evs_equal(format->name, name))
		format = format->next_known;
	return format;
}

static struct evs_format *new_format(struct evs_arena *arena, struct evs_pmu *pmu, const char *name)
{
	struct evs_format *format = name ? EVS_NEW(arena, struct evs_format) : NULL;

	if (format) {
		format->pmu = pmu;
		format->name = name;
	}
	return format;
}

/* Only once the loader can no longer fail, since a failure frees what it made. */
static void make_known(struct evs_format *format)
{
	_Atomic(struct evs_format *) *bucket = &format->pmu->known_formats[bucket_of(format->name)];

	if (evs_pmu_format(format->pmu, format->name))
		return;
	format->next_known = *bucket;
	*bucket = format;
}

static int load_format_names(const struct evs_reader *in, void *subject)
{
	struct evs_pmu *pmu = subject;
	struct evs_names list;
	int error = evs_list_folder(in, &list, EVS_PMU_FOLDER "/%s/format", pmu->name);

	if (error && error != -ENOENT)
		return error;
	pmu->formats = EVS_NEW_ARRAY(in->arena, struct evs_format *, list.count);
	if (!pmu->formats)
		return evs_no_memory(in->diag);
	for (size_t i = 0; i < list.count; i++) {
		struct evs_format *known = evs_pmu_format(pmu, list.names[i]);

		pmu->formats[i] = known ? known : new_format(in->arena, pmu, list.names[i]);
		if (!pmu->formats[i])
			return evs_no_memory(in->diag);
	}
	for (size_t i = 0; i < list.count; i++)
		make_known(pmu->formats[i]);
	pmu->format_count = list.count;
	return 0;
}

int evs_pmu_need_formats(struct evs_pmu *pmu, struct evspec_diag **diag)
{
	return evs_once(pmu->machine, &pmu->has_format_names, load_format_names, pmu, diag);
}

static int load_one_format(const struct evs_reader *in, void *subject)
{
	const struct evs_format *wanted = subject;
	struct evs_pmu *pmu = wanted->pmu;

	/* Another thread came first. */
	if (pmu->has_format_names || evs_pmu_format(pmu, wanted->name))
		return 0;

	struct evs_format *format =
		new_format(in->arena, pmu, evs_arena_strdup(in->arena, wanted->name));
	int error = format ? evs_format_load_bits(in, format) : -ENOMEM;

	if (error)
		return error;
	atomic_init(&format->has_bits, true);
	make_known(format);
	return 0;
}

int evs_pmu_find_format(struct evs_pmu *pmu, const char *name, struct evs_format **format,
			struct evspec_diag **diag)
{
	bool is_listed = pmu->has_format_names;

	*format = evs_pmu_format(pmu, name);
	if (*format || is_listed)
		return 0;
	/* Whatever fails here is met again after the listing, and reported then. */
	if (evs_is_entry_name(name))
		evs_machine_load(pmu->machine, NULL, load_one_format,
				 &(struct evs_format){ .pmu = pmu, .name = name }, NULL);

	int error = evs_pmu_format(pmu, name) ? 0 : evs_pmu_need_formats(pmu, diag);

	*format = evs_pmu_format(pmu, name);
	return error;
}

static bool parse_layout(struct evs_format *format)
{
	const char *rest = evs_after(format->text, "config");

	if (!rest)
		return false;
	format->word = evs_is_digit(*rest) ? (unsigned char)(*rest++ - '0') : 0;
	rest = evs_after(evs_skip_spaces(rest), ":");
	if (!rest || format->word >= EVS_CONFIG_WORDS || evs_parse_bits(rest, &format->mask))
		return false;
	format->width = 0;
	for (uint64_t left = format->mask; left; left &= left - 1)
		format->width++;
	return true;
}

int evs_format_load_bits(const struct evs_reader *in, void *subject)
{
	struct evs_format *format = subject;
	const char *pmu = format->pmu->name;

	format->text = "";

	int error = evs_read_text(in, &format->text, FORMAT_PATH, pmu, format->name);

	if (error && error != -ENOENT)
		return error;
	if (!parse_layout(format))
		return evs_bad_file(in, format->text, "bits of config to config4, as in config:0-7",
				    FORMAT_PATH, pmu, format->name);
	return 0;
}

/* Takes the lowest run of set bits out of `mask`. */
static uint64_t take_run(uint64_t *mask)
{
	uint64_t run = *mask & ~(*mask + (*mask & -*mask));

	*mask &= ~run;
	return run;
}

static unsigned int run_width(uint64_t run)
{
	return (unsigned int)(64 - __builtin_clzll(run) - __builtin_ctzll(run));
}

uint64_t evs_bits_pack(uint64_t mask, uint64_t value)
{
	uint64_t word = 0;

	for (unsigned int used = 0; mask;) {
		uint64_t run = take_run(&mask);

		word |= (value >> used << __builtin_ctzll(run)) & run;
		used += run_width(run);
	}
	return word;
}

uint64_t evs_bits_unpack(uint64_t mask, uint64_t word)
{
	uint64_t value = 0;

	for (unsigned int used = 0; mask;) {
		uint64_t run = take_run(&mask);

		value |= (word & run) >> __builtin_ctzll(run) << used;
		used += run_width(run);
	}
	return value;
}
