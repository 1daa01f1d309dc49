/* fuzz_filter.c: any bytes as filters, one a NUL. A refusal must point into its text, and what is
 * accepted must read back the same from its own printed form. */
#include <evspec/filter.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TEXTS 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static char *formatted(const struct evspec_filter *filter)
{
	size_t size = evspec_filter_format(filter, NULL, 0) + 1;
	char *text = malloc(size);

	require(text && evspec_filter_format(filter, text, size) == strlen(text));
	return text;
}

static void check_refusal(struct evspec_diag *diag)
{
	struct evspec_span span = evspec_diag_span(diag);
	const char *text = evspec_diag_text(diag);
	char shown[512];

	require(span.start <= span.end && span.end <= (text ? strlen(text) : 0));
	require(evspec_diag_format(diag, 0, shown, sizeof(shown)) > 0);
	evspec_diag_free(diag);
}

static void check_same_comparisons(const struct evspec_filter *a, const struct evspec_filter *b)
{
	const struct evspec_filter_comparison *x, *y;
	size_t i = 0;

	for (; (x = evspec_filter_comparison(a, i)); i++) {
		y = evspec_filter_comparison(b, i);
		require(y && x->term == y->term && x->op == y->op && x->value == y->value);
		require(x->lookup && y->lookup ? !strcmp(x->lookup, y->lookup)
					       : x->lookup == y->lookup);
	}
	require(i > 0 && !evspec_filter_comparison(b, i));
}

static void check_round_trip(const struct evspec_filter *filter)
{
	char *text = formatted(filter);
	struct evspec_filter *again;
	struct evspec_diag *diag;

	if (evspec_filter_parse(text, &again, &diag)) {
		/* The parentheses that it adds may pass the limit on nesting. */
		require(evspec_diag_code(diag) == EVSPEC_E_LIMIT);
		evspec_diag_free(diag);
	} else {
		char *text_again = formatted(again);

		require(!strcmp(text, text_again));
		check_same_comparisons(filter, again);
		free(text_again);
		evspec_filter_free(again);
	}
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *bytes = calloc(size + 1, 1);
	const char *texts[MOST_TEXTS];
	struct evspec_filter *filter;
	struct evspec_diag *diag;
	size_t count = 0;

	require(bytes);
	memcpy(bytes, data, size);
	for (size_t at = 0; at <= size && count < MOST_TEXTS; at += strlen(bytes + at) + 1)
		texts[count++] = bytes + at;
	if (evspec_filter_parse_all(texts, count, &filter, &diag)) {
		check_refusal(diag);
	} else {
		check_round_trip(filter);
		evspec_filter_free(filter);
	}
	free(bytes);
	return 0;
}
