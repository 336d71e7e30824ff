#include "fuzz/mutator/boundaries.h"

#include <infiniband/verbs.h>

#include "fuzz/mutator/cursor.h"
#include "fuzz/mutator/names.h"
#include "fuzz/mutator/statements.h"
#include "fuzz/mutator/values.h"
#include "fuzz/mutator/vocabulary.h"

#define COUNTER_WRAP 65536 /* doorbells and CQEs count WQEs in 16 bits */
#define SMALL_RING 8

/*
 * libmlx5 has 4 dedicated and then 12 shared blue-flame registers, 64 doorbell records in a page
 * and 64 bits in a word of its bitmaps. Its tables of user indices, QPs, SRQs and mkeys have parts
 * of 4,096. libefa's table of QPs has the size of the device's limit, which is 256.
 */
static const struct table {
	unsigned size, weight, weight_on_hardware;
} tables[] = { { 4, 120, 8 }, { 16, 120, 4 }, { 64, 48, 1 }, { 256, 6, 0 }, { 4096, 1, 0 } };

/* A number of laps of some ring, give or take a few. A WQE may take up to four blocks of one. */
static struct bf_value laps(struct mutation *mutation, bf_name_id qp, bf_name_id receiver)
{
	const struct bf_program *program = mutation->program;
	bf_name_id cq = bf_named(&program->statements[bf_definition(program, qp)], BF_F_CQ);
	int64_t beyond = 1 - (int64_t)below(mutation, 3);
	struct bf_value value = field_of(qp, BF_F_MAX_SEND_WR, beyond);

	if (receiver && one_in(mutation, 2))
		value = field_of(receiver,
				 program->names[receiver].kind == BF_KIND_SRQ ? BF_F_MAX_WR
									      : BF_F_MAX_RECV_WR,
				 beyond);
	else if (cq && program->names[cq].kind == BF_KIND_CQ && one_in(mutation, 2))
		value = field_of(cq, BF_F_CQE, beyond);
	if (one_in(mutation, 2))
		value.multiplier = 2 + below(mutation, 3);
	return value;
}

/* Every slot of a small ring is within a few requests. */
static void shrink_rings(struct mutation *mutation, bf_name_id qp)
{
	static const enum bf_field depths[] = { BF_F_MAX_SEND_WR, BF_F_MAX_RECV_WR };
	struct bf_statement *creation =
		&mutation->program->statements[bf_definition(mutation->program, qp)];

	for (size_t i = 0; i < BF_COUNT(depths); i++)
		if (bf_parameter_find(creation->op, depths[i]) &&
		    !bf_statement_find(creation, depths[i]))
			bf_edit_set_constant(creation, depths[i], SMALL_RING >> below(mutation, 2));
}

bool bf_advance_rings(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;
	bool wraps_counter = device_has(mutation, HAS(VIRTUAL)) && one_in(mutation, 128);
	struct bf_argument count = { .field = BF_F_COUNT };
	bf_name_id qp, peer, receiver;

	if (!bf_go_to(mutation, is_send))
		return false;
	qp = bf_named(current(mutation), BF_F_TARGET);
	peer = bf_partner(program, qp);
	bf_go_before_blocks(mutation);
	while (mutation->at && current(mutation)[-1].op == BF_OP_POST_RECV)
		mutation->at--;
	if (!peer ||
	    BF_MAX(bf_definition(program, qp), bf_definition(program, peer)) >= mutation->at)
		return false;
	/* Writes move only the requester's rings, and so shift them against the responder's. */
	receiver = device_has(mutation, HAS(WRITE)) && one_in(mutation, 3)
			   ? BF_NO_NAME
			   : bf_receive_queue(program, peer);
	if (wraps_counter)
		count.value = constant(COUNTER_WRAP - 1 - below(mutation, 4));
	else if (one_in(mutation, 2))
		count.value = constant(1 + below(mutation, 1 + below(mutation, 4UL * SMALL_RING)));
	else
		count.value = laps(mutation, qp, receiver);
	if (!one_in(mutation, 3))
		shrink_rings(mutation, qp);

	bf_edit_set(bf_put(mutation, BF_OP_REPEAT), &count);
	if (receiver)
		bf_put_on(mutation, BF_OP_POST_RECV, receiver);
	bf_edit_set_constant(bf_put_on(mutation, BF_OP_POST, qp), BF_F_OP,
			     receiver ? IBV_WR_SEND : IBV_WR_RDMA_WRITE);
	bf_put_on(mutation, BF_OP_POLL, qp);
	if (receiver)
		bf_put_on(mutation, BF_OP_POLL, peer);
	bf_put(mutation, BF_OP_END);
	return true;
}

bool bf_fill_table(struct mutation *mutation)
{
	bool is_virtual = device_has(mutation, HAS(VIRTUAL));
	size_t total = 0, size = 0;
	bf_name_id last;

	if (!bf_go_to(mutation, bf_is_creation) ||
	    bf_enclosing(mutation->program, mutation->at) != mutation->at)
		return false;
	for (const struct table *table = tables; table < tables + BF_COUNT(tables); table++)
		if (replaces(mutation, is_virtual ? table->weight : table->weight_on_hardware,
			     &total))
			size = table->size;
	/* A pair is two QPs, which with their CQs have four doorbell records. */
	if (current(mutation)->op == BF_OP_PAIR)
		size /= size > SMALL_RING ? 2 << below(mutation, 2) : 2;
	bf_edit_set_constant(bf_put(mutation, BF_OP_REPEAT), BF_F_COUNT,
			     size + 1 - below(mutation, 3));
	last = bf_put_copy(mutation, mutation->at)->results[0];
	bf_put(mutation, BF_OP_END);
	if (last && one_in(mutation, 3)) {
		mutation->at += below(mutation, 2);
		bf_put_on(mutation, BF_OP_DESTROY, last);
	}
	return true;
}

