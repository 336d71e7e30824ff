/* How a fault, a stall or a gap in the documents changes what a run may end in. */
#include "harness/judge/transport/attempt.h"

/* Whether a QP stops when one of its sends meets this fault. */
static enum certainty stops_qp(const struct attempt *attempt, enum fault fault)
{
	if (!PROFILE(attempt->queues)->errors_may_spare_qp)
		return SURELY;
	return fault == FAULT_BAD_AH ? MAYBE : surely_if(!bfj_faults[fault].remote);
}

void bfj_fail(struct attempt *attempt, enum fault fault, enum certainty certainty)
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
	attempt->statuses |= PROFILE(attempt->queues)->statuses[fault];
	attempt->success = both(attempt->success, opposite(heard));
	attempt->fatal = either(attempt->fatal, both(heard, stops_qp(attempt, fault)));
	attempt->slow |= fault == FAULT_NO_PEER || fault == FAULT_NO_RECEIVE;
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
