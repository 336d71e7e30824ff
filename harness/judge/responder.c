/* The stages of a message at its responder. */
#include <string.h>

#include "harness/judge/parts.h"

#define LEAST_SAFE_TIMEOUT 8 /* about a millisecond */
#define LEAST_SAFE_SINGLE_TIMEOUT 16

static bool can_answer(const struct qp *qp, const struct qp *target)
{
	switch (qp->type) {
	case BF_QP_RC:
	case BF_QP_DEVX:
		return target->type == BF_QP_RC || target->type == BF_QP_DEVX;
	case BF_QP_XRC:
		return target->type == BF_QP_XRC_RECV;
	case BF_QP_DC:
		return target->type == BF_QP_DCT;
	default:
		return target->type == qp->type;
	}
}

/* A real device may not get an answer within a very short timeout. */
static bool is_hasty(const struct bf_judge *judge, const struct qp *qp)
{
	return !DEVICE_HAS(judge, VIRTUAL) && !DEVICE_HAS(judge, IWARP) && qp->acknowledged &&
	       qp->ordered && qp->timeout &&
	       qp->timeout < (qp->retry > 1 ? LEAST_SAFE_TIMEOUT : LEAST_SAFE_SINGLE_TIMEOUT);
}

static enum odds is_absent(const struct attempt *attempt)
{
	const struct qp *target = attempt->target;
	uint32_t states;

	if (!target || !target->object.alive)
		return SURELY;
	states = target->states;
	if (bfj_is_exempt(target, attempt->request) && attempt->request->ran)
		return NEVER;
	if (bfj_is_exempt(target, attempt->request) && (states & LISTENING_STATES))
		states &= ~STATE(ERR);
	return opposite(odds_in(states, LISTENING_STATES));
}

static void find_target(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct qp *qp = attempt->qp;
	bool side =
		qp->connected ? qp->remote_side : !DEVICE_HAS(judge, LOOPBACK) && !qp->object.side;
	enum odds absent;

	attempt->target = bfj_find_qp(judge, side,
				      qp->connected ? qp->remote_number : request->remote_number);
	if (attempt->target) {
		bfj_note_usage(judge, &attempt->target->object.usage, request);
		qp->sent_to = attempt->target;
	}
	absent = either(is_absent(attempt), maybe_if(is_hasty(judge, qp)));
	if (absent != SURELY && !can_answer(qp, attempt->target)) {
		if (qp->connected)
			bfj_lose(judge, attempt->target);
		if (qp->acknowledged)
			bfj_leave_open(attempt);
		absent = SURELY;
	}
	/* With no timeout, a lost request is never sent again. */
	if (absent && qp->acknowledged && qp->ordered && !qp->timeout)
		request->stranded = true;
	bfj_fail(attempt, FAULT_NO_PEER, absent);
	bfj_next_stage(attempt);
}

/* Whether the two ends agree on each other, on the sequence numbers and on the size of packets. */
static bool is_in_step(struct bf_judge *judge, struct qp *qp, struct qp *target, uint64_t length)
{
	if (target->remote_number != qp->number || target->remote_side != qp->object.side)
		return false;
	if (!qp->send_session && !target->receive_session && qp->send_psn == target->receive_psn)
		qp->send_session = target->receive_session = ++judge->run.sessions;
	if (!qp->send_session || qp->send_session != target->receive_session)
		return false;
	return qp->mtu == target->mtu ||
	       length <= (uint64_t)SMALLEST_MTU / 2 << BF_MIN(BF_MIN(qp->mtu, target->mtu), 5U);
}

