/* Which requests a post must accept, may refuse and must refuse. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/calls/calls.h"

#define LAYOUT_ENTRY_BYTES 16
#define SIGNATURE_BYTES 64
#define LONGEST_WINDOW (1ULL << 31)

static void give(struct admission *admission, enum refusal reason, enum certainty certainty)
{
	admission->reasons[reason] = either(admission->reasons[reason], certainty);
	if (is_surer(certainty, admission->reasons[admission->chief]) ||
	    (certainty && !admission->chief))
		admission->chief = reason;
}

static void give_by_profile(struct admission *admission, enum refusal reason, bool condition)
{
	if (condition && !admission->reasons[reason])
		admission->by_profile |= bfj_bit(reason);
	give(admission, reason, maybe_if(condition));
}

/* That a post to a QP which is not ready for it is refused. */
static enum certainty refuses_early_post(const struct calls *calls)
{
	return DEVICE_HAS(calls, IWARP) || PROFILE(calls)->accepts_early_posts ? MAYBE : SURELY;
}

/* A slot is surely free once its completion has been polled. Some devices free it earlier. */
static enum certainty is_full(const struct calls *calls, uint64_t depth, uint64_t least,
			      uint64_t most)
{
	if (least >= depth && PROFILE(calls)->exact_queue_depth && !calls->base->beside_poll)
		return SURELY;
	return maybe_if(most >= depth);
}

static void admit_receive(const struct calls *calls, const struct request *request, uint32_t ahead,
			  struct admission *admission)
{
	const struct receive_queue *queue = bfj_queue_of(request);
	const struct qp *qp = request->qp;
	uint64_t count = (uint64_t)queue->posted.count + ahead;
	bool in_session = qp && qp->receive_cq && qp->receive_cq->in_session;
	enum certainty full = is_full(calls, queue->depth, count, count + in_session);

	if (qp && qp->rq.queue != queue) {
		give(admission, REFUSAL_NO_QUEUE, SURELY);
		return;
	}
	/* An SRQ's receive that was discarded may keep its slot until the CQ is polled past it. */
	if (!qp &&
	    (queue->undefined || (queue->discarded && !bfj_is_purged_queue(calls->queues, queue))))
		full = MAYBE;
	if (qp && qp->state.software == IBV_QPS_RESET && qp->type != BF_QP_DEVX)
		give(admission, REFUSAL_RECEIVE_STATE, refuses_early_post(calls));
	give_by_profile(admission, REFUSAL_RECEIVE_STATE,
			qp && (qp->state.possible & STATE(ERR)) &&
				PROFILE(calls)->refuses_posts_in_error);
	give(admission, REFUSAL_RECEIVE_SGES, surely_if(request->sge_count > queue->max_sge));
	give(admission, REFUSAL_FULL, full);
}

static void admit_state(const struct calls *calls, const struct qp *qp, struct admission *admission)
{
	bool in_error = qp->state.software == IBV_QPS_ERR || qp->state.software == IBV_QPS_SQE;

	if (qp->type == BF_QP_DEVX)
		return;
	if (DEVICE_HAS(calls, IWARP))
		give(admission, REFUSAL_SEND_STATE, maybe_if(qp->state.possible != STATE(RTS)));
	else if (qp->state.software < IBV_QPS_RTS)
		give(admission, REFUSAL_SEND_STATE,
		     certainty_in(qp->state.possible, ERROR_STATES) ? MAYBE
								    : refuses_early_post(calls));
	else
		give_by_profile(admission, REFUSAL_SEND_STATE,
				(!qp->state.reached_rts && PROFILE(calls)->sends_need_rts_once) ||
					(in_error && PROFILE(calls)->refuses_posts_in_error));
}

static bool is_valid_signature(const struct signature *signature)
{
	const struct signature_domain *memory = &signature->memory, *wire = &signature->wire;
	bool is_alike = memory->type == wire->type || (bf_signature_is_t10dif(memory->type) &&
						       bf_signature_is_t10dif(wire->type));

	return signature->seed != BF_SEED_INVALID && (!memory->type || memory->block) &&
	       (!wire->type || wire->block) &&
	       (!signature->has_copy_mask || !wire->type ||
		(is_alike && memory->block == wire->block));
}

