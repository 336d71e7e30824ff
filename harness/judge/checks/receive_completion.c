/* Laws 1 and 2 for the completions of receives: which message each stands for. */
#include "harness/judge/checks/completion.h"

/* The likeliest message. One that differs from the completion is taken only if none agrees. */
static struct request *find_sender(struct checks *checks, const struct bf_record *record,
				   const struct receive_queue *queue, const struct cq *cq)
{
	struct request *nearest = NULL;

	if (!queue->mixed && !queue->undefined && queue->owner->kind == BF_KIND_QP &&
	    queue != &((struct qp *)queue->owner)->rq.unsolicited)
		return queue->first_arrival;
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next) {
		const struct qp *target = sender->arrival.target;

		checks->searched++;
		if (sender->arrival.cq != cq || !agrees(record, BF_F_QP_NUM, target->number))
			continue;
		if (!bfj_differences(record, sender) &&
		    (sender->arrival.certain || queue->oversubscribed))
			return sender;
		if (!nearest || bfj_differences(record, sender) < bfj_differences(record, nearest))
			nearest = sender;
		/* A connection delivers in order. */
		if (target->connected && sender->qp->acknowledged && bf_has(record, BF_F_QP_NUM))
			break;
	}
	return nearest ?: queue->first_arrival;
}

static bool may_flush(const struct checks *checks, const struct receive_queue *queue,
		      const struct qp *qp)
{
	if (!qp || !(qp->state.possible & STATE(ERR)))
		return false;
	if (queue->owner->kind == BF_KIND_SRQ)
		return qp->rq.arrivals > qp->rq.certain_arrivals;
	return PROFILE(checks)->unordered_queues ? queue->posted.count > qp->rq.certain_arrivals
						 : !qp->rq.certain_arrivals;
}

static void complete_flushed(struct checks *checks, const struct bf_record *record,
			     struct request *receive, struct request *sender)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	struct qp *qp = receive->qp ?: sender->arrival.target;

	if (receive->recv.matched)
		bfj_mark_inexact(checks->queues, receive);
	bfj_check_field(checks, record, receive, BF_F_QP_NUM, qp->number);
	if (receive->qp)
		bfj_take_owed(checks->queues, qp->receive_cq, &qp->rq.flushes);
	if (!receive->qp) {
		bfj_remove_arrival(checks->queues, sender);
		bfj_mix_queue(checks->queues, queue);
	} else if (!PROFILE(checks)->unordered_queues) {
		bfj_drop_arrivals(checks->queues, queue);
	}
	bfj_retire_receive(checks->queues, receive, REQUEST_COMPLETED);
	bfj_observe_error(checks->queues, qp, STATE(ERR));
}

static void doubt_arrivals(struct checks *checks, struct receive_queue *queue)
{
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next) {
		checks->searched++;
		if (sender->arrival.statuses & ANY_ERROR)
			bfj_doubt_arrival(checks->queues, sender);
	}
}

/* The completion may as well have been of a datagram like it, which leaves this one to come. */
static void share_outcomes(struct checks *checks, const struct bf_record *record,
			   const struct request *sender)
{
	for (struct request *twin = sender->arrival.previous; twin; twin = twin->arrival.previous) {
		checks->searched++;
		if (twin->arrival.target == sender->arrival.target &&
		    !bfj_differences(record, twin))
			bfj_allow_statuses(twin, sender->arrival.statuses);
	}
}

/* It was put down to a datagram that may never have come, so one like it need not come again. */
static void doubt_twin(struct checks *checks, const struct bf_record *record,
		       const struct request *sender)
{
	for (struct request *twin = sender->arrival.next; twin; twin = twin->arrival.next) {
		checks->searched++;
		if (twin->arrival.certain && twin->arrival.target == sender->arrival.target &&
		    !bfj_differences(record, twin)) {
			bfj_doubt_arrival(checks->queues, twin);
			return;
		}
	}
}

static void complete_arrival(struct checks *checks, const struct bf_record *record,
			     struct request *receive, struct request *sender)
{
	struct arrival *arrival = &sender->arrival;
	struct receive_queue *queue = arrival->queue;
	struct qp *target = arrival->target;
	bool is_ambiguous = queue->mixed && !target->connected && queue->arrivals > 1;

