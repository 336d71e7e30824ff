/* Moves a send's payload from and to memory, and through signature mkeys. */
#include <string.h>

#include "harness/judge/transport/attempt.h"

static struct accessor accessor_of(struct request *request, enum role role)
{
	/* A response that travels in the CQE is copied whenever that is polled. */
	bool ordered = request->qp->ordered && !(request->scattered && role == ROLE_RESPONSE) &&
		       request->action != ACTION_MEMCPY;

	return (struct accessor){ role, ordered ? request->qp : NULL, &request->entry.memory_done,
				  request->flags & IBV_SEND_FENCE };
}

void bfj_gather(struct attempt *attempt, const struct place *place, enum role role)
{
	struct request *request = attempt->request;
	struct accessor accessor = accessor_of(request, role);

	/* A request that had to wait may have read its bytes at any time since it was posted. */
	bfj_read_place(attempt->memory, &request->data, place, &accessor, request->length,
		       request->progress.waited ? request->entry.posted_at : ANY_TIME);
}

void bfj_scatter(struct attempt *attempt, const struct place *place, enum role role,
		 enum certainty certainty)
{
	struct request *request = attempt->request;
	struct accessor accessor = accessor_of(request, role);

	bfj_write_place(attempt->memory, &request->data, place, &accessor, &request->data.payload,
			certainty);
}

void bfj_apply_atomic(struct attempt *attempt, const struct place *place, enum certainty certainty)
{
	struct request *request = attempt->request;
	struct accessor accessor = accessor_of(request, ROLE_ATOMIC);
	struct payload after = { 0 };
	uint64_t value;

	bfj_gather(attempt, place, ROLE_ATOMIC);
	if (bfj_payload_copy(&request->data.payload, 0, ATOMIC_BYTES, (uint8_t *)&value)) {
		if (request->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
			value += request->compare;
		else if (value == request->compare)
			value = request->swap;
		after.generation = request->data.payload.generation;
		memcpy(bfj_payload_extend(&after, ATOMIC_BYTES, &attempt->memory->payloads), &value,
		       ATOMIC_BYTES);
	} else {
		certainty = MAYBE;
	}
	bfj_write_place(attempt->memory, &request->data, place, &accessor, &after, certainty);
}

/* The reference tag runs on from one transfer to the next, in a way that no page describes. */
static bool is_predictable(const struct region *mkey, const struct place *place,
			   enum certainty certainty)
{
	return certainty == SURELY && !place->approximate && !place->faulty && !mkey->transfers;
}

void bfj_sign(struct attempt *attempt, const struct place *place, struct qp *at, bool to_wire,
	      enum certainty certainty)
{
	struct transport *transport = attempt->transport;
	struct request *request = attempt->request;
	struct region *mkey = place->signed_by;
	struct signature_error error = { 0 };
	enum certainty fails = MAYBE;

	if (!mkey || !certainty)
		return;
	if (is_predictable(mkey, place, certainty) &&
	    bfj_convert_payload(transport->memory, &request->data.payload, &mkey->signature,
				to_wire, &error)) {
		fails = error.doubtful ? MAYBE : surely_if(error.type);
	} else {
		/* No signature is longer than its block, so this covers the place. */
		bfj_forget_payload(&request->data, to_wire ? request->length : 2 * request->length);
	}
	mkey->transfers++;
	transport->has_signatures = true;
	mkey->checked_generation = transport->memory->shadow.generation;
	bfj_feature(transport->base, FEATURE_SIGNATURE,
		    mkey->signature.memory.type << 8 | mkey->signature.wire.type, to_wire,
		    error.type << 2 | fails);
	if (!fails)
		return;
	/* The library does not see what comes to a DevX CQ. */
	mkey->has_error =
		mkey->has_error || mkey->error_at || at->type == BF_QP_DEVX ? MAYBE : fails;
	mkey->error = error;
	mkey->error_request = at == request->qp ? &request->progress : NULL;
	mkey->error_at = transport->base->now;
	/* The error takes an entry of its own in a CQ. */
	bfj_add_stale(transport->queues, at->send_cq);
	bfj_add_stale(transport->queues, at->receive_cq);
	if (at->flags & BF_QP_SIG_PIPELINING)
		bfj_stop_pipeline(transport->queues, request, at, fails);
}

bool bfj_names_region(struct objects *objects, const struct request *request,
		      bool (*test)(const struct region *))
{
	bool side = request->owner->side;
	const struct region *region =
		bfj_find_key(objects, NULL, FAR_SIDE(objects, side), request->rkey, true);

	for (size_t i = 0; !(region && test(region)); i++) {
		if (i == request->sge_count)
			return false;
		region = bfj_find_key(objects, NULL, side, request->sges[i].key, false);
	}
	return true;
}

static bool is_mkey(const struct region *region)
{
	return region->object.kind == BF_KIND_MKEY;
}

bool bfj_may_be_signed(struct transport *transport, const struct request *request)
{
	return transport->has_signatures && bfj_names_region(transport->objects, request, is_mkey);
}
