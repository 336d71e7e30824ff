/* `connect` and `pair`: takes two QPs through their states, each pointed at the other. */
#include "harness/planner/context.h"
#include "harness/planner/resources.h"
#include "harness/planner/transitions.h"

/* One of the two QPs of a connection, and the state that it is to end in. */
struct end {
	struct object *qp;
	enum ibv_qp_state goal;
};

/* A DC target has no way back from RTR, and no state beyond it. */
static bool passes_through(const struct end *end, enum ibv_qp_state state)
{
	const struct qp *qp = &end->qp->qp;

	assert(end->qp);
	if (qp->type == BF_QP_DCT)
		return state > qp->state && state <= end->goal && state <= IBV_QPS_RTR;
	return state == IBV_QPS_RESET ? qp->state != IBV_QPS_RESET : state <= end->goal;
}

static void swap_fields(struct bf_record *record, enum bf_field one, enum bf_field other)
{
	bool had = bf_has(record, one);
	uint64_t value = bf_get(record, one);

	bf_unset(record, one);
	if (bf_has(record, other))
		bf_set(record, one, record->values[other]);
	bf_unset(record, other);
	if (had)
		bf_set(record, other, value);
}

/* What one end sends, the other receives. */
static void change_ends(struct bf_record *modify)
{
	swap_fields(modify, BF_F_SQ_PSN, BF_F_RQ_PSN);
	swap_fields(modify, BF_F_READS_OUT, BF_F_READS_IN);
	swap_fields(modify, BF_F_PATH_BITS, BF_F_DLID_PATH_BITS);
}

/* The ends take each step in turn. */
static int take_steps(struct bf_planner *p, const struct end *ends, size_t count,
		      enum ibv_qp_state first, enum ibv_qp_state last, struct bf_record *modify)
{
	int result = 0;

	for (enum ibv_qp_state state = first; state <= last && !result; state++) {
		for (size_t i = 0; i < count && !result; i++) {
			if (passes_through(&ends[i], state))
				result = plan_move_qp(p, ends[i].qp, state, modify);
			if (count > 1)
				change_ends(modify);
		}
	}
	return result;
}

/* All may share one round trip, so those after a failure are made too. The first failure counts. */
static int take_far_steps(struct bf_planner *p, const struct end *end, struct bf_record *modify)
{
	struct bf_record steps[IBV_QPS_RTS], failure;
	struct qp *qp = &end->qp->qp;
	int skipped = 0, result = 0;
	size_t count = 0;

	while (count < BF_MIN(end->goal, IBV_QPS_RTS) &&
	       !(skipped = plan_prepare_move(p, end->qp, count + 1, modify))) {
		if (plan_may_send_ahead(p, end->qp))
			bf_router_send_ahead(p->calls.router, modify);
		steps[count++] = *modify;
		qp->state = count;
	}
	qp->state = IBV_QPS_RESET;
	for (size_t i = 0; i < count && result != SKIPPED; i++) {
		int step = plan_make_modify(p, &steps[i]);

		if (step && !result)
			failure = p->calls.reply;
		if (!result || step == SKIPPED)
			result = step;
	}
	if (result)
		p->calls.reply = failure;
	return result ?: skipped;
}

/* An end that sends nothing may go first. If it fails, the other stops in the same state. */
static int take_steps_apart(struct bf_planner *p, const struct end *ends, struct bf_record *modify)
{
	int result = take_steps(p, ends, 1, IBV_QPS_INIT, IBV_QPS_RTS, modify);
	struct end far = { ends[1].qp, BF_MIN(ends[1].goal, ends[0].qp->qp.state) };
	struct bf_record reply = p->calls.reply;

	change_ends(modify);
	if (result) {
		take_far_steps(p, &far, modify);
		p->calls.reply = reply;
	} else {
		result = take_far_steps(p, &ends[1], modify);
	}
	change_ends(modify);
	return result;
}

