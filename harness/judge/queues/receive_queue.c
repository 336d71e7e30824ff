/* The receives of a queue: which are posted, which are in flight, and which bytes they may hold. */
#include "harness/judge/queues/receive_queue.h"

#include <string.h>

#include "harness/judge/queues/qp.h"

#define LONGEST_SCATTERED (64 + GRH_BYTES)

struct receive_queue *bfj_queue_of(const struct request *receive)
{
	return receive->qp ? &receive->qp->rq.own : &((struct srq *)receive->owner)->queue;
}

/* Whether a RESET removes the completions of an SRQ. A QP does not know the CQs of XRC's. */
bool bfj_is_purged_queue(const struct queues *queues, const struct receive_queue *queue)
{
	return PROFILE_OF(queues, queue->owner->side)->purges_completions && !queue->undefined &&
	       !((const struct srq *)queue->owner)->cq;
}

struct place *bfj_resolve_receive(struct queues *queues, const struct request *receive,
				  struct request *user, uint64_t length)
{
	struct key_use use = { user ? &user->progress : NULL,
			       receive->qp ? &receive->qp->stream : NULL,
			       receive->owner->domain,
			       receive->owner->side,
			       .receiving = true,
			       .rights = IBV_ACCESS_LOCAL_WRITE };
	struct place *place = &queues->memory->scratch;

	bfj_resolve(queues->objects, &use, receive->sges, receive->sge_count, length, place);
	return place;
}

/* A datagram that was sent before there was a receive counts as matched, and may have been lost. */
static bool has_doubtful_arrival(const struct receive_queue *queue)
{
	for (const struct request *sender = queue->first_arrival; sender != queue->last_arrival;
	     sender = sender->arrival.next)
		if (!sender->arrival.certain)
			return true;
	return false;
}

void bfj_check_srq_limit(struct queues *queues, struct receive_queue *queue,
			 enum certainty consumed)
{
	struct srq *srq = (struct srq *)queue->owner;

	if (queue->owner->kind != BF_KIND_SRQ || !srq->armed)
		return;
	if (consumed != SURELY && bfj_in_use(queues->objects, &queue->senders) &&
	    queue->last_arrival && queue->last_arrival->progress.ran &&
	    !queue->last_arrival->arrival.certain)
		bfj_waive_events(queues->objects, &srq->object, EVENT(SRQ_LIMIT_REACHED));
	if (queue->posted.count - queue->matched >= srq->limit)
		return;
	if (queue->undefined || has_doubtful_arrival(queue) ||
	    (queues->inexact_requests &&
	     (queue->mixed || queue->first_arrival != queue->last_arrival)))
		consumed = both(consumed, MAYBE);
	bfj_expect_event(queues->objects, &srq->object, EVENT(SRQ_LIMIT_REACHED),
			 both(consumed, srq->armed));
}

void bfj_place_receive(struct queues *queues, struct request *receive, const struct place *place)
{
	size_t bytes = place->count * sizeof(*place->extents);

	receive->recv.place = *place;
	receive->recv.place.extents = bfj_arena_take(&queues->base->arena, bytes);
	if (bytes)
		memcpy(receive->recv.place.extents, place->extents, bytes);
}

void bfj_forget_receive(struct queues *queues, struct request *receive, const struct place *place)
{
	struct accessor accessor = { ROLE_RECEIVE, NULL, &receive->entry.memory_done, false };

	receive->recv.unknown_bytes = true;
	bfj_occupy(queues->memory, place, &accessor);
	bfj_forget_place(queues->memory, place);
}

static bool may_scatter(const struct queues *queues, const struct request *receive)
{
	if (receive->qp)
		return receive->qp->scatters_receives;
	return HOST_OF(queues, receive->owner->side)->device->features & BF_BIT(BF_HAS_MLX5);
}

static void occupy_receive(struct queues *queues, struct receive_queue *queue,
			   struct request *receive, struct request *sender)
{
	bool in_turn = !queue->mixed && !queue->undefined && sender && !sender->arrival.scattered;
	struct accessor accessor = { ROLE_RECEIVE, in_turn ? queue : NULL,
				     &receive->entry.memory_done, false };
	struct place *place = bfj_resolve_receive(queues, receive, sender, UINT64_MAX);

