/* The messages that are on their way to a receive queue, until they complete or are discarded. */
#include "harness/judge/queues/qp.h"

void bfj_make_room_for_faults(struct queues *queues, const struct receive_queue *queue,
			      struct cq *cq)
{
	if (cq && queue->paged && queue->owner->kind == BF_KIND_SRQ)
		bfj_add_page_faults(queues, cq);
}

void bfj_add_arrival(struct queues *queues, struct request *request, struct qp *target,
		     struct receive_queue *queue, struct cq *cq)
{
	struct arrival *arrival = &request->arrival;
	bool is_send = request->action == ACTION_SEND;
	uint64_t header = target->type == BF_QP_UD ? GRH_BYTES : 0;

	*arrival = (struct arrival){
		.target = target,
		.resets = target->stream.resets,
		.queue = queue,
		.cq = cq,
		.previous = queue->last_arrival,
		.certainty = request->progress.ran ? MAYBE : SURELY,
		.pending = true,
		.scattered = is_send && target->scatters_receives && cq &&
			     request->length <= cq->scatter_bytes,
		.length = is_send ? request->length + header : 0,
	};
	if (queue->undefined && !queue->arrivals)
		bfj_forget_receives(queues, queue);
	*(queue->last_arrival ? &queue->last_arrival->arrival.next : &queue->first_arrival) =
		request;
	queue->last_arrival = request;
	queue->arrivals++;
	queue->longest = BF_MAX(queue->longest, arrival->length);
	target->rq.arrivals++;
	queues->arrivals++;
	bfj_make_room_for_faults(queues, queue, cq);
	if (!queue->listed)
		APPEND(queues->receiving) = queue;
	queue->listed = true;
	if (queue->matched < queue->arrivals)
		arrival->receive = bfj_match_receive(queues, queue, request);
}

void bfj_predict_arrival(struct queues *queues, struct request *request, enum certainty arrives,
			 uint32_t statuses, enum fault fault)
{
	struct arrival *arrival = &request->arrival;

	if (!arrival->pending)
		return;
	arrival->certainty = join(arrival->certainty, arrives);
	arrival->statuses |= statuses;
	if (!arrival->fault)
		arrival->fault = fault;
	/* If it is dropped after all, those behind it move up. */
	if (arrival->certainty != SURELY && arrival->next && !request->qp->acknowledged)
		bfj_mix_queue(queues, arrival->queue);
	if (arrival->queue->mixed)
		bfj_offer_message(queues, request);
	bfj_update_owed_arrival(queues, request);
	/* One that is run again may have taken its receive before the limit was set. */
	bfj_check_srq_limit(queues, arrival->queue,
			    arrival->certain && !request->progress.ran ? SURELY : MAYBE);
}

void bfj_doubt_arrival(struct queues *queues, struct request *sender)
{
	sender->arrival.certainty = MAYBE;
	sender->send.may_have_come = true;
	bfj_update_owed_arrival(queues, sender);
}

void bfj_forget_arrival(struct request *sender)
{
	sender->arrival = (struct arrival){ 0 };
	sender->send.may_have_come = true;
}

void bfj_allow_statuses(struct request *sender, uint32_t statuses)
{
	sender->arrival.statuses |= statuses;
}

void bfj_note_conversion(struct queues *queues, struct request *sender, struct request *receive,
			 const struct place *place)
{
	sender->arrival.converted = true;
	if (!sender->progress.ran)
		bfj_place_receive(queues, receive, place);
}

void bfj_note_starved(struct queues *queues, struct receive_queue *queue, struct request *request)
{
	bfj_note_usage(queues->objects, &queue->starved, &request->progress);
	if (queue->mixed && !queue->oversubscribed) {
		queue->oversubscribed = true;
		bfj_rerun_users(queues->objects, &queue->senders);
	}
}

void bfj_note_misfit(struct queues *queues, struct receive_queue *queue)
{
	bool warned = queue->may_not_fit;

	queue->may_not_fit = bfj_may_not_fit(queue);
	if (queue->may_not_fit && !warned)
		bfj_rerun_users(queues->objects, &queue->senders);
}

void bfj_note_sender(struct request *receive, struct request *sender, bool failed)
{
	receive->recv.sender = sender;
	receive->entry.failed = failed;
}

