#include "harness/judge/facts.h"

#include "harness/judge/layers.h"

enum {
	BY_RESET = 1 << 0,
	BY_DESTROY = 1 << 1,
};

static const struct bf_word refusal_words[] = {
#define REFUSAL(id, name, ...) { name, 1 << REFUSAL_##id },
#include "harness/judge/base/post_refusals.def"
#undef REFUSAL
	{ 0 },
};

static const struct bf_word discard_words[] = { { "reset", BY_RESET },
						{ "destroy", BY_DESTROY },
						{ 0 } };

static const struct bf_word reuse_words[] = { { "same_depth", REUSE_SAME_DEPTH },
					      { "other_depth", REUSE_OTHER_DEPTH },
					      { "repeated", REUSE_REPEATED },
					      { 0 } };

#define NUMBER(name) name, BF_FACT_IS_NUMBER, NULL
#define FLAGS(name, words) name, BF_FACT_IS_FLAGS, words
#define WHETHER(name) name, BF_FACT_IS_POSSIBILITIES, bf_words_boolean

const struct bf_fact_info bf_facts[BF_FACT_COUNT] = {
#define FACT(id, ...) { __VA_ARGS__ },
#include "harness/judge/facts.def"
#undef FACT
};

static uint64_t possibilities(enum certainty certainty)
{
	return (certainty != SURELY ? BF_BIT(false) : 0) | (certainty != NEVER ? BF_BIT(true) : 0);
}

static uint64_t whether(bool holds)
{
	return BF_BIT(holds);
}

static uint64_t refusals(const struct bf_judge *judge, const struct request *request)
{
	const uint32_t ahead[2] = { judge->calls.batch.count - 1,
				    judge->calls.batch_slots - 1 - request->extra_slots };
	struct admission admission;
	uint64_t reasons = 0;

	bfj_admit(&judge->calls, request, ahead, &admission);
	for (size_t reason = 0; admission.chief && reason < REFUSAL_COUNT; reason++)
		reasons |= admission.reasons[reason] ? BF_BIT(reason) : 0;
	return reasons;
}

static enum certainty fails_locally(struct bf_judge *judge, const struct request *send)
{
	struct qp *qp = send->qp;
	struct place *place = &judge->memory.scratch;
	struct key_use use;

	if (send->action == ACTION_RECEIVE)
		return NEVER;
	if (bfj_lacks_opcode(&judge->queues, send) ||
	    (needs_peer(send) && bfj_is_too_long(&judge->queues, send)))
		return SURELY;
	if (send->action == ACTION_BIND || send->action == ACTION_INVALIDATE ||
	    (send->ah && send->ah->domain != qp->object.domain))
		return operation_of(send)->key_fault ?: MAYBE;
	if (!needs_peer(send) || send->is_inline)
		return NEVER;
	use = (struct key_use){ NULL, &qp->stream, qp->object.domain, qp->object.side,
				.rights = has_response(send) ? IBV_ACCESS_LOCAL_WRITE : 0 };
	bfj_resolve(&judge->objects, &use, send->sges, send->sge_count, UINT64_MAX, place);
	return place->faulty;
}

static uint32_t binder_of(const struct region *window)
{
	return window->bound_through
		       ? CONTAINER_OF(window->bound_through, struct qp, stream)->object.id
		       : 0;
}

static uint64_t extreme_sge(const struct request *request, bool longest)
{
	uint32_t length = request->sge_count ? request->sges[0].length : 0;

	for (size_t i = 1; i < request->sge_count; i++)
		if ((request->sges[i].length > length) == longest)
			length = request->sges[i].length;
	return length;
}

static bool has_null_sge(struct bf_judge *judge, const struct request *request)
{
	for (size_t i = 0; i < request->sge_count; i++)
		if (bfj_is_null_key(&judge->objects, request->owner->side, request->sges[i].key))
			return true;
	return false;
}

static uint64_t of_request(struct bf_judge *judge, const struct request *request, enum bf_fact fact)
{
	switch (fact) {
	case BF_FACT_REFUSAL:
		return refusals(judge, request);
	case BF_FACT_AHEAD:
		return judge->calls.batch.count - 1 +
		       (request->action == ACTION_RECEIVE ? bfj_queue_of(request)->posted.count
							  : request->qp->sq.posted.count);
	case BF_FACT_FAILS_LOCALLY:
		return possibilities(fails_locally(judge, request));
	case BF_FACT_NULL_SGE:
		return whether(has_null_sge(judge, request));
	case BF_FACT_SLOTS:
		return 1 + request->extra_slots;
	default:
		return extreme_sge(request, fact == BF_FACT_LONGEST_SGE);
	}
}

/* What is in flight, or earlier in the same batch, may change a region at any time. */
static enum certainty is_valid(const struct bf_judge *judge, const struct region *region)
{
	bool may_change = region->object.kind != BF_KIND_MR &&
			  (judge->objects.unconfirmed || judge->calls.batch.count > 1 ||
			   judge->queues.may_stray);

