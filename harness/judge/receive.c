/* Receive queues: what is posted, what is in flight, and what an error will flush. */
#include <string.h>

#include "harness/judge/parts.h"

#define LONGEST_SCATTERED (64 + GRH_BYTES)

struct receive_queue *bfj_queue_of(const struct request *receive)
{
	return receive->qp ? &receive->qp->own_queue : &((struct srq *)receive->owner)->queue;
}

struct reach bfj_receive_reach(const struct request *receive, struct request *user)
{
	return (struct reach){ user,
			       receive->qp,
			       receive->owner->domain,
			       receive->owner->side,
			       .receiving = true,
			       .rights = IBV_ACCESS_LOCAL_WRITE };
}

void bfj_place_receive(struct bf_judge *judge, struct request *receive, const struct place *place)
{
	size_t bytes = place->count * sizeof(*place->extents);

	receive->place = *place;
	receive->place.extents = bfj_arena_take(&judge->arena, bytes);
	if (bytes)
		memcpy(receive->place.extents, place->extents, bytes);
}

void bfj_soil_receive(struct bf_judge *judge, struct request *receive, const struct place *place)
{
	struct accessor accessor = { ROLE_RECEIVE, NULL, &receive->landed, false };

	receive->soiled = true;
	bfj_occupy(judge, place, &accessor);
	bfj_blur(judge, place);
}

static bool may_scatter(const struct bf_judge *judge, const struct request *receive)
{
	return receive->qp ? receive->qp->scatters_receives : DEVICE_HAS(judge, MLX5);
}

static void occupy_receive(struct bf_judge *judge, struct receive_queue *queue,
			   struct request *receive)
{
	const struct request *sender = queue->last_arrival;
	bool in_turn = !queue->mixed && !queue->lost && sender && !sender->arrival.scattered;
	struct accessor accessor = { ROLE_RECEIVE, in_turn ? queue : NULL, &receive->landed,
				     false };
	struct reach reach = bfj_receive_reach(receive, queue->last_arrival);
	struct place *place = &judge->places[PLACE_SPARE];

	bfj_resolve(judge, &reach, receive->sges, receive->sge_count, UINT64_MAX, place);
	bfj_place_receive(judge, receive, place);
	receive->landed = false;
	receive->soiled = bfj_occupy(judge, place, &accessor) || place->vague || queue->lost;
	if (queue->lost)
		bfj_blur(judge, place);
	receive->payload.blurs = judge->shadow.blurs;
	queue->faulty |= place->faulty || place->signer;
	queue->shortest = BF_MIN(queue->met ? queue->shortest : UINT64_MAX, receive->length);
	if (!may_scatter(judge, receive))
		return;
	bfj_resolve(judge, &reach, receive->sges, receive->sge_count, LONGEST_SCATTERED, place);
	bfj_add_unchecked(receive->sges, receive->sge_count, LONGEST_SCATTERED, place);
	if ((place->vague || place->faulty) && !in_turn)
		bfj_soil_receive(judge, receive, place);
}

struct request *bfj_meet_receive(struct bf_judge *judge, struct receive_queue *queue)
{
	uint64_t shortest = queue->met ? queue->shortest : UINT64_MAX;
	struct request *receive = queue->cursor;
	bool was_faulty = queue->faulty;

	if (!receive)
		return NULL;
	occupy_receive(judge, queue, receive);
	/* Any of the messages may meet it. */
	if (queue->mixed &&
	    (queue->faulty != was_faulty || queue->shortest < BF_MIN(shortest, queue->longest)))
		bfj_disturb(judge, &queue->senders);
	receive->met = true;
	queue->cursor = receive->next;
	queue->met++;
	if (!receive->qp)
		bfj_check_srq_limit(judge, queue, MAYBE);
	return receive;
}

bool bfj_is_risky(const struct receive_queue *queue)
{
	return queue->faulty || (queue->met && queue->longest > queue->shortest);
}

void bfj_mix_queue(struct bf_judge *judge, struct receive_queue *queue)
{
	if (queue->mixed)
		return;
	queue->mixed = true;
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next)
		bfj_offer_message(judge, sender);
	if (bfj_is_risky(queue) || queue->arrivals > queue->posted.count)
		bfj_disturb(judge, &queue->senders);
}

/* Gives the new receive to the first message that has none. */
static void feed_starved(struct bf_judge *judge, struct receive_queue *queue)
{
	struct request *receive = bfj_meet_receive(judge, queue);

	if (queue->mixed) {
		if (queue->met == queue->arrivals)
			bfj_disturb(judge, &queue->senders);
		queue->crowded = queue->met < queue->arrivals;
		return;
	}
	struct request *sender = queue->last_arrival;

	while (sender->arrival.previous && !sender->arrival.previous->arrival.receive)
		sender = sender->arrival.previous;
	sender->arrival.receive = receive;
	if (!sender->confirmed) {
		bfj_disturb_qp(judge, sender->qp);
		return;
	}
	/* A datagram that has long been sent can no longer be run again. */
	sender->arrival.statuses = ANY_STATUS;
	if (receive->place.faulty || receive->length < sender->arrival.length)
		bfj_lose(judge, sender->arrival.target);
}

