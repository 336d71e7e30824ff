/* Runs one send request through the stages at its requester, and joins what it predicts. */
#include "harness/judge/parts.h"

static bool is_remote(enum fault fault)
{
	return fault >= FAULT_NO_PEER;
}

/* A responder may acknowledge a send before it tries the invalidation (IBA 9.4.1.1.1). */
static bool may_go_unheard(enum fault fault)
{
	return fault == FAULT_BAD_REMOTE_INVALIDATE;
}

/* The odds that a QP stops when one of its sends meets this fault. */
static enum odds stops_qp(const struct attempt *attempt, enum fault fault)
{
	if (!attempt->judge->profile->errors_may_spare_qp)
		return SURELY;
	return fault == FAULT_BAD_AH ? MAYBE : surely_if(!is_remote(fault));
}

void bfj_fail(struct attempt *attempt, enum fault fault, enum odds odds)
{
	enum odds met = both(attempt->reach, odds);
	enum odds heard = may_go_unheard(fault) ? both(odds, MAYBE) : odds;

	if (!met)
		return;
	attempt->failing = either(attempt->failing, odds);
	if (odds > attempt->fault_odds) {
		attempt->fault = fault;
		attempt->fault_odds = odds;
	}
	if (is_remote(fault) && bfj_faults[fault].events) {
		attempt->harm = either(attempt->harm, met);
		attempt->events |= bfj_faults[fault].events;
	}
	if (attempt->silent)
		return;
	attempt->statuses |= attempt->judge->profile->statuses[fault];
	attempt->success = both(attempt->success, opposite(heard));
	attempt->fatal = either(attempt->fatal, both(heard, stops_qp(attempt, fault)));
	attempt->slow |= fault == FAULT_NO_PEER || fault == FAULT_NO_RECEIVE;
}

void bfj_next_stage(struct attempt *attempt)
{
	attempt->reach = both(attempt->reach, opposite(attempt->failing));
	attempt->failing = NEVER;
}

void bfj_leave_open(struct attempt *attempt)
{
	if (!attempt->reach)
		return;
	attempt->reach = MAYBE;
	if (attempt->silent && !DEVICE_HAS(attempt->judge, IWARP))
		return;
	attempt->statuses |= ANY_ERROR | STATUS(WR_FLUSH_ERR);
	attempt->success = both(attempt->success, MAYBE);
	attempt->fatal = either(attempt->fatal, MAYBE);
	attempt->request->stranded = true;
	bfj_lose(attempt->judge, attempt->qp);
}

bool bfj_stall(struct attempt *attempt, enum odds odds)
{
	const struct request *request = attempt->request;
	const struct qp *qp = attempt->qp;

	odds = both(odds, attempt->reach);
	attempt->waits = odds == SURELY && !request->ran && !attempt->statuses &&
			 !attempt->failing && !qp->impatient &&
			 (qp->ordered || !request->successor);
	attempt->stalls = either(attempt->stalls, odds);
	return attempt->waits;
}

enum odds bfj_effect_odds(const struct attempt *attempt, enum odds odds)
{
	const struct request *request = attempt->request;

	if (!request->ran || !odds)
		return odds;
	if (request->landed || (odds == SURELY && request->delivery == SURELY && !attempt->changed))
		return NEVER;
	return MAYBE;
}

static enum odds flush_odds(const struct request *request)
{
	const struct qp *qp = request->qp;
	enum odds in_error = odds_in(qp->states, ERROR_STATES);

	if (request->fate != FATE_POSTED)
		return NEVER;
	if (in_error == SURELY && !request->ran)
		return SURELY;
	if (qp->lost && in_error != SURELY)
		return MAYBE;
	if (!qp->ordered)
		return maybe_if(in_error && !bfj_is_exempt(qp, request));
	return either(qp->halted, maybe_if(qp->threat.outside || qp->error_seen));
}

/* Returns true if the request has to wait for its queue to leave SQD. */
static bool is_held(struct attempt *attempt)
{
	struct request *request = attempt->request;
	const struct qp *qp = attempt->qp;

	if (request->fate != FATE_POSTED)
		return false;
	/* What was posted before the move to SQD may have begun, and is then finished. */
	if (!qp->brake)
		return bfj_stall(attempt,
				 both(odds_in(qp->states, STATE(SQD)),
				      request->position < qp->drain_position ? MAYBE : SURELY));
	if (request->position <= qp->brake->position)
		return false;
	/* A signature error stops the queue at the next fence. */
	if ((request->flags & IBV_SEND_FENCE) && !request->waited && !request->ran &&
	    !qp->may_stall && !qp->halted)
		bfj_expect_event(attempt->judge, &request->qp->object, EVENT(SQ_DRAINED), SURELY);
	return bfj_stall(attempt,
			 (request->flags & IBV_SEND_FENCE) || qp->software_state == IBV_QPS_SQD
				 ? SURELY
				 : MAYBE);
}