static void check_connection(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct qp *qp = attempt->qp, *target = attempt->target;
	uint32_t qkey = request->qkey;

	target->heard_from = qp;
	if (qp->object.tainted)
		bfj_taint(judge, &target->object);
	if (qp->connected && !is_in_step(judge, qp, target, request->length)) {
		bfj_lose(judge, target);
		bfj_lose(judge, bfj_find_qp(judge, target->remote_side, target->remote_number));
	}
	if (target->lost)
		bfj_leave_open(attempt);
	if (target->states & STATE(RTR))
		bfj_expect_event(judge, &target->object, EVENT(COMM_EST), MAYBE);
	if (qp->type == BF_QP_UD && (qkey & CONTROLLED_QKEY))
		qkey = qp->qkey;
	if (qp->type == BF_QP_SRD && (qkey & CONTROLLED_QKEY))
		bfj_fail(attempt, FAULT_BAD_QKEY, MAYBE);
	else if (!qp->connected && qkey != target->qkey)
		bfj_fail(attempt, FAULT_BAD_QKEY,
			 request->action == ACTION_SEND || qp->ordered ? SURELY : MAYBE);
	attempt->slow |= attempt->failing && !attempt->silent;
	if (qp->type == BF_QP_XRC) {
		attempt->srq = bfj_find_srq(judge, target->object.side, request->srq_number);
		if (attempt->srq)
			bfj_note_usage(judge, &attempt->srq->object.usage, request);
		/* Only now is it known which CQ the target uses. */
		if (attempt->srq && attempt->srq->cq && attempt->srq->cq->object.tainted)
			bfj_taint(judge, &target->object);
		bfj_fail(attempt, FAULT_BAD_SRQ,
			 surely_if(!attempt->srq || !attempt->srq->object.alive ||
				   attempt->srq->xrcd != target->xrcd));
	}
	bfj_next_stage(attempt);
}

static uint32_t right_for(const struct request *request)
{
	if (request->action == ACTION_ATOMIC)
		return IBV_ACCESS_REMOTE_ATOMIC;
	return request->action == ACTION_READ ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE;
}

static void check_remote_memory(struct attempt *attempt, struct place *place)
{
	struct request *request = attempt->request;
	const struct qp *qp = attempt->qp, *target = attempt->target;
	const struct object *holder = attempt->srq ? &attempt->srq->object : &target->object;
	struct reach reach = { request,	       target,
			       holder->domain, target->object.side,
			       true,	       .rights = right_for(request) };
	bool atomic = request->action == ACTION_ATOMIC;
	struct bf_sge range = { request->remote,
				atomic ? ATOMIC_BYTES : BF_MIN(request->length, UINT32_MAX),
				request->rkey };
	enum odds barred = surely_if(!is_datagram(target) && !(target->access & reach.rights));

	bfj_resolve(attempt->judge, &reach, &range, 1, UINT64_MAX, place);
	attempt->changed |= place->changed;
	bfj_fail(attempt, FAULT_QP_RIGHTS, range.length ? barred : maybe_if(barred));
	attempt->cause = attempt->cause ? attempt->cause : place->cause;
	bfj_fail(attempt, FAULT_BAD_RKEY, place->faulty);
	if (atomic && request->remote % ATOMIC_BYTES)
		bfj_fail(attempt, FAULT_MISALIGNED, SURELY);
	else if (atomic && place->count)
		bfj_fail(attempt, FAULT_MISALIGNED,
			 maybe_if(place->count > 1 || place->extents[0].address % ATOMIC_BYTES));
	if (has_response(request) && qp->connected)
		bfj_fail(attempt, FAULT_READ_DEPTH,
			 maybe_if(target->reads_in < BF_MAX(qp->reads_out, 1U)));
	if (barred)
		place->count = 0;
	if (attempt->failing && takes_receive(request)) {
		attempt->receive_fault = attempt->fault;
		attempt->receive_statuses =
			attempt->judge->profile->receive_statuses[FAULT_BAD_RKEY];
	}
}

static void apply_atomic(struct attempt *attempt, const struct place *place, enum odds odds)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct payload before;
	uint64_t value;

	bfj_gather(judge, request, place, ROLE_ATOMIC);
	before = request->payload;
	if (bfj_payload_copy(&before, 0, ATOMIC_BYTES, (uint8_t *)&value)) {
		if (request->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
			value += request->compare;
		else if (value == request->compare)
			value = request->swap;
		request->payload = (struct payload){ .blurs = before.blurs };
		memcpy(bfj_payload_extend(&request->payload, ATOMIC_BYTES, &judge->payloads),
		       &value, ATOMIC_BYTES);
	} else {
		odds = MAYBE;
	}
	bfj_scatter(judge, request, place, ROLE_ATOMIC, odds);
	request->payload = before;
}

