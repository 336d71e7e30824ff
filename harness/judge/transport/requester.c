/* The stages of a send at its requester, and the conclusion of its run. */
#include "harness/judge/transport/attempt.h"

static enum certainty is_flushed(const struct request *request)
{
	const struct qp *qp = request->qp;
	enum certainty in_error = certainty_in(qp->state.possible, ERROR_STATES);

	if (!is_posted(request))
		return NEVER;
	/* The other streams of a DCI go on when one has failed. */
	if (qp->streams && qp->object.tainted)
		return MAYBE;
	if (in_error == SURELY && !request->progress.ran)
		return SURELY;
	if (qp->object.undefined && in_error != SURELY)
		return MAYBE;
	if (!qp->ordered)
		return maybe_if(in_error && !bfj_is_exempt(qp, request));
	return either(qp->sq.halted, maybe_if(qp->state.causes.outside || qp->state.error_seen));
}

/* Returns true if the request has to wait for its queue to leave SQD. */
static bool is_held(struct attempt *attempt)
{
	struct request *request = attempt->request;
	const struct qp *qp = attempt->qp;
	bool may_have_begun = request->progress.position < qp->state.drain_position;
	bool is_fenced = request->flags & IBV_SEND_FENCE;

	if (!is_posted(request))
		return false;
	/* What was posted before the move to SQD may have begun, and is then finished. */
	if (!qp->state.stopped_by)
		return bfj_stall(attempt, both(certainty_in(qp->state.possible, STATE(SQD)),
					       may_have_begun ? MAYBE : SURELY));
	if (request->progress.position <= qp->state.stopped_by->progress.position)
		return false;
	/* A signature error stops the queue at the next fence. */
	if (is_fenced && !request->progress.waited && !request->progress.ran && !qp->sq.may_stall &&
	    !qp->sq.halted)
		bfj_expect_event(attempt->objects, &request->qp->object, EVENT(SQ_DRAINED), SURELY);
	return bfj_stall(attempt, is_fenced || qp->state.software == IBV_QPS_SQD ? SURELY : MAYBE);
}

static struct place *resolve_local(struct attempt *attempt, const struct bf_sge *sges, size_t count,
				   uint32_t rights, struct place *place)
{
	struct qp *qp = attempt->qp;
	struct key_use use = { &attempt->request->progress, &qp->stream, qp->object.domain,
			       qp->object.side, .rights = rights };

	bfj_resolve(attempt->objects, &use, sges, count, UINT64_MAX, place);
	attempt->changed |= place->changed;
	return place;
}

static void run_memcpy(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct place *from =
		resolve_local(attempt, &request->sges[0], 1, 0, &attempt->transport->local);
	struct place *to = resolve_local(attempt, &request->sges[1], 1, IBV_ACCESS_LOCAL_WRITE,
					 &attempt->transport->remote);
	bool partial = request->length > SMALLEST_MTU;
	enum certainty certainty;

	attempt->cause = from->faulty ? from->cause : to->cause;
	bfj_fail(attempt, FAULT_BAD_LKEY, either(from->faulty, to->faulty));
	endpoint_of(attempt->qp)->fails_late |= attempt->failing != NEVER;
	attempt->delivery =
		both(attempt->reach, either(opposite(attempt->failing), maybe_if(partial)));
	certainty = bfj_new_effect(attempt, attempt->delivery);
	if (certainty && !request->progress.ran)
		bfj_gather(attempt, from, ROLE_GATHER);
	bfj_sign(attempt, from, attempt->qp, true, certainty);
	bfj_sign(attempt, to, attempt->qp, false, certainty);
	bfj_scatter(attempt, to, ROLE_RESPONSE, certainty);
}