	if (!arrival->certain || (arrival->statuses & (arrival->statuses - 1)))
		bfj_mark_inexact(checks->queues, receive);
	bfj_check_field(checks, record, receive, BF_F_QP_NUM, target->number);
	if (!receive->entry.failed) {
		/* Only its length tells one datagram from another. */
		bool identified =
			!queue->mixed || target->connected || bf_has(record, BF_F_BYTE_LEN);

		bfj_check_message(checks, record, receive, sender, 0);
		bfj_deliver(checks->queues, receive, sender, identified);
	}
	if (receive->qp && !arrival->certain)
		bfj_take_owed(checks->queues, target->receive_cq, &target->rq.flushes);
	/* After an error nobody can say which of several messages it was, so they all stay. */
	if (receive->entry.failed && is_ambiguous) {
		doubt_arrivals(checks, queue);
	} else {
		if (is_ambiguous)
			share_outcomes(checks, record, sender);
		if (is_ambiguous && !arrival->certain)
			doubt_twin(checks, record, sender);
		bfj_take_owed(checks->queues, arrival->cq, &arrival->owed);
		bfj_remove_arrival(checks->queues, sender);
	}
	bfj_retire_receive(checks->queues, receive, REQUEST_COMPLETED);
	if (receive->entry.failed && !arrival->scattered && target->connected &&
	    sender->qp->acknowledged)
		bfj_observe_error(checks->queues, target, STATE(ERR));
}

static void complete_unchecked(struct checks *checks, const struct bf_record *record,
			       struct request *receive, const struct cq *cq)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	struct request *sender = find_sender(checks, record, queue, cq);

	bfj_mark_inexact(checks->queues, receive);
	if (sender && !receive->entry.failed)
		bfj_remove_arrival(checks->queues, sender);
	bfj_retire_receive(checks->queues, receive, REQUEST_COMPLETED);
}

/* A message of several packets that may never end holds a receive of an SRQ meanwhile. */
static uint32_t also_if_cut(const struct checks *checks, const struct request *receive,
			    const struct request *sender)
{
	if (receive->qp || !sender || sender->arrival.certain ||
	    sender->arrival.length <= SMALLEST_MTU || is_datagram(sender->qp))
		return 0;
	return ALSO(checks, CUT_MESSAGE) & ANY_ERROR;
}

/* A message that is left in a mixed queue may stand for any other, which met this receive. */
static uint32_t misfit_statuses(const struct checks *checks, const struct request *receive)
{
	const struct receive_queue *queue = bfj_queue_of(receive);
	const uint32_t *rules = PROFILE(checks)->receive_statuses;

	if (!queue->mixed || !queue->first_arrival)
		return 0;
	return (receive->recv.place.faulty ? rules[FAULT_BAD_RECEIVE_LKEY] : 0) |
	       (queue->longest > receive->length ? rules[FAULT_SHORT_RECEIVE] : 0);
}

/* The fault that such a message would have met, if any. */
static enum fault misfit_fault(const struct checks *checks, const struct request *receive)
{
	if (!misfit_statuses(checks, receive))
		return FAULT_NONE;
	return receive->recv.place.faulty ? FAULT_BAD_RECEIVE_LKEY : FAULT_SHORT_RECEIVE;
}

/* Returns whether the completion is one that the model can follow. */
static bool check_receive(struct checks *checks, const struct bf_record *record,
			  struct request *receive, struct request *sender, bool flushes)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	size_t reported = checks->violation_count;
	uint32_t status = status_of(record);
	enum fault fault = sender ? sender->arrival.fault : FAULT_FLUSHED;
	uint32_t allowed =
		(sender ? sender->arrival.statuses : 0) | (flushes ? STATUS(WR_FLUSH_ERR) : 0);

	if (receive->qp && receive != queue->posted.first && !PROFILE(checks)->unordered_queues) {
		bfj_report_skipped(checks, queue->posted.first, receive);
		return false;
	}
	if (!allowed) {
		bfj_report_extra_completion(checks, record, receive,
					    status == STATUS(WR_FLUSH_ERR) ? "flushed_outside_err"
									   : "no_message");
		return false;
	}
	if ((allowed & status) || (misfit_statuses(checks, receive) & status)) {
		bfj_accept_status(checks, receive, fault, status);
		return true;
	}
	/* No source says what becomes of the QP, nor which of an SRQ's messages it was. */
	if (status & also_if_cut(checks, receive, sender)) {
		bfj_depart(checks->objects, &sender->arrival.target->object,
			   "a message was cut short in a receive, as the profile allows");
		bfj_mark_queue_undefined(checks->queues, queue);
		bfj_mark_undefined(checks->queues, sender->arrival.target);
		return true;
	}
	/* An error of the wrong name is more likely of a message that had to fail. */
	if (!fault && (status & ANY_ERROR) && misfit_fault(checks, receive)) {
		fault = misfit_fault(checks, receive);
		allowed |= misfit_statuses(checks, receive);
	}
	bfj_report_status(checks, record, receive, fault, allowed);
	if (sender && (status & ANY_ERROR) && (allowed & ANY_ERROR))
		return true;
	bfj_suspect_sender(checks, sender, reported);
	return false;
}

