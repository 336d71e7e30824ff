/* Law 5 for QPs: the states that they may be in, and why. */
#include "harness/judge/parts.h"

#define ALL_STATES (STATE(RESET) | STATE(INIT) | LISTENING_STATES | STATE(ERR))

uint32_t bfj_error_states(const struct bf_judge *judge, const struct qp *qp)
{
	if (judge->profile->errors_may_spare_qp)
		return ERROR_STATES;
	return qp->acknowledged || DEVICE_HAS(judge, IWARP) ? STATE(ERR) : STATE(SQE);
}

enum odds bfj_will_flush(const struct bf_judge *judge, const struct qp *qp)
{
	if (qp->doom && (qp->doom->qp != qp || bfj_error_states(judge, qp) == STATE(ERR)))
		return SURELY;
	return odds_in(qp->states, STATE(ERR));
}

bool bfj_is_exempt(const struct qp *qp, const struct request *request)
{
	const struct threat *threat = &qp->threat;

	if (!threat->first || threat->mixed || threat->first->qp != request->qp)
		return false;
	if (threat->unheard && threat->unheard->position < request->position)
		return false;
	if (request->qp->ordered && request->qp->acknowledged)
		return !threat->first->confirmed;
	return !threat->several && threat->first == request;
}

static void expect_last_wqe(struct bf_judge *judge, struct qp *qp)
{
	enum odds odds = bfj_will_flush(judge, qp);

	if (qp->last_wqe_seen || (!qp->srq && qp->type != BF_QP_XRC_RECV))
		return;
	if (!qp->srq || qp->type == BF_QP_DCT || qp->lost)
		odds = both(odds, MAYBE);
	if (odds != SURELY)
		bfj_forgive_events(judge, &qp->object, EVENT(QP_LAST_WQE_REACHED));
	bfj_expect_event(judge, &qp->object, EVENT(QP_LAST_WQE_REACHED), odds);
}

static void update_debts(struct bf_judge *judge, struct qp *qp)
{
	bfj_update_flush_debt(judge, qp);
	expect_last_wqe(judge, qp);
}

static void lift_doom(struct bf_judge *judge, struct qp *qp)
{
	qp->doom = NULL;
	bfj_forgive_events(judge, &qp->object, ERROR_EVENTS);
}

/* Returns whether the QP's visitors, or its own sends, have a new reason to fail. */
static bool note_threat(struct threat *threat, struct request *cause, bool outside)
{
	struct threat old = *threat;

	if (!threat->first)
		threat->first = cause;
	threat->several |= threat->first != cause;
	threat->mixed |= !cause || threat->first->qp != cause->qp;
	threat->outside |= outside;
	return old.first != threat->first || old.mixed != threat->mixed ||
	       old.outside != threat->outside ||
	       (old.several != threat->several &&
		!(cause && cause->qp->ordered && cause->qp->acknowledged));
}

void bfj_threaten(struct bf_judge *judge, struct qp *qp, uint32_t states, enum odds odds,
		  struct request *cause, bool outside)
{
	const struct usage *visitors = &qp->object.usage;
	bool was_outside = qp->threat.outside;

	if (qp->doom == cause && odds != SURELY)
		lift_doom(judge, qp);
	if (!qp->object.alive || qp->states == STATE(ERR) || qp->states == STATE(RESET))
		return;
	if (odds == SURELY && !qp->doom && !qp->lost)
		qp->doom = cause;
	if (outside || odds_in(qp->states, ERROR_STATES) != SURELY)
		qp->states |= states;
	if (note_threat(&qp->threat, cause, outside)) {
		/* A QP in SQE still receives. */
		if ((states & STATE(ERR)) && bfj_in_use(judge, visitors) &&
		    (visitors->shared || !bfj_is_exempt(qp, visitors->last) || !cause->qp->ordered))
			bfj_disturb(judge, visitors);
		if (outside != was_outside || !qp->ordered)
			bfj_disturb_qp(judge, qp);
	}
	/* On iWARP a failed send ends the stream, which may be announced at both ends. */
	if (DEVICE_HAS(judge, IWARP) && !outside) {
		bfj_expect_event(judge, &qp->object, ERROR_EVENTS, MAYBE);
		bfj_lose(judge, bfj_find_qp(judge, qp->remote_side, qp->remote_number));
	}
	update_debts(judge, qp);
}

static bool has_stalled_sends(const struct qp *qp)
{
	return qp->queued || qp->may_stall || !qp->ordered;
}

void bfj_observe_error(struct bf_judge *judge, struct qp *qp, uint32_t states)
{
	if (qp->states == states || qp->states == STATE(ERR) || !qp->object.alive)
		return;
	if (states != STATE(ERR) && (qp->threat.outside || qp->lost))
		states |= STATE(ERR);
	qp->states = states;
	if (qp->doom && (qp->doom->qp == qp || states == STATE(ERR)))
		qp->doom = NULL;
	qp->brake = NULL;
	bfj_forgive_events(judge, &qp->object, EVENT(SQ_DRAINED));
	if (has_stalled_sends(qp))
		bfj_disturb_qp(judge, qp);
	update_debts(judge, qp);
}