	bfj_place_receive(queues, receive, place);
	receive->entry.memory_done = false;
	receive->recv.unknown_bytes = bfj_occupy(queues->memory, place, &accessor) ||
				      place->approximate || queue->undefined;
	if (queue->undefined)
		bfj_forget_place(queues->memory, place);
	receive->recv.generation = queues->memory->shadow.generation;
	queue->faulty |= place->faulty || place->signed_by;
	queue->shortest = BF_MIN(queue->matched ? queue->shortest : UINT64_MAX, receive->length);
	if (!may_scatter(queues, receive))
		return;
	place = bfj_resolve_receive(queues, receive, sender, LONGEST_SCATTERED);
	bfj_add_unchecked(receive->sges, receive->sge_count, LONGEST_SCATTERED, place);
	if ((place->approximate || place->faulty) && !in_turn)
		bfj_forget_receive(queues, receive, place);
}

struct request *bfj_match_receive(struct queues *queues, struct receive_queue *queue,
				  struct request *sender)
{
	uint64_t shortest = queue->matched ? queue->shortest : UINT64_MAX;
	struct request *receive = queue->cursor;
	bool was_faulty = queue->faulty;

	if (!receive)
		return NULL;
	occupy_receive(queues, queue, receive, sender);
	/* Any of the messages may take it. */
	if (queue->mixed &&
	    (queue->faulty != was_faulty || queue->shortest < BF_MIN(shortest, queue->longest)))
		bfj_rerun_users(queues->objects, &queue->senders);
	receive->recv.matched = true;
	queue->cursor = receive->entry.next;
	queue->matched++;
	if (!receive->qp)
		bfj_check_srq_limit(queues, queue, MAYBE);
	return receive;
}

bool bfj_may_not_fit(const struct receive_queue *queue)
{
	return queue->faulty || (queue->matched && queue->longest > queue->shortest);
}

void bfj_offer_message(struct queues *queues, struct request *request)
{
	if (request->arrival.offered || request->action != ACTION_SEND || !request->length)
		return;
	request->arrival.offered = true;
	bfj_offer_payload(queues->memory, &request->data.payload);
}

void bfj_mix_queue(struct queues *queues, struct receive_queue *queue)
{
	if (queue->mixed)
		return;
	queue->mixed = true;
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next)
		bfj_offer_message(queues, sender);
	if (bfj_may_not_fit(queue) || queue->arrivals > queue->posted.count)
		bfj_rerun_users(queues->objects, &queue->senders);
}

/* Gives the new receive to the first message that has none. */
static void feed_starved(struct queues *queues, struct receive_queue *queue)
{
	struct request *sender = queue->last_arrival, *receive;

	while (!queue->mixed && sender->arrival.previous &&
	       !sender->arrival.previous->arrival.receive)
		sender = sender->arrival.previous;
	receive = bfj_match_receive(queues, queue, sender);
	if (queue->mixed) {
		if (queue->matched == queue->arrivals)
			bfj_rerun_users(queues->objects, &queue->senders);
		queue->oversubscribed = queue->matched < queue->arrivals;
		return;
	}
	sender->arrival.receive = receive;
	if (!sender->progress.confirmed) {
		bfj_rerun_stream(queues->objects, &sender->qp->stream);
		return;
	}
	/* A datagram that has long been sent can no longer be run again. */
	sender->arrival.statuses = ANY_STATUS;
	if (receive->recv.place.faulty || receive->length < sender->arrival.length)
		bfj_mark_undefined(queues, sender->arrival.target);
}

void bfj_allow_page_faults(struct queues *queues, struct receive_queue *queue)
{
	if (queue->owner->kind == BF_KIND_SRQ)
		bfj_mark_queue_undefined(queues, queue);
	queue->paged = true;
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next)
		bfj_make_room_for_faults(queues, queue, sender->arrival.cq);
}

void bfj_post_receive(struct queues *queues, struct request *receive)
{
	struct receive_queue *queue = bfj_queue_of(receive);
	bool was_empty = !queue->posted.count;

	if (!queue->paged && !DEVICE_HAS(queues, VIRTUAL) && DEVICE_HAS(queues, ODP) &&
	    bfj_resolve_receive(queues, receive, NULL, UINT64_MAX)->paged)
		bfj_allow_page_faults(queues, queue);
	queue->used = true;
	bfj_list_append(&queue->posted, receive);
	if (!queue->cursor)
		queue->cursor = receive;
	if (queue->undefined)
		bfj_match_receive(queues, queue, queue->last_arrival);
	else if (queue->matched < queue->arrivals)
		feed_starved(queues, queue);
	if (!queue->mixed || was_empty)
		bfj_rerun_users(queues->objects, &queue->starved);
	bfj_wake(queues->objects, &queue->waiters);
	if (receive->qp)
		bfj_update_owed_flushes(queues, receive->qp);
	else if (bfj_in_use(queues->objects, &queue->senders))
		bfj_waive_events(queues->objects, receive->owner, EVENT(SRQ_LIMIT_REACHED));
}