static void run_key_change(struct attempt *attempt)
{
	struct request *request = attempt->request;
	enum certainty faulty = bfj_key_fault(attempt->transport, request, attempt->qp);

	bfj_fail_or(attempt, request->type->key_fault, faulty, operation_of(request)->key_also);
	bfj_next_stage(attempt);
	attempt->delivery = attempt->reach;
	bfj_change_key(attempt->transport, request, bfj_new_effect(attempt, attempt->delivery));
}

static void check_message(struct attempt *attempt, struct place *local)
{
	struct request *request = attempt->request;
	struct object *ah = request->ah;
	enum certainty too_long = bfj_is_too_long(attempt->queues, request);
	/* A datagram that is too long may also be dropped in silence, and unread. */
	bool may_vanish = too_long && attempt->qp->type == BF_QP_UD;

	bfj_fail(attempt, FAULT_TOO_LONG, may_vanish ? MAYBE : too_long);
	if (may_vanish)
		attempt->whole = opposite(too_long);
	if (ah) {
		depend_on(attempt, &ah->usage);
		bfj_fail(attempt, FAULT_BAD_AH,
			 maybe_if(!ah->alive || ah->domain != attempt->qp->object.domain));
	}
	attempt->slow |= local->paged && !DEVICE_HAS(attempt->queues, VIRTUAL);
	if (local->paged && has_response(request))
		bfj_meet_page_fault(attempt, false);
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
	struct request *request = attempt->request;
	bool responds = has_response(request), is_inline = request->is_inline && !responds;
	struct place *local =
		resolve_local(attempt, request->sges, is_inline ? 0 : request->sge_count,
			      responds ? IBV_ACCESS_LOCAL_WRITE : 0, &attempt->transport->local);
	bool partial = responds || (request->length > SMALLEST_MTU && !is_datagram(attempt->qp));
	enum certainty sets_out = attempt->reach;

	if (is_posted(request))
		check_message(attempt, local);
	/* The buffer of a response is checked when that comes, unknown to the responder. */
	endpoint_of(attempt->qp)->fails_late |= responds && attempt->failing;
	attempt->whole = both(attempt->whole, opposite(attempt->failing));
	attempt->reach = both(attempt->reach, either(attempt->whole, maybe_if(partial)));
	attempt->failing = NEVER;
	if (attempt->reach)
		bfj_respond(attempt);
	/* A signature is checked on the way out, whatever becomes of the message. */
	if (!responds && !(attempt->waits && operation_of(request)->read_early) &&
	    !attempt->payload_taken && sets_out)
		bfj_sign(attempt, local, attempt->qp, true, MAYBE);
	operation_of(request)->read_early |= attempt->waits;
}

static void run_stages(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct qp *qp = attempt->qp;
	enum certainty flushed = is_flushed(request);

	if (flushed) {
		attempt->statuses = STATUS(WR_FLUSH_ERR);
		attempt->success = attempt->reach = opposite(flushed);
	}
	if (flushed == SURELY) {
		attempt->fault = FAULT_FLUSHED;
		attempt->fault_certainty = SURELY;
		/* What needs no peer may run while the request before it is still on its way. */
		if ((needs_peer(request) && !endpoint_of(qp)->fails_late) ||
		    (!request->progress.ran &&
		     certainty_in(qp->state.possible, ERROR_STATES) == SURELY))
			return;
		attempt->reach = MAYBE;
		attempt->runs_ahead = true;
	}
	if (qp->object.undefined || bfj_is_unspecified(attempt->queues, request))
		bfj_allow_any_outcome(attempt);
	if (is_held(attempt) || request->send.cancelled)
		return;
	if (bfj_lacks_opcode(attempt->queues, request))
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
	struct transport *transport = attempt->transport;
	struct request *request = attempt->request;
	bool undone = attempt->delivery != SURELY || attempt->changed;

	if (!request->progress.ran) {
		bfj_predict_delivery(request, attempt->delivery);
		return;
	}
	if (request->entry.memory_done)
		return;
	if (attempt->changed) {
		bfj_forget_payload(&request->data, request->data.payload.length);
		bfj_shadow_forget_in_flight(&transport->memory->shadow);
	}
	if (undone || attempt->success != SURELY)
		bfj_take_back(transport->memory, &request->data);
	if (undone && request->outcome.delivery == SURELY) {
		if (operation_of(request)->region)
			bfj_change_key(transport, request, MAYBE);
		if (attempt->qp->state.stopped_by == request)
			bfj_mark_undefined(attempt->queues, attempt->qp);
	}
	bfj_predict_delivery(request, attempt->delivery);
}

