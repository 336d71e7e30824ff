#include "fuzz/mutator/faults.h"

#include <infiniband/verbs.h>

#include "fuzz/mutator/names.h"
#include "fuzz/mutator/values.h"
#include "src/program/requests.h"

/* The memory of a request that a fault is put into. */
struct request_memory {
	enum bf_field field;
	bf_name_id owner; /* the QP whose PD would be the right one */
	bf_name_id region;
	struct bf_argument range;
};

static struct bf_statement *registration(struct mutation *mutation,
					 const struct request_memory *memory)
{
	return &mutation->program->statements[bf_definition(mutation->program, memory->region)];
}

static void foreign_domain(struct mutation *mutation, struct request_memory *memory)
{
	bf_edit_unset(registration(mutation, memory), BF_F_PD);
	bf_edit_set_constant(registration(mutation, memory), BF_F_SIDE,
			     memory->field == BF_F_REMOTE ? BF_SIDE_LOCAL : BF_SIDE_PEER);
}

static void missing_rights(struct mutation *mutation, struct request_memory *memory)
{
	static const uint64_t rights[] = { 0, IBV_ACCESS_LOCAL_WRITE, IBV_ACCESS_REMOTE_READ,
					   IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE };

	bf_edit_set_constant(registration(mutation, memory), BF_F_ACCESS, ONE_OF(mutation, rights));
}

static void past_the_end(struct mutation *mutation, struct request_memory *memory)
{
	memory->range.value = field_of(memory->region, BF_F_END, -below(mutation, 8));
}

static void before_the_start(struct mutation *mutation, struct request_memory *memory)
{
	memory->range.value.constant = -1 - below(mutation, 8);
}

static void wrong_key(struct mutation *mutation, struct request_memory *memory)
{
	enum bf_field key = memory->field == BF_F_REMOTE ? BF_F_RKEY : BF_F_LKEY;

	memory->range.key = field_of(memory->region, key, BF_BIT(below(mutation, 24)));
}

static void deregistered(struct mutation *mutation, struct request_memory *memory)
{
	bf_edit_set_name(bf_insert_ahead(mutation, BF_OP_DESTROY), BF_F_TARGET, memory->region);
}

static void (*const memory_faults[])(struct mutation *, struct request_memory *) = {
	foreign_domain, missing_rights, past_the_end, before_the_start, wrong_key, deregistered,
};

static enum bf_field memory_field(struct mutation *mutation)
{
	const struct bf_statement *request = current(mutation);
	uint64_t opcode = bf_constant(request, BF_F_OP);
	bool sends = bf_opcode_is(opcode, BF_REQUEST_RECEIVED) &&
		     !bf_opcode_is(opcode, BF_REQUEST_REMOTE);

	if (request->op == BF_OP_POST_MEMCPY)
		return one_in(mutation, 2) ? BF_F_FROM : BF_F_TO;
	if (request->op == BF_OP_POST && !sends && !one_in(mutation, 3))
		return BF_F_REMOTE;
	return BF_F_SGE;
}

static bool plant_memory_fault(struct mutation *mutation)
{
	struct bf_program *program = mutation->program;
	struct request_memory memory = { .field = memory_field(mutation),
					 .owner = bf_named(current(mutation), BF_F_TARGET) };
	uint64_t length = bf_constant(current(mutation), BF_F_LEN);
	struct bf_statement *statement;

	if (memory.field == BF_F_REMOTE)
		memory.owner = bf_partner(program, memory.owner);
	if (!bf_parameter_find(current(mutation)->op, memory.field) || !memory.owner)
		return false;
	memory.region = bf_program_add_name(program, NULL, BF_KIND_MR);
	statement = bf_insert_ahead(mutation, BF_OP_REG_MR);
	statement->results[0] = memory.region;
	if (program->names[memory.owner].kind == BF_KIND_QP)
		bf_edit_set_name(statement, BF_F_PD, memory.owner);

	memory.range = (struct bf_argument){ .field = memory.field, .name = memory.region };
	if (memory.field == BF_F_SGE) {
		memory.range.length.constant = length ? length : 8U << below(mutation, 5);
		bf_edit_unset(current(mutation), BF_F_LEN);
		bf_edit_unset(current(mutation), BF_F_SGES);
	}
	ONE_OF(mutation, memory_faults)(mutation, &memory);
	bf_edit_set(current(mutation), &memory.range);
	return true;
}

/* The request meets a queue, its own or its peer's, that has left RTS or is gone. */
static bool plant_queue_fault(struct mutation *mutation)
{
	static const uint64_t states[] = { IBV_QPS_ERR, IBV_QPS_ERR, IBV_QPS_RESET, IBV_QPS_SQD };
	bf_name_id qp = bf_named(current(mutation), BF_F_TARGET);
	bool at_peer = one_in(mutation, 2);
	bool destroy = at_peer && one_in(mutation, 3);
	struct bf_statement *statement;

	if (at_peer)
		qp = bf_partner(mutation->program, qp);
	if (!qp || mutation->program->names[qp].kind != BF_KIND_QP)
		return false;
	statement = bf_insert_ahead(mutation, destroy ? BF_OP_DESTROY : BF_OP_MODIFY_QP);
	bf_edit_set_name(statement, BF_F_TARGET, qp);
	if (!destroy)
		bf_edit_set_constant(statement, BF_F_STATE, ONE_OF(mutation, states));
	return true;
}

bool bf_plant_fault(struct mutation *mutation)
{
	return one_in(mutation, 5) ? plant_queue_fault(mutation) : plant_memory_fault(mutation);
}
