/* call_graph.c: the value of report's -g: words in any order, a threshold and then a limit. */
#include "cmd/report/call_graph.h"

#include "common/memory.h"
#include "common/message.h"
#include "profile/select.h"

#include <ctype.h>
#include <strings.h>

enum setting { SETS_FORM, SETS_ORDER, SETS_VALUE, SETS_KEY };

static const struct {
	const char *word;
	enum setting setting;
	int value;
	const char *keys;
} words[] = {
	{ "graph", SETS_FORM, TREE_GRAPH, NULL },
	{ "fractal", SETS_FORM, TREE_FRACTAL, NULL },
	{ "flat", SETS_FORM, TREE_FLAT, NULL },
	{ "folded", SETS_FORM, TREE_FOLDED, NULL },
	{ "none", SETS_FORM, TREE_NONE, NULL },
	{ "caller", SETS_ORDER, ORDER_CALLER, NULL },
	{ "callee", SETS_ORDER, ORDER_CALLEE, NULL },
	{ "percent", SETS_VALUE, TREE_PERCENT, NULL },
	{ "period", SETS_VALUE, TREE_PERIOD, NULL },
	{ "count", SETS_VALUE, TREE_COUNT, NULL },
	{ "function", SETS_KEY, 0, NULL },
	{ "address", SETS_KEY, 0, "dso,symbol,srcline,symoff" },
	{ "srcline", SETS_KEY, 0, "dso,symbol,srcline" },
};

static int refuse_word(const char *word)
{
	struct evspec_diag *diag;

	evspec_diag_new(&diag, EVSPEC_E_UNKNOWN_VALUE, NULL, (struct evspec_span){ 0 },
			"-g does not take '%s'", word);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		evspec_diag_offer(&diag, word, words[i].word);
	evspec_diag_set_hint(&diag,
			     "it takes graph, fractal, flat, folded or none; a threshold, then a "
			     "limit; caller or callee; function, address or srcline; and percent, "
			     "period or count. For one function, see --callers and --callees");
	return fail_with_diag(diag);
}

static int take_word(struct call_graph *graph, struct tree_settings *tree, const char *word)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(words) && strcasecmp(word, words[i].word) != 0)
		i++;
	if (i == ARRAY_SIZE(words))
		return refuse_word(word);
	switch (words[i].setting) {
	case SETS_FORM:
		tree->form = words[i].value;
		break;
	case SETS_ORDER:
		graph->order = words[i].value;
		break;
	case SETS_VALUE:
		tree->value = words[i].value;
		break;
	case SETS_KEY:
		tree->branches.detail = (struct sort_order){ 0 };
		return words[i].keys ? sort_order_parse(&tree->branches.detail, words[i].keys) : 0;
	}
	return 0;
}

static int take_number(struct tree_settings *tree, const char *word, size_t numbers_before)
{
	uint64_t limit = 0;

	if (!numbers_before)
		return option_percent("the threshold of -g", word, &tree->threshold);
	if (numbers_before > 1)
		return fail_usage("-g takes a threshold and a limit, but no third number: '%s'",
				  word);

	int status = option_number("the limit of -g", word, 0, UINT32_MAX, &limit);

	tree->limit = limit;
	return status;
}

int call_graph_parse(struct call_graph *graph, struct tree_settings *tree, const char *text)
{
	struct word_list list = { 0 };
	size_t numbers = 0;
	int status = 0;

	word_list_add(&list, text);
	graph->has_form = true;
	tree->form = tree->form ?: TREE_GRAPH;
	for (size_t i = 0; i < list.count && !status; i++) {
		const char *word = list.words[i];

		status = isdigit((unsigned char)*word) || strchr(".-", *word)
				 ? take_number(tree, word, numbers++)
				 : take_word(graph, tree, word);
	}
	graph->has_threshold |= numbers > 0;
	word_list_release(&list);
	return status;
}
