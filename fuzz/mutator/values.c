/* Draws arguments for any parameter of the table, by its type, its limit and its width. */
#include <infiniband/verbs.h>

#include "fuzz/mutator/mutation.h"

#define MAX_SGE_ARGUMENTS 8

static struct bf_value constant(uint64_t number)
{
	return (struct bf_value){ .constant = number };
}

static struct bf_value field_of(bf_name_id name, enum bf_field field, int64_t offset)
{
	return (struct bf_value){ .base = name ? BF_BASE_NAME : BF_BASE_DEVICE,
				  .name = name,
				  .field = field,
				  .constant = offset };
}

static int64_t nudge(struct mutation *mutation)
{
	return (int64_t)below(mutation, 3) - 1;
}

static uint64_t width_mask(enum bf_field field)
{
	return bf_fields[field].bits >= 64 ? UINT64_MAX : BF_BIT(bf_fields[field].bits) - 1;
}

static bool in_repeat(const struct mutation *mutation)
{
	size_t block = bf_enclosing(mutation->program, mutation->at);

	return block != mutation->at && mutation->program->statements[block].op == BF_OP_REPEAT;
}

/* About the depth of some queue, or a multiple of it: what fills a ring and wraps it. */
static struct bf_value ring_count(struct mutation *mutation)
{
	static const enum bf_field depths[] = { BF_F_MAX_SEND_WR, BF_F_MAX_SEND_WR,
						BF_F_MAX_RECV_WR, BF_F_MAX_WR, BF_F_CQE };
	enum bf_field field = ONE_OF(mutation, depths);
	bf_name_id name = bf_pick_name(mutation, bf_fields[field].owners & BF_KIND_ANY_OBJECT);
	struct bf_value value = field_of(name, field, nudge(mutation));

	if (!name)
		return constant(1 + below(mutation, 70));
	if (one_in(mutation, 3))
		value.multiplier = 2 + below(mutation, 2);
	return value;
}

static struct bf_value near_limit(struct mutation *mutation, const struct bf_parameter *parameter)
{
	static const enum bf_field lengths[] = { BF_F_MTU_BYTES, BF_F_MTU_BYTES, BF_F_MAX_MESSAGE,
						 BF_F_MAX_RDMA };
	bf_name_id target = bf_named(current(mutation), BF_F_TARGET);
	unsigned kind = target ? mutation->program->names[target].kind : 0;
	enum bf_field limit = parameter->limit;

	if (parameter->field == BF_F_COUNT || parameter->field == BF_F_CQE)
		if (!limit || one_in(mutation, 2))
			return ring_count(mutation);
	if (parameter->field == BF_F_LEN && current(mutation)->op == BF_OP_POST &&
	    one_in(mutation, 2))
		limit = ONE_OF(mutation, lengths);
	if (limit == BF_F_MAX_RECV_SGE && kind == BF_KIND_SRQ)
		limit = BF_F_MAX_SGE;
	if (bf_fields[limit].owners & kind)
		return field_of(target, limit, nudge(mutation));
	if (bf_fields[limit].owners & BF_KIND_DEVICE)
		return field_of(BF_NO_NAME, limit, nudge(mutation));
	return constant(below(mutation, 256) & width_mask(parameter->field));
}

/* Where a narrower type would cut the value short, or a rounding would change. */
static uint64_t near_power_of_two(struct mutation *mutation, enum bf_field field)
{
	static const unsigned widths[] = { 8, 15, 16, 16, 24, 31, 32 };
	unsigned exponent = one_in(mutation, 2) ? ONE_OF(mutation, widths) : below(mutation, 18);
	uint64_t extra = one_in(mutation, 6) ? below(mutation, 65) : (uint64_t)nudge(mutation);

	return (BF_BIT(exponent) + extra) & width_mask(field);
}

static struct bf_value draw_number(struct mutation *mutation, const struct bf_parameter *parameter)
{
	const struct bf_statement *statement = current(mutation);
	const struct bf_argument *old = bf_statement_find(statement, parameter->field);
	struct bf_value value = old ? old->value : constant(parameter->fallback);
	uint64_t mask = width_mask(parameter->field);
	uint64_t extremes[] = { 0, 0, 0, 1, mask, mask / 2, mask / 2 + 1 };

	switch (mutation->valid_only ? 0 : below(mutation, 16)) {
	case 6 ... 8:
		return near_limit(mutation, parameter);
	case 9 ... 10:
		return constant(near_power_of_two(mutation, parameter->field));
	case 11 ... 12:
		return constant(ONE_OF(mutation, extremes));
	case 13 ... 14:
		value.constant += one_in(mutation, 2) ? 1 + below(mutation, 4) : UINT64_MAX;
		if (!value.base)
			value.constant &= mask;
		return value;
	case 15:
		if (!in_repeat(mutation))
			return constant(below(mutation, 600) & mask);
		return (struct bf_value){ .base = BF_BASE_ROUND,
					  .multiplier = 2 + below(mutation, 15),
					  .constant = below(mutation, 2) };
	default:
		return constant(bf_usual_number(mutation, statement->op, parameter->field));
	}
}

