/* What a message does at a receive queue: which receive it takes, and whether that can hold it. */
#include "harness/judge/transport/attempt.h"

static struct receive_queue *queue_of(const struct attempt *attempt)
{
	return attempt->srq ? &attempt->srq->queue : attempt->target->rq.queue;
}

static bool is_unsolicited(const struct attempt *attempt)
{
	return attempt->request->action == ACTION_WRITE &&
	       (attempt->target->flags & BF_QP_UNSOLICITED);
}

/* Whether the message takes its receive after all those that are on their way. */
static bool keeps_turn(const struct attempt *attempt, const struct receive_queue *queue)
{
	const struct request *last = queue->last_arrival;
	const struct qp *qp = attempt->qp;

	if (!last)
		return true;
	if (last->qp != qp || !qp->ordered || PROFILE(attempt->queues)->unordered_queues)
		return false;
	/* After a RESET, it may come although the last one never did. */
	if ((last->entry.state == REQUEST_DISCARDED ||
	     last->progress.position < qp->stream.first_position) &&
	    !last->arrival.certain)
		return false;
	return qp->acknowledged || DEVICE_HAS(attempt->queues, IWARP) ||
	       (DEVICE_HAS(attempt->queues, VIRTUAL) && last->arrival.certainty == SURELY);
}

/* In a mixed queue, the receive that was counted for a message may have been another's. */
static bool may_be_mistaken(const struct request *request, const struct receive_queue *queue)
{
	return queue->mixed && is_posted(request) && request->qp->acknowledged &&
	       queue->arrivals > queue->posted.count;
}

/* A queue that has been reset or replaced since cannot tell whose that receive was. */
static bool has_lost_count(const struct attempt *attempt, const struct receive_queue *queue)
{
	const struct request *request = attempt->request;

	return is_posted(request) && request->qp->acknowledged && !request->qp->ordered &&
	       (request->arrival.queue != queue ||
		request->arrival.resets != attempt->target->stream.resets);
}

static enum certainty is_starved(struct attempt *attempt, struct receive_queue *queue)
{
	const struct arrival *arrival = &attempt->request->arrival;
	uint32_t wanted = queue->arrivals + !arrival->pending;

	if (arrival->target && !arrival->pending)
		return MAYBE;
	if (!queue->posted.count)
		return SURELY;
	if (queue->mixed)
		return maybe_if(wanted > queue->posted.count);
	return surely_if(arrival->pending ? !arrival->receive : wanted > queue->posted.count);
}

/* Returns whether the model can let the message wait until a receive is posted. */
static bool wait_for_receive(struct attempt *attempt, struct receive_queue *queue,
			     enum certainty starved)
{
	bfj_may_fail(attempt, FAULT_NO_RECEIVE, ALSO(attempt->queues, ENDLESS_RNR) & ANY_ERROR);
	if (starved == SURELY) {
		depend_on(attempt, &queue->waiters);
		/* Of several that wait, any may be first. */
		if (queue->waiters.shared) {
			if (!attempt->request->progress.ran)
				bfj_wake(attempt->objects, &queue->waiters);
			starved = MAYBE;
		}
	}
	return bfj_stall(attempt, starved);
}

void bfj_seek_receive(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct receive_queue *queue = queue_of(attempt);
	const struct qp *qp = attempt->qp;
	enum certainty starved;

	if (!queue) {
		bfj_mark_undefined(attempt->queues, attempt->target);
		bfj_allow_any_outcome(attempt);
		bfj_fail(attempt, FAULT_NO_RECEIVE, SURELY);
		return;
	}
	/* No page says what a write with immediate does between QPs that differ in this. */
	if (request->action == ACTION_WRITE &&
	    ((qp->flags ^ attempt->target->flags) & BF_QP_UNSOLICITED))
		bfj_allow_any_outcome(attempt);
	if (is_unsolicited(attempt))
		return;
	/* After a rendezvous the device itself sends a message back. */
	if (attempt->target->srq && attempt->target->srq->tags) {
		bfj_doubt_tags(attempt->queues, attempt->target->srq);
		bfj_expect_unknown_messages(attempt->queues, attempt->qp);
	}
	if (queue->undefined) {
		bfj_mark_undefined(attempt->queues, attempt->target);
		bfj_allow_any_outcome(attempt);
	}
	if (queue->paged && request->action == ACTION_SEND)
		bfj_meet_page_fault(attempt, true);
	if (request->arrival.target && !request->arrival.pending &&
	    !may_be_mistaken(request, queue)) {
		if (!has_lost_count(attempt, queue))
			return;
		bfj_forget_arrival(request);
	}
	depend_on(attempt, &queue->senders);
	if (!request->arrival.pending && !keeps_turn(attempt, queue))
		bfj_mix_queue(attempt->queues, queue);
	starved = queue->undefined ? MAYBE : is_starved(attempt, queue);
	if (!starved)
		return;
	if (!qp->acknowledged) {
		/* A real message may still be on its way when a receive is posted. */
		bfj_drop(attempt, FAULT_NO_RECEIVE,
			 DEVICE_HAS(attempt->queues, VIRTUAL) ? starved : MAYBE);
	} else if (qp->attr.rnr_retry != ENDLESS_RNR_RETRY) {
		/* A count that does not fit its field may be taken for endless. */
		bfj_fail_or(attempt, FAULT_NO_RECEIVE,
			    qp->attr.rnr_retry > ENDLESS_RNR_RETRY ? MAYBE : starved,
			    ALSO(attempt->queues, FINITE_RNR));
	} else if (wait_for_receive(attempt, queue, starved)) {
		return;
	}
	bfj_note_starved(attempt->queues, queue, request);
}