/* An SRQ owes no order. A receive that completes out of turn leaves the others in doubt. */
static bool is_in_turn(const struct request *receive, const struct request *sender)
{
	return receive->recv.matched &&
	       (sender->arrival.queue->mixed || sender->arrival.receive == receive);
}

void bfj_receive_completion(struct checks *checks, const struct bf_record *record,
			    struct request *receive, struct cq *cq)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	struct request *sender = queue->undefined ? NULL : find_sender(checks, record, queue, cq);
	struct qp *qp = receive->qp || !sender ? receive->qp : sender->arrival.target;
	uint32_t status = status_of(record);
	bool flushed = status == STATUS(WR_FLUSH_ERR);

	bfj_note_sender(receive, sender, status != STATUS(SUCCESS));
	bfj_feature(checks->base, FEATURE_OUTCOME, ACTION_RECEIVE << 8 | (qp ? qp->type : 0),
		    sender ? sender->opcode << 8 | sender->arrival.fault : 0,
		    bfj_lowest(status) << 3 | cq->extended << 2 | !receive->qp << 1 |
			    (sender && sender->arrival.scattered));
	/* Without its QP, a completion does not say whose message has come. */
	if (!receive->qp && queue->mixed && !bf_has(record, BF_F_QP_NUM))
		bfj_mark_queue_undefined(checks->queues, queue);
	/* Without its length, it does not say which of a UC QP's messages were dropped. */
	if (queue->mixed && sender && sender->qp->connected && !sender->qp->acknowledged &&
	    queue->arrivals > 1 && !receive->entry.failed && !bf_has(record, BF_F_BYTE_LEN))
		bfj_mark_queue_undefined(checks->queues, queue);
	if (qp && qp->object.undefined && !(qp->state.possible == STATE(ERR) && flushed && !sender))
		bfj_mark_queue_undefined(checks->queues, queue);
	if (!queue->undefined &&
	    !check_receive(checks, record, receive, sender, may_flush(checks, queue, qp))) {
		bfj_taint(checks->queues, receive->owner);
		if (qp)
			bfj_taint(checks->queues, &qp->object);
	}
	if (!queue->undefined && !flushed && !is_in_turn(receive, sender))
		bfj_mark_queue_undefined(checks->queues, queue);
	if (queue->undefined)
		complete_unchecked(checks, record, receive, cq);
	else if (flushed && (receive->qp || sender))
		complete_flushed(checks, record, receive, sender);
	else
		complete_arrival(checks, record, receive, sender);
	bfj_tidy_queue(checks->queues, queue);
	if (qp)
		bfj_update_owed_flushes(checks->queues, qp);
}

/* It was put down to a write that may have failed, so any write like it may have come already. */
static void doubt_like_writes(struct checks *checks, const struct bf_record *record,
			      const struct request *sender)
{
	for (struct request *twin = sender->arrival.next; twin; twin = twin->arrival.next) {
		checks->searched++;
		if (!bfj_differences(record, twin))
			bfj_doubt_arrival(checks->queues, twin);
	}
}

bool bfj_complete_unsolicited(struct checks *checks, const struct bf_record *record, struct cq *cq,
			      const struct request *named)
{
	struct request *sender = NULL;

	if (!DEVICE_HAS(checks, UNSOLICITED) || bf_get(record, BF_F_STATUS) ||
	    bf_get(record, BF_F_OPCODE) != IBV_WC_RECV_RDMA_WITH_IMM)
		return false;
	for (struct qp *qp = checks->queues->qps; qp && !sender; qp = qp->next)
		if (qp->receive_cq == cq && qp->rq.unsolicited.arrivals &&
		    agrees(record, BF_F_QP_NUM, qp->number))
			sender = find_sender(checks, record, &qp->rq.unsolicited, cq);
	/* It has no wr_id by which a library could tell that it is of a QP's earlier life. */
	if (!named && cq->stale_writes && (!sender || bfj_differences(record, sender))) {
		cq->stale_writes--;
		return true;
	}
	if (!sender)
		return !named && cq->stale && (bf_get(record, BF_F_WC_FLAGS) & BF_WC_UNSOLICITED);
	if (!sender->arrival.queue->undefined)
		bfj_check_message(checks, record, sender, sender,
				  cq->tells_unsolicited ? BF_WC_UNSOLICITED : 0);
	if (!sender->arrival.certain)
		doubt_like_writes(checks, record, sender);
	bfj_take_owed(checks->queues, cq, &sender->arrival.owed);
	bfj_remove_arrival(checks->queues, sender);
	return true;
}