/* 0 if no word suits the device. */
static uint64_t draw_word(struct mutation *mutation, enum bf_field field)
{
	bool any = !mutation->valid_only && one_in(mutation, 8);
	uint64_t value = 0;
	size_t seen = 0;

	for (const struct bf_word *word = bf_fields[field].words; word->text; word++)
		if ((any || bf_word_suits(mutation, field, word)) && one_in(mutation, ++seen))
			value = word->value;
	return value;
}

static uint64_t suitable_flags(const struct mutation *mutation, enum bf_field field)
{
	uint64_t flags = 0;

	for (const struct bf_word *word = bf_fields[field].words; word->text; word++)
		if (bf_word_suits(mutation, field, word))
			flags |= word->value;
	return flags;
}

static uint64_t draw_flags(struct mutation *mutation, const struct bf_parameter *parameter)
{
	enum bf_field field = parameter->field;
	uint64_t flags = bf_constant(current(mutation), field);

	/* Left out, these mean "what is needed", so most of them is the nearest thing to it. */
	if (parameter->presence == BF_OPTIONAL && !bf_statement_find(current(mutation), field)) {
		flags = suitable_flags(mutation, field);
		if (!mutation->valid_only && one_in(mutation, 2))
			flags &= one_in(mutation, 2) ? draw(mutation) : 0;
	}
	if (!mutation->valid_only && one_in(mutation, 40))
		return flags ^ BF_BIT(below(mutation, 32));
	do
		flags ^= draw_word(mutation, field);
	while (one_in(mutation, 4));
	return flags;
}

static bool draw_key(struct mutation *mutation, struct bf_value *key, bool remote)
{
	static const int64_t changes[] = { 1, -1, 0x100, 0x10000, 0x1000000, 0x80000000 };
	bf_name_id name = bf_find_object(mutation, BF_KIND_REGION, BF_NO_NAME);
	enum bf_field field = one_in(mutation, 8) ? BF_F_OLD_RKEY : remote ? BF_F_RKEY : BF_F_LKEY;

	if (!name)
		return false;
	if (!(bf_fields[field].owners & mutation->program->names[name].kind))
		field = BF_F_RKEY;
	*key = field_of(name, field, one_in(mutation, 3) ? ONE_OF(mutation, changes) : 0);
	return true;
}

static struct bf_value draw_offset(struct mutation *mutation, bf_name_id region, uint64_t length)
{
	switch (mutation->valid_only ? 0 : below(mutation, 10)) {
	case 6 ... 7:
		return field_of(region, BF_F_END, nudge(mutation) - length);
	case 8:
		return constant(-1 - below(mutation, 8));
	case 9:
		return field_of(region, one_in(mutation, 2) ? BF_F_WRAP : BF_F_END,
				nudge(mutation));
	default:
		return constant(bf_usual_number(mutation, BF_OP_POST, BF_F_OFFSET));
	}
}

/* A span or a place. One that exists mostly keeps its region and changes in one part. */
static bool draw_range(struct mutation *mutation, const struct bf_parameter *parameter,
		       struct bf_argument *range)
{
	bool remote = parameter->field == BF_F_REMOTE;
	bool span = bf_fields[parameter->field].type == BF_TYPE_SPAN;
	bool fresh = !range->name || one_in(mutation, 5);
	bf_name_id owner = bf_named(current(mutation), BF_F_TARGET);

	if (remote)
		owner = bf_partner(mutation->program, owner);
	if (fresh) {
		range->name =
			mutation->valid_only
				? bf_create_object(mutation, BF_KIND_MR, owner)
				: bf_find_object(mutation, bf_parameter_kinds(parameter), owner);
		if (!range->name)
			return false;
	}
	if (span && (fresh || one_in(mutation, 2))) {
		if (mutation->valid_only || !one_in(mutation, 4))
			range->length = constant(bf_usual_number(mutation, BF_OP_POST, BF_F_LEN));
		else if (one_in(mutation, 2))
			range->length = field_of(range->name, BF_F_LEN, nudge(mutation));
		else
			range->length = constant(near_power_of_two(mutation, BF_F_BYTE_LEN));
		if (!fresh)
			return true;
	}
	if (!mutation->valid_only && parameter->field != BF_F_BYTES && one_in(mutation, 8))
		return draw_key(mutation, &range->key, remote);
	range->value = draw_offset(mutation, range->name, span ? range->length.constant : 64);
	return true;
}

static bool draw_value(struct mutation *mutation, const struct bf_parameter *parameter,
		       struct bf_argument *argument)
{
	unsigned kinds = bf_parameter_kinds(parameter);

	switch (bf_fields[parameter->field].type) {
	case BF_TYPE_NUMBER:
		argument->value = draw_number(mutation, parameter);
		return true;
	case BF_TYPE_CHOICE:
		argument->value = constant(draw_word(mutation, parameter->field));
		return true;
	case BF_TYPE_FLAGS:
		argument->value = constant(draw_flags(mutation, parameter));
		return true;
	case BF_TYPE_KEY:
		return draw_key(mutation, &argument->value, true);
	case BF_TYPE_OBJECT:
		argument->name =
			parameter->field == BF_F_TARGET ? bf_pick_name(mutation, kinds) : 0;
		if (!argument->name)
			argument->name = bf_find_object(mutation, kinds,
							bf_named(current(mutation), BF_F_TARGET));
		return argument->name;
	default:
		return draw_range(mutation, parameter, argument);
	}
}

