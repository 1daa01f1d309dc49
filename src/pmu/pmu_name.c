/* pmu_name.c: which PMUs a name means. */
#include "pmu/pmu_name.h"

#include "base/ascii.h"
#include "base/diag.h"

#define UNCORE	       "uncore_"
#define MIN_HEX_DIGITS 3

const char *evs_without_uncore(const char *name)
{
	const char *rest = evs_after(name, UNCORE);

	return rest && *rest ? rest : name;
}

struct evs_pmu *evs_pmu_named(const struct evs_machine *machine, const char *name)
{
	const char *plain = evs_without_uncore(name);
	struct evs_pmu *found = NULL;

	for (size_t i = 0; i < machine->pmu_count; i++) {
		struct evs_pmu *pmu = machine->pmus[i];

		if (!evs_equal(pmu->plain_name, plain))
			continue;
		/* Of "x" and "uncore_x", the one that was written. */
		if ((pmu->name == pmu->plain_name) == (name == plain))
			return pmu;
		found = pmu;
	}
	return found;
}

static bool is_box_number(const char *text)
{
	size_t length = 0;
	bool is_decimal = true;

	for (; evs_is_hex(text[length]); length++)
		is_decimal &= evs_is_digit(text[length]);
	return length && !text[length] && (is_decimal || length >= MIN_HEX_DIGITS);
}

/* What follows the first parts of "a,b" in "a1_b0"; sets *wanted to the last part. */
static const char *after_leading_parts(const char *name, const char **wanted)
{
	for (const char *comma; name && (comma = strchr(*wanted, ',')); *wanted = comma + 1) {
		size_t length = (size_t)(comma - *wanted);

		if (strncmp(name, *wanted, length) != 0)
			return NULL;
		name += length + strspn(name + length, "0123456789");
		name = evs_after(name, "_");
	}
	return name;
}

struct evs_pmu_query evs_pmu_query(const char *text)
{
	const char *special = strpbrk(text, "*?[,");

	return (struct evs_pmu_query){ evs_without_uncore(text), special && evs_is_pattern(special),
				       special && strchr(special, ',') };
}

static bool name_matches(const char *name, const struct evs_pmu_query *query)
{
	const char *wanted = query->plain;

	if (query->is_pattern)
		return evs_pattern_matches(wanted, name);
	if (query->has_parts)
		name = after_leading_parts(name, &wanted);

	const char *rest = name && *wanted ? evs_after(name, wanted) : NULL;

	if (!rest || !*rest)
		return rest != NULL;
	if (query->has_parts)
		return !rest[strspn(rest, "0123456789_")];
	if (*rest == '_')
		return is_box_number(rest + 1);
	return evs_is_letter(rest[-1]) && is_box_number(rest);
}

int evs_pmu_matches(struct evs_pmu *pmu, const struct evs_pmu_query *query, bool *matches,
		    struct evspec_diag **diag)
{
	*matches = name_matches(pmu->plain_name, query);
	if (*matches)
		return 0;

	int error = evs_pmu_need_second_name(pmu, diag);

	if (!error && pmu->second_name)
		*matches = name_matches(evs_without_uncore(pmu->second_name), query);
	if (!evs_is_lasting_error(error))
		return error;
	/* A broken `alias` file costs only its own PMU the second name. */
	evs_diag_drop(diag);
	return 0;
}

/* "hisi_sccl1_l3c0" is of the family "hisi_sccl*_l3c*", which as a pattern names its boxes. */
static const char *hisilicon_family(struct evs_arena *arena, const char *name)
{
	char *family = evs_arena_strdup(arena, name), *out = family;

	while (family && *name) {
		size_t digits = strspn(name, "0123456789");

		if (digits && (name[digits] == '_' || !name[digits])) {
			*out++ = '*';
			name += digits;
		} else {
			*out++ = *name++;
		}
		*out = '\0';
	}
	return family;
}

const char *evs_pmu_family(struct evs_arena *arena, const char *name)
{
	const char *last = strrchr(name, '_');
	size_t length = strlen(name);

	if (evs_after(name, "hisi_"))
		return hisilicon_family(arena, name);
	/* A suffix with no digit, such as "_add", is a word and not an address. */
	if (last && last != name && is_box_number(last + 1) && strpbrk(last, "0123456789"))
		return evs_arena_strndup(arena, name, (size_t)(last - name));
	while (length && evs_is_digit(name[length - 1]))
		length--;
	return length && evs_is_letter(name[length - 1]) ? evs_arena_strndup(arena, name, length)
							 : name;
}
