/* inputs.c: drop the steps of a program that nothing needs, and make inputs of the events left. */
#include "base/diag.h"
#include "metric/compiler.h"

/* Says again what is wrong with an event, but of its place in the formula. */
static int locate_problem(struct evs_compiler *c, const struct evs_compiled_op *step,
			  const struct evspec_diag *problem, const struct evspec_diag **located)
{
	struct evs_planner *p = c->p;
	enum evspec_code code = evspec_diag_code(problem);
	const char *suggestion;
	int error = evspec_diag_new(p->diag, code, step->text, step->op.span, "%s",
				    evspec_diag_message(problem));

	if (evspec_diag_hint(problem))
		evspec_diag_set_hint(p->diag, "%s", evspec_diag_hint(problem));
	for (unsigned int i = 0; (suggestion = evspec_diag_suggestion(problem, i)); i++)
		evspec_diag_offer(p->diag, step->op.name, suggestion);
	/* A formula that was split by core type has been checked as a whole. */
	if (step->definition->origin != EVS_FROM_CALLER || c->metric->pmu ||
	    p->opts.flags & EVSPEC_METRIC_ANY_NAME ||
	    (!evspec_code_blames_text(code) && code != EVSPEC_E_NO_TRACEFS))
		return evs_plan_keep(p, error, located);
	if (code == EVSPEC_E_UNKNOWN_EVENT)
		evs_catalog_offer(&p->catalog, step->op.name, p->diag);
	return error;
}

static int add_input(struct evs_compiler *c, const struct evs_compiled_op *step,
		     const struct evs_event_answer *answer, struct evs_metric_input **added)
{
	struct evs_metric *metric = c->metric;
	struct evs_metric_input *input = *added = EVS_NEW(c->p->arena, struct evs_metric_input);

	metric->inputs = evs_arena_grow(c->p->arena, metric->inputs, metric->shown.input_count,
					sizeof(void *));
	if (!input || !metric->inputs)
		return evs_no_memory(c->p->diag);
	metric->inputs[metric->shown.input_count++] = input;
	input->event = answer->event;
	input->place = input->event->place;
	input->applies_scale = step->definition->applies_scale;
	input->shown = (struct evspec_metric_input){ step->op.name, input->event->spec,
						     EVSPEC_NONE,   answer->event->scale,
						     NULL,	    true };
	return answer->problem ? locate_problem(c, step, answer->problem, &input->shown.problem)
			       : 0;
}

int evs_list_literal(struct evs_compiler *c, const char *name, double value)
{
	size_t *count = &c->metric->shown.literal_count;

	for (size_t i = 0; name && i < *count; i++)
		if (!strcmp(c->literals[i]->name, name))
			return 0;

	struct evspec_metric_literal *literal = EVS_NEW(c->p->arena, struct evspec_metric_literal);

	c->literals = evs_arena_grow(c->p->arena, c->literals, *count, sizeof(void *));
	if (!name || !literal || !c->literals)
		return evs_no_memory(c->p->diag);
	*literal = (struct evspec_metric_literal){ name, value };
	c->literals[(*count)++] = literal;
	return 0;
}

/* A tool event such as `num_cpus` stands for its literal. */
static int take_literal(struct evs_compiler *c, struct evs_compiled_op *step,
			enum evspec_tool_event event)
{
	const struct evs_known_literal *known;
	enum evs_literal literal;
	int error = evs_literal_find(evspec_tool_event_name(event), &literal, c->p->diag);

	error = error ? error : evs_plan_literal(c->p, literal, c->metric->pmu, &known);
	error = error ? error : evs_list_literal(c, evs_literal_name(literal), known->value);
	if (!error)
		step->op = known->problem
				   ? (struct evs_op){ EVS_OP_MISSING, .problem = known->problem }
				   : (struct evs_op){ EVS_OP_NUMBER, .number = known->value };
	return error;
}

static int make_input(struct evs_compiler *c, struct evs_compiled_op *step)
{
	struct evs_metric *metric = c->metric;
	struct evs_metric_input *input = NULL;
	struct evs_event_answer answer;
	int error = evs_ask_for_event(c, step, metric->shown.modifiers, &answer);

	if (error)
		return error;
	if (step->op.kind == EVS_OP_NAME && answer.event->kind == EVSPEC_KIND_TOOL &&
	    answer.event->config > EVSPEC_TOOL_SYSTEM)
		return take_literal(c, step, (enum evspec_tool_event)answer.event->config);
	/* The first spelling that is really counted stands for all the others. */
	if (!answer.needs_core && !answer.problem) {
		if ((error = evs_plan_make_input(c->p, answer.event)))
			return error;
		answer.event = answer.event->same;
	}
	for (size_t i = 0; !input && i < metric->shown.input_count; i++)
		if (metric->inputs[i]->event == answer.event &&
		    metric->inputs[i]->applies_scale == step->definition->applies_scale &&
		    !strcmp(metric->inputs[i]->shown.name, step->op.name))
			input = metric->inputs[i];
	if (!input)
		error = add_input(c, step, &answer, &input);
	if (error)
		return error;
	c->needs_core |= answer.needs_core && step->use == EVS_FOR_VALUE;
	input->shown.for_threshold &= step->use == EVS_FOR_THRESHOLD;
	step->op.kind = step->op.kind == EVS_OP_NAME ? EVS_OP_COUNT : EVS_OP_READINGS;
	step->op.input = input;
	return 0;
}

static uint32_t mark_uses(struct evs_compiler *c)
{
	uint32_t used = 0;

	if (c->metric->threshold != EVS_NO_OP)
		c->steps[c->metric->threshold].use = EVS_FOR_THRESHOLD;
	c->steps[c->metric->value].use = EVS_FOR_VALUE;
	for (struct evs_compiled_op *step = c->steps + c->count; step-- > c->steps;) {
		used += step->use != EVS_UNUSED;
		for (unsigned int i = 0; i < evs_op_operand_count(step->op.kind); i++)
			if (c->steps[step->op.operands[i]].use < step->use)
				c->steps[step->op.operands[i]].use = step->use;
	}
	return used;
}

static const struct evspec_diag *problem_of(const struct evs_op *op)
{
	if (op->kind == EVS_OP_COUNT || op->kind == EVS_OP_READINGS)
		return op->input->shown.problem;
	return op->kind == EVS_OP_MISSING ? op->problem : NULL;
}

int evs_keep_used_steps(struct evs_compiler *c)
{
	struct evs_metric *metric = c->metric;

	metric->ops = EVS_NEW_ARRAY(c->p->arena, struct evs_op, mark_uses(c));
	if (!metric->ops)
		return evs_no_memory(c->p->diag);
	for (struct evs_compiled_op *step = c->steps; step < c->steps + c->count; step++) {
		struct evs_op *op = &step->op;
		bool is_event = op->kind == EVS_OP_NAME || op->kind == EVS_OP_AGGR_NR;

		if (step->use == EVS_UNUSED)
			continue;

		int error = is_event ? make_input(c, step) : 0;

		if (error)
			return error;
		if (step->use == EVS_FOR_VALUE && !metric->shown.problem)
			metric->shown.problem = problem_of(op);
		for (unsigned int i = 0; i < evs_op_operand_count(op->kind); i++)
			op->operands[i] = c->steps[op->operands[i]].new_index;
		step->new_index = metric->op_count;
		metric->ops[metric->op_count++] = *op;
	}
	metric->value = c->steps[metric->value].new_index;
	if (metric->threshold != EVS_NO_OP)
		metric->threshold = c->steps[metric->threshold].new_index;
	return 0;
}
