#include "harness/planner/counters.h"

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/trace/counters.h"

static const char no_member[] = "the call has no such member";

int plan_create_counter(struct bf_planner *p, struct bf_record *call)
{
	enum bf_unknown member = GET(call, UNKNOWN);

	if (member == BF_UNKNOWN_OPS || member == BF_UNKNOWN_RESERVED)
		return plan_skip(p, no_member);
	if ((bf_counter_is_direct(call) && !FEATURE(p, EFA)) || GET(call, INLEN) > BF_MOST_INLEN)
		return plan_skip(p, WRONG_ARGUMENTS);
	if (bf_counter_needs_dmabuf(call) && !FEATURE(p, DMABUF))
		return plan_skip(p, "the device takes no dma-buf, or the host has no /dev/udmabuf");
	return plan_create(p, call, 0);
}

int plan_attach_counter(struct bf_planner *p, struct bf_record *call)
{
	const struct object *qp = OBJECT(p, call, TARGET);
	enum bf_unknown member = GET(call, UNKNOWN);

	if (member && member != BF_UNKNOWN_COMP_MASK && member != BF_UNKNOWN_OPS)
		return plan_skip(p, no_member);
	if (qp->qp.devx)
		return plan_skip(p, "the call takes a QP of verbs");
	if (!plan_same_device(p, qp->side, OBJECT(p, call, COUNTER)->side))
		return plan_skip(p, "the objects belong to different devices");
	SET(call, COUNTED, (uint32_t)GET(call, COUNTED));
	return plan_call(p, call);
}