static struct place *resolve_local(struct attempt *attempt, const struct bf_sge *sges, size_t count,
				   uint32_t rights, unsigned slot)
{
	struct qp *qp = attempt->qp;
	struct reach reach = { attempt->request, qp, qp->object.domain, qp->object.side,
			       .rights = rights };
	struct place *place = &attempt->judge->places[slot];

	bfj_resolve(attempt->judge, &reach, sges, count, UINT64_MAX, place);
	attempt->changed |= place->changed;
	return place;
}

static void run_memcpy(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct place *from = resolve_local(attempt, &request->sges[0], 1, 0, PLACE_LOCAL);
	struct place *to =
		resolve_local(attempt, &request->sges[1], 1, IBV_ACCESS_LOCAL_WRITE, PLACE_REMOTE);
	bool partial = request->length > SMALLEST_MTU;
	enum odds odds;

	attempt->cause = from->faulty ? from->cause : to->cause;
	bfj_fail(attempt, FAULT_BAD_LKEY, either(from->faulty, to->faulty));
	attempt->qp->overshoots |= attempt->failing != NEVER;
	attempt->delivery =
		both(attempt->reach, either(opposite(attempt->failing), maybe_if(partial)));
	odds = bfj_effect_odds(attempt, attempt->delivery);
	if (odds && !request->ran)
		bfj_gather(judge, request, from, ROLE_GATHER);
	bfj_sign(judge, request, from, attempt->qp, true, odds);
	bfj_sign(judge, request, to, attempt->qp, false, odds);
	bfj_scatter(judge, request, to, ROLE_RESPONSE, odds);
}

static void run_key_change(struct attempt *attempt)
{
	struct request *request = attempt->request;
	enum fault fault = FAULT_BAD_INVALIDATE;

	if (request->action != ACTION_INVALIDATE)
		fault = request->action == ACTION_BIND ? FAULT_BAD_BIND : FAULT_BAD_LAYOUT;
	bfj_fail(attempt, fault, bfj_key_fault(attempt->judge, request, attempt->qp));
	bfj_next_stage(attempt);
	attempt->delivery = attempt->reach;
	bfj_change_key(attempt->judge, request, bfj_effect_odds(attempt, attempt->delivery));
}

static void check_message(struct attempt *attempt, struct place *local)
{
	struct request *request = attempt->request;
	struct object *ah = request->ah;
	enum odds too_long = surely_if(bfj_is_too_long(attempt->judge, request));
	/* A datagram that is too long may also be dropped in silence, and unread. */
	bool may_vanish = too_long && attempt->qp->type == BF_QP_UD;

	if (may_vanish) {
		bfj_fail(attempt, FAULT_TOO_LONG, MAYBE);
		attempt->whole = NEVER;
	} else {
		bfj_fail(attempt, FAULT_TOO_LONG, too_long);
	}
	if (ah) {
		bfj_note_usage(attempt->judge, &ah->usage, request);
		bfj_fail(attempt, FAULT_BAD_AH,
			 maybe_if(!ah->alive || ah->domain != attempt->qp->object.domain));
	}
	attempt->cause = local->cause;
	bfj_fail(attempt, FAULT_BAD_LKEY,
		 request->scattered || request->odd_atomic || may_vanish ? maybe_if(local->faulty)
									 : local->faulty);
	if (request->scattered)
		bfj_add_unchecked(request->sges, request->sge_count,
				  request->odd_atomic ? ATOMIC_BYTES : request->length, local);
}

static void run_message(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	bool responds = has_response(request), is_inline = request->is_inline && !responds;
	struct place *local =
		resolve_local(attempt, request->sges, is_inline ? 0 : request->sge_count,
			      responds ? IBV_ACCESS_LOCAL_WRITE : 0, PLACE_LOCAL);
	bool partial = responds || (request->length > SMALLEST_MTU && !is_datagram(attempt->qp));
	enum odds sets_out = attempt->reach;

	if (request->fate == FATE_POSTED)
		check_message(attempt, local);
	/* The buffer of a response is checked when that comes, and the responder never hears of it.
	 */
	attempt->qp->overshoots |= responds && attempt->failing;
	attempt->whole = both(attempt->whole, opposite(attempt->failing));
	attempt->reach = both(attempt->reach, either(attempt->whole, maybe_if(partial)));
	attempt->failing = NEVER;
	if (attempt->reach)
		bfj_respond(attempt);
	/* A signature is checked on the way out, whatever becomes of the message. */
	if (!responds && !(attempt->waits && request->waited) && !attempt->delivery &&
	    !attempt->arrives && sets_out)
		bfj_sign(judge, request, local, attempt->qp, true, MAYBE);
}