/* It depends on no repair or placement, so that an experiment makes the same calls. */
static bool may_step_apart(const struct bf_planner *p, const struct end *ends, size_t count)
{
	const struct qp *first = &ends[0].qp->qp;

	return p->calls.router && count > 1 && ends[0].qp->side == BF_SIDE_LOCAL &&
	       ends[1].qp->side == BF_SIDE_PEER && ends[1].qp->qp.type != BF_QP_DCT &&
	       first->sends.posted == first->sends.retired;
}

static int bring_up(struct bf_planner *p, const struct end *ends, size_t count,
		    struct bf_record *modify)
{
	int result = take_steps(p, ends, count, IBV_QPS_RESET, IBV_QPS_RESET, modify);

	if (result)
		return result;
	/* Only now is it certain that neither QP still talks to an earlier peer. */
	ends[0].qp->qp.peer = ends[count - 1].qp;
	ends[count - 1].qp->qp.peer = ends[0].qp;
	result = may_step_apart(p, ends, count)
			 ? take_steps_apart(p, ends, modify)
			 : take_steps(p, ends, count, IBV_QPS_INIT, IBV_QPS_RTS, modify);
	for (size_t i = 0; i < count && !result; i++)
		if (bf_is_addressed(ends[i].qp->qp.type) && !plan_own_ah(p, ends[i].qp->pd))
			return SKIPPED;
	return result;
}

/* rdma_cm takes both QPs all the way, so a pair that is to stay in RESET is left unconnected. */
static int connect_iwarp(struct bf_planner *p, const struct end *ends, struct bf_record *call)
{
	struct object *one = ends[0].qp, *other = ends[1].qp;
	int result;

	assert(one && other);
	if (ends[0].goal == IBV_QPS_RESET && ends[1].goal == IBV_QPS_RESET)
		return 0;
	if (ends[0].goal < IBV_QPS_RTS || ends[1].goal < IBV_QPS_RTS)
		return plan_skip_case(p, "iWARP cannot stop a connection short of RTS");
	plan_choose_qp_attributes(p, one, call);
	if (one == other || one->qp.has_cm_id || other->qp.has_cm_id ||
	    one->qp.state != IBV_QPS_RESET || other->qp.state != IBV_QPS_RESET)
		return plan_skip_case(p, "iWARP connects two fresh QPs, once");
	SET(call, STATE, IBV_QPS_RTS);
	SET(call, PEER_STATE, IBV_QPS_RTS);
	result = plan_call(p, call);
	if (result == SKIPPED)
		return SKIPPED;
	one->qp.has_cm_id = !result || GET(&p->calls.reply, COUNT) >= 1;
	other->qp.has_cm_id = !result || GET(&p->calls.reply, COUNT) == 2;
	if (result)
		return result;
	one->qp.peer = other;
	other->qp.peer = one;
	one->qp.state = other->qp.state = IBV_QPS_RTS;
	return 0;
}

int plan_connect(struct bf_planner *p, struct bf_record *call)
{
	const struct end ends[] = {
		{ OBJECT(p, call, TARGET), GET(call, STATE) },
		{ OBJECT(p, call, PEER), GET(call, PEER_STATE) },
	};
	size_t count = ends[0].qp == ends[1].qp ? 1 : 2;
	struct bf_record modify;
	int result;

	plan_derive_call(p, &modify, BF_OP_MODIFY_QP, call);
	result = FEATURE(p, IWARP) ? connect_iwarp(p, ends, call)
				   : bring_up(p, ends, count, &modify);
	for (size_t i = 0; i < count && !result; i++)
		if (ends[i].goal > IBV_QPS_RTS)
			result = plan_move_qp(p, ends[i].qp, ends[i].goal, &modify);
	return result;
}

int plan_pair(struct bf_planner *p, struct bf_record *call)
{
	int result = plan_create_pair(p, call);
	struct bf_record connect;

	/* What needs a pair is left out with it, though its first QP has been made. */
	if (result == SKIPPED && p->run.skip_reason == plan_left_out)
		UNSET(call, ID);
	if (result)
		return result;
	plan_derive_call(p, &connect, BF_OP_CONNECT, call);
	SET(&connect, TARGET, GET(call, ID));
	return plan_connect(p, &connect);
}