static void fail_receive(struct attempt *attempt, enum fault fault, enum certainty certainty)
{
	bool scattered =
		attempt->request->arrival.scattered && fault != FAULT_BAD_REMOTE_INVALIDATE;
	uint32_t statuses =
		PROFILE_OF(attempt->queues, attempt->target->object.side)->receive_statuses[fault];

	if (!certainty)
		return;
	/* In a queue that is undefined, the message may take another receive. */
	if ((statuses & STATUS(SUCCESS)) ||
	    (fault != FAULT_BAD_REMOTE_INVALIDATE && attempt->request->arrival.queue->undefined))
		certainty = MAYBE;
	attempt->receive_statuses |= statuses;
	if (!attempt->receive_fault)
		attempt->receive_fault = fault;
	/* The library copies a payload out of the CQE, and checks only the length. */
	bfj_fail_or(attempt, fault, scattered ? MAYBE : certainty,
		    fault == FAULT_BAD_REMOTE_INVALIDATE ? ALSO(attempt->queues, REMOTE_INVALIDATE)
							 : 0);
	if (certainty == SURELY && !(scattered && fault == FAULT_BAD_RECEIVE_LKEY))
		attempt->fits = false;
}

static void check_own_receive(struct attempt *attempt, struct request *receive)
{
	struct request *request = attempt->request;
	struct arrival *arrival = &request->arrival;
	struct place *place = bfj_resolve_receive(attempt->queues, receive, request, UINT64_MAX);
	enum certainty anywhere = maybe_if(place->faulty);
	uint64_t skipped = arrival->length - request->length;

	if (place->foreign || place->faulty == MAYBE)
		attempt->receive_statuses |= ALSO(attempt->queues, FOREIGN_RECEIVE);
	if (request->action != ACTION_SEND) {
		fail_receive(attempt, FAULT_BAD_RECEIVE_LKEY, anywhere);
		return;
	}
	place = bfj_resolve_receive(attempt->queues, receive, request, arrival->length);
	if (arrival->scattered)
		bfj_add_unchecked(receive->sges, receive->sge_count, arrival->length, place);
	fail_receive(attempt, FAULT_SHORT_RECEIVE, surely_if(arrival->length > receive->length));
	attempt->cause = attempt->cause ?: place->cause;
	/* Where no GRH comes, its bytes are not touched. */
	fail_receive(attempt, FAULT_BAD_RECEIVE_LKEY,
		     skipped ? anywhere : either(anywhere, place->faulty));
	if (place->changed || place->approximate || place->faulty || (skipped && place->signed_by))
		bfj_forget_receive(attempt->queues, receive, place);
	if (place->signed_by) {
		bfj_sign(attempt, place, attempt->target, false,
			 bfj_new_effect(attempt, attempt->failing ? MAYBE : attempt->delivery));
		bfj_note_conversion(attempt->queues, request, receive, place);
	}
}

static void check_any_receive(struct attempt *attempt, struct receive_queue *queue)
{
	const struct arrival *arrival = &attempt->request->arrival;

	fail_receive(attempt, FAULT_SHORT_RECEIVE,
		     maybe_if(queue->matched && arrival->length > queue->shortest));
	fail_receive(attempt, FAULT_BAD_RECEIVE_LKEY, maybe_if(queue->faulty));
	if (queue->faulty)
		attempt->receive_statuses |= ALSO(attempt->queues, FOREIGN_RECEIVE);
	bfj_note_misfit(attempt->queues, queue);
}

void bfj_fill_receive(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct arrival *arrival = &request->arrival;
	struct receive_queue *queue =
		is_unsolicited(attempt) ? &attempt->target->rq.unsolicited : queue_of(attempt);
	bool may_be_placed;

	attempt->arrives = either(both(attempt->reach, either(attempt->whole, MAYBE)),
				  maybe_if(attempt->receive_statuses));
	attempt->fits = attempt->reach && attempt->whole;
	if (!queue || !attempt->arrives)
		return;
	if (!arrival->target)
		bfj_add_arrival(attempt->queues, request, attempt->target, queue,
				attempt->srq ? attempt->srq->cq : attempt->target->receive_cq);
	if (attempt->reach && invalidates_remotely(request))
		fail_receive(attempt, FAULT_BAD_REMOTE_INVALIDATE,
			     bfj_key_fault(attempt->transport, request, attempt->target));
	if (attempt->reach && queue->mixed)
		check_any_receive(attempt, queue);
	else if (attempt->reach && arrival->pending && arrival->receive)
		check_own_receive(attempt, arrival->receive);
	/* A datagram that does not fit may be dropped instead. */
	if (attempt->failing &&
	    (!attempt->qp->acknowledged || (queue->mixed && !arrival->scattered)))
		attempt->arrives = MAYBE;
	if (attempt->failing && invalidates_remotely(request))
		attempt->arrives = MAYBE;
	bfj_next_stage(attempt);
	/* The message may be in place before the invalidation fails. */
	may_be_placed = attempt->fits || attempt->receive_fault == FAULT_BAD_REMOTE_INVALIDATE;
	attempt->delivery =
		both(attempt->delivery, either(attempt->reach, maybe_if(may_be_placed)));
}
