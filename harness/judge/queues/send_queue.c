#include "harness/judge/queues/send_queue.h"

#include "harness/judge/queues/qp.h"

void bfj_enqueue(struct queues *queues, struct request *request)
{
	struct qp *qp = request->qp;

	bfj_list_append(&qp->sq.posted, request);
	qp->sq.extra_slots += request->extra_slots;
	qp->sq.malformed |=
		bfj_lacks_opcode(queues, request) || bfj_is_unspecified(queues, request);
	if (!qp->stream.unconfirmed) {
		qp->sq.halted = qp->sq.halted_base = certainty_in(qp->state.possible, ERROR_STATES);
		qp->sq.may_stall = false;
	}
	if (!qp->sq.undecoded)
		qp->sq.undecoded = request;
	queues->accessing++;
	bfj_schedule(queues->objects, &qp->stream, &request->progress);
}

void bfj_hold_slots(struct qp *qp, uint32_t count)
{
	qp->sq.extra_slots += count;
}

/* One that has run may have become a no-op, whatever was wrong with it. */
void bfj_cancel_send(struct request *request)
{
	request->send.cancelled = !request->progress.ran;
	request->qp->sq.malformed |= request->progress.ran;
}

struct request *bfj_next_undecoded(struct qp *qp)
{
	while (qp->sq.undecoded) {
		struct request *request = qp->sq.undecoded;

		qp->sq.undecoded = request_of(request->progress.successor);
		/* A device need not read a WQE that it flushes. */
		if (needs_peer(request) && !request->send.cancelled && !request->entry.failed)
			return request;
	}
	return NULL;
}

void bfj_rewind_sends(struct qp *qp)
{
	qp->sq.halted = qp->sq.halted_base;
	qp->sq.may_stall = false;
}

/* Whether it may end in more ways than one fault alone allows. */
static bool is_widened(const struct queues *queues, const struct outcome *outcome)
{
	return (outcome->statuses & (outcome->statuses - 1)) &&
	       (!outcome->fault || (outcome->statuses & STATUS(SUCCESS)) ||
		(outcome->statuses &
		 ~bfj_profile_statuses(PROFILE(queues), outcome->fault, false)));
}

void bfj_predict(struct queues *queues, struct request *request, const struct outcome *run)
{
	struct outcome *outcome = &request->outcome;
	struct qp *qp = request->qp;
	bool stopped = bfj_will_flush(queues, qp) == SURELY &&
		       (!qp->state.fatal || qp->state.fatal->qp != qp);

	outcome->statuses |= run->statuses;
	outcome->departures |= run->departures;
	outcome->tolerated |= run->tolerated;
	outcome->fails = request->progress.ran ? join(outcome->fails, run->fails) : run->fails;
	if (!request->progress.ran || (!outcome->fault && run->fault != FAULT_FLUSHED))
		outcome->fault = run->fault;
	if (!request->progress.ran)
		outcome->cause = run->cause;
	outcome->slow = !stopped && (outcome->slow || run->slow);
	/* Behind a request that surely fails, nothing runs that could stall. */
	outcome->may_stall = !stopped && (qp->sq.may_stall || run->may_stall);
	if (qp->ordered) {
		qp->sq.halted = either(qp->sq.halted, outcome->fails);
		qp->sq.may_stall = outcome->may_stall;
	}
	if (outcome->fails)
		bfj_predict_error(queues, qp, bfj_error_states(queues, qp),
				  outcome->may_stall ? MAYBE : outcome->fails, request, false);
	if (outcome->may_stall || is_widened(queues, outcome))
		bfj_mark_inexact(queues, request);
}

void bfj_predict_delivery(struct request *request, enum certainty delivery)
{
	request->outcome.delivery =
		request->progress.ran ? join(request->outcome.delivery, delivery) : delivery;
}

void bfj_revise_fault(struct request *request, enum fault fault)
{
	request->outcome.fault = fault;
}

/* A send that has succeeded has failed nobody, and on a reliable transport it has arrived. */
void bfj_learn_from_success(struct queues *queues, struct request *request)
{
	struct arrival *arrival = &request->arrival;
	const struct qp *qp = request->qp;

	request->outcome.fails = NEVER;
	if (!arrival->pending || arrival->certain || !qp->acknowledged || qp->object.undefined ||
	    (arrival->queue->mixed && !qp->connected) || arrival->target->object.undefined ||
	    request->send.may_have_come)
		return;
	arrival->certainty = SURELY;
	request->outcome.may_stall = false;
	/* Its completion may be in the CQ already, so it cannot be counted on to raise an event. */
	bfj_update_owed_arrival(queues, request);
}

