/* What a message does at a receive queue: which receive it takes, and whether that can hold it. */
#include "harness/judge/parts.h"

static struct receive_queue *queue_of(const struct attempt *attempt)
{
	return attempt->srq ? &attempt->srq->queue : attempt->target->queue;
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
	if (last->qp != qp || !qp->ordered || attempt->judge->profile->unordered_queues ||
	    (last->fate == FATE_DISCARDED && !last->arrival.certain))
		return false;
	return qp->acknowledged || DEVICE_HAS(attempt->judge, IWARP) ||
	       (DEVICE_HAS(attempt->judge, VIRTUAL) && last->arrival.odds == SURELY);
}

/* In a mixed queue, the receive that was counted for a message may have been another's. */
static bool may_be_mistaken(const struct request *request, const struct receive_queue *queue)
{
	return queue->mixed && request->fate == FATE_POSTED && request->qp->acknowledged &&
	       queue->arrivals > queue->posted.count;
}

static enum odds is_starved(struct attempt *attempt, struct receive_queue *queue)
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
			     enum odds starved)
{
	struct bf_judge *judge = attempt->judge;

	if (starved == SURELY) {
		bfj_note_usage(judge, &queue->waiters, attempt->request);
		/* Of several that wait, any may be first. */
		if (queue->waiters.shared) {
			if (!attempt->request->ran)
				bfj_wake(judge, &queue->waiters);
			starved = MAYBE;
		}
	}
	return bfj_stall(attempt, starved);
}

void bfj_seek_receive(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct receive_queue *queue = queue_of(attempt);
	const struct qp *qp = attempt->qp;
	enum odds starved;

	if (!queue) {
		bfj_lose(judge, attempt->target);
		bfj_leave_open(attempt);
		bfj_fail(attempt, FAULT_NO_RECEIVE, SURELY);
		return;
	}
	/* No page says what a write with immediate does between QPs that differ in this. */
	if (request->action == ACTION_WRITE &&
	    ((qp->flags ^ attempt->target->flags) & BF_QP_UNSOLICITED))
		bfj_leave_open(attempt);
	if (is_unsolicited(attempt))
		return;
	if (queue->lost) {
		bfj_lose(judge, attempt->target);
		bfj_leave_open(attempt);
	}
	if (request->arrival.target && !request->arrival.pending &&
	    !may_be_mistaken(request, queue))
		return;
	bfj_note_usage(judge, &queue->senders, request);
	if (!request->arrival.pending && !keeps_turn(attempt, queue))
		bfj_mix_queue(judge, queue);
	starved = queue->lost ? MAYBE : is_starved(attempt, queue);
	if (!starved)
		return;
	if (!qp->acknowledged) {
		/* A real message may still be on its way when a receive is posted. */
		bfj_fail(attempt, FAULT_NO_RECEIVE, DEVICE_HAS(judge, VIRTUAL) ? starved : MAYBE);
	} else if (qp->rnr_retry != ENDLESS_RNR_RETRY) {
		/* A count that does not fit its field may be taken for endless. */
		bfj_fail(attempt, FAULT_NO_RECEIVE,
			 qp->rnr_retry > ENDLESS_RNR_RETRY ? MAYBE : starved);
	} else if (wait_for_receive(attempt, queue, starved)) {
		return;
	}
	bfj_note_usage(judge, &queue->starved, request);
	if (queue->mixed && !queue->crowded) {
		queue->crowded = true;
		bfj_disturb(judge, &queue->senders);
	}
}

