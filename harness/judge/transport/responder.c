/* The stages of a message at its responder. */
#include "harness/judge/transport/attempt.h"

#define LEAST_SAFE_TIMEOUT 8	       /* about a millisecond */
#define LEAST_SAFE_SOFTWARE_TIMEOUT 14 /* 67 ms */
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
static bool has_short_timeout(const struct transport *transport, const struct qp *qp)
{
	unsigned least = PROFILE(transport)->answers_in_software ? LEAST_SAFE_SOFTWARE_TIMEOUT
								 : LEAST_SAFE_TIMEOUT;

	return !DEVICE_HAS(transport, VIRTUAL) && !DEVICE_HAS(transport, IWARP) &&
	       qp->acknowledged && qp->ordered && qp->attr.timeout &&
	       qp->attr.timeout < (qp->attr.retry > 1 ? least : LEAST_SAFE_SINGLE_TIMEOUT);
}

static bool crosses_lossy_link(const struct attempt *attempt, bool side)
{
	const struct base *base = attempt->queues->base;

	return side != attempt->qp->object.side && bf_get(&base->device->limits, BF_F_LOSSY) &&
	       (!base->hosts[1].device || __builtin_popcount(base->far_sides) == 1);
}

static enum certainty is_absent(const struct attempt *attempt)
{
	const struct qp *target = attempt->target;
	uint32_t states;

	if (!target || !target->object.alive)
		return SURELY;
	states = target->state.possible;
	if (bfj_is_exempt(target, attempt->request) && attempt->request->progress.ran)
		return NEVER;
	if (bfj_is_exempt(target, attempt->request) && (states & LISTENING_STATES))
		states &= ~STATE(ERR);
	return opposite(certainty_in(states, LISTENING_STATES));
}

/* What the profile adds for a connected peer that is there, and does not listen. */
static uint32_t also_for_peer(const struct attempt *attempt)
{
	const struct qp *target = attempt->target;
	uint32_t also = 0;

	if (!attempt->qp->connected || !target || !target->object.alive)
		return 0;
	if (target->state.possible & (STATE(RESET) | STATE(INIT)))
		also = ALSO(attempt->queues, UNREADY_PEER);
	return also | ALSO(attempt->queues, STOPPED_PEER);
}

/*
 * The model follows a datagram to one member of a group. Several may each get it or not, and
 * so may one that has come or gone while it was on its way.
 */
static struct qp *find_member(struct attempt *attempt, unsigned group)
{
	const struct qp *sender = attempt->qp;
	struct qp *first = attempt->request->arrival.target;
	bool is_plain = DEVICE_HAS(attempt->queues, LOOPBACK) && !attempt->request->progress.ran;
	unsigned members = 0;

	depend_on(attempt, &attempt->queues->groups[group]);
	for (struct qp *qp = attempt->queues->qps; qp; qp = qp->next) {
		if (!(qp->membership.groups & BF_BIT(group)) ||
		    (qp == sender && (qp->create_flags & IBV_QP_CREATE_BLOCK_SELF_MCAST_LB)))
			continue;
		is_plain &= !members++ && qp->membership.mlids[group] == BF_FIRST_MLID + group;
		first = attempt->request->progress.ran ? first : qp;
	}
	for (struct qp *qp = attempt->queues->qps; qp && !is_plain; qp = qp->next) {
		if (!(qp->membership.groups & BF_BIT(group)))
			continue;
		depend_on(attempt, &qp->object.usage);
		bfj_expect_unknown_messages(attempt->queues, qp);
	}
	return first;
}

