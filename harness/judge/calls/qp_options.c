/* The lesser calls on a QP: its rate, its ECE options, its order of writes, and its streams. */
#include "harness/judge/calls/rules.h"

#define ORDER_FLAGS (BF_ORDER_RETURN_CAPS | BF_ORDER_DEVICE_ONLY)
#define FIRST_WITH_CAPS 56
#define ORDER_CAPS (BF_ORDER_WHOLE_MESSAGE | BF_ORDER_128_BYTES)

/* Which types of QP and which rates a device paces is up to its driver. */
void bfj_rule_on_rate_limit(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, true, "type");
	bfj_rule_on_unknown(calls, call);
}

void bfj_rate_limit(struct calls *calls, struct call *call)
{
	struct qp *qp = call->target;

	if (!DEVICE_HAS(calls, VIRTUAL) || qp->state.possible != STATE(RTS))
		bfj_mark_undefined(calls->queues, qp);
}

void bfj_rule_on_set_ece(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, !DEVICE_HAS(calls, ECE), "no_ece");
	bfj_must_refuse(call, ARGUMENT(calls, ECE_VENDOR) != BF_ECE_OWN, "vendor");
	bfj_rule_on_unknown(calls, call);
}

void bfj_set_ece(struct calls *calls BF_UNUSED, struct call *call)
{
	bfj_ask_for_ece(call->target, bf_get(call->result, BF_F_ECE));
}

void bfj_rule_on_query_ece(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, !DEVICE_HAS(calls, ECE), "no_ece");
}

void bfj_query_ece(struct calls *calls, struct call *call)
{
	bfj_check_returned(calls, call, BF_F_ECE_MASK, 0);
	if (DEVICE_HAS(calls, ECE))
		bfj_check_returned(calls, call, BF_F_ECE_VENDOR, BF_ECE_OWN);
}

/* A library that does not know `return_caps` answers it with 0. */
void bfj_data_in_order(struct calls *calls, struct call *call)
{
	uint64_t flags = ARGUMENT(calls, ORDER_FLAGS), caps = bf_get(call->result, BF_F_ORDER_CAPS);
	uint64_t right = flags & ~ORDER_FLAGS ? 0 : caps & ORDER_CAPS;

	if (right & BF_ORDER_WHOLE_MESSAGE)
		right |= BF_ORDER_128_BYTES;
	bfj_check_returned(calls, call, BF_F_ORDER_CAPS, right);
	if (bf_get(call->result, BF_F_INJECTED) ||
	    (bfj_is_older_than(calls, FIRST_WITH_CAPS) && !caps && !flags &&
	     bf_get(call->result, BF_F_IN_ORDER) == 1))
		return;
	bfj_check_returned(calls, call, BF_F_IN_ORDER,
			   flags & BF_ORDER_RETURN_CAPS ? caps : caps & BF_ORDER_WHOLE_MESSAGE);
}

/* No page says whether a stream that has not failed can be reset. */
void bfj_rule_on_reset_stream(struct calls *calls BF_UNUSED, struct call *call)
{
	const struct qp *qp = call->target;

	bfj_must_refuse(call, qp->type != BF_QP_DC, "type");
	bfj_may_refuse(call, true, "stream");
}