static void conclude_at_requester(struct attempt *attempt)
{
	struct outcome run = {
		.statuses = attempt->statuses | (attempt->success ? STATUS(SUCCESS) : 0),
		.departures = attempt->departures,
		.tolerated = attempt->tolerated,
		.fault = attempt->fault,
		.cause = attempt->cause,
		.fails = attempt->fatal,
		.may_stall = attempt->stalls || operation_of(attempt->request)->may_hang,
		.slow = attempt->slow,
	};

	/* The model has one state for a QP, where each stream has its own. */
	if (attempt->qp->streams && attempt->fatal)
		bfj_taint(attempt->queues, &attempt->qp->object);
	bfj_predict(attempt->queues, attempt->request, &run);
}

static void conclude_at_responder(struct attempt *attempt)
{
	struct request *request = attempt->request;
	struct qp *target = attempt->target, *responder = operation_of(request)->failed_responder;
	enum certainty stops = attempt->stops_responder;

	if (!attempt->qp->acknowledged || !attempt->qp->connected ||
	    (request->progress.ran && (!responder || responder->state.fatal != request)))
		stops = both(stops, MAYBE);
	if (responder && responder->state.fatal == request && stops != SURELY)
		bfj_predict_error(attempt->queues, responder, STATE(ERR), MAYBE, request, true);
	if (!stops || !target)
		return;
	operation_of(request)->failed_responder = target;
	if (bfj_faults[attempt->receive_fault].may_go_unheard)
		bfj_note_unheard(&target->state, request);
	bfj_predict_error(attempt->queues, target, STATE(ERR), stops, request, true);
	bfj_expect_event(attempt->objects, &target->object, attempt->events | EVENT(QP_FATAL),
			 MAYBE);
	if (stops == SURELY && !attempt->receive_statuses && target->state.fatal == request &&
	    !request->progress.ran) {
		bfj_expect_event(attempt->objects, &target->object, attempt->events, SURELY);
		endpoint_of(target)->event_cause = request;
	}
}

bool bfj_attempt(struct transport *transport, struct request *request)
{
	struct attempt attempt = { transport,	      transport->objects, transport->memory,
				   transport->queues, .request = request, .qp = request->qp,
				   .reach = SURELY,   .success = SURELY,  .whole = SURELY };

	if (operation_of(request)->matched_in)
		bfj_doubt_tags(transport->queues, operation_of(request)->matched_in);
	if (request->entry.failed)
		return true;
	run_stages(&attempt);
	if (attempt.waits) {
		bfj_note_wait(&request->progress);
		return false;
	}
	if (attempt.runs_ahead) {
		attempt.statuses = STATUS(WR_FLUSH_ERR);
		attempt.fatal = attempt.stalls = NEVER;
		attempt.slow = false;
	}
	if (attempt.stalls || request->qp->sq.may_stall)
		attempt.stops_responder = both(attempt.stops_responder, MAYBE);
	conclude_effects(&attempt);
	if (is_posted(request))
		conclude_at_requester(&attempt);
	bfj_predict_arrival(transport->queues, request, attempt.arrives,
			    attempt.receive_statuses | (attempt.fits ? STATUS(SUCCESS) : 0),
			    attempt.receive_fault);
	conclude_at_responder(&attempt);
	bfj_update_owed_send(transport->queues, request);
	bfj_note_run(&request->progress, transport->base->now);
	return true;
}