/* Whether its completion is known to have been that of a message too long for a CQE. */
static bool took_long_message(const struct request *receive)
{
	const struct receive_queue *queue = bfj_queue_of(receive);
	const struct request *sender = receive->recv.sender;

	return sender && !sender->arrival.scattered && !queue->mixed && !queue->undefined;
}

static void release(struct queues *queues, struct request *receive)
{
	/* The poll copies to the bare addresses, which may have become watched memory by now. */
	if (receive->recv.unknown_bytes && receive->recv.place.faulty &&
	    may_scatter(queues, receive) && !took_long_message(receive))
		bfj_forget_unchecked(queues->memory, receive->sges, receive->sge_count,
				     LONGEST_SCATTERED);
	if (receive->recv.matched &&
	    (receive->recv.unknown_bytes || receive->entry.state != REQUEST_COMPLETED ||
	     receive->entry.failed))
		bfj_forget_place(queues->memory, &receive->recv.place);
	receive->entry.memory_done = true;
}

void bfj_tidy_queue(struct queues *queues, struct receive_queue *queue)
{
	if (queue->arrivals || queue->undefined)
		return;
	for (struct request *receive = queue->posted.first; receive && queue->matched;
	     receive = receive->entry.next) {
		release(queues, receive);
		receive->recv.matched = false;
		queue->matched--;
	}
	queue->cursor = queue->posted.first;
	queue->mixed = queue->oversubscribed = queue->faulty = queue->may_not_fit = false;
	queue->longest = 0;
}

void bfj_retire_receive(struct queues *queues, struct request *receive, enum request_state state)
{
	struct receive_queue *queue = bfj_queue_of(receive);

	if (queue->cursor == receive)
		queue->cursor = receive->entry.next;
	queue->matched -= receive->recv.matched;
	bfj_list_remove(&queue->posted, receive);
	receive->entry.state = state;
	queue->discarded |= state == REQUEST_DISCARDED;
	release(queues, receive);
}

void bfj_forget_receives(struct queues *queues, struct receive_queue *queue)
{
	for (struct request *receive = queue->posted.first; receive;
	     receive = receive->entry.next) {
		bfj_forget_place(queues->memory, &receive->recv.place);
		occupy_receive(queues, queue, receive, queue->last_arrival);
	}
}

void bfj_mark_queue_undefined(struct queues *queues, struct receive_queue *queue)
{
	if (queue->undefined)
		return;
	queue->undefined = true;
	while (bfj_match_receive(queues, queue, queue->last_arrival))
		;
	bfj_forget_receives(queues, queue);
	for (struct request *receive = queue->posted.first; receive; receive = receive->entry.next)
		bfj_mark_inexact(queues, receive);
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next)
		bfj_update_owed_arrival(queues, sender);
	bfj_waive_events(queues->objects, queue->owner, EVENT(SRQ_LIMIT_REACHED));
	bfj_rerun_users(queues->objects, &queue->senders);
}

/* Whether a message that can no longer be run again may have left its receive to a later one. */
static bool may_have_left_receive(const struct receive_queue *queue)
{
	for (const struct request *sender = queue->first_arrival; sender;
	     sender = sender->arrival.next)
		if (sender->progress.confirmed && !sender->arrival.certain && queue->matched)
			return true;
	return false;
}

/* In a mixed queue, any message may be the one that takes a receive in this region. */
void bfj_doubt_mixed_queues(struct queues *queues, const struct region *region)
{
	for (size_t i = 0; region->receives && i < queues->receiving.count; i++) {
		struct receive_queue *queue = queues->receiving.items[i];

		if (queue->undefined && queue->mixed)
			bfj_forget_receives(queues, queue);
		if (may_have_left_receive(queue))
			bfj_mark_queue_undefined(queues, queue);
		if (!queue->mixed || !bfj_in_use(queues->objects, &queue->senders))
			continue;
		queue->faulty = true;
		bfj_rerun_users(queues->objects, &queue->senders);
		if (region->object.alive)
			bfj_mark_queue_undefined(queues, queue);
	}
}