void bfj_force_error(struct bf_judge *judge, struct qp *qp)
{
	if (qp->states == STATE(ERR))
		return;
	note_threat(&qp->threat, NULL, true);
	lift_doom(judge, qp);
	bfj_observe_error(judge, qp, STATE(ERR));
	bfj_disturb_qp(judge, qp);
	bfj_disturb(judge, &qp->object.usage);
}

void bfj_clear_threats(struct bf_judge *judge, struct qp *qp, uint32_t states)
{
	qp->states = qp->lost ? ALL_STATES : states;
	if (!qp->lost)
		qp->threat = (struct threat){ 0 };
	qp->doom = NULL;
	qp->error_seen = false;
	qp->halted = qp->halted_base = NEVER;
	update_debts(judge, qp);
}

static void note_loss(struct bf_judge *judge, struct cq *cq)
{
	bool destroys = judge->call.op == BF_OP_DESTROY;

	cq->saw_destroy |= destroys;
	cq->saw_reset |= !destroys;
}

void bfj_reset_qp(struct bf_judge *judge, struct qp *qp)
{
	bfj_feature(judge, FEATURE_DISCARD, qp->states, bfj_magnitude(qp->sends.count),
		    bfj_magnitude(qp->own_queue.posted.count) << 1 | !!qp->arrivals);
	if (qp->states != STATE(RESET)) {
		/* Whatever is in flight may have got this far, or not. */
		bfj_force_error(judge, qp);
		bfj_advance(judge);
	}
	if (DEVICE_HAS(judge, IWARP) && qp->reached_rts)
		bfj_lose(judge, bfj_find_qp(judge, qp->remote_side, qp->remote_number));
	if (qp->send_cq && qp->sends.count)
		note_loss(judge, qp->send_cq);
	if (qp->receive_cq && (qp->own_queue.posted.count || qp->arrivals))
		note_loss(judge, qp->receive_cq);
	/* The report of a signature error goes with the QP's completions. */
	judge->run.signatures_doubtful |= judge->run.has_signatures && !judge->run.tearing_down;
	bfj_discard_sends(judge, qp);
	bfj_discard_receives(judge, qp);
	bfj_forgive_notification(judge, qp->send_cq);
	bfj_forgive_notification(judge, qp->receive_cq);
	qp->error_unheard |= qp->object.events_allowed & ERROR_EVENTS;
	bfj_forgive_events(judge, &qp->object, UINT32_MAX);
	qp->lost = qp->object.tainted || DEVICE_HAS(judge, IWARP);
	qp->send_session = qp->receive_session = 0;
	qp->reached_rts = qp->last_wqe_seen = false;
	qp->first_position = qp->total_sends;
	qp->brake = NULL;
	qp->software_state = IBV_QPS_RESET;
	qp->resets++;
	bfj_clear_threats(judge, qp, STATE(RESET));
}

void bfj_lose(struct bf_judge *judge, struct qp *qp)
{
	if (!qp || qp->lost || !qp->object.alive)
		return;
	qp->lost = true;
	note_threat(&qp->threat, NULL, true);
	lift_doom(judge, qp);
	if (qp->states != STATE(ERR))
		qp->states = ALL_STATES;
	qp->brake = NULL;
	bfj_forgive_events(judge, &qp->object, UINT32_MAX);
	bfj_disturb_qp(judge, qp);
	bfj_disturb(judge, &qp->object.usage);
	update_debts(judge, qp);
}

static void taint_qp(struct bf_judge *judge, struct qp *qp)
{
	if (!qp || qp->object.tainted)
		return;
	qp->object.tainted = true;
	if (!qp->object.alive)
		return;
	bfj_lose(judge, qp);
	bfj_forgive_events(judge, &qp->object, UINT32_MAX);
	if (qp->srq)
		qp->srq->object.tainted = true;
	if (qp->queue)
		bfj_lose_queue(judge, qp->queue);
	bfj_lose_queue(judge, &qp->unsolicited);
	for (struct request *request = qp->sends.first; request; request = request->next) {
		bfj_update_send_debt(judge, request);
		if (request->arrival.pending)
			bfj_lose_queue(judge, request->arrival.queue);
	}
	bfj_update_flush_debt(judge, qp);
}

void bfj_taint(struct bf_judge *judge, struct object *object)
{
	struct qp *qp = (struct qp *)object;

	judge->run.blind = true;
	if (object->kind == BF_KIND_SRQ) {
		object->tainted = true;
		bfj_lose_queue(judge, &((struct srq *)object)->queue);
		return;
	}
	taint_qp(judge, qp);
	taint_qp(judge, qp->sent_to);
	taint_qp(judge, qp->heard_from);
}

void bfj_give_up(struct bf_judge *judge, const char *reason)
{
	judge->run.gave_up = judge->run.gave_up ?: reason;
}
