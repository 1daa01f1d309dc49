/* frame_step.c: work out a caller's registers, by DWARF's expressions or by the frame pointer. */
#include "symbols/frame_step.h"

#include <dwarf.h>
#include <string.h>

#define MAX_OPERANDS 16
/* Leaf functions may use this much below the stack pointer, where the copy starts. */
#define RED_ZONE_BYTES 128

bool frame_read_word(struct frame_cursor *state, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - state->stack_start;
	size_t bytes = state->layout->word_bytes;
	uint32_t half;

	if (offset > state->stack_size || state->stack_size - offset < bytes) {
		state->ran_out |= address >= state->stack_start;
		return false;
	}
	if (bytes == sizeof(half)) {
		memcpy(&half, state->stack + offset, sizeof(half));
		*word = half;
	} else {
		memcpy(word, state->stack + offset, sizeof(*word));
	}
	return true;
}

static bool get_register(const struct frame_cursor *state, uint64_t number, uint64_t *value)
{
	if (number >= FRAME_REGISTERS || !(state->known >> number & 1))
		return false;
	*value = state->registers[number];
	return true;
}

static bool apply_binary(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_or:
		*left |= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_shr:
		*left = right < 64 ? *left >> right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	case DW_OP_lt:
		*left = (int64_t)*left < (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* Returns false unless `op` only pushes a value, and that is known. */
static bool operand_of(const struct frame_cursor *state, const Dwarf_Op *op, uint64_t cfa,
		       uint64_t *value)
{
	uint64_t base = 0, offset = op->number;

	if (op->atom == DW_OP_call_frame_cfa) {
		base = cfa;
	} else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
		offset = op->atom == DW_OP_bregx ? op->number2 : 0;
		if (!get_register(state, op->number, &base))
			return false;
	} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		if (!get_register(state, op->atom - DW_OP_breg0, &base))
			return false;
	} else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		offset = op->atom - DW_OP_lit0;
	} else if (op->atom < DW_OP_const1u || op->atom > DW_OP_consts) {
		return false;
	}
	*value = base + offset;
	return true;
}

/* It knows the operations that compilers, linkers and hand-written assembly put in frame rules. */
static bool evaluate(struct frame_cursor *state, const struct register_rule *rule, uint64_t cfa,
		     uint64_t *result)
{
	uint64_t operands[MAX_OPERANDS];
	size_t depth = 0;

	for (const Dwarf_Op *op = rule->ops; op < rule->ops + rule->op_count; op++) {
		if (depth < MAX_OPERANDS && operand_of(state, op, cfa, &operands[depth])) {
			depth++;
		} else if (!depth) {
			return false;
		} else if (op->atom == DW_OP_plus_uconst) {
			operands[depth - 1] += op->number;
		} else if (op->atom == DW_OP_deref) {
			if (!frame_read_word(state, operands[depth - 1], &operands[depth - 1]))
				return false;
		} else if (op->atom == DW_OP_drop) {
			depth--;
		} else if (op->atom != DW_OP_stack_value) {
			if (depth < 2 ||
			    !apply_binary(op->atom, &operands[depth - 2], operands[depth - 1]))
				return false;
			depth--;
		}
	}
	if (depth)
		*result = operands[depth - 1] & UINT64_MAX >> (64 - 8 * state->layout->word_bytes);
	return depth;
}

static bool recover(struct frame_cursor *state, const struct register_rule *rule, uint64_t cfa,
		    uint64_t *value)
{
	uint8_t last = rule->ops[rule->op_count - 1].atom;

	if (!evaluate(state, rule, cfa, value))
		return false;
	if (last == DW_OP_stack_value || last == DW_OP_regx)
		return true;
	/* On the way out of a function, the rules still name the slots that it has popped. */
	if (*value < state->stack_start && state->stack_start - *value <= RED_ZONE_BYTES)
		return get_register(state, rule->number, value);
	return frame_read_word(state, *value, value);
}

/* The frame pointer points at where its old value is saved, which the rules give from the CFA. */
static bool cfa_by_pointer(struct frame_cursor *state, const struct frame_rule *rule, uint64_t *cfa)
{
	uint64_t offset;

	for (size_t i = 0; i < rule->count; i++) {
		if (rule->changed[i].number == state->layout->fp &&
		    evaluate(state, &rule->changed[i], 0, &offset) &&
		    get_register(state, state->layout->fp, cfa)) {
			*cfa -= offset;
			return true;
		}
	}
	return false;
}

bool frame_step_by_rule(struct frame_cursor *state, const struct frame_rule *rule)
{
	unsigned int sp = state->layout->sp;
	uint64_t cfa, values[FRAME_REGISTERS];
	uint32_t known = state->known;
	bool has_return = state->layout->link;

	if (!(state->is_sp_a_guess ? cfa_by_pointer(state, rule, &cfa)
				   : evaluate(state, &rule->cfa, 0, &cfa)))
		return false;
	for (size_t i = 0; i < rule->count; i++) {
		unsigned int number = rule->changed[i].number;

		values[i] = 0;
		known &= ~(1U << number);
		known |= (uint32_t)recover(state, &rule->changed[i], cfa, &values[i]) << number;
		has_return |= number == rule->return_register;
	}
	if (!has_return || !(known >> rule->return_register & 1))
		return false;
	state->registers[sp] = cfa;
	for (size_t i = 0; i < rule->count; i++)
		state->registers[rule->changed[i].number] = values[i];
	state->known = known;
	state->pc = state->registers[rule->return_register];
	state->is_sp_a_guess = false;
	return true;
}

bool frame_step_by_pointer(struct frame_cursor *state)
{
	const struct frame_layout *layout = state->layout;
	uint64_t fp, next, pc;

	if (!get_register(state, layout->fp, &fp) || fp < state->registers[layout->sp] ||
	    fp % layout->word_bytes || !frame_read_word(state, fp, &next) ||
	    !frame_read_word(state, fp + layout->word_bytes, &pc))
		return false;
	state->pc = pc;
	state->registers[layout->fp] = next;
	state->registers[layout->sp] = fp + (uint64_t)2 * layout->word_bytes;
	state->known = 1U << layout->fp | 1U << layout->sp;
	/* Where no call pushes it, a function may keep its return address anywhere in its frame. */
	state->is_sp_a_guess = layout->link;
	return true;
}

bool frame_step_from_leaf(struct frame_cursor *state)
{
	const struct frame_layout *layout = state->layout;

	if (layout->link)
		return get_register(state, layout->link, &state->pc);
	if (!frame_read_word(state, state->registers[layout->sp], &state->pc))
		return false;
	state->registers[layout->sp] += layout->word_bytes;
	return true;
}
