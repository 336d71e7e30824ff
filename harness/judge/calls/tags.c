/* The calls on the list of a tag matching SRQ. */
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

#define MODEST_OPERATIONS 256

void bfj_rule_on_tag_list(struct calls *calls, struct call *call)
{
	const struct cq *cq = bfj_argument(calls->objects, BF_F_CQ, BF_KIND_CQ);
	uint64_t operations = ARGUMENT(calls, MAX_OPS);

	bfj_rule_on_size(calls, call, BF_F_MAX_TAGS, BF_F_MAX_TAGS, UINT32_MAX);
	bfj_may_refuse(call,
		       !operations ||
			       operations > BF_MIN(MODEST_OPERATIONS, DEVICE_LIMIT(calls, MAX_OPS)),
		       "max_ops");
	bfj_may_refuse(call, !cq || !cq->extended, "cq");
}

/* The index of the first operation of the call that may find its queue full. */
static uint64_t first_beyond_queue(const struct tag_list *list)
{
	return list->max_ops - BF_MIN(list->max_ops, list->posted - list->retired);
}

void bfj_rule_on_list_operation(struct calls *calls, struct call *call)
{
	const struct srq *srq = call->target;
	const struct tag_list *list = srq->tags;

	bfj_must_refuse(call, !list, "no_list");
	if (!list)
		return;
	bfj_may_refuse(call, first_beyond_queue(list) <= ARGUMENT(calls, SYNCS), "queue_full");
	bfj_may_refuse(call, calls->base->call.op == BF_OP_ADD_TAG && list->held >= list->max_tags,
		       "list_full");
	bfj_may_refuse(call, srq->cq->object.tainted || srq->cq->ever_overfull, "cq");
}

void bfj_list_operation(struct calls *calls, struct call *call)
{
	struct srq *srq = call->target;
	uint64_t syncs = ARGUMENT(calls, SYNCS);
	uint64_t accepted = call->succeeded ? syncs : bf_get(call->result, BF_F_BAD_WR);
	uint64_t least = srq->tags ? BF_MIN(syncs, first_beyond_queue(srq->tags)) : 0;

	if ((accepted < least || accepted > syncs) && !(srq->cq && srq->cq->object.tainted))
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_BAD_WR, .fault = call->ruling.fault,
				   .expected = "refused_request",
				   .observed = accepted == BF_BAD_WR_UNSET ? "unset" : "other",
				   .field = BF_F_BAD_WR, .wanted = least),
			   "the call failed and bad_wr is %#" PRIx64, accepted);
	if (srq->tags)
		bfj_post_list_operation(calls->queues, srq, BF_MIN(accepted, syncs),
					call->succeeded);
}
