/* Laws 1 and 2 for the completions of receives: which message each stands for, and its bytes. */
#include "harness/judge/parts.h"

#define KIND_FLAGS (IBV_WC_WITH_IMM | IBV_WC_WITH_INV | BF_WC_UNSOLICITED)

static uint32_t status_of(const struct bf_record *record)
{
	return bfj_bit(BF_MIN(bf_get(record, BF_F_STATUS), 31U));
}

static uint64_t flags_of(const struct request *sender)
{
	if (sender->opcode == IBV_WR_SEND_WITH_INV)
		return IBV_WC_WITH_INV;
	return has_immediate(sender) ? IBV_WC_WITH_IMM : 0;
}

static uint64_t length_of(const struct request *sender)
{
	return sender->action == ACTION_SEND ? sender->arrival.length : sender->length;
}

static uint64_t opcode_of(const struct request *sender)
{
	return sender->action == ACTION_SEND ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM;
}

static bool agrees(const struct bf_record *record, enum bf_field field, uint64_t value)
{
	return !bf_has(record, field) || record->values[field] == value;
}

/* In how many fields the completion differs from the message's. */
static unsigned differences(const struct bf_record *record, const struct request *sender)
{
	if (!(sender->arrival.statuses & status_of(record)))
		return UINT8_MAX;
	if (status_of(record) != STATUS(SUCCESS))
		return 0;
	return !agrees(record, BF_F_OPCODE, opcode_of(sender)) +
	       !agrees(record, BF_F_BYTE_LEN, length_of(sender)) +
	       2 * ((bf_get(record, BF_F_WC_FLAGS) & (IBV_WC_WITH_IMM | IBV_WC_WITH_INV)) !=
		    flags_of(sender)) +
	       (has_immediate(sender) && !agrees(record, BF_F_IMM, sender->immediate)) +
	       (is_datagram(sender->qp) && !agrees(record, BF_F_REMOTE_QPN, sender->qp->number));
}

/* The likeliest message. One that differs from the completion is taken only if none agrees. */
static struct request *find_sender(struct bf_judge *judge, const struct bf_record *record,
				   const struct receive_queue *queue, const struct cq *cq)
{
	struct request *nearest = NULL;

	if (!queue->mixed && !queue->lost && queue->owner->kind == BF_KIND_QP &&
	    queue != &((struct qp *)queue->owner)->unsolicited)
		return queue->first_arrival;
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next) {
		const struct qp *target = sender->arrival.target;

		judge->run.searched++;
		if (sender->arrival.cq != cq || !agrees(record, BF_F_QP_NUM, target->number))
			continue;
		if (!differences(record, sender) && (sender->arrival.certain || queue->crowded))
			return sender;
		if (!nearest || differences(record, sender) < differences(record, nearest))
			nearest = sender;
		/* A connection delivers in order. */
		if (target->connected && sender->qp->acknowledged && bf_has(record, BF_F_QP_NUM))
			break;
	}
	return nearest ? nearest : queue->first_arrival;
}

static void check_fields(struct bf_judge *judge, const struct bf_record *record,
			 const struct request *blamed, const struct request *sender, uint64_t flags)
{
	uint64_t seen = bf_get(record, BF_F_WC_FLAGS);

	bfj_check_field(judge, record, blamed, BF_F_OPCODE, opcode_of(sender));
	if (!bfj_may_be_signed(judge, sender) && !bfj_may_be_signed(judge, blamed) &&
	    !(judge->run.has_signatures && sender->arrival.queue->mixed))
		bfj_check_field(judge, record, blamed, BF_F_BYTE_LEN, length_of(sender));
	bfj_check_field(judge, record, blamed, BF_F_WC_FLAGS,
			(seen & ~KIND_FLAGS) | flags_of(sender) | flags);
	if (has_immediate(sender))
		bfj_check_field(judge, record, blamed, BF_F_IMM, sender->immediate);
	if (sender->opcode == IBV_WR_SEND_WITH_INV)
		bfj_check_field(judge, record, blamed, BF_F_INVALIDATE, sender->invalidate);
	if (is_datagram(sender->qp))
		bfj_check_field(judge, record, blamed, BF_F_REMOTE_QPN, sender->qp->number);
}

/* A message that has been received has landed, and so have the writes before it. */
static void land_sender(struct bf_judge *judge, struct request *sender)
{
	struct qp *qp = sender->qp;

	bfj_land(judge, sender);
	if (!qp->ordered || !qp->connected)
		return;
	for (struct request *earlier = sender->predecessor; earlier && !earlier->followed;
	     earlier = earlier->predecessor) {
		earlier->followed = true;
		if (earlier->action == ACTION_WRITE && earlier->fate != FATE_DISCARDED)
			bfj_land(judge, earlier);
	}
}