static void add_arrival(struct attempt *attempt, struct receive_queue *queue)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct arrival *arrival = &request->arrival;
	struct qp *target = attempt->target;
	bool is_send = request->action == ACTION_SEND;

	*arrival = (struct arrival){
		.target = target,
		.queue = queue,
		.cq = attempt->srq ? attempt->srq->cq : target->receive_cq,
		.previous = queue->last_arrival,
		.odds = request->ran ? MAYBE : SURELY,
		.pending = true,
		.length =
			is_send ? request->length + (target->type == BF_QP_UD ? GRH_BYTES : 0) : 0,
	};
	arrival->scattered = is_send && target->scatters_receives && arrival->cq &&
			     request->length <= arrival->cq->scatter_bytes;
	if (queue->lost && !queue->arrivals)
		bfj_soil_queue(judge, queue);
	*(queue->last_arrival ? &queue->last_arrival->arrival.next : &queue->first_arrival) =
		request;
	queue->last_arrival = request;
	queue->arrivals++;
	queue->longest = BF_MAX(queue->longest, arrival->length);
	target->arrivals++;
	judge->run.arrivals++;
	if (!queue->listed)
		APPEND(judge->queues) = queue;
	queue->listed = true;
	if (queue->met < queue->arrivals)
		arrival->receive = bfj_meet_receive(judge, queue);
}

static void fail_receive(struct attempt *attempt, enum fault fault, enum odds odds)
{
	bool scattered =
		attempt->request->arrival.scattered && fault != FAULT_BAD_REMOTE_INVALIDATE;

	if (!odds)
		return;
	attempt->receive_statuses |= attempt->judge->profile->receive_statuses[fault];
	if (!attempt->receive_fault)
		attempt->receive_fault = fault;
	/* The library copies a payload out of the CQE, and checks only the length. */
	bfj_fail(attempt, fault, scattered ? MAYBE : odds);
	if (odds == SURELY && !(scattered && fault == FAULT_BAD_RECEIVE_LKEY))
		attempt->fits = false;
}

static void check_own_receive(struct attempt *attempt, struct request *receive)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct arrival *arrival = &request->arrival;
	struct reach reach = bfj_receive_reach(receive, request);
	struct place *place = &judge->places[PLACE_SPARE];
	uint64_t skipped = arrival->length - request->length;
	enum odds anywhere;

	bfj_resolve(judge, &reach, receive->sges, receive->sge_count, UINT64_MAX, place);
	anywhere = maybe_if(place->faulty);
	if (request->action != ACTION_SEND) {
		fail_receive(attempt, FAULT_BAD_RECEIVE_LKEY, anywhere);
		return;
	}
	bfj_resolve(judge, &reach, receive->sges, receive->sge_count, arrival->length, place);
	if (arrival->scattered)
		bfj_add_unchecked(receive->sges, receive->sge_count, arrival->length, place);
	fail_receive(attempt, FAULT_SHORT_RECEIVE, surely_if(arrival->length > receive->length));
	attempt->cause = attempt->cause ? attempt->cause : place->cause;
	/* Where no GRH comes, its bytes are not touched. */
	fail_receive(attempt, FAULT_BAD_RECEIVE_LKEY,
		     skipped ? anywhere : either(anywhere, place->faulty));
	if (place->changed || place->vague || place->faulty || (skipped && place->signer))
		bfj_soil_receive(judge, receive, place);
	if (place->signer) {
		bfj_sign(judge, request, place, attempt->target, false,
			 bfj_effect_odds(attempt, attempt->failing ? MAYBE : attempt->delivery));
		arrival->converted = true;
		if (!request->ran)
			bfj_place_receive(judge, receive, place);
	}
}

static void check_any_receive(struct attempt *attempt, struct receive_queue *queue)
{
	const struct arrival *arrival = &attempt->request->arrival;
	bool was_risky = queue->risky;

	fail_receive(attempt, FAULT_SHORT_RECEIVE,
		     maybe_if(queue->met && arrival->length > queue->shortest));
	fail_receive(attempt, FAULT_BAD_RECEIVE_LKEY, maybe_if(queue->faulty));
	queue->risky = bfj_is_risky(queue);
	if (queue->risky && !was_risky)
		bfj_disturb(attempt->judge, &queue->senders);
}

