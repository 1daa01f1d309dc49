/* short_names.c: C++ and Rust names without their template and parameter lists. */
#include "symbols/short_names.h"

#include "common/bytes.h"
#include "common/memory.h"
#include "common/prefix.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define TAG_DIGITS     4
#define TAG_DIGITS_MAX 16

/* The operators that hold a bracket, each before those that it starts with. */
static const char *const bracket_operators[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=",
						 ">=",	"->",  "()",  "[]",  "<",  ">" };
static const char *const qualifiers[] = { " const", " volatile", " &&", " &" };

static bool is_word_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > SCHAR_MAX;
}

size_t operator_length(const char *name, const char *at)
{
	if (!starts_with(at, "operator") || (at > name && is_word_byte(at[-1])))
		return 0;

	const char *sign = at + strlen("operator");

	/* "operator<<int>" is operator< of int. */
	if (starts_with(sign, "<<") && (is_word_byte(sign[2]) || starts_with(sign + 2, "(anon")))
		return strlen("operator<");
	for (size_t i = 0; i < ARRAY_SIZE(bracket_operators); i++)
		if (starts_with(sign, bracket_operators[i]))
			return strlen("operator") + strlen(bracket_operators[i]);
	return 0;
}

/* What follows the list that opens at `at`; NULL if it does not close. Within parentheses, < and >
 * may be comparisons, so only parentheses count there. */
static const char *skip_list(const char *name, const char *at)
{
	size_t angles = 0, parentheses = 0;

	do {
		size_t length = operator_length(name, at);

		if (!*at || (*at == ')' && !parentheses))
			return NULL;
		if (length || starts_with(at, "->")) {
			at += length ?: strlen("->");
			continue;
		}
		parentheses += (*at == '(') - (*at == ')');
		/* A comparison or shift in an argument stands between spaces. */
		if (!parentheses && *at == '<' && at[1] != ' ' && !starts_with(at, "<< ") &&
		    !starts_with(at, "<= "))
			angles++;
		else if (!parentheses && *at == '>')
			angles--;
		at++;
	} while (angles || parentheses);
	return at;
}

static const char *skip_qualifiers(const char *at)
{
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++)
		if (starts_with(at, qualifiers[i]))
			at += strlen(qualifiers[i]);
	return at;
}

/* Returns false if the brackets do not match. */
static bool add_short(const char *name, struct bytes *out)
{
	bool follows_name = false; /* a bracket here opens a list, not "<T as Trait>" or a tuple */

	for (const char *at = name; *at;) {
		size_t length = operator_length(name, at);
		bool is_turbofish = starts_with(at, "::<") && !starts_with(at, "::<impl ");

		if (length) {
			bytes_add(out, at, length);
			at += length;
			at += starts_with(at, " <");
			follows_name = true;
		} else if (starts_with(at, "[abi:") && strchr(at, ']')) {
			at = strchr(at, ']') + 1;
		} else if (is_turbofish || (follows_name && (*at == '<' || *at == '('))) {
			at = skip_list(name, is_turbofish ? at + strlen("::") : at);
			if (!at)
				return false;
			if (at[-1] == ')')
				at = skip_qualifiers(at);
		} else {
			/* LLVM writes a lambda as 'lambda'(int). */
			follows_name = is_word_byte(*at) || *at == '\'' ||
				       (follows_name && strchr("+-*/%^&|~!=,[]", *at));
			bytes_add_char(out, *at++);
		}
	}
	return true;
}

char *short_name_text(const char *demangled)
{
	struct bytes out = { 0 };

	if (!add_short(demangled, &out)) {
		out.size = 0;
		bytes_add_text(&out, demangled);
	}
	return bytes_text(&out);
}

char *tagged_text(const char *demangled, int digits)
{
	/* The last bytes of a name barely reach the top of its hash. */
	uint64_t hash = hash_text(demangled) * UINT64_C(0x9e3779b97f4a7c15);
	char *text = short_name_text(demangled);
	char *tagged =
		xasprintf("%s#%0*" PRIx64, text, digits, hash >> 4 * (TAG_DIGITS_MAX - digits));

	free(text);
	return tagged;
}

static void add_tag(struct map *names, const struct name *name)
{
	for (int digits = TAG_DIGITS; digits <= TAG_DIGITS_MAX; digits++) {
		char *text = tagged_text(name->text, digits);
		const struct name *tagged = name_of(names, text);

		free(text);
		if (!tagged->stands_for || tagged->stands_for == name) {
			name_show_as(name, tagged);
			return;
		}
	}
}

void name_shorten(struct map *names, const struct name *name)
{
	char *text = short_name_text(name->text);
	const struct name *plain = name_of(names, text), *other = plain->stands_for;

	if (other && other != name && other != plain)
		add_tag(names, other);
	if (!other || name == plain)
		name_show_as(name, plain);
	else if (other != name)
		add_tag(names, name);
	free(text);
}

int tag_digits(const char *text)
{
	const char *tag = strrchr(text, '#');
	size_t digits = tag ? strspn(tag + 1, "0123456789abcdef") : 0;

	return digits >= TAG_DIGITS && digits <= TAG_DIGITS_MAX && !tag[1 + digits] ? (int)digits
										    : 0;
}

bool name_has_tag(const struct name *name)
{
	return tag_digits(name->shown) && !tag_digits(name->text);
}