static void admit_mkey(const struct request *request, struct admission *admission)
{
	const struct mkey_change *change = request->change;
	const struct region *mkey = request->region;
	bool signs = is_signed(&change->signature);
	uint64_t entries = change->keeps_layout ? 0 : change->layout.count + change->interleaved;
	uint64_t bytes = entries * LAYOUT_ENTRY_BYTES;

	if (signs)
		bytes = (bytes + SIGNATURE_BYTES - 1) / SIGNATURE_BYTES * SIGNATURE_BYTES +
			SIGNATURE_BYTES;
	give(admission, REFUSAL_MKEY_ATTRIBUTES, surely_if(!(request->flags & IBV_SEND_INLINE)));
	give(admission, REFUSAL_MKEY_ATTRIBUTES, surely_if(change->has_wrong_setter));
	give(admission, REFUSAL_MKEY_ATTRIBUTES,
	     maybe_if(change->sets_key && (uint8_t)request->rkey &&
		      !(mkey->mkey_flags & BF_MKEY_UPDATE_TAG)));
	give(admission, REFUSAL_MKEY_ATTRIBUTES,
	     surely_if(signs &&
		       (!is_valid_signature(&change->signature) ||
			!(mkey->mkey_flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE))));
	give(admission, REFUSAL_LAYOUT_SIZE,
	     surely_if(!change->keeps_layout && change->layout.count > mkey->max_entries));
	give(admission, REFUSAL_LAYOUT_SIZE,
	     maybe_if(entries > mkey->max_entries || bytes > request->qp->caps.max_inline ||
		      request->qp->caps.max_inline < LAYOUT_ENTRY_BYTES));
	give(admission, REFUSAL_MKEY_ATTRIBUTES,
	     maybe_if((request->access & ~(REMOTE_RIGHTS | IBV_ACCESS_LOCAL_WRITE)) ||
		      (signs &&
		       (change->signature.has_copy_mask || change->signature.dif_flags > 7 ||
			(change->keeps_layout ? mkey->longest_layout : change->layout.length) >
				INT32_MAX ||
			mkey->signature_doubtful))));
}

static void admit_message(const struct calls *calls, const struct request *request,
			  struct admission *admission)
{
	const struct qp *qp = request->qp;
	enum certainty too_many = surely_if(request->sge_count > qp->caps.max_sge);
	bool sends_own_bytes = !has_trait(request, HAS_RESPONSE | HAS_VALUE | ONLY_CHECKS);

	/* Inline data is copied, so its pieces need no room of their own. */
	if (request->is_inline || (request->api != BF_API_POST_SEND && request->sge_count == 1))
		too_many = both(too_many, MAYBE);
	give(admission, REFUSAL_SEND_SGES, too_many);
	if (request->is_inline && request->length > qp->caps.max_inline)
		give(admission, REFUSAL_INLINE, sends_own_bytes ? SURELY : MAYBE);
	give(admission, REFUSAL_REQUEST, maybe_if(bfj_is_too_long(calls->queues, request)));
	give(admission, REFUSAL_REQUEST, maybe_if(request->odd_atomic));
}

/* ibv_bind_mw wants one struct ibv_pd, and no page says that an imported one stands for another. */
static bool may_mix_handles(const struct request *bind)
{
	const struct object *domain = bind->region->object.domain;

	return bind->api == BF_API_BIND_MW && domain && domain->is_imported;
}

static void admit_content(const struct calls *calls, const struct request *request,
			  struct admission *admission)
{
	const struct bf_profile *profile = PROFILE(calls);

	give_by_profile(admission, REFUSAL_FLAGS,
			(request->flags & ~profile->send_flags) ||
				(profile->requires_signaled && !request->signaled));
	give(admission, REFUSAL_OPCODE, maybe_if(bfj_lacks_opcode(calls->queues, request)));
	give_by_profile(admission, REFUSAL_OPCODE,
			request->api == BF_API_POST_SEND &&
				!(profile->post_send_opcodes & bfj_bit(request->opcode)));
	give(admission, REFUSAL_REQUEST, maybe_if(bfj_is_unspecified(calls->queues, request)));
	if (needs_peer(request))
		admit_message(calls, request, admission);
	else if (request->action == ACTION_MKEY)
		admit_mkey(request, admission);
	else if (request->action == ACTION_MEMCPY && !request->length)
		give(admission, REFUSAL_MEMCPY_LENGTH, MAYBE);
	else if (request->action == ACTION_MEMCPY)
		give(admission, REFUSAL_MEMCPY_LENGTH,
		     surely_if(request->length > DEVICE_LIMIT(calls, MAX_MEMCPY)));
	else if (request->action == ACTION_BIND)
		give(admission, REFUSAL_BIND,
		     maybe_if(operation_of(request)->key_fault || may_mix_handles(request) ||
			      request->length > LONGEST_WINDOW));
	else
		give(admission, REFUSAL_REQUEST,
		     maybe_if(request->sge_count || request->is_inline));
}

void bfj_admit(const struct calls *calls, const struct request *request, const uint32_t ahead[2],
	       struct admission *admission)
{
	const struct qp *qp = request->qp;
	uint64_t count;

	*admission = (struct admission){ 0 };
	if (request->action == ACTION_RECEIVE) {
		admit_receive(calls, request, ahead[0], admission);
		return;
	}
	if (!qp->send_cq || qp->type == BF_QP_DCT) {
		give(admission, REFUSAL_NO_QUEUE, SURELY);
		return;
	}
	count = qp->sq.posted.count;
	admit_state(calls, qp, admission);
	give(admission, REFUSAL_FULL,
	     is_full(calls, qp->caps.depth, count + ahead[0],
		     count + ahead[1] + qp->sq.extra_slots + request->extra_slots +
			     qp->send_cq->in_session));
	/* A hand-written WQE goes through none of the library's other checks. */
	if (request->api != BF_API_RAW)
		admit_content(calls, request, admission);
}
