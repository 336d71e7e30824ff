/* The calls on SRQs, and their limit event. */
#include "harness/judge/parts.h"

#define MODEST_DEPTH 1024
#define MODEST_SGES 8

/* QPs and SRQs share a map. */
static uint64_t number_key(bool side, uint32_t number)
{
	return (uint64_t)number << 2 | 2 | side;
}

struct srq *bfj_find_srq(const struct bf_judge *judge, bool side, uint32_t number)
{
	return bfj_map_get(&judge->numbers, number_key(side, number));
}

void bfj_check_srq_limit(struct bf_judge *judge, struct receive_queue *queue, enum odds consumed)
{
	struct srq *srq = (struct srq *)queue->owner;

	if (queue->owner->kind != BF_KIND_SRQ || !srq->armed)
		return;
	if (consumed != SURELY && bfj_in_use(judge, &queue->senders) && queue->last_arrival &&
	    queue->last_arrival->ran && !queue->last_arrival->arrival.certain)
		bfj_forgive_events(judge, &srq->object, EVENT(SRQ_LIMIT_REACHED));
	if (queue->posted.count - queue->met >= srq->limit)
		return;
	if (queue->lost || queue->mixed || queue->first_arrival != queue->last_arrival)
		consumed =
			both(consumed, queue->lost || judge->run.inexact_requests ? MAYBE : SURELY);
	bfj_expect_event(judge, &srq->object, EVENT(SRQ_LIMIT_REACHED), both(consumed, srq->armed));
}

void bfj_create_srq(struct bf_judge *judge, const struct bf_record *result)
{
	struct ruling ruling = { 0 };
	struct srq *srq, *old;

	bfj_rule_on_size(judge, &ruling, BF_F_MAX_WR, BF_F_MAX_SRQ_WR, MODEST_DEPTH);
	bfj_rule_on_size(judge, &ruling, BF_F_MAX_SGE, BF_F_MAX_SRQ_SGE, MODEST_SGES);
	bfj_rule(&ruling, maybe_if(ARGUMENT(judge, LIMIT)), "limit");
	bfj_rule(&ruling, maybe_if(ARGUMENT(judge, VIA) == BF_VIA_EX && !GIVEN(judge, XRCD)),
		 "via");
	if (!bfj_check_result(judge, result, &ruling))
		return;
	srq = bfj_create(judge, BF_KIND_SRQ, sizeof(*srq), SURELY);
	srq->queue.owner = &srq->object;
	srq->queue.depth = bfj_check_cap(judge, result, BF_F_MAX_WR);
	srq->queue.max_sge = bfj_check_cap(judge, result, BF_F_MAX_SGE);
	/* ibv_create_srq(3) calls the limit irrelevant here, but some drivers arm it. */
	srq->limit = ARGUMENT(judge, LIMIT);
	srq->armed = maybe_if(srq->limit);
	srq->xrcd = bfj_argument(judge, BF_F_XRCD, BF_KIND_XRCD);
	if (!srq->xrcd)
		return;
	srq->cq = bfj_argument(judge, BF_F_CQ, BF_KIND_CQ);
	bfj_keep(&srq->object, srq->cq, SURELY);
	bfj_keep(&srq->object, srq->xrcd, MAYBE);
	old = bfj_find_srq(judge, srq->object.side, bf_get(result, BF_F_SRQ_NUM));
	if (old)
		bfj_disturb(judge, &old->object.usage);
	bfj_map_put(&judge->numbers, number_key(srq->object.side, bf_get(result, BF_F_SRQ_NUM)),
		    srq);
}

static void rule_on_modify(const struct bf_judge *judge, const struct srq *srq,
			   struct ruling *ruling)
{
	const struct receive_queue *queue = &srq->queue;
	uint64_t depth = queue->depth, limit = ARGUMENT(judge, LIMIT);

	if (GIVEN(judge, MAX_WR)) {
		depth = ARGUMENT(judge, MAX_WR);
		bfj_rule(ruling, surely_if(!DEVICE_HAS(judge, SRQ_RESIZE)), "no_resize");
		bfj_rule_on_size(judge, ruling, BF_F_MAX_WR, BF_F_MAX_SRQ_WR, MODEST_DEPTH);
		bfj_rule(ruling, maybe_if(depth < queue->posted.count || depth <= srq->limit),
			 "below_fill");
	}
	/* A queue may be deeper than it says. */
	bfj_rule(ruling, surely_if(limit > 4 * BF_MAX(depth, (uint64_t)queue->depth) + 64),
		 "limit");
	bfj_rule(ruling, maybe_if(limit >= BF_MIN(depth, (uint64_t)queue->depth)), "limit");
	bfj_rule(ruling, maybe_if(!GIVEN(judge, MAX_WR) && !GIVEN(judge, LIMIT)), "empty");
}

void bfj_modify_srq(struct bf_judge *judge, const struct bf_record *result)
{
	struct srq *srq = bfj_argument(judge, BF_F_TARGET, BF_KIND_SRQ);
	struct ruling ruling = { 0 };

	if (!srq)
		return;
	rule_on_modify(judge, srq, &ruling);
	if (!bfj_check_result(judge, result, &ruling))
		return;
	if (GIVEN(judge, MAX_WR))
		srq->queue.depth = bfj_check_cap(judge, result, BF_F_MAX_WR);
	if (!GIVEN(judge, LIMIT))
		return;
	/* An event of the old limit may still be on its way, and would look like one of the new. */
	srq->spare_events += !!(srq->object.events_allowed & EVENT(SRQ_LIMIT_REACHED));
	bfj_forgive_events(judge, &srq->object, EVENT(SRQ_LIMIT_REACHED));
	srq->limit = ARGUMENT(judge, LIMIT);
	srq->armed = srq->limit ? (srq->spare_events ? MAYBE : SURELY) : NEVER;
	bfj_check_srq_limit(judge, &srq->queue, MAYBE);
}

void bfj_query_srq(struct bf_judge *judge, const struct bf_record *result)
{
	struct srq *srq = bfj_argument(judge, BF_F_TARGET, BF_KIND_SRQ);
	struct ruling ruling = { 0 };
	uint64_t limit = bf_get(result, BF_F_LIMIT);

	if (!srq || !bfj_check_result(judge, result, &ruling) || srq->object.tainted)
		return;
	if (bf_get(result, BF_F_MAX_WR) < srq->queue.depth)
		bfj_report(judge,
			   &(struct charge){ CHECK_CAPS, .aspect = "max_wr",
					     .expected = "as_created", .observed = "smaller",
					     .field = BF_F_MAX_WR, .wanted = srq->queue.depth },
			   "max_wr was %u and is %u in a query", srq->queue.depth,
			   (unsigned)bf_get(result, BF_F_MAX_WR));
	if (srq->armed == SURELY && !srq->queue.lost && limit != srq->limit &&
	    !(srq->object.events_allowed & EVENT(SRQ_LIMIT_REACHED)))
		bfj_report(judge,
			   &(struct charge){ CHECK_CAPS, .aspect = "limit", .expected = "as_set",
					     .observed = "other", .field = BF_F_LIMIT,
					     .wanted = srq->limit },
			   "the limit was set to %u and is %u in a query", srq->limit,
			   (unsigned)limit);
}