void bfj_fill_receive(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct arrival *arrival = &request->arrival;
	struct receive_queue *queue =
		is_unsolicited(attempt) ? &attempt->target->unsolicited : queue_of(attempt);
	bool may_land;

	attempt->arrives = either(both(attempt->reach, either(attempt->whole, MAYBE)),
				  maybe_if(attempt->receive_statuses));
	attempt->fits = attempt->reach && attempt->whole;
	if (!queue || !attempt->arrives)
		return;
	if (!arrival->target)
		add_arrival(attempt, queue);
	if (attempt->reach && request->opcode == IBV_WR_SEND_WITH_INV)
		fail_receive(attempt, FAULT_BAD_REMOTE_INVALIDATE,
			     bfj_key_fault(attempt->judge, request, attempt->target));
	if (attempt->reach && queue->mixed)
		check_any_receive(attempt, queue);
	else if (attempt->reach && arrival->pending && arrival->receive)
		check_own_receive(attempt, arrival->receive);
	/* A datagram that does not fit may be dropped instead. */
	if (attempt->failing && (queue->mixed || !attempt->qp->acknowledged) && !arrival->scattered)
		attempt->arrives = MAYBE;
	if (attempt->failing && request->opcode == IBV_WR_SEND_WITH_INV)
		attempt->arrives = MAYBE;
	bfj_next_stage(attempt);
	/* The message may be in place before the invalidation fails. */
	may_land = attempt->fits || attempt->receive_fault == FAULT_BAD_REMOTE_INVALIDATE;
	attempt->delivery = both(attempt->delivery, either(attempt->reach, maybe_if(may_land)));
}

void bfj_update_arrival(struct bf_judge *judge, struct request *request)
{
	struct arrival *arrival = &request->arrival;
	struct qp *target = arrival->target;
	bool certain = arrival->odds == SURELY && !request->may_stall && !arrival->queue->lost &&
		       !target->object.tainted;
	bool solicits =
		(request->flags & IBV_SEND_SOLICITED) || !(arrival->statuses & STATUS(SUCCESS));

	if (arrival->queue == target->queue)
		target->certain_arrivals += certain - arrival->certain;
	arrival->certain = certain;
	bfj_update_flush_debt(judge, target);
	bfj_set_debt(judge, arrival->cq, &arrival->debt,
		     (struct debt){ certain, .possible = !certain },
		     either(surely_if(solicits), maybe_if(arrival->statuses != STATUS(SUCCESS))));
}

void bfj_conclude_arrival(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct arrival *arrival = &request->arrival;

	if (!arrival->pending)
		return;
	arrival->odds = join(arrival->odds, attempt->arrives);
	arrival->statuses |= attempt->receive_statuses | (attempt->fits ? STATUS(SUCCESS) : 0);
	if (!arrival->fault)
		arrival->fault = attempt->receive_fault;
	if (arrival->queue->mixed)
		bfj_offer_message(judge, request);
	bfj_update_arrival(judge, request);
	bfj_check_srq_limit(judge, arrival->queue, arrival->certain ? SURELY : MAYBE);
}

void bfj_remove_arrival(struct bf_judge *judge, struct request *request)
{
	struct arrival *arrival = &request->arrival;
	struct receive_queue *queue = arrival->queue;

	*(arrival->previous ? &arrival->previous->arrival.next : &queue->first_arrival) =
		arrival->next;
	*(arrival->next ? &arrival->next->arrival.previous : &queue->last_arrival) =
		arrival->previous;
	arrival->pending = false;
	queue->arrivals--;
	arrival->target->arrivals--;
	if (queue == arrival->target->queue)
		arrival->target->certain_arrivals -= arrival->certain;
	arrival->certain = false;
	judge->run.arrivals--;
	bfj_set_debt(judge, arrival->cq, &arrival->debt, (struct debt){ 0 }, NEVER);
}
