/* An argument may need a new object, which needs arguments in turn, to MAX_CREATION_DEPTH. */
#include "fuzz/mutator/statements.h"

#include "fuzz/mutator/cursor.h"
#include "fuzz/mutator/experience.h"
#include "fuzz/mutator/names.h"
#include "fuzz/mutator/values.h"
#include "fuzz/mutator/vocabulary.h"
#include "src/program/requests.h"

#define MAX_CREATION_DEPTH 2
#define MAX_SGE_ARGUMENTS 8
#define MAX_DRAWS 4
/* What has always failed is still tried once in so many times, since other arguments may help it.
 */
#define HOPELESS_SHARE 16

unsigned bf_operation_weight(const struct mutation *mutation, enum bf_op op)
{
	if (op == BF_OP_END || bf_op_is(op, BF_TRAIT_BLOCK | BF_TRAIT_EXPECTATION) ||
	    !device_has(mutation, bf_operations[op].needs))
		return 0;
	/* A fork takes as long as a hundred programs, and a fault or a new peer far longer. */
	if (op == BF_OP_FORK || op == BF_OP_KILL_CHILDREN || op == BF_OP_FAULT ||
	    op == BF_OP_SIGNAL_PEER)
		return 0;
	if (bf_operation_fails(mutation->experience, op))
		return 1;
	if (bf_op_is(op, BF_TRAIT_QUERY))
		return HOPELESS_SHARE / 4;
	/* Most operations only create or set something, and would crowd out those that do work. */
	return bf_op_is(op, BF_TRAIT_REQUEST | BF_TRAIT_POLL | BF_TRAIT_STARTS_WORK)
		       ? 3 * HOPELESS_SHARE
		       : HOPELESS_SHARE;
}

bool bf_is_hopeless(struct mutation *mutation, const struct bf_argument *argument)
{
	return bf_argument_fails(mutation->experience, mutation->program, current(mutation)->op,
				 argument) &&
	       !one_in(mutation, HOPELESS_SHARE);
}

static bool can_create(const struct mutation *mutation, enum bf_op op, unsigned kinds)
{
	/* A QP is of no use until it is connected, so `pair` makes them. */
	if (op == BF_OP_CREATE_QP)
		return false;
	/* Where a QP only stands for its PD or CQ, it is the PD or CQ that is wanted. */
	if (op == BF_OP_PAIR && (kinds & (BF_KIND_PD | BF_KIND_CQ)))
		return false;
	if (op == BF_OP_ALLOC_MW && !(mutation->features & (HAS(MW1) | HAS(MW2))))
		return false;
	/* A window or an mkey is of no use until a request has set it up. */
	if (bf_operations[op].result != BF_KIND_MR && kinds == BF_KIND_REGION)
		return false;
	return bf_operations[op].result & kinds & BF_KIND_ANY_OBJECT;
}

/* Ahead of the current statement, and in the PD of `owner` if that is a QP. */
static bf_name_id create_object(struct mutation *mutation, unsigned kinds, bf_name_id owner)
{
	struct bf_program *program = mutation->program;
	size_t from_end = program->statement_count - mutation->at;
	enum bf_op op = BF_OP_COUNT;
	bf_name_id name = BF_NO_NAME;
	size_t total = 0;

	for (enum bf_op each = 0; each < BF_OP_COUNT; each++)
		if (can_create(mutation, each, kinds) &&
		    replaces(mutation, bf_operation_weight(mutation, each), &total))
			op = each;
	if (op == BF_OP_COUNT || mutation->depth >= MAX_CREATION_DEPTH)
		return BF_NO_NAME;

	mutation->depth++;
	bf_go_before_blocks(mutation);
	if (bf_generate(mutation, op)) {
		name = current(mutation)->results[0];
		if (!one_in(mutation, 3))
			bf_add_options(mutation);
		if (owner && program->names[owner].kind == BF_KIND_QP && op != BF_OP_CREATE_CQ &&
		    bf_parameter_find(op, BF_F_PD) && bf_definition(program, owner) < mutation->at)
			bf_edit_set_name(current(mutation), BF_F_PD, owner);
	}
	mutation->depth--;
	mutation->at = program->statement_count - from_end;
	return name;
}

/* Any earlier request will do, whether or not the program has named it. */
static bf_name_id find_request(struct mutation *mutation)
{
	struct bf_program *program = mutation->program;
	struct bf_statement *picked = NULL;

	for (size_t i = 0, seen = 0; i < mutation->at; i++)
		if (bf_operations[program->statements[i].op].result == BF_KIND_WR &&
		    one_in(mutation, ++seen))
			picked = &program->statements[i];
	if (picked && !picked->results[0])
		picked->results[0] = bf_program_add_name(program, NULL, BF_KIND_WR);
	return picked ? picked->results[0] : BF_NO_NAME;
}

/* Mostly picks one, and sometimes creates one. */
static bf_name_id find_object(struct mutation *mutation, unsigned kinds, bf_name_id owner)
{
	bf_name_id picked = bf_pick_name(mutation, kinds);

	if (kinds == BF_KIND_WR)
		return find_request(mutation);
	if (picked && (kinds == BF_KIND_QP || !one_in(mutation, 3)))
		return picked;
	return create_object(mutation, kinds, owner) ?: picked;
}