/* A count or size other than `besides`, by its worth. NULL if the operation takes none. */
static const struct bf_parameter *pick_size(struct mutation *mutation, enum bf_op op,
					    const struct bf_parameter *besides)
{
	const struct bf_parameter *parameter, *picked = NULL;
	size_t total = 0;

	for (size_t i = 0; (parameter = bf_parameter_at(op, i)); i++)
		if (parameter != besides && bf_fields[parameter->field].type == BF_TYPE_NUMBER &&
		    !bf_field_is_hex(parameter->field) &&
		    replaces(mutation, bf_parameter_weight(mutation, op, parameter), &total))
			picked = parameter;
	return picked;
}

/* Two SGEs, in a region that holds each of them. */
static bool split_over_sges(struct mutation *mutation, uint64_t sum)
{
	struct bf_program *program = mutation->program;
	bf_name_id owner = bf_named(current(mutation), BF_F_TARGET);
	bf_name_id region = bf_program_add_name(program, NULL, BF_KIND_MR);
	struct bf_statement *registration = bf_insert_ahead(mutation, BF_OP_REG_MR);
	uint64_t first = one_in(mutation, 2) ? sum / 2 : 2 + below(mutation, 64);
	const uint64_t lengths[] = { first, sum - first };

	registration->results[0] = region;
	bf_edit_set_constant(registration, BF_F_LEN, sum - first);
	if (program->names[owner].kind == BF_KIND_QP)
		bf_edit_set_name(registration, BF_F_PD, owner);
	bf_edit_unset(current(mutation), BF_F_LEN);
	bf_edit_unset(current(mutation), BF_F_SGES);
	bf_edit_unset(current(mutation), BF_F_SGE);
	for (size_t i = 0; i < BF_COUNT(lengths); i++)
		*bf_statement_add(current(mutation), BF_F_SGE) = (struct bf_argument){
			.field = BF_F_SGE, .name = region, .length = constant(lengths[i])
		};
	return true;
}

/* The number that a statement has for a parameter. One that has none gets a usual one. */
static uint64_t settle_number(struct mutation *mutation, struct bf_statement *statement,
			      const struct bf_parameter *parameter)
{
	const struct bf_argument *argument = bf_statement_find(statement, parameter->field);
	uint64_t number = argument && !argument->value.base ? argument->value.constant : 0;

	if (!number)
		number = bf_usual_number(mutation, statement->op, parameter->field);
	if (number)
		bf_edit_set_constant(statement, parameter->field, number);
	return number;
}

static bool has_size(const struct bf_statement *statement)
{
	const struct bf_parameter *parameter;

	if (bf_op_is(statement->op, BF_TRAIT_NO_CALL) && !bf_is_creation(statement))
		return false;
	for (size_t i = 0; (parameter = bf_parameter_at(statement->op, i)); i++)
		if (bf_fields[parameter->field].type == BF_TYPE_NUMBER &&
		    bf_fields[parameter->field].bits >= 16)
			return statement->op != BF_OP_CHOOSE;
	return false;
}

bool bf_cross_width(struct mutation *mutation)
{
	static const unsigned widths[] = { 16, 31, 32 };
	struct bf_program *program = mutation->program;
	uint64_t bound = BF_BIT(ONE_OF(mutation, widths));
	const struct bf_parameter *varied, *given;
	struct bf_statement *other;
	uint64_t factor, number;
	bf_name_id target;

	if (!bf_go_to(mutation, has_size))
		return false;
	if (bf_parameter_find(current(mutation)->op, BF_F_SGE) && one_in(mutation, 3))
		return split_over_sges(mutation, bound + 1 - below(mutation, 3));
	/* Most such objects are refused, so the one that carries the traffic stays as it is. */
	if (bf_is_creation(current(mutation)) && !one_in(mutation, 4)) {
		bf_put_copy(mutation, mutation->at);
		mutation->at--;
	}
	target = bf_named(current(mutation), BF_F_TARGET);
	varied = pick_size(mutation, current(mutation)->op, NULL);
	other = current(mutation);
	given = pick_size(mutation, other->op, varied);
	/* The other number may be one that the call's object was created with. */
	if (target && (!given || one_in(mutation, 2))) {
		other = &program->statements[bf_definition(program, target)];
		given = pick_size(mutation, other->op, NULL);
	}
	if (!varied || !given || bf_statement_find(current(mutation), BF_F_SGE))
		return false;
	factor = settle_number(mutation, other, given);
	if (!factor || factor >= bound)
		return false;
	number = one_in(mutation, 3) ? bound - factor : (bound + factor - 1) / factor;
	number += 1 - below(mutation, 3);
	if (bf_fields[varied->field].bits < 64 && number >= BF_BIT(bf_fields[varied->field].bits))
		return false;
	bf_edit_set_constant(current(mutation), varied->field, number);
	return true;
}
