/* steps.c: turn each comparison into a step, and the operators between them into forward jumps. */
#include "filter/steps.h"

#include <evspec/bpf_filter.h>
#include <string.h>

_Static_assert(EVS_FILTER_STEPS == EVSPEC_FILTER_MAX_COMPARISONS, "a step for each comparison");

/* Sets the step's test, and returns whether that is the opposite of the comparison. */
static bool set_test(struct evs_filter_step *step, enum evspec_filter_op op, uint64_t value)
{
	step->mask = UINT64_MAX;
	switch (op) {
	case EVSPEC_FILTER_EQ:
	case EVSPEC_FILTER_NE:
		step->low = value;
		return op == EVSPEC_FILTER_NE;
	case EVSPEC_FILTER_LE:
	case EVSPEC_FILTER_GT:
		step->span = value;
		return op == EVSPEC_FILTER_GT;
	case EVSPEC_FILTER_GE:
	case EVSPEC_FILTER_LT:
		step->low = value;
		step->span = UINT64_MAX - value;
		return op == EVSPEC_FILTER_LT;
	case EVSPEC_FILTER_ALL_BITS:
	case EVSPEC_FILTER_NOT_ALL_BITS:
		step->mask = step->low = value;
		return op == EVSPEC_FILTER_NOT_ALL_BITS;
	case EVSPEC_FILTER_ANY_BIT:
		break;
	}
	step->mask = value;
	return true;
}

/* Makes `node` end at `if_true` or `if_false`, and returns its first step. */
static unsigned int link_steps(struct evs_filter_step *steps, const struct evspec_filter_node *node,
			       unsigned int if_true, unsigned int if_false)
{
	switch (node->kind) {
	case EVSPEC_FILTER_NOT:
		return link_steps(steps, node->left, if_false, if_true);
	case EVSPEC_FILTER_AND:
		if_true = link_steps(steps, node->right, if_true, if_false);
		return link_steps(steps, node->left, if_true, if_false);
	case EVSPEC_FILTER_OR:
		if_false = link_steps(steps, node->right, if_true, if_false);
		return link_steps(steps, node->left, if_true, if_false);
	case EVSPEC_FILTER_COMPARE:
		break;
	}
	steps[node->comparison].if_true = if_true;
	steps[node->comparison].if_false = if_false;
	return node->comparison;
}

static void swap_outcomes(struct evs_filter_step *step)
{
	__u16 if_true = step->if_true;

	step->if_true = step->if_false;
	step->if_false = if_true;
}

int evs_filter_compile(const struct evspec_filter *filter, struct evs_filter_program *program,
		       struct evspec_diag **diag)
{
	const struct evspec_filter_comparison *comparison;

	memset(program, 0, sizeof(*program));
	link_steps(program->steps, evspec_filter_root(filter), EVS_FILTER_KEEP, EVS_FILTER_DROP);
	while ((comparison = evspec_filter_comparison(filter, program->step_count))) {
		struct evs_filter_step *step = &program->steps[program->step_count++];
		uint64_t value;
		int err = evspec_bpf_filter_value(comparison, &value, diag);

		if (err)
			return err;
		step->term = comparison->term;
		program->terms |= 1ULL << comparison->term;
		if (set_test(step, comparison->op, value))
			swap_outcomes(step);
	}
	return 0;
}
