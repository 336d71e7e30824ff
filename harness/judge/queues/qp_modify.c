/* What a successful change of state or attributes does to a QP. */
#include "harness/judge/queues/qp.h"

#define PSN_BITS 24

uint64_t bfj_one_way(const struct base *base, enum bf_field field)
{
	bool is_psn = field == BF_F_SQ_PSN || field == BF_F_RQ_PSN;

	return value_or(&base->call, field,
			bf_get(&base->call, is_psn ? BF_F_PSN : BF_F_RD_ATOMIC));
}

static void take_attributes(struct queues *queues, struct qp *qp, uint64_t mask)
{
	const struct object *peer =
		bfj_object(queues->objects, &queues->base->call, BF_F_PEER, BF_KIND_QP);

	if (mask & IBV_QP_ACCESS_FLAGS)
		qp->attr.access = ARGUMENT(queues, ACCESS);
	if (mask & IBV_QP_QKEY)
		qp->attr.qkey = ARGUMENT(queues, QKEY);
	if (mask & IBV_QP_PATH_MTU)
		qp->attr.mtu = ARGUMENT(queues, MTU);
	if (mask & IBV_QP_TIMEOUT)
		qp->attr.timeout = ARGUMENT(queues, TIMEOUT);
	if (mask & IBV_QP_RETRY_CNT)
		qp->attr.retry = ARGUMENT(queues, RETRY);
	if (mask & IBV_QP_RNR_RETRY)
		qp->attr.rnr_retry = ARGUMENT(queues, RNR_RETRY);
	if (mask & IBV_QP_MAX_QP_RD_ATOMIC)
		qp->attr.reads_out = bfj_one_way(queues->base, BF_F_READS_OUT);
	if (mask & IBV_QP_MAX_DEST_RD_ATOMIC)
		qp->attr.reads_in = bfj_one_way(queues->base, BF_F_READS_IN);
	if (mask & IBV_QP_SQ_PSN)
		qp->attr.send_psn = low_bits(bfj_one_way(queues->base, BF_F_SQ_PSN), PSN_BITS);
	if (mask & IBV_QP_RQ_PSN)
		qp->attr.receive_psn = low_bits(bfj_one_way(queues->base, BF_F_RQ_PSN), PSN_BITS);
	if (mask & IBV_QP_DEST_QPN) {
		qp->attr.remote_number = ARGUMENT(queues, REMOTE_QPN);
		qp->attr.remote_side = peer && peer->side;
	}
}

static void move_to(struct queues *queues, struct qp *qp, enum ibv_qp_state state, uint64_t mask)
{
	bool may_have_failed = qp->state.possible & ERROR_STATES;
	bool recovers = certainty_in(qp->state.possible, STATE(SQE)) && !qp->state.causes.outside &&
			!qp->sq.posted.count;

	if ((may_have_failed && !recovers) ||
	    (state == IBV_QPS_RTS && qp->state.stopped_by && qp->state.software != IBV_QPS_SQD))
		bfj_mark_undefined(queues, qp);
	if (state == IBV_QPS_RTS)
		qp->state.stopped_by = NULL;
	bfj_set_states(queues, qp, 1U << state);
	if (state == IBV_QPS_SQD && qp->state.software != IBV_QPS_SQD) {
		qp->state.drain_position = qp->stream.total;
		qp->state.draining = true;
		bfj_expect_event(queues->objects, &qp->object, EVENT(SQ_DRAINED), MAYBE);
		if ((mask & IBV_QP_EN_SQD_ASYNC_NOTIFY) && !qp->stream.unconfirmed &&
		    value_or(&queues->base->call, BF_F_SQD_NOTIFY, true))
			bfj_expect_event(queues->objects, &qp->object, EVENT(SQ_DRAINED), SURELY);
	}
	if (state != IBV_QPS_SQD)
		bfj_waive_events(queues->objects, &qp->object, EVENT(SQ_DRAINED));
	qp->state.reached_rts |= state == IBV_QPS_RTS;
	qp->state.software = state;
}

void bfj_apply_modify(struct queues *queues, struct qp *qp, uint64_t mask)
{
	enum ibv_qp_state state = ARGUMENT(queues, STATE);

	if (!(mask & IBV_QP_STATE)) {
		take_attributes(queues, qp, mask);
	} else if (state == IBV_QPS_ERR) {
		bfj_force_error(queues, qp);
		qp->state.software = state;
		return;
	} else if (state < IBV_QPS_ERR) {
		take_attributes(queues, qp, mask);
		move_to(queues, qp, state, mask);
	}
	bfj_rerun_stream(queues->objects, &qp->stream);
	bfj_rerun_users(queues->objects, &qp->object.usage);
}

static void note_loss(struct queues *queues, struct cq *cq)
{
	bool destroys = queues->base->call.op == BF_OP_DESTROY;

	cq->saw_destroy |= destroys;
	cq->saw_reset |= !destroys;
}

void bfj_clear_qp(struct queues *queues, struct qp *qp)
{
	if (DEVICE_HAS(queues, IWARP) && qp->state.reached_rts)
		bfj_mark_peer_undefined(queues, qp);
	if (qp->send_cq && qp->sq.posted.count)
		note_loss(queues, qp->send_cq);
	if (qp->receive_cq && (qp->rq.own.posted.count || qp->rq.arrivals))
		note_loss(queues, qp->receive_cq);
	bfj_discard_sends(queues, qp);
	bfj_discard_receives(queues, qp);
	bfj_waive_notification(queues, qp->send_cq);
	bfj_waive_notification(queues, qp->receive_cq);
	qp->state.unheard_events |=
		qp->object.events_allowed & (ERROR_EVENTS | EVENT(QP_LAST_WQE_REACHED));
	bfj_waive_events(queues->objects, &qp->object, UINT32_MAX);
	qp->object.undefined = qp->object.tainted || DEVICE_HAS(queues, IWARP);
	qp->state.reached_rts = qp->state.last_wqe_seen = false;
	qp->state.stopped_by = NULL;
	qp->state.software = IBV_QPS_RESET;
	qp->settings.known = 0;
	bfj_restart_stream(&qp->stream);
	bfj_set_states(queues, qp, STATE(RESET));
}

void bfj_connect_iwarp(struct queues *queues, struct qp *qp, const struct qp *peer)
{
	bool is_clean = !qp->object.tainted && !qp->stream.total && !qp->state.reached_rts;

	qp->attr.remote_number = peer->number;
	qp->attr.remote_side = peer->object.side;
	qp->attr.access = REMOTE_RIGHTS;
	qp->attr.reads_in = qp->attr.reads_out = ARGUMENT(queues, RD_ATOMIC);
	qp->state.reached_rts = true;
	qp->state.software = IBV_QPS_RTS;
	qp->object.undefined = !is_clean;
	bfj_set_states(queues, qp, STATE(RTS));
	bfj_expect_event(queues->objects, &qp->object, EVENT(COMM_EST), MAYBE);
}