static void find_target(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct qp *qp = attempt->qp;
	bool side =
		qp->connected ? qp->attr.remote_side : FAR_SIDE(attempt->queues, qp->object.side);
	uint32_t number = qp->connected ? qp->attr.remote_number : request->remote_number;
	unsigned group = request->ah ? ((const struct ah *)request->ah)->address.group : 0;
	enum certainty stopped, absent;

	attempt->target =
		group ? find_member(attempt, group) : bfj_find_qp(attempt->queues, side, number);
	if (attempt->target) {
		depend_on(attempt, &attempt->target->object.usage);
		bfj_note_target(&qp->state, attempt->target);
	}
	stopped = attempt->queues->base->port_is_down ? SURELY : is_absent(attempt);
	absent = either(stopped, maybe_if(has_short_timeout(attempt->transport, qp)));
	if (crosses_lossy_link(attempt, side) && !qp->acknowledged)
		bfj_give_up(attempt->queues->base, "an unreliable message crosses a lossy link");
	/* TCP, under iWARP, does not give up in the time of a program. */
	if (crosses_lossy_link(attempt, side) && !DEVICE_HAS(attempt->queues, IWARP))
		absent = either(absent, MAYBE);
	/* The other host's port may have a smaller MTU than the sender's. */
	if (qp->type == BF_QP_UD && request->length > COMMON_LIMIT(attempt->queues, MTU_BYTES) &&
	    attempt->queues->base->far_sides)
		absent = either(absent, MAYBE);
	if (absent != SURELY && !can_answer(qp, attempt->target)) {
		if (qp->connected)
			bfj_mark_undefined(attempt->queues, attempt->target);
		if (qp->acknowledged)
			bfj_allow_any_outcome(attempt);
		absent = SURELY;
	}
	bfj_fail_or(attempt, FAULT_NO_PEER, absent, stopped ? also_for_peer(attempt) : 0);
	bfj_next_stage(attempt);
}

static bool agrees_on_packets(const struct qp *qp, const struct qp *target, uint64_t length)
{
	return qp->attr.mtu == target->attr.mtu ||
	       length <= (uint64_t)SMALLEST_MTU / 2
				 << BF_MIN(BF_MIN(qp->attr.mtu, target->attr.mtu), 5U);
}

/* Whether the two ends agree on each other, on the sequence numbers and on the size of packets. */
static bool is_in_step(struct transport *transport, struct qp *qp, struct qp *target,
		       uint64_t length)
{
	uint64_t *sent = &endpoint_of(qp)->send_session;
	uint64_t *received = &endpoint_of(target)->receive_session;

	if (target->attr.remote_number != qp->number || target->attr.remote_side != qp->object.side)
		return false;
	if (!*sent && !*received && qp->attr.send_psn == target->attr.receive_psn)
		*sent = *received = ++transport->sessions;
	return *sent && *sent == *received && agrees_on_packets(qp, target, length);
}

static void find_srq(struct attempt *attempt)
{
	struct qp *target = attempt->target;
	struct srq *srq =
		bfj_find_srq(attempt->queues, target->object.side, attempt->request->srq_number);

	attempt->srq = srq;
	if (srq)
		depend_on(attempt, &srq->object.usage);
	/* Only now is it known which CQ the target uses. */
	if (srq && srq->cq && srq->cq->object.tainted)
		bfj_taint(attempt->queues, &target->object);
	bfj_fail(attempt, FAULT_BAD_SRQ,
		 surely_if(!srq || !srq->object.alive || srq->xrcd != target->xrcd));
}

/* Options that both ends must share, and those whose effects no virtual NIC has. */
static bool has_odd_options(const struct attempt *attempt)
{
	const struct qp *qp = attempt->qp, *target = attempt->target;

	if ((qp->flags ^ target->flags) & (BF_QP_PACKET_CREDITS | BF_QP_OUT_OF_ORDER))
		return true;
	return !DEVICE_HAS(attempt->queues, VIRTUAL) &&
	       ((target->flags & BF_QP_OUT_OF_ORDER) || qp->streams > 1 ||
		(target->create_flags & IBV_QP_CREATE_PCI_WRITE_END_PADDING));
}