static void bring_response(struct attempt *attempt, const struct place *remote, enum odds served)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	const struct place *local = &judge->places[PLACE_LOCAL];
	enum odds odds = bfj_effect_odds(attempt, served);

	if (!odds)
		return;
	if (request->action == ACTION_ATOMIC)
		apply_atomic(attempt, remote, odds);
	else
		bfj_gather(judge, request, remote, ROLE_REMOTE_READ);
	bfj_sign(judge, request, remote, attempt->target, true, odds);
	bfj_sign(judge, request, local, attempt->qp, false, odds);
	bfj_scatter(judge, request, local, ROLE_RESPONSE, odds);
}

static void take_payload(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	const struct place *local = &judge->places[PLACE_LOCAL];

	if (request->is_inline)
		return;
	if (!request->ran)
		bfj_gather(judge, request, local, ROLE_GATHER);
	bfj_sign(judge, request, local, attempt->qp, true,
		 bfj_effect_odds(attempt, either(attempt->delivery, MAYBE)));
}

static void serve_rdma(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct place *remote = &judge->places[PLACE_REMOTE];
	enum odds begun, served;

	/* SRD's responder needs an address handle for the requester, which may have failed. */
	if (attempt->qp->type == BF_QP_SRD && judge->run.failure_injected)
		bfj_leave_open(attempt);
	check_remote_memory(attempt, remote);
	begun = both(attempt->reach, opposite(attempt->failing));
	if (request->length > SMALLEST_MTU && remote->count)
		begun = either(begun, MAYBE);
	if (takes_receive(request))
		bfj_seek_receive(attempt);
	if (attempt->waits) {
		if (!request->waited)
			bfj_scatter(judge, request, remote, ROLE_REMOTE_WRITE, MAYBE);
		return;
	}
	bfj_next_stage(attempt);
	if (takes_receive(request))
		bfj_fill_receive(attempt);
	attempt->delivery = served = either(both(attempt->reach, attempt->whole), maybe_if(begun));
	if (has_response(request)) {
		bring_response(attempt, remote, served);
		return;
	}
	if (!served)
		return;
	take_payload(attempt);
	bfj_sign(judge, request, remote, attempt->target, false, bfj_effect_odds(attempt, served));
	bfj_scatter(judge, request, remote, ROLE_REMOTE_WRITE, bfj_effect_odds(attempt, served));
}

static void serve_send(struct attempt *attempt)
{
	struct request *request = attempt->request;

	bfj_seek_receive(attempt);
	if (attempt->waits)
		return;
	bfj_next_stage(attempt);
	if (!attempt->reach)
		return;
	attempt->delivery = both(attempt->reach, attempt->whole);
	take_payload(attempt);
	bfj_fill_receive(attempt);
	if (request->opcode == IBV_WR_SEND_WITH_INV) {
		/* A device may invalidate before it finds fault with the receive. */
		enum odds odds = either(attempt->delivery, maybe_if(attempt->arrives));

		if (request->key_fault != SURELY)
			bfj_change_key(
				attempt->judge, request,
				bfj_effect_odds(attempt, both(odds, opposite(request->key_fault))));
	}
}

void bfj_respond(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	bool iwarp = DEVICE_HAS(judge, IWARP);

	/* On iWARP a send or a write completes once TCP has it, and any error ends the stream. */
	attempt->silent = !attempt->qp->acknowledged && !has_response(attempt->request);
	find_target(attempt);
	if (attempt->reach)
		check_connection(attempt);
	if (attempt->reach && attempt->request->action == ACTION_SEND)
		serve_send(attempt);
	else if (attempt->reach)
		serve_rdma(attempt);
	if (iwarp && (attempt->fault || attempt->reach != SURELY)) {
		attempt->reach = MAYBE;
		bfj_leave_open(attempt);
		bfj_lose(judge, attempt->target);
	}
}