static void deliver(struct bf_judge *judge, struct request *receive, struct request *sender)
{
	const struct arrival *arrival = &sender->arrival;
	bool is_known =
		!arrival->queue->mixed || (sender->qp->connected && sender->qp->acknowledged);
	uint64_t skipped = arrival->length - sender->length;

	if (is_known)
		land_sender(judge, sender);
	if (sender->action != ACTION_SEND)
		return;
	receive->soiled |=
		receive->place.vague || receive->payload.blurs != judge->shadow.blurs ||
		(receive->place.signer && (!arrival->converted || arrival->queue->mixed)) ||
		(receive->place.faulty && arrival->queue->mixed);
	if (receive->soiled && arrival->scattered) {
		struct place *bare = &judge->places[PLACE_SPARE];

		bare->count = 0;
		bfj_add_unchecked(receive->sges, receive->sge_count, arrival->length, bare);
		bfj_blur(judge, bare);
	}
	if (receive->soiled)
		return;
	if (sender->payload.blurs != judge->shadow.blurs ||
	    sender->payload.length < sender->length) {
		receive->soiled =
			!arrival->converted || sender->payload.blurs != judge->shadow.blurs;
		if (receive->soiled)
			return;
	}
	if (is_known)
		bfj_store(judge, receive, &receive->place, skipped, &sender->payload);
	else
		bfj_claim_message(judge, receive, skipped, sender->length);
}

static void drop_arrivals(struct bf_judge *judge, struct receive_queue *queue)
{
	while (queue->first_arrival)
		bfj_remove_arrival(judge, queue->first_arrival);
}

static bool may_flush(const struct bf_judge *judge, const struct receive_queue *queue,
		      const struct qp *qp)
{
	if (!qp || !(qp->states & STATE(ERR)))
		return false;
	if (queue->owner->kind == BF_KIND_SRQ)
		return qp->arrivals > qp->certain_arrivals;
	return judge->profile->unordered_queues ? queue->posted.count > qp->certain_arrivals
						: !qp->certain_arrivals;
}

static void complete_flushed(struct bf_judge *judge, const struct bf_record *record,
			     struct request *receive, struct request *sender)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	struct qp *qp = receive->qp ? receive->qp : sender->arrival.target;

	if (receive->met)
		bfj_mark_inexact(judge, receive);
	bfj_check_field(judge, record, receive, BF_F_QP_NUM, qp->number);
	if (receive->qp)
		bfj_pay_debt(judge, qp->receive_cq, &qp->flush_debt);
	if (!receive->qp) {
		bfj_remove_arrival(judge, sender);
		bfj_mix_queue(judge, queue);
	} else if (!judge->profile->unordered_queues) {
		drop_arrivals(judge, queue);
	}
	bfj_retire_receive(judge, receive, FATE_COMPLETED);
	bfj_observe_error(judge, qp, STATE(ERR));
}

static void doubt_arrivals(struct bf_judge *judge, struct receive_queue *queue)
{
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next) {
		judge->run.searched++;
		if (sender->arrival.statuses & ANY_ERROR) {
			sender->arrival.odds = MAYBE;
			bfj_update_arrival(judge, sender);
		}
	}
}

static void complete_arrival(struct bf_judge *judge, const struct bf_record *record,
			     struct request *receive, struct request *sender)
{
	struct arrival *arrival = &sender->arrival;
	struct receive_queue *queue = arrival->queue;
	struct qp *target = arrival->target;
	bool is_twin = queue->mixed && !target->connected && queue->arrivals > 1;

	if (!arrival->certain || (arrival->statuses & (arrival->statuses - 1)))
		bfj_mark_inexact(judge, receive);
	bfj_check_field(judge, record, receive, BF_F_QP_NUM, target->number);
	if (!receive->failed) {
		/* Only its length tells one datagram from another. */
		receive->soiled |=
			queue->mixed && !target->connected && !bf_has(record, BF_F_BYTE_LEN);
		check_fields(judge, record, receive, sender, 0);
		deliver(judge, receive, sender);
	}
	if (receive->qp && !arrival->certain)
		bfj_pay_debt(judge, target->receive_cq, &target->flush_debt);
	/* After an error nobody can say which of several messages it was, so they all stay. */
	if (receive->failed && is_twin) {
		doubt_arrivals(judge, queue);
	} else {
		bfj_pay_debt(judge, arrival->cq, &arrival->debt);
		bfj_remove_arrival(judge, sender);
	}
	bfj_retire_receive(judge, receive, FATE_COMPLETED);
	if (receive->failed && !arrival->scattered && target->connected && sender->qp->acknowledged)
		bfj_observe_error(judge, target, STATE(ERR));
}

static void complete_blindly(struct bf_judge *judge, const struct bf_record *record,
			     struct request *receive, const struct cq *cq)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	struct request *sender = find_sender(judge, record, queue, cq);

	bfj_mark_inexact(judge, receive);
	if (sender && !receive->failed)
		bfj_remove_arrival(judge, sender);
	bfj_retire_receive(judge, receive, FATE_COMPLETED);
}