/* Which argument a new value replaces; the argument count if it is to be added. */
static size_t pick_slot(struct mutation *mutation, enum bf_field field)
{
	const struct bf_statement *statement = current(mutation);
	size_t slot = statement->argument_count;
	size_t seen = 0;

	for (size_t i = 0; i < statement->argument_count; i++)
		if (statement->arguments[i].field == field && one_in(mutation, ++seen))
			slot = i;
	if (field == BF_F_SGE && seen < MAX_SGE_ARGUMENTS && one_in(mutation, 3))
		return statement->argument_count;
	return slot;
}

bool bf_draw_argument(struct mutation *mutation, const struct bf_parameter *parameter)
{
	enum bf_field field = parameter->field;
	size_t slot = pick_slot(mutation, field);
	struct bf_argument argument = { .field = field };
	struct bf_statement *statement = current(mutation);

	if (slot < statement->argument_count)
		argument = statement->arguments[slot];
	if (!draw_value(mutation, parameter, &argument))
		return false;
	statement = current(mutation);
	if (slot == statement->argument_count)
		bf_statement_add(statement, field);
	statement->arguments[slot] = argument;

	/* A list of SGEs is given either way, but not both. */
	if (field == BF_F_SGE) {
		bf_edit_unset(statement, BF_F_LEN);
		bf_edit_unset(statement, BF_F_SGES);
	} else if (field == BF_F_LEN || field == BF_F_SGES) {
		bf_edit_unset(statement, BF_F_SGE);
	}
	if (field == BF_F_OP)
		bf_support_request(mutation);
	return true;
}

bool bf_change_argument(struct mutation *mutation)
{
	const struct bf_statement *statement = current(mutation);
	const struct bf_parameter *picked = NULL;
	const struct bf_parameter *parameter;
	size_t total = 0;

	for (size_t i = 0; (parameter = bf_parameter_at(statement->op, i)); i++) {
		size_t weight = bf_parameter_weight(mutation, statement->op, parameter);

		/* What is given has mattered to someone; adding options leaves it be. */
		if (bf_statement_find(statement, parameter->field))
			weight *= mutation->valid_only ? 0 : 2;
		total += weight;
		if (weight && below(mutation, total) < weight)
			picked = parameter;
	}
	return picked && bf_draw_argument(mutation, picked);
}

void bf_add_options(struct mutation *mutation)
{
	bool was_valid_only = mutation->valid_only;

	mutation->valid_only = true;
	for (size_t count = 1 + below(mutation, 4); count > 0; count--)
		bf_change_argument(mutation);
	mutation->valid_only = was_valid_only;
}

bool bf_generate(struct mutation *mutation, enum bf_op op)
{
	struct bf_program *program = mutation->program;
	enum bf_kind kind = bf_operations[op].result;
	struct bf_statement *statement = bf_program_insert(program, mutation->at, op);
	const struct bf_parameter *parameter;

	if (kind & BF_KIND_ANY_OBJECT)
		statement->results[0] = bf_program_add_name(program, NULL, kind);
	if (op == BF_OP_PAIR)
		statement->results[1] = bf_program_add_name(program, NULL, kind);
	for (size_t i = 0; (parameter = bf_parameter_at(op, i)); i++) {
		if (parameter->presence < BF_DEFAULTED && !bf_draw_argument(mutation, parameter)) {
			bf_program_remove(program, mutation->at, 1);
			return false;
		}
	}
	return true;
}

void bf_support_request(struct mutation *mutation)
{
	uint64_t opcode = bf_constant(current(mutation), BF_F_OP);
	bf_name_id peer = bf_partner(mutation->program, bf_named(current(mutation), BF_F_TARGET));
	bool invalidates = opcode == IBV_WR_SEND_WITH_INV || opcode == IBV_WR_LOCAL_INV;
	bool atomic = opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
	bool received = opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM ||
			opcode == IBV_WR_SEND_WITH_INV || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;

	if (current(mutation)->op != BF_OP_POST)
		return;
	if (!invalidates)
		bf_edit_unset(current(mutation), BF_F_INVALIDATE);
	else if (!bf_statement_find(current(mutation), BF_F_INVALIDATE))
		bf_draw_argument(mutation, bf_parameter_find(BF_OP_POST, BF_F_INVALIDATE));
	if (atomic && !one_in(mutation, 8))
		bf_edit_unset(current(mutation), BF_F_LEN);
	if (received && peer && bf_definition(mutation->program, peer) < mutation->at &&
	    !one_in(mutation, 4)) {
		struct bf_statement *receive = bf_insert_ahead(mutation, BF_OP_POST_RECV);

		bf_edit_set_name(receive, BF_F_TARGET, peer);
		bf_edit_set_constant(receive, BF_F_LEN, 4096);
	}
}