static void check_connection(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct qp *qp = attempt->qp, *target = attempt->target;
	uint32_t qkey = request->qkey;

	bfj_note_source(&target->state, qp);
	if (qp->object.tainted)
		bfj_taint(attempt->queues, &target->object);
	if (qp->connected && !is_in_step(attempt->transport, qp, target, request->length)) {
		bfj_mark_undefined(attempt->queues, target);
		bfj_mark_peer_undefined(attempt->queues, target);
	}
	if ((qp->type == BF_QP_DC && !agrees_on_packets(qp, target, request->length)) ||
	    has_odd_options(attempt))
		bfj_mark_undefined(attempt->queues, target);
	if (target->object.undefined)
		bfj_allow_any_outcome(attempt);
	if (target->state.possible & STATE(RTR))
		bfj_expect_event(attempt->objects, &target->object, EVENT(COMM_EST), MAYBE);
	if (qp->type == BF_QP_UD && (qkey & CONTROLLED_QKEY))
		qkey = qp->attr.qkey;
	if (qp->type == BF_QP_SRD && (qkey & CONTROLLED_QKEY))
		bfj_fail(attempt, FAULT_BAD_QKEY, MAYBE);
	else if (!qp->connected && qkey != target->attr.qkey)
		bfj_drop(attempt, FAULT_BAD_QKEY,
			 request->action == ACTION_SEND || qp->ordered ? SURELY : MAYBE);
	attempt->slow |= attempt->failing && !attempt->silent;
	if (qp->type == BF_QP_XRC)
		find_srq(attempt);
	bfj_next_stage(attempt);
}

static void check_remote_memory(struct attempt *attempt, struct place *place)
{
	struct request *request = attempt->request;
	const struct qp *qp = attempt->qp, *target = attempt->target;
	const struct object *holder = attempt->srq ? &attempt->srq->object : &target->object;
	struct key_use use = { &request->progress, &target->stream,
			       holder->domain,	   target->object.side,
			       .remote = true,	   .rights = request->type->remote_right };
	bool atomic = request->action == ACTION_ATOMIC || has_trait(request, HAS_VALUE);
	struct bf_sge range = { request->remote,
				atomic ? ATOMIC_BYTES : BF_MIN(request->length, UINT32_MAX),
				request->rkey };
	enum certainty barred =
		surely_if(!is_datagram(target) && !(target->attr.access & use.rights));

	bfj_resolve(attempt->objects, &use, &range, 1, UINT64_MAX, place);
	attempt->changed |= place->changed;
	bfj_fail(attempt, FAULT_QP_RIGHTS, range.length ? barred : maybe_if(barred));
	attempt->cause = attempt->cause ?: place->cause;
	bfj_fail_or(attempt, FAULT_BAD_RKEY, place->faulty,
		    has_response(request) ? ALSO(attempt->queues, READ_BAD_RKEY) : 0);
	if (atomic && request->remote % ATOMIC_BYTES)
		bfj_fail_or(attempt, FAULT_MISALIGNED, SURELY, ALSO(attempt->queues, MISALIGNED));
	else if (atomic && place->count)
		bfj_fail_or(attempt, FAULT_MISALIGNED,
			    maybe_if(place->count > 1 || place->extents[0].address % ATOMIC_BYTES),
			    ALSO(attempt->queues, MISALIGNED));
	if (!is_datagram(qp))
		bfj_fail(attempt, FAULT_LONG_RDMA,
			 maybe_if(bfj_is_too_long(attempt->queues, request)));
	if (has_trait(request, HAS_RESPONSE | HAS_VALUE | ONLY_CHECKS) && qp->connected)
		bfj_fail(attempt, FAULT_READ_DEPTH,
			 maybe_if(target->attr.reads_in < BF_MAX(qp->attr.reads_out, 1U)));
	if (barred)
		place->count = 0;
	if (attempt->failing && takes_receive(request)) {
		attempt->receive_fault = attempt->fault;
		attempt->receive_statuses =
			PROFILE_OF(attempt->queues, target->object.side)
				->receive_statuses[FAULT_BAD_RKEY] |
			(place->faulty ? ALSO(attempt->queues, IMMEDIATE_BAD_RKEY) : 0);
	}
	if (place->paged)
		bfj_meet_page_fault(attempt, true);
}

