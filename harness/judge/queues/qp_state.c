#include "harness/judge/queues/qp_state.h"

#include "harness/judge/queues/qp.h"

#define ALL_STATES (STATE(RESET) | STATE(INIT) | LISTENING_STATES | STATE(ERR))

bool bfj_is_exempt(const struct qp *qp, const struct request *request)
{
	const struct error_causes *causes = &qp->state.causes;

	if (!causes->first || causes->mixed || causes->first->qp != request->qp)
		return false;
	if (causes->unheard && causes->unheard->progress.position < request->progress.position)
		return false;
	if (request->qp->ordered && request->qp->acknowledged)
		return !causes->first->progress.confirmed;
	return !causes->several && causes->first == request;
}

/* Brings the flushes and the event that ERR owes into line with the possible states. */
static void update_owed(struct queues *queues, struct qp *qp)
{
	enum certainty certainty = bfj_will_flush(queues, qp);

	bfj_update_owed_flushes(queues, qp);
	if (qp->state.last_wqe_seen || (!qp->srq && qp->type != BF_QP_XRC_RECV))
		return;
	if (!qp->srq || qp->type == BF_QP_DCT || qp->object.undefined)
		certainty = both(certainty, MAYBE);
	if (certainty != SURELY)
		bfj_waive_events(queues->objects, &qp->object, EVENT(QP_LAST_WQE_REACHED));
	bfj_expect_event(queues->objects, &qp->object, EVENT(QP_LAST_WQE_REACHED), certainty);
}

static void clear_fatal(struct queues *queues, struct qp *qp)
{
	qp->state.fatal = NULL;
	bfj_waive_events(queues->objects, &qp->object, ERROR_EVENTS);
}

/* Returns whether the sends to the QP, or its own, have a new reason to fail. */
static bool note_cause(struct error_causes *causes, struct request *cause, bool outside)
{
	struct error_causes old = *causes;

	if (!causes->first)
		causes->first = cause;
	causes->several |= causes->first != cause;
	causes->mixed |= !cause || causes->first->qp != cause->qp;
	causes->outside |= outside;
	return old.first != causes->first || old.mixed != causes->mixed ||
	       old.outside != causes->outside ||
	       (old.several != causes->several &&
		!(cause && cause->qp->ordered && cause->qp->acknowledged));
}

void bfj_predict_error(struct queues *queues, struct qp *qp, uint32_t states,
		       enum certainty certainty, struct request *cause, bool outside)
{
	const struct usage *senders = &qp->object.usage;
	bool was_outside = qp->state.causes.outside;

	if (qp->state.fatal == cause && certainty != SURELY)
		clear_fatal(queues, qp);
	if (!qp->object.alive || qp->state.possible == STATE(ERR) ||
	    qp->state.possible == STATE(RESET))
		return;
	if (certainty == SURELY && !qp->state.fatal && !qp->object.undefined)
		qp->state.fatal = cause;
	if (outside || certainty_in(qp->state.possible, ERROR_STATES) != SURELY)
		qp->state.possible |= states;
	if (note_cause(&qp->state.causes, cause, outside)) {
		/* A QP in SQE still receives. */
		if ((states & STATE(ERR)) && bfj_in_use(queues->objects, senders) &&
		    (senders->shared || !bfj_is_exempt(qp, request_of(senders->last)) ||
		     !cause->qp->ordered))
			bfj_rerun_users(queues->objects, senders);
		if (outside != was_outside || !qp->ordered)
			bfj_rerun_stream(queues->objects, &qp->stream);
	}
	/* On iWARP a failed send ends the stream, which may be announced at both ends. */
	if (DEVICE_HAS(queues, IWARP) && !outside) {
		bfj_expect_event(queues->objects, &qp->object, ERROR_EVENTS, MAYBE);
		bfj_mark_peer_undefined(queues, qp);
	}
	update_owed(queues, qp);
}

void bfj_observe_error(struct queues *queues, struct qp *qp, uint32_t states)
{
	if (qp->state.possible == states || qp->state.possible == STATE(ERR) || !qp->object.alive)
		return;
	if (states != STATE(ERR) && (qp->state.causes.outside || qp->object.undefined))
		states |= STATE(ERR);
	qp->state.possible = states;
	if (qp->state.fatal && (qp->state.fatal->qp == qp || states == STATE(ERR)))
		qp->state.fatal = NULL;
	qp->state.stopped_by = NULL;
	bfj_waive_events(queues->objects, &qp->object, EVENT(SQ_DRAINED));
	/* Sends that were stalled are now flushed. */
	if (qp->stream.queued || qp->sq.may_stall || !qp->ordered)
		bfj_rerun_stream(queues->objects, &qp->stream);
	update_owed(queues, qp);
}

