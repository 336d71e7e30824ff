/* Finds objects for a statement to name, and creates them where there are none. */
#include "fuzz/mutator/mutation.h"

#define MAX_CREATION_DEPTH 2

static const enum bf_op creators[] = {
	BF_OP_ALLOC_PD,	 BF_OP_ALLOC_TD,    BF_OP_PARENT_DOMAIN,  BF_OP_REG_MR,
	BF_OP_ALLOC_MW,	 BF_OP_CREATE_MKEY, BF_OP_CREATE_CHANNEL, BF_OP_CREATE_CQ,
	BF_OP_OPEN_XRCD, BF_OP_CREATE_SRQ,  BF_OP_CREATE_AH,	  BF_OP_PAIR,
};

bf_name_id bf_pick_name(struct mutation *mutation, unsigned kinds)
{
	const struct bf_program *program = mutation->program;
	bf_name_id picked = BF_NO_NAME;
	size_t total = 0;

	/* Later names weigh more, as they are the likelier to be alive and in use. */
	for (size_t i = 0, weight = 2; i < mutation->at; i++) {
		for (size_t j = 0; j < BF_COUNT(program->statements[i].results); j++) {
			bf_name_id name = program->statements[i].results[j];

			if (!name || !(program->names[name].kind & kinds))
				continue;
			total += weight;
			if (below(mutation, total) < weight)
				picked = name;
			weight += j == 0;
		}
	}
	return picked;
}

bf_name_id bf_partner(const struct bf_program *program, bf_name_id qp)
{
	for (size_t i = 0; qp && i < program->statement_count; i++) {
		const struct bf_statement *statement = &program->statements[i];
		bf_name_id ends[2] = { statement->results[0], statement->results[1] };

		if (statement->op == BF_OP_CONNECT) {
			ends[0] = bf_named(statement, BF_F_TARGET);
			ends[1] = bf_named(statement, BF_F_PEER);
		} else if (statement->op != BF_OP_PAIR) {
			continue;
		}
		if (ends[0] == qp || ends[1] == qp)
			return ends[ends[0] == qp];
	}
	return BF_NO_NAME;
}

static size_t outside_batch(const struct mutation *mutation)
{
	size_t block = bf_enclosing(mutation->program, mutation->at);

	if (block != mutation->at && mutation->program->statements[block].op == BF_OP_BATCH)
		return block;
	return mutation->at;
}

struct bf_statement *bf_insert_ahead(struct mutation *mutation, enum bf_op op)
{
	size_t index = outside_batch(mutation);

	mutation->at++;
	return bf_program_insert(mutation->program, index, op);
}

static bool can_create(const struct mutation *mutation, enum bf_op op, unsigned kinds)
{
	/* Where a QP only stands for its PD or CQ, it is the PD or CQ that is wanted. */
	if (op == BF_OP_PAIR && (kinds & (BF_KIND_PD | BF_KIND_CQ)))
		return false;
	if (op == BF_OP_ALLOC_MW && !(mutation->features & (HAS(MW1) | HAS(MW2))))
		return false;
	/* A window or an mkey is of no use until a request has set it up. */
	if (op != BF_OP_REG_MR && kinds == BF_KIND_REGION)
		return false;
	return (bf_operations[op].result & kinds) && device_has(mutation, bf_operations[op].needs);
}

static size_t top_level(const struct bf_program *program, size_t index)
{
	size_t block;

	while ((block = bf_enclosing(program, index)) != index)
		index = block;
	return index;
}

bf_name_id bf_create_object(struct mutation *mutation, unsigned kinds, bf_name_id owner)
{
	struct bf_program *program = mutation->program;
	size_t from_end = program->statement_count - mutation->at;
	enum bf_op op = BF_OP_COUNT;
	bf_name_id name = BF_NO_NAME;

	for (size_t i = 0, seen = 0; i < BF_COUNT(creators); i++)
		if (can_create(mutation, creators[i], kinds) && one_in(mutation, ++seen))
			op = creators[i];
	if (op == BF_OP_COUNT || mutation->depth >= MAX_CREATION_DEPTH)
		return BF_NO_NAME;

	mutation->depth++;
	mutation->at = top_level(program, mutation->at);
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

bf_name_id bf_find_object(struct mutation *mutation, unsigned kinds, bf_name_id owner)
{
	bf_name_id picked = bf_pick_name(mutation, kinds);
	bf_name_id created = BF_NO_NAME;

	if (!picked || (kinds != BF_KIND_QP && one_in(mutation, 3)))
		created = bf_create_object(mutation, kinds, owner);
	return created ? created : picked;
}