static void run_stages(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct qp *qp = attempt->qp;
	enum odds flushed = flush_odds(request);

	if (flushed) {
		attempt->statuses = STATUS(WR_FLUSH_ERR);
		attempt->success = attempt->reach = opposite(flushed);
	}
	if (flushed == SURELY) {
		attempt->fault = FAULT_FLUSHED;
		attempt->fault_odds = SURELY;
		/* What needs no peer may run while the request before it is still on its way. */
		if ((needs_peer(request) && !qp->overshoots) ||
		    (!request->ran && odds_in(qp->states, ERROR_STATES) == SURELY))
			return;
		attempt->reach = MAYBE;
		attempt->overshoots = true;
	}
	if (qp->lost || bfj_is_unspecified(attempt->judge, request))
		bfj_leave_open(attempt);
	if (is_held(attempt) || request->cancelled)
		return;
	if (bfj_lacks_opcode(attempt->judge, request))
		bfj_fail(attempt, FAULT_BAD_OPCODE, SURELY);
	else if (needs_peer(request))
		run_message(attempt);
	else if (request->action == ACTION_MEMCPY)
		run_memcpy(attempt);
	else
		run_key_change(attempt);
}

static void conclude_effects(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	bool undone = attempt->delivery != SURELY || attempt->changed;

	if (!request->ran) {
		request->delivery = attempt->delivery;
		return;
	}
	if (request->landed)
		return;
	if (attempt->changed) {
		bfj_forget_payload(request);
		bfj_shadow_blur_in_flight(&judge->shadow);
	}
	if (undone || attempt->success != SURELY)
		bfj_take_back(judge, request);
	if (undone && request->delivery == SURELY) {
		if (request->region)
			bfj_change_key(judge, request, MAYBE);
		if (attempt->qp->brake == request)
			bfj_lose(judge, attempt->qp);
	}
	request->delivery = join(request->delivery, attempt->delivery);
}

static void conclude_at_responder(struct attempt *attempt)
{
	struct bf_judge *judge = attempt->judge;
	struct request *request = attempt->request;
	struct qp *target = attempt->target, *victim = request->victim;
	enum odds harm = attempt->harm;

	if (!attempt->qp->acknowledged || !attempt->qp->connected ||
	    (request->ran && (!victim || victim->doom != request)))
		harm = both(harm, MAYBE);
	if (victim && victim->doom == request && harm != SURELY)
		bfj_threaten(judge, victim, STATE(ERR), MAYBE, request, true);
	if (!harm || !target)
		return;
	request->victim = target;
	if (may_go_unheard(attempt->receive_fault) && !target->threat.unheard)
		target->threat.unheard = request;
	bfj_threaten(judge, target, STATE(ERR), harm, request, true);
	bfj_expect_event(judge, &target->object, attempt->events | EVENT(QP_FATAL), MAYBE);
	if (harm == SURELY && !attempt->receive_statuses && target->doom == request &&
	    !request->ran) {
		bfj_expect_event(judge, &target->object, attempt->events, SURELY);
		target->object.event_cause = request;
	}
}

/* Whether it may end in more ways than one fault alone allows. */
static bool is_widened(const struct bf_judge *judge, const struct request *request)
{
	return (request->statuses & (request->statuses - 1)) &&
	       (!request->fault || (request->statuses & ~judge->profile->statuses[request->fault]));
}

static void conclude_at_requester(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct qp *qp = attempt->qp;
	bool stopped =
		bfj_will_flush(attempt->judge, qp) == SURELY && (!qp->doom || qp->doom->qp != qp);
	uint32_t statuses = attempt->statuses | (attempt->success ? STATUS(SUCCESS) : 0);

	request->statuses |= statuses;
	request->fails = request->ran ? join(request->fails, attempt->fatal) : attempt->fatal;
	if (!request->ran || (!request->fault && attempt->fault != FAULT_FLUSHED))
		request->fault = attempt->fault;
	if (!request->ran)
		request->cause = attempt->cause;
	request->slow = !stopped && (request->slow || attempt->slow);
	/* Behind a request that surely fails, nothing runs that could stall. */
	request->may_stall = !stopped && (qp->may_stall || attempt->stalls || request->stranded);
	if (qp->ordered) {
		qp->halted = either(qp->halted, request->fails);
		qp->may_stall = request->may_stall;
	}
	if (request->fails)
		bfj_threaten(attempt->judge, qp, bfj_error_states(attempt->judge, qp),
			     request->may_stall ? MAYBE : request->fails, request, false);
	if (request->may_stall || is_widened(attempt->judge, request))
		bfj_mark_inexact(attempt->judge, request);
}

bool bfj_attempt(struct bf_judge *judge, struct request *request)
{
	struct attempt attempt = { judge,	    request,	       request->qp,
				   .reach = SURELY, .success = SURELY, .whole = SURELY };

	if (request->failed)
		return true;
	run_stages(&attempt);
	if (attempt.waits) {
		request->waited = true;
		return false;
	}
	if (attempt.overshoots) {
		attempt.statuses = STATUS(WR_FLUSH_ERR);
		attempt.fatal = attempt.stalls = NEVER;
		attempt.slow = false;
	}
	if (attempt.stalls || request->qp->may_stall)
		attempt.harm = both(attempt.harm, MAYBE);
	conclude_effects(&attempt);
	if (request->fate == FATE_POSTED)
		conclude_at_requester(&attempt);
	bfj_conclude_arrival(&attempt);
	conclude_at_responder(&attempt);
	bfj_update_send_debt(judge, request);
	request->ran = true;
	request->ran_at = judge->run.now;
	return true;
}