void bfj_force_error(struct queues *queues, struct qp *qp)
{
	if (qp->state.possible == STATE(ERR))
		return;
	note_cause(&qp->state.causes, NULL, true);
	clear_fatal(queues, qp);
	bfj_observe_error(queues, qp, STATE(ERR));
	bfj_rerun_stream(queues->objects, &qp->stream);
	bfj_rerun_users(queues->objects, &qp->object.usage);
}

void bfj_set_states(struct queues *queues, struct qp *qp, uint32_t states)
{
	qp->state.possible = qp->object.undefined ? ALL_STATES : states;
	if (!qp->object.undefined)
		qp->state.causes = (struct error_causes){ 0 };
	qp->state.fatal = NULL;
	qp->state.error_seen = qp->state.keeps_work = false;
	qp->sq.halted = qp->sq.halted_base = NEVER;
	update_owed(queues, qp);
}

void bfj_waive_flushes(struct queues *queues, struct qp *qp)
{
	qp->state.keeps_work = true;
	for (struct request *send = qp->sq.posted.first; send; send = send->entry.next)
		bfj_update_owed_send(queues, send);
	bfj_update_owed_flushes(queues, qp);
}

void bfj_mark_undefined(struct queues *queues, struct qp *qp)
{
	if (!qp || qp->object.undefined || !qp->object.alive)
		return;
	qp->object.undefined = true;
	note_cause(&qp->state.causes, NULL, true);
	clear_fatal(queues, qp);
	if (qp->state.possible != STATE(ERR))
		qp->state.possible = ALL_STATES;
	qp->state.stopped_by = NULL;
	bfj_waive_events(queues->objects, &qp->object, UINT32_MAX);
	bfj_rerun_stream(queues->objects, &qp->stream);
	bfj_rerun_users(queues->objects, &qp->object.usage);
	update_owed(queues, qp);
}

void bfj_mark_peer_undefined(struct queues *queues, const struct qp *qp)
{
	bfj_mark_undefined(queues,
			   bfj_find_qp(queues, qp->attr.remote_side, qp->attr.remote_number));
}

void bfj_stop_pipeline(struct queues *queues, struct request *request, struct qp *at,
		       enum certainty certainty)
{
	bfj_expect_event(queues->objects, &at->object, EVENT(SQ_DRAINED), MAYBE);
	if (certainty == SURELY && at == request->qp && !at->state.stopped_by) {
		at->state.stopped_by = request;
		at->state.possible |= STATE(SQD);
	} else if (certainty != SURELY || at->state.stopped_by != request) {
		bfj_mark_undefined(queues, at);
	}
}

void bfj_learn_from_event(struct queues *queues, struct qp *qp, uint32_t event, bool was_due)
{
	uint32_t family = event_family(event);

	if (family & qp->state.unheard_events) {
		qp->state.unheard_events &= ~family;
		/* It may as well be the new one, so that is no longer owed. */
		qp->state.last_wqe_seen |= event == EVENT(QP_LAST_WQE_REACHED);
		return;
	}
	qp->state.draining &= event != EVENT(SQ_DRAINED);
	if (event == EVENT(SQ_DRAINED) && qp->state.stopped_by)
		qp->state.possible &= ~STATE(RTS);
	if (event == EVENT(QP_LAST_WQE_REACHED))
		qp->state.last_wqe_seen |=
			was_due || !qp->stream.resets || (qp->state.possible & STATE(ERR));
	/* After a RESET, an event that was not owed may be left over from before it. */
	if ((event & (ERROR_EVENTS | EVENT(QP_LAST_WQE_REACHED))) &&
	    (was_due || !qp->stream.resets) && (qp->state.possible & STATE(ERR)) &&
	    qp->type != BF_QP_DCT)
		bfj_observe_error(queues, qp, STATE(ERR));
}

static bool tolerates_error(const struct qp *qp)
{
	for (const struct request *send = qp->sq.posted.first; send; send = send->entry.next)
		if (send->outcome.tolerated)
			return true;
	return false;
}

bool bfj_learn_state(struct queues *queues, struct qp *qp, uint64_t state)
{
	qp->state.software = state;
	if ((bfj_bit(state) & ERROR_STATES & ~qp->state.possible) && tolerates_error(qp))
		bfj_mark_undefined(queues, qp);
	if (!(qp->state.possible & bfj_bit(state)) && !qp->object.undefined)
		return false;
	if (state == IBV_QPS_ERR || state == IBV_QPS_SQE)
		bfj_observe_error(queues, qp, 1U << state);
	else if (!queues->objects->unconfirmed && !qp->state.fatal && !qp->object.undefined &&
		 !qp->sq.posted.count && !qp->rq.arrivals && !qp->state.stopped_by &&
		 DEVICE_HAS(queues, VIRTUAL))
		bfj_set_states(queues, qp, 1U << state);
	else if (state == IBV_QPS_SQD && qp->state.stopped_by)
		qp->state.possible &= ~STATE(RTS);
	return true;
}