void bfj_deliver(struct queues *queues, struct request *receive, struct request *sender,
		 bool identified)
{
	uint64_t generation = queues->memory->shadow.generation;
	struct receive_entry *recv = &receive->recv;
	const struct arrival *arrival = &sender->arrival;
	const struct payload *payload = &sender->data.payload;
	bool is_known =
		!arrival->queue->mixed || (sender->qp->connected && sender->qp->acknowledged);
	uint64_t skipped = arrival->length - sender->length;

	recv->unknown_bytes |= !identified;
	recv->has_known_source = is_known;
	if (is_known)
		bfj_end_sender_access(queues, sender);
	if (sender->action != ACTION_SEND)
		return;
	recv->unknown_bytes |=
		recv->place.approximate || recv->generation != generation ||
		(recv->place.signed_by && (!arrival->converted || arrival->queue->mixed)) ||
		(recv->place.faulty && arrival->queue->mixed);
	if (recv->unknown_bytes && arrival->scattered)
		bfj_forget_unchecked(queues->memory, receive->sges, receive->sge_count,
				     arrival->length);
	recv->unknown_bytes |= payload->generation != generation ||
			       (payload->length < sender->length && !arrival->converted);
	if (recv->unknown_bytes)
		return;
	if (is_known)
		bfj_store(queues->memory, &receive->data, &recv->place, skipped, payload);
	else
		bfj_claim_message(queues->memory, &receive->data, &recv->place, skipped,
				  sender->length);
}

void bfj_remove_arrival(struct queues *queues, struct request *request)
{
	struct arrival *arrival = &request->arrival;
	struct receive_queue *queue = arrival->queue;

	*(arrival->previous ? &arrival->previous->arrival.next : &queue->first_arrival) =
		arrival->next;
	*(arrival->next ? &arrival->next->arrival.previous : &queue->last_arrival) =
		arrival->previous;
	arrival->pending = false;
	queue->arrivals--;
	arrival->target->rq.arrivals--;
	if (queue == arrival->target->rq.queue)
		arrival->target->rq.certain_arrivals -= arrival->certain;
	arrival->certain = false;
	queues->arrivals--;
	bfj_set_owed(queues, arrival->cq, &arrival->owed, (struct owed){ 0 }, NEVER);
}

void bfj_drop_arrivals(struct queues *queues, struct receive_queue *queue)
{
	while (queue->first_arrival)
		bfj_remove_arrival(queues, queue->first_arrival);
}

/* With the device idle and the CQs empty, what has not arrived never will. */
static void expire_arrivals(struct queues *queues, struct receive_queue *queue)
{
	bool removed = false;

	for (struct request *sender = queue->first_arrival, *next; sender; sender = next) {
		next = sender->arrival.next;
		if (sender->progress.confirmed) {
			bfj_remove_arrival(queues, sender);
			removed = true;
		}
	}
	if (removed && queue->arrivals)
		bfj_mix_queue(queues, queue);
	bfj_tidy_queue(queues, queue);
}

void bfj_tidy_queues(struct queues *queues, bool drained)
{
	size_t kept = 0;

	for (size_t i = 0; i < queues->receiving.count; i++) {
		struct receive_queue *queue = queues->receiving.items[i];

		if (drained)
			expire_arrivals(queues, queue);
		queue->listed = queue->arrivals != 0;
		if (queue->listed)
			queues->receiving.items[kept++] = queue;
	}
	queues->receiving.count = kept;
}

/* A receive of an SRQ that a message has taken goes with the QP's completions. */
static void discard_arrivals(struct queues *queues, struct qp *qp, struct receive_queue *queue)
{
	bool shared = queue->owner != &qp->object;

	for (struct request *sender = queue->first_arrival, *next; sender; sender = next) {
		struct arrival *arrival = &sender->arrival;

		next = arrival->next;
		if (arrival->target != qp)
			continue;
		/* An entry that an overrun has overwritten never gives its slot back. */
		if (shared && arrival->certain && !queue->mixed && arrival->receive &&
		    !(arrival->cq && arrival->cq->ever_overfull))
			bfj_retire_receive(queues, arrival->receive, REQUEST_DISCARDED);
		else if (shared)
			bfj_mark_queue_undefined(queues, queue);
		if (shared || queue == &qp->rq.unsolicited)
			bfj_add_stale(queues, arrival->cq);
		if (queue == &qp->rq.unsolicited && arrival->cq)
			arrival->cq->stale_writes++;
		bfj_remove_arrival(queues, sender);
		/* A datagram that has not left yet may reach the QP in its next life. */
		if (is_datagram(sender->qp) && !sender->progress.confirmed && is_posted(sender))
			bfj_forget_arrival(sender);
	}
	bfj_tidy_queue(queues, queue);
}

void bfj_discard_receives(struct queues *queues, struct qp *qp)
{
	struct receive_queue *queue = &qp->rq.own;

	bfj_set_owed(queues, qp->receive_cq, &qp->rq.flushes, (struct owed){ 0 }, NEVER);
	while (queue->posted.first) {
		if (!PROFILE(queues)->purges_completions)
			bfj_add_stale(queues, qp->receive_cq);
		bfj_retire_receive(queues, queue->posted.first, REQUEST_DISCARDED);
	}
	for (size_t i = 0; qp->rq.arrivals && i < queues->receiving.count; i++)
		discard_arrivals(queues, qp, queues->receiving.items[i]);
	queue->undefined = qp->object.tainted;
	bfj_tidy_queue(queues, queue);
}
