/* The calls on SRQs. */
#include "harness/judge/calls/rules.h"

#define MODEST_DEPTH 1024
#define MODEST_SGES 8

void bfj_rule_on_create_srq(struct calls *calls, struct call *call)
{
	bfj_rule_on_size(calls, call, BF_F_MAX_WR, BF_F_MAX_SRQ_WR, MODEST_DEPTH);
	bfj_rule_on_size(calls, call, BF_F_MAX_SGE, BF_F_MAX_SRQ_SGE, MODEST_SGES);
	bfj_may_refuse(call, ARGUMENT(calls, LIMIT), "limit");
	bfj_may_refuse(call,
		       ARGUMENT(calls, VIA) == BF_VIA_EX && !GIVEN(calls, CQ) &&
			       !DEVICE_HAS(calls, MLX5),
		       "via");
	if (GIVEN(calls, MAX_TAGS))
		bfj_rule_on_tag_list(calls, call);
	bfj_rule_on_unknown(calls, call);
}

void bfj_create_srq(struct calls *calls, struct call *call)
{
	struct srq *srq = bfj_create(calls->objects, BF_KIND_SRQ, sizeof(*srq), SURELY);

	srq->queue.owner = &srq->object;
	srq->queue.depth = bfj_check_cap(calls, call, BF_F_MAX_WR);
	srq->queue.max_sge = bfj_check_cap(calls, call, BF_F_MAX_SGE);
	/* ibv_create_srq(3) calls the limit irrelevant here, but some drivers arm it. */
	srq->limit = ARGUMENT(calls, LIMIT);
	srq->armed = maybe_if(srq->limit);
	srq->xrcd = bfj_argument(calls->objects, BF_F_XRCD, BF_KIND_XRCD);
	srq->cq = bfj_argument(calls->objects, BF_F_CQ, BF_KIND_CQ);
	bfj_keep(&srq->object, srq->cq, SURELY);
	if (GIVEN(calls, MAX_TAGS) && srq->cq)
		bfj_start_tags(calls->queues, srq);
	if (calls->base->page_faults)
		bfj_allow_page_faults(calls->queues, &srq->queue);
	if (!srq->xrcd)
		return;
	bfj_keep(&srq->object, srq->xrcd, MAYBE);
	srq->xrcd = srq->xrcd->domain;
	bfj_get_srq_num(calls, &(struct call){ call->result, .target = srq });
}

void bfj_rule_on_get_srq_num(struct calls *calls BF_UNUSED, struct call *call)
{
	bfj_may_refuse(call, !((const struct srq *)call->target)->xrcd, "not_xrc");
}

/* An SRQ keeps its number, and no living one has the same. */
void bfj_get_srq_num(struct calls *calls, struct call *call)
{
	struct srq *srq = call->target, *other;
	uint32_t number = bf_get(call->result, BF_F_SRQ_NUM);

	if (srq->has_number) {
		bfj_check_returned(calls, call, BF_F_SRQ_NUM, srq->number);
		return;
	}
	srq->has_number = true;
	srq->number = number;
	if (!srq->xrcd)
		return;
	other = bfj_find_srq(calls->queues, srq->object.side, number);
	if (other && other->object.alive)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_RETURNED, BF_F_SRQ_NUM, number, "its_own", "taken"),
			   "the SRQ of line %u has the number %u too", other->object.line, number);
	bfj_set_srq_number(calls->queues, srq, number);
}

void bfj_rule_on_modify_srq(struct calls *calls, struct call *call)
{
	const struct srq *srq = call->target;
	const struct receive_queue *queue = &srq->queue;
	uint64_t depth = queue->depth, limit = ARGUMENT(calls, LIMIT);

	if (GIVEN(calls, MAX_WR)) {
		depth = ARGUMENT(calls, MAX_WR);
		bfj_must_refuse(call, !DEVICE_HAS(calls, SRQ_RESIZE), "no_resize");
		bfj_rule_on_size(calls, call, BF_F_MAX_WR, BF_F_MAX_SRQ_WR, MODEST_DEPTH);
		bfj_may_refuse(call, depth < queue->posted.count || depth <= srq->limit,
			       "below_fill");
	}
	/* A queue may be deeper than it says. */
	bfj_must_refuse(call, limit > 4 * BF_MAX(depth, (uint64_t)queue->depth) + 64, "limit");
	bfj_may_refuse(call, limit >= BF_MIN(depth, (uint64_t)queue->depth), "limit");
	bfj_may_refuse(call, !GIVEN(calls, MAX_WR) && !GIVEN(calls, LIMIT), "empty");
}

void bfj_modify_srq(struct calls *calls, struct call *call)
{
	struct srq *srq = call->target;

	if (GIVEN(calls, MAX_WR))
		srq->queue.depth = bfj_check_cap(calls, call, BF_F_MAX_WR);
	if (!GIVEN(calls, LIMIT))
		return;
	/* An event of the old limit may still be on its way, and would look like one of the new. */
	srq->spare_events += !!(srq->object.events_allowed & EVENT(SRQ_LIMIT_REACHED));
	bfj_waive_events(calls->objects, &srq->object, EVENT(SRQ_LIMIT_REACHED));
	srq->limit = ARGUMENT(calls, LIMIT);
	srq->armed = srq->limit ? (srq->spare_events ? MAYBE : SURELY) : NEVER;
	bfj_check_srq_limit(calls->queues, &srq->queue, MAYBE);
}

void bfj_query_srq(struct calls *calls, struct call *call)
{
	const struct srq *srq = call->target;
	uint64_t limit = bf_get(call->result, BF_F_LIMIT);

	if (srq->object.tainted)
		return;
	if (bf_get(call->result, BF_F_MAX_WR) < srq->queue.depth)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_CAPS, BF_F_MAX_WR, srq->queue.depth, "as_created",
				       "smaller"),
			   "max_wr was %u and is %u in a query", srq->queue.depth,
			   (unsigned)bf_get(call->result, BF_F_MAX_WR));
	if (bf_get(call->result, BF_F_MAX_SGE) < srq->queue.max_sge)
		bfj_check_returned(calls, call, BF_F_MAX_SGE, srq->queue.max_sge);
	if (!srq->limit)
		bfj_check_returned(calls, call, BF_F_LIMIT, 0);
	if (srq->armed == SURELY && !srq->queue.undefined && limit != srq->limit &&
	    !(srq->object.events_allowed & EVENT(SRQ_LIMIT_REACHED)))
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_CAPS, BF_F_LIMIT, srq->limit, "as_set", "other"),
			   "the limit was set to %u and is %u in a query", srq->limit,
			   (unsigned)limit);
}