static bool draw_key(struct mutation *mutation, struct bf_value *key, bool remote)
{
	static const int64_t changes[] = { 1, -1, 0x100, 0x10000, 0x1000000, 0x80000000 };
	bf_name_id name = find_object(mutation, BF_KIND_REGION, BF_NO_NAME);
	enum bf_field field = one_in(mutation, 8) ? BF_F_OLD_RKEY : remote ? BF_F_RKEY : BF_F_LKEY;

	if (!name)
		return false;
	if (!(bf_fields[field].owners & mutation->program->names[name].kind))
		field = BF_F_RKEY;
	*key = field_of(name, field, one_in(mutation, 3) ? ONE_OF(mutation, changes) : 0);
	return true;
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
		range->name = mutation->valid_only
				      ? create_object(mutation, BF_KIND_MR, owner)
				      : find_object(mutation, bf_parameter_kinds(parameter), owner);
		if (!range->name)
			return false;
	}
	if (span && (fresh || one_in(mutation, 2))) {
		range->length = bf_draw_length(mutation, range->name);
		if (!fresh)
			return true;
	}
	if (!mutation->valid_only && parameter->field != BF_F_BYTES && one_in(mutation, 8))
		return draw_key(mutation, &range->key, remote);
	range->value = bf_draw_offset(mutation, range->name, span ? range->length.constant : 64);
	return true;
}

static bool draw_value(struct mutation *mutation, const struct bf_parameter *parameter,
		       struct bf_argument *argument)
{
	unsigned kinds = bf_parameter_kinds(parameter);

	switch (bf_fields[parameter->field].type) {
	case BF_TYPE_NUMBER:
		argument->value = bf_draw_number(mutation, parameter);
		return true;
	case BF_TYPE_CHOICE:
		argument->value = constant(bf_draw_word(mutation, parameter->field));
		return true;
	case BF_TYPE_FLAGS:
		argument->value = constant(bf_draw_flags(mutation, parameter));
		return true;
	case BF_TYPE_KEY:
		return draw_key(mutation, &argument->value, true);
	case BF_TYPE_OBJECT:
		argument->name =
			parameter->field == BF_F_TARGET ? bf_pick_name(mutation, kinds) : 0;
		if (!argument->name)
			argument->name = find_object(mutation, kinds,
						     bf_named(current(mutation), BF_F_TARGET));
		return argument->name;
	default:
		return draw_range(mutation, parameter, argument);
	}
}

/* A value that has always failed is drawn again, unless the statement may as well fail. */
static bool draw_hopeful_value(struct mutation *mutation, const struct bf_parameter *parameter,
			       struct bf_argument *argument)
{
	bool may_fail = !mutation->valid_only && one_in(mutation, 2);

	for (unsigned draws = 1; draw_value(mutation, parameter, argument); draws++) {
		if (may_fail || !bf_is_hopeless(mutation, argument))
			return true;
		/* Another draw of an object would create one more. */
		if (draws == MAX_DRAWS || argument->name)
			return !mutation->valid_only || !bf_parameter_is_optional(parameter);
	}
	return false;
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
	if (!draw_hopeful_value(mutation, parameter, &argument))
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

		if (!bf_parameter_fails(mutation->experience, statement->op, parameter->field))
			weight *= HOPELESS_SHARE;
		/* What is given has mattered to someone; adding options leaves it be. */
		if (bf_statement_find(statement, parameter->field))
			weight *= mutation->valid_only ? 0 : 2;
		if (replaces(mutation, weight, &total))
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

bool bf_drop_some_options(struct mutation *mutation)
{
	struct bf_statement *statement = current(mutation);
	size_t before = statement->argument_count;

	for (size_t i = before; i-- > 0;)
		if (bf_is_optional(statement->op, statement->arguments[i].field) &&
		    one_in(mutation, 2))
			bf_statement_remove(statement, i);
	return statement->argument_count < before;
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
		if (!bf_parameter_is_optional(parameter) &&
		    !bf_draw_argument(mutation, parameter)) {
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

	if (current(mutation)->op != BF_OP_POST)
		return;
	if (!bf_opcode_is(opcode, BF_REQUEST_INVALIDATES))
		bf_edit_unset(current(mutation), BF_F_INVALIDATE);
	else if (!bf_statement_find(current(mutation), BF_F_INVALIDATE))
		bf_draw_argument(mutation, bf_parameter_find(BF_OP_POST, BF_F_INVALIDATE));
	if (bf_opcode_is(opcode, BF_REQUEST_ATOMIC) && !one_in(mutation, 8))
		bf_edit_unset(current(mutation), BF_F_LEN);
	if (bf_opcode_is(opcode, BF_REQUEST_RECEIVED) && peer &&
	    bf_definition(mutation->program, peer) < mutation->at && !one_in(mutation, 4)) {
		struct bf_statement *receive = bf_insert_ahead(mutation, BF_OP_POST_RECV);

		bf_edit_set_name(receive, BF_F_TARGET, peer);
		bf_edit_set_constant(receive, BF_F_LEN, 4096);
	}
}
