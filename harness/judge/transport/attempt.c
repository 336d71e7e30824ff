/* How a fault, a stall or a gap in the documents changes what a run may end in. */
#include "harness/judge/transport/attempt.h"

/* Whether a QP stops when one of its sends meets this fault. */
static enum certainty stops_qp(const struct attempt *attempt, enum fault fault)
{
	if (!PROFILE(attempt->queues)->errors_may_spare_qp)
		return SURELY;
	return fault == FAULT_BAD_AH ? MAYBE : surely_if(!bfj_faults[fault].remote);
}

/* A request that nobody answers fails when its retries run out. With no timeout they never do. */
static void await_retries(struct attempt *attempt)
{
	const struct qp *qp = attempt->qp;

	attempt->slow = true;
	if (qp->acknowledged && qp->ordered && !qp->attr.timeout)
		operation_of(attempt->request)->may_hang = true;
}

static void fail_with(struct attempt *attempt, enum fault fault, enum certainty certainty,
		      uint32_t statuses)
{
	enum certainty met = both(attempt->reach, certainty);
	enum certainty heard =
		bfj_faults[fault].may_go_unheard ? both(certainty, MAYBE) : certainty;

	if (!met)
		return;
	attempt->failing = either(attempt->failing, certainty);
	if (is_surer(certainty, attempt->fault_certainty)) {
		attempt->fault = fault;
		attempt->fault_certainty = certainty;
	}
	if (bfj_faults[fault].events) {
		attempt->stops_responder = either(attempt->stops_responder, met);
		attempt->events |= bfj_faults[fault].events;
	}
	if (attempt->silent)
		return;
	attempt->statuses |= statuses;
	attempt->success = both(attempt->success, opposite(heard));
	attempt->fatal = either(attempt->fatal, both(heard, stops_qp(attempt, fault)));
	attempt->slow |= fault == FAULT_NO_RECEIVE;
	if (fault == FAULT_NO_PEER || (statuses & STATUS(RETRY_EXC_ERR)))
		await_retries(attempt);
}

void bfj_fail_or(struct attempt *attempt, enum fault fault, enum certainty certainty, uint32_t also)
{
	uint32_t statuses =
		PROFILE_OF(attempt->queues, attempt->qp->object.side)->statuses[fault] | also;

	/* A device that may overlook the fault goes on as if there were none. */
	if (certainty == SURELY && attempt->reach && (statuses & STATUS(SUCCESS))) {
		attempt->departures |= STATUS(SUCCESS);
		certainty = MAYBE;
	}
	fail_with(attempt, fault, certainty, statuses & ~STATUS(SUCCESS));
}

void bfj_fail(struct attempt *attempt, enum fault fault, enum certainty certainty)
{
	bfj_fail_or(attempt, fault, certainty, 0);
}

void bfj_may_fail(struct attempt *attempt, enum fault fault, uint32_t statuses)
{
	attempt->departures |= statuses;
	fail_with(attempt, fault, maybe_if(statuses), statuses);
}

void bfj_drop(struct attempt *attempt, enum fault fault, enum certainty certainty)
{
	if (certainty && attempt->reach && attempt->qp->type == BF_QP_UD)
		attempt->tolerated |= ALSO(attempt->queues, DROPPED_DATAGRAM) & ANY_ERROR;
	bfj_fail(attempt, fault, certainty);
}

/* The responder answers "not ready", and the requester drops the response and asks again. */
void bfj_meet_page_fault(struct attempt *attempt, bool at_responder)
{
	const struct qp *qp = attempt->qp;

	if (DEVICE_HAS(attempt->queues, VIRTUAL) || !attempt->reach || !qp->acknowledged)
		return;
	attempt->slow = true;
	bfj_fail(attempt, FAULT_NO_RECEIVE,
		 maybe_if(at_responder && qp->attr.rnr_retry != ENDLESS_RNR_RETRY));
	bfj_fail(attempt, FAULT_NO_PEER, maybe_if(!qp->attr.retry || !qp->attr.timeout));
}

void bfj_next_stage(struct attempt *attempt)
{
	attempt->reach = both(attempt->reach, opposite(attempt->failing));
	attempt->failing = NEVER;
}

void bfj_allow_any_outcome(struct attempt *attempt)
{
	if (!attempt->reach)
		return;
	attempt->reach = MAYBE;
	if (attempt->silent && !DEVICE_HAS(attempt->queues, IWARP))
		return;
	attempt->statuses |= ANY_ERROR | STATUS(WR_FLUSH_ERR);
	attempt->success = both(attempt->success, MAYBE);
	attempt->fatal = either(attempt->fatal, MAYBE);
	operation_of(attempt->request)->may_hang = true;
	bfj_mark_undefined(attempt->queues, attempt->qp);
}

bool bfj_stall(struct attempt *attempt, enum certainty certainty)
{
	const struct request *request = attempt->request;
	const struct qp *qp = attempt->qp;

	certainty = both(certainty, attempt->reach);
	attempt->waits = certainty == SURELY && !request->progress.ran && !attempt->statuses &&
			 !attempt->failing && !endpoint_of(qp)->may_overtake &&
			 (qp->ordered || !request->progress.successor);
	attempt->stalls = either(attempt->stalls, certainty);
	return attempt->waits;
}

enum certainty bfj_new_effect(const struct attempt *attempt, enum certainty certainty)
{
	const struct request *request = attempt->request;

	if (!request->progress.ran || !certainty)
		return certainty;
	if (request->entry.memory_done ||
	    (certainty == SURELY && request->outcome.delivery == SURELY && !attempt->changed))
		return NEVER;
	return MAYBE;
}