static void bring_response(struct attempt *attempt, const struct place *remote,
			   enum certainty served)
{
	struct request *request = attempt->request;
	const struct place *local = &attempt->transport->local;
	enum certainty certainty = bfj_new_effect(attempt, served);

	if (!certainty)
		return;
	if (request->action == ACTION_ATOMIC)
		bfj_apply_atomic(attempt, remote, certainty);
	else
		bfj_gather(attempt, remote, ROLE_REMOTE_READ);
	bfj_sign(attempt, remote, attempt->target, true, certainty);
	bfj_sign(attempt, local, attempt->qp, false, certainty);
	bfj_scatter(attempt, local, ROLE_RESPONSE, certainty);
}

static void take_payload(struct attempt *attempt)
{
	struct request *request = attempt->request;
	const struct place *local = &attempt->transport->local;

	if (attempt->payload_taken)
		return;
	attempt->payload_taken = true;
	if (request->is_inline)
		return;
	if (has_trait(request, HAS_VALUE))
		bfj_read_number(attempt->memory, &request->data, request->swap);
	else if (!request->progress.ran)
		bfj_gather(attempt, local, ROLE_GATHER);
	bfj_sign(attempt, local, attempt->qp, true,
		 bfj_new_effect(attempt, either(attempt->delivery, MAYBE)));
}

/*
 * SRD's responder needs an address handle for the requester. One of another PD, or of another
 * process, may do as well.
 */
static void check_return_address(struct attempt *attempt)
{
	struct object *ah = attempt->target->object.domain->ah;

	if (ah)
		depend_on(attempt, &ah->usage);
	bfj_fail(attempt, FAULT_NO_RETURN_AH, maybe_if(!ah || !ah->alive));
}

static void serve_rdma(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct place *remote = &attempt->transport->remote;
	enum certainty begun, served;

	if (attempt->qp->type == BF_QP_SRD && attempt->target->object.domain)
		check_return_address(attempt);
	check_remote_memory(attempt, remote);
	begun = both(attempt->reach, opposite(attempt->failing));
	if (request->length > SMALLEST_MTU && remote->count)
		begun = either(begun, MAYBE);
	if (takes_receive(request))
		bfj_seek_receive(attempt);
	if (attempt->waits) {
		if (operation_of(request)->wrote_early)
			return;
		operation_of(request)->wrote_early = true;
		bfj_sign(attempt, remote, attempt->target, false, MAYBE);
		bfj_scatter(attempt, remote, ROLE_REMOTE_WRITE, MAYBE);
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
	if (!served || has_trait(request, ONLY_CHECKS))
		return;
	take_payload(attempt);
	bfj_sign(attempt, remote, attempt->target, false, bfj_new_effect(attempt, served));
	bfj_scatter(attempt, remote, ROLE_REMOTE_WRITE, bfj_new_effect(attempt, served));
}

static void serve_send(struct attempt *attempt)
{
	struct request *request = attempt->request;

	if (attempt->target->srq && attempt->target->srq->tags) {
		take_payload(attempt);
		if (bfj_match_tag(attempt))
			return;
	}
	bfj_seek_receive(attempt);
	if (attempt->waits)
		return;
	bfj_next_stage(attempt);
	if (!attempt->reach)
		return;
	attempt->delivery = both(attempt->reach, attempt->whole);
	take_payload(attempt);
	bfj_fill_receive(attempt);
	if (invalidates_remotely(request)) {
		/* A device may invalidate before it finds fault with the receive. */
		enum certainty certainty = either(attempt->delivery, maybe_if(attempt->arrives));

		certainty = both(certainty, opposite(operation_of(request)->key_fault));
		bfj_change_key(attempt->transport, request, bfj_new_effect(attempt, certainty));
	}
}

void bfj_respond(struct attempt *attempt)
{
	bool iwarp = DEVICE_HAS(attempt->queues, IWARP);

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
		bfj_allow_any_outcome(attempt);
		bfj_mark_undefined(attempt->queues, attempt->target);
	}
}