/* Returns whether the completion is one that the model can follow. */
static bool check_receive(struct bf_judge *judge, const struct bf_record *record,
			  struct request *receive, struct request *sender, bool flushes)
{
	const struct receive_queue *queue = bfj_queue_of(receive);
	size_t reported = judge->run.violation_count;
	uint32_t status = status_of(record);
	uint32_t allowed =
		(sender ? sender->arrival.statuses : 0) | (flushes ? STATUS(WR_FLUSH_ERR) : 0);

	if (receive->qp && receive != queue->posted.first && !judge->profile->unordered_queues) {
		bfj_report(judge,
			   &(struct charge){ CHECK_ORDER, queue->posted.first,
					     .expected = "in_order", .observed = "skipped",
					     .field = BF_F_COMPLETIONS,
					     .subject = queue->posted.first->wr_id },
			   "the receive on line %u completed, and this earlier one had not",
			   receive->line);
		return false;
	}
	if (!allowed) {
		bfj_report_phantom(judge, record, receive,
				   status == STATUS(WR_FLUSH_ERR) ? "flushed_outside_err"
								  : "no_message");
		return false;
	}
	if (allowed & status)
		return true;
	bfj_report_status(judge, record, receive, sender ? sender->arrival.fault : FAULT_FLUSHED,
			  allowed);
	if (sender && (status & ANY_ERROR) && (allowed & ANY_ERROR))
		return true;
	bfj_suspect_sender(judge, sender, reported);
	return false;
}

/* An SRQ owes no order. A receive that completes out of turn leaves the others in doubt. */
static bool is_in_turn(const struct request *receive, const struct request *sender)
{
	return receive->met && (sender->arrival.queue->mixed || sender->arrival.receive == receive);
}

void bfj_receive_completion(struct bf_judge *judge, const struct bf_record *record,
			    struct request *receive, struct cq *cq)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	struct request *sender = queue->lost ? NULL : find_sender(judge, record, queue, cq);
	struct qp *qp = receive->qp || !sender ? receive->qp : sender->arrival.target;
	bool flushed = status_of(record) == STATUS(WR_FLUSH_ERR);

	receive->failed = status_of(record) != STATUS(SUCCESS);
	receive->sender = sender;
	bfj_feature(judge, FEATURE_OUTCOME, ACTION_RECEIVE << 8 | (qp ? qp->type : 0),
		    sender ? sender->opcode << 8 | sender->arrival.fault : 0,
		    bfj_lowest(status_of(record)) << 3 | cq->extended << 2 | !receive->qp << 1 |
			    (sender && sender->arrival.scattered));
	/* Without its QP, a completion does not say whose message has come. */
	if (!receive->qp && queue->mixed && !bf_has(record, BF_F_QP_NUM))
		bfj_lose_queue(judge, queue);
	/* Without its length, it does not say which of a UC QP's messages were dropped. */
	if (queue->mixed && sender && sender->qp->connected && !sender->qp->acknowledged &&
	    queue->arrivals > 1 && !receive->failed && !bf_has(record, BF_F_BYTE_LEN))
		bfj_lose_queue(judge, queue);
	if (qp && qp->lost && !(qp->states == STATE(ERR) && flushed && !sender))
		bfj_lose_queue(judge, queue);
	if (!queue->lost &&
	    !check_receive(judge, record, receive, sender, may_flush(judge, queue, qp))) {
		bfj_taint(judge, receive->owner);
		if (qp)
			bfj_taint(judge, &qp->object);
	}
	if (!queue->lost && !flushed && !is_in_turn(receive, sender))
		bfj_lose_queue(judge, queue);
	if (queue->lost)
		complete_blindly(judge, record, receive, cq);
	else if (flushed && (receive->qp || sender))
		complete_flushed(judge, record, receive, sender);
	else
		complete_arrival(judge, record, receive, sender);
	bfj_tidy_queue(judge, queue);
	if (qp)
		bfj_update_flush_debt(judge, qp);
}

bool bfj_complete_unsolicited(struct bf_judge *judge, const struct bf_record *record, struct cq *cq,
			      const struct request *named)
{
	struct request *sender = NULL;

	if (!DEVICE_HAS(judge, UNSOLICITED) || bf_get(record, BF_F_STATUS) ||
	    bf_get(record, BF_F_OPCODE) != IBV_WC_RECV_RDMA_WITH_IMM)
		return false;
	for (struct qp *qp = judge->run.qps; qp && !sender; qp = qp->next)
		if (qp->receive_cq == cq && qp->unsolicited.arrivals &&
		    agrees(record, BF_F_QP_NUM, qp->number))
			sender = find_sender(judge, record, &qp->unsolicited, cq);
	if (!sender)
		return !named && cq->stale && (bf_get(record, BF_F_WC_FLAGS) & BF_WC_UNSOLICITED);
	if (!sender->arrival.queue->lost)
		check_fields(judge, record, sender, sender,
			     cq->tells_unsolicited ? BF_WC_UNSOLICITED : 0);
	bfj_pay_debt(judge, cq, &sender->arrival.debt);
	bfj_remove_arrival(judge, sender);
	return true;
}