void bfj_post_receive(struct bf_judge *judge, struct request *receive)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	bool was_empty = !queue->posted.count;

	receive->position = queue->total++;
	bfj_list_append(&queue->posted, receive);
	if (!queue->cursor)
		queue->cursor = receive;
	if (queue->lost)
		bfj_meet_receive(judge, queue);
	else if (queue->met < queue->arrivals)
		feed_starved(judge, queue);
	if (!queue->mixed || was_empty)
		bfj_disturb(judge, &queue->starved);
	bfj_wake(judge, &queue->waiters);
	if (receive->qp)
		bfj_update_flush_debt(judge, receive->qp);
	else if (bfj_in_use(judge, &queue->senders))
		bfj_forgive_events(judge, receive->owner, EVENT(SRQ_LIMIT_REACHED));
}

static void release(struct bf_judge *judge, struct request *receive)
{
	struct place *bare = &judge->places[PLACE_SPARE];

	/* The poll copies to the bare addresses, which may have become watched memory by now. */
	if (receive->soiled && receive->place.faulty && may_scatter(judge, receive)) {
		bare->count = 0;
		bfj_add_unchecked(receive->sges, receive->sge_count, LONGEST_SCATTERED, bare);
		bfj_blur(judge, bare);
	}
	if (receive->met && (receive->soiled || receive->fate != FATE_COMPLETED || receive->failed))
		bfj_blur(judge, &receive->place);
	receive->landed = true;
}

void bfj_tidy_queue(struct bf_judge *judge, struct receive_queue *queue)
{
	if (queue->arrivals || queue->lost)
		return;
	for (struct request *receive = queue->posted.first; receive && queue->met;
	     receive = receive->next) {
		release(judge, receive);
		receive->met = false;
		queue->met--;
	}
	queue->cursor = queue->posted.first;
	queue->mixed = queue->crowded = queue->faulty = queue->risky = false;
	queue->longest = 0;
}

void bfj_retire_receive(struct bf_judge *judge, struct request *receive, enum fate fate)
{
	struct receive_queue *queue = bfj_queue_of(receive);

	if (queue->cursor == receive)
		queue->cursor = receive->next;
	queue->met -= receive->met;
	bfj_list_remove(&queue->posted, receive);
	receive->fate = fate;
	queue->discarded |= fate == FATE_DISCARDED;
	release(judge, receive);
}

void bfj_update_flush_debt(struct bf_judge *judge, struct qp *qp)
{
	const struct receive_queue *queue = &qp->own_queue;
	enum odds flushes = bfj_will_flush(judge, qp);
	uint32_t count = queue->posted.count - BF_MIN(queue->posted.count, qp->certain_arrivals);
	struct debt debt = { 0 };

	if (flushes == SURELY && !qp->object.tainted)
		debt.certain = count;
	else if (flushes)
		debt.possible = count;
	/* A message that may have come would complete its receive with no error to solicit an
	 * event. */
	bfj_set_debt(judge, qp->receive_cq, &qp->flush_debt, debt,
		     queue->posted.count > qp->arrivals ? SURELY : MAYBE);
}

void bfj_soil_queue(struct bf_judge *judge, struct receive_queue *queue)
{
	for (struct request *receive = queue->posted.first; receive; receive = receive->next) {
		bfj_blur(judge, &receive->place);
		occupy_receive(judge, queue, receive);
	}
}

void bfj_lose_queue(struct bf_judge *judge, struct receive_queue *queue)
{
	if (queue->lost)
		return;
	queue->lost = true;
	while (bfj_meet_receive(judge, queue))
		;
	bfj_soil_queue(judge, queue);
	for (struct request *receive = queue->posted.first; receive; receive = receive->next)
		bfj_mark_inexact(judge, receive);
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next)
		bfj_update_arrival(judge, sender);
	bfj_forgive_events(judge, queue->owner, EVENT(SRQ_LIMIT_REACHED));
	bfj_disturb(judge, &queue->senders);
}

/* A receive of an SRQ that a message has taken goes with the QP's completions. */
static void discard_arrivals(struct bf_judge *judge, struct qp *qp, struct receive_queue *queue)
{
	bool shared = queue->owner != &qp->object;

	for (struct request *sender = queue->first_arrival, *next; sender; sender = next) {
		struct arrival *arrival = &sender->arrival;

		next = arrival->next;
		if (arrival->target != qp)
			continue;
		/* An entry that an overrun has overwritten never gives its slot back. */
		if (shared && arrival->certain && !queue->mixed && arrival->receive &&
		    !(arrival->cq && arrival->cq->was_strained))
			bfj_retire_receive(judge, arrival->receive, FATE_DISCARDED);
		else if (shared)
			bfj_lose_queue(judge, queue);
		if (shared || queue == &qp->unsolicited)
			bfj_add_stale(judge, arrival->cq);
		bfj_remove_arrival(judge, sender);
		/* A datagram that has not left yet may reach the QP in its next life. */
		if (is_datagram(sender->qp) && !sender->confirmed && sender->fate == FATE_POSTED) {
			*arrival = (struct arrival){ 0 };
			sender->may_have_come = true;
		}
	}
	bfj_tidy_queue(judge, queue);
}

void bfj_discard_receives(struct bf_judge *judge, struct qp *qp)
{
	struct receive_queue *queue = &qp->own_queue;

	bfj_set_debt(judge, qp->receive_cq, &qp->flush_debt, (struct debt){ 0 }, NEVER);
	while (queue->posted.first) {
		if (!judge->profile->purges_completions)
			bfj_add_stale(judge, qp->receive_cq);
		bfj_retire_receive(judge, queue->posted.first, FATE_DISCARDED);
	}
	for (size_t i = 0; qp->arrivals && i < judge->queues.count; i++)
		discard_arrivals(judge, qp, judge->queues.items[i]);
	queue->lost = qp->object.tainted;
	bfj_tidy_queue(judge, queue);
}