void bfj_learn_from_error(struct queues *queues, struct request *request, uint32_t status)
{
	struct qp *qp = request->qp;
	bool flushed = status == STATUS(WR_FLUSH_ERR);

	request->entry.failed = true;
	request->send.cut_off = flushed || status == STATUS(RETRY_EXC_ERR);
	if (PROFILE(queues)->errors_may_spare_qp && request->outcome.fails != SURELY &&
	    (!flushed || request->outcome.fault == FAULT_BAD_AH))
		return;
	/* The QP may have been taken out of SQE since. */
	if (qp->object.undefined && (bfj_error_states(queues, qp) & STATE(SQE)))
		return;
	qp->state.error_seen = true;
	bfj_observe_error(queues, qp, bfj_error_states(queues, qp));
}

void bfj_end_access(struct queues *queues, struct request *request)
{
	if (request->entry.memory_done)
		return;
	request->entry.memory_done = true;
	if (!--queues->accessing && !queues->arrivals)
		bfj_shadow_quiesce(&queues->memory->shadow);
}

/* A message that has been received is in place, and so are the writes before it. */
void bfj_end_sender_access(struct queues *queues, struct request *sender)
{
	struct qp *qp = sender->qp;

	bfj_end_access(queues, sender);
	if (!qp->ordered || !qp->connected)
		return;
	for (struct request *earlier = request_of(sender->progress.predecessor);
	     earlier && !earlier->send.followed;
	     earlier = request_of(earlier->progress.predecessor)) {
		earlier->send.followed = true;
		if (earlier->action == ACTION_WRITE && earlier->entry.state != REQUEST_DISCARDED)
			bfj_end_access(queues, earlier);
	}
}

/* On a real device, a write that was cut off may still be on its way to the responder. */
static bool may_write_late(const struct queues *queues, const struct request *request)
{
	bool cut_off = request->entry.state == REQUEST_DISCARDED || request->send.cut_off;

	if (DEVICE_HAS(queues, VIRTUAL) || !request->outcome.delivery ||
	    !has_trait(request, WRITES_REMOTE))
		return false;
	return cut_off || !request->qp->acknowledged;
}

static void confirm_first(struct queues *queues, struct qp *qp)
{
	struct request *request = request_of(qp->stream.unconfirmed);

	bfj_confirm_next(queues->objects, &qp->stream);
	if (is_posted(request) && qp->ordered)
		qp->sq.halted_base = either(qp->sq.halted_base, request->outcome.fails);
	if (!may_write_late(queues, request) && !(request->scattered && is_posted(request)))
		bfj_end_access(queues, request);
}

void bfj_confirm(struct queues *queues, struct request *request)
{
	while (!request->progress.confirmed)
		confirm_first(queues, request->qp);
}

/* Sends that need not finish in order are confirmed once all before them have finished. */
static void confirm_finished(struct queues *queues, struct qp *qp)
{
	const struct request *first;

	while ((first = request_of(qp->stream.unconfirmed)) && !is_posted(first) &&
	       (qp->acknowledged || first->entry.failed || first->entry.memory_done ||
		!needs_peer(first)))
		confirm_first(queues, qp);
}

/* The receive that was put down to this SRD send may have been that of one like it. */
static void doubt_twins(struct queues *queues, const struct request *request)
{
	const struct arrival *arrival = &request->arrival;

	if (!arrival->target || arrival->pending || !arrival->queue->mixed ||
	    !request->qp->acknowledged || request->qp->connected)
		return;
	for (struct request *twin = arrival->queue->first_arrival; twin;
	     twin = twin->arrival.next) {
		queues->objects->visits++;
		if (twin->arrival.target == arrival->target && twin->length == request->length) {
			twin->arrival.certainty = MAYBE;
			bfj_update_owed_arrival(queues, twin);
		}
	}
}

void bfj_retire(struct queues *queues, struct request *request, enum request_state state)
{
	struct qp *qp = request->qp;

	request->entry.state = state;
	bfj_list_remove(&qp->sq.posted, request);
	if (state == REQUEST_DISCARDED || request->entry.failed) {
		if (request->action == ACTION_MKEY)
			request->region->lost_configurations++;
		doubt_twins(queues, request);
	}
	/* Its completion may be that of its first WQE, so the others stay until the next one. */
	qp->sq.extra_slots -= qp->sq.trailing_slots;
	qp->sq.trailing_slots = request->extra_slots;
	bfj_set_owed(queues, qp->send_cq, &request->send.owed, (struct owed){ 0 }, NEVER);
	if ((qp->acknowledged || request->progress.confirmed || has_response(request)) &&
	    !may_write_late(queues, request))
		bfj_end_access(queues, request);
	confirm_finished(queues, qp);
}

void bfj_discard_sends(struct queues *queues, struct qp *qp)
{
	while (qp->sq.posted.first) {
		struct request *request = qp->sq.posted.first;

		if (request->scattered)
			bfj_take_back(queues->memory, &request->data);
		if (!PROFILE(queues)->purges_completions)
			bfj_add_stale(queues, qp->send_cq);
		bfj_retire(queues, request, REQUEST_DISCARDED);
	}
	if (qp->stream.last)
		bfj_confirm(queues, request_of(qp->stream.last));
	qp->sq.undecoded = NULL;
}