	return region->doubtful || may_change ? MAYBE : surely_if(region->valid);
}

static uint64_t count_earlier(const struct qp *qp)
{
	uint64_t count = 0;

	while ((qp = qp->next))
		count++;
	return count;
}

static uint64_t of_object(const struct bf_judge *judge, const struct object *object,
			  enum bf_fact fact)
{
	const struct region *region = (const struct region *)object;
	const struct qp *qp = (const struct qp *)object;
	const struct cq *cq = (const struct cq *)object;

	/* clang-format off */
	switch (fact) {
	case BF_FACT_ALIVE:		return whether(object->alive);
	case BF_FACT_USERS:		return object->users[SURELY] + object->users[MAYBE];
	case BF_FACT_DESTROY_REFUSED:	return whether(object->destroy_refused);
	case BF_FACT_IMPORTED:		return whether(object->is_imported);
	case BF_FACT_RESERVED_QPNS:	return object->reserved_qpns;
	case BF_FACT_BUILDERS:		return object->builders;
	case BF_FACT_STATE:		return qp->state.possible;
	case BF_FACT_FAILS_UNSEEN:	return whether((qp->state.possible & STATE(ERR)) && qp->state.software != IBV_QPS_ERR &&
						       !qp->state.error_seen);
	case BF_FACT_SENDS:		return qp->sq.posted.count;
	case BF_FACT_RECEIVES:		return object->kind == BF_KIND_SRQ ? ((const struct srq *)object)->queue.posted.count
									   : BF_MAX(qp->rq.own.posted.count, qp->rq.arrivals);
	case BF_FACT_MATCHES:		return bfj_count_matches((const struct srq *)object);
	case BF_FACT_SENT:		return qp->stream.total - qp->stream.first_position;
	case BF_FACT_EARLIER_QPS:	return count_earlier(qp);
	case BF_FACT_RESETS:		return qp->stream.resets;
	case BF_FACT_PREDECESSOR:	return qp->predecessor ? qp->predecessor->object.id : 0;
	case BF_FACT_NUMBER_REUSE:	return cq->stale ? cq->number_reuse : 0;
	case BF_FACT_PENDING:		return pending_entries(cq);
	case BF_FACT_DISCARDED_BY:	return (cq->saw_reset ? BY_RESET : 0) | (cq->saw_destroy ? BY_DESTROY : 0);
	case BF_FACT_OVERRUN:		return whether(cq->ever_overfull);
	case BF_FACT_RESIZED:		return whether(cq->resized);
	case BF_FACT_SCATTER_BYTES:	return cq->scatter_bytes;
	case BF_FACT_IN_SESSION:	return whether(cq->in_session);
	case BF_FACT_LOST_CONFIGURATIONS: return region->lost_configurations;
	case BF_FACT_RIGHTS:		return region->access;
	case BF_FACT_BOUND_BY:		return binder_of(region);
	case BF_FACT_VALID:		return possibilities(is_valid(judge, region));
	default:			return possibilities(region->has_error);
	}
	/* clang-format on */
}

static bool of_program(const struct bf_judge *judge, enum bf_fact fact)
{
	if (fact == BF_FACT_TEARDOWN)
		return judge->base.tearing_down;
	if (fact == BF_FACT_IN_THREAD)
		return whether(judge->base.in_thread);
	if (fact == BF_FACT_OVERLAPS_STOP)
		return judge->base.beside_stop;
	if (fact == BF_FACT_INJECTING)
		return judge->base.failure_armed || judge->base.command_is_doomed;
	return judge->base.gave_up && judge->checks.violation_count;
}

bool bf_judge_fact(struct bf_judge *judge, uint32_t id, enum bf_fact fact, uint64_t *value)
{
	const struct calls *calls = &judge->calls;
	const struct object *object = id ? bfj_map_get(&judge->objects.by_id, id) : NULL;
	unsigned owners = bf_facts[fact].owners;

	if (owners == BF_KIND_CALL)
		*value = whether(of_program(judge, fact));
	else if (owners == BF_KIND_WR && !id && calls->batch.count)
		*value = of_request(judge, calls->batch.items[calls->batch.count - 1], fact);
	else if (object && (object->kind & owners))
		*value = of_object(judge, object, fact);
	else
		return false;
	return true;
}

uint32_t bf_judge_key_owner(struct bf_judge *judge, uint32_t key)
{
	for (unsigned side = 0; side < 2; side++) {
		const struct region *region =
			bfj_find_key(&judge->objects, NULL, side, key, true)
				?: bfj_find_key(&judge->objects, NULL, side, key, false);

		if (region)
			return region->object.id;
	}
	return 0;
}

bool bf_judge_is_null_key(struct bf_judge *judge, uint32_t key)
{
	return bfj_is_null_key(&judge->objects, false, key) ||
	       bfj_is_null_key(&judge->objects, true, key);
}
