/* Which requests a post must accept, may refuse and must refuse. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/parts.h"

#define KNOWN_FLAGS (IBV_SEND_SIGNALED | IBV_SEND_INLINE | IBV_SEND_FENCE | IBV_SEND_SOLICITED)
#define LAYOUT_ENTRY_BYTES 16
#define SIGNATURE_BYTES 64
#define LONGEST_WINDOW (1ULL << 31)

bool bfj_lacks_opcode(const struct bf_judge *judge, const struct request *request)
{
	enum bf_qp_type type = request->qp->type;
	bool invalidates = request->opcode == IBV_WR_SEND_WITH_INV && needs_peer(request);

	if (request->action == ACTION_INVALID)
		return true;
	if (type == BF_QP_UD)
		return request->action != ACTION_SEND || invalidates;
	if (type == BF_QP_SRD)
		return request->action > ACTION_READ || invalidates;
	if (request->action == ACTION_ATOMIC && !DEVICE_HAS(judge, ATOMIC))
		return true;
	if (needs_peer(request) && has_immediate(request) && !DEVICE_HAS(judge, IMMEDIATE))
		return true;
	return type == BF_QP_UC && has_response(request);
}

bool bfj_is_too_long(const struct bf_judge *judge, const struct request *request)
{
	/* An atomic moves 8 bytes, whatever its list says. */
	if (request->action == ACTION_ATOMIC)
		return false;
	if (request->qp->type == BF_QP_UD)
		return request->length > device_limit(judge, BF_F_MTU_BYTES);
	return request->length > device_limit(judge, request->action == ACTION_SEND
							     ? BF_F_MAX_MESSAGE
							     : BF_F_MAX_RDMA);
}

static bool has_too_many_rdma_sges(const struct bf_judge *judge, const struct request *request)
{
	if (request->action != ACTION_READ &&
	    !(request->action == ACTION_WRITE && request->qp->type == BF_QP_SRD))
		return false;
	return request->sge_count > device_limit(judge, BF_F_MAX_RDMA_SGE);
}

static bool suits_window(const struct request *request)
{
	return (request->api == BF_API_BIND_MW) == (request->region->window_type == IBV_MW_TYPE_1);
}

bool bfj_is_unspecified(const struct bf_judge *judge, const struct request *request)
{
	const struct qp *qp = request->qp;
	bool invalidates =
		request->action == ACTION_INVALIDATE ||
		(request->action == ACTION_SEND && request->opcode == IBV_WR_SEND_WITH_INV);

	if (bfj_lacks_opcode(judge, request))
		return false;
	if (request->flags & ~KNOWN_FLAGS)
		return true;
	if (request->action == ACTION_BIND)
		return !suits_window(request) || request->is_inline;
	if (invalidates && (!DEVICE_HAS(judge, INVALIDATE) || qp->type == BF_QP_UC ||
			    (request->action == ACTION_SEND && qp->type == BF_QP_DC)))
		return true;
	if (has_response(request) &&
	    (request->is_inline || (qp->type != BF_QP_SRD && !qp->reads_out)))
		return true;
	if (request->action == ACTION_ATOMIC)
		return request->odd_atomic;
	if (request->action == ACTION_WRITE && qp->type == BF_QP_SRD && request->is_inline)
		return true;
	return has_too_many_rdma_sges(judge, request);
}

static void give(struct admission *admission, enum refusal reason, enum odds odds)
{
	admission->reasons[reason] = either(admission->reasons[reason], odds);
	if (odds > admission->reasons[admission->chief] || (odds && !admission->chief))
		admission->chief = reason;
}

/* A slot is surely free once its completion has been polled. Some devices free it earlier. */
static enum odds is_full(const struct bf_judge *judge, uint64_t depth, uint64_t least,
			 uint64_t most)
{
	if (least >= depth && judge->profile->exact_queue_depth)
		return SURELY;
	return maybe_if(most >= depth);
}

static void admit_receive(const struct bf_judge *judge, const struct request *request,
			  uint32_t ahead, struct admission *admission)
{
	const struct receive_queue *queue = bfj_queue_of(request);
	const struct qp *qp = request->qp;
	uint64_t count = (uint64_t)queue->posted.count + ahead;
	bool in_session = qp && qp->receive_cq && qp->receive_cq->in_session;
	enum odds full = is_full(judge, queue->depth, count, count + in_session);

	if (qp && qp->queue != queue) {
		give(admission, REFUSAL_NO_QUEUE, SURELY);
		return;
	}
	/* An SRQ's receive that was discarded may keep its slot until the CQ is polled past it. */
	if (!qp && (queue->lost || (queue->discarded && !is_purged_queue(judge, queue))))
		full = MAYBE;
	if (qp && qp->software_state == IBV_QPS_RESET && qp->type != BF_QP_DEVX)
		give(admission, REFUSAL_RECEIVE_STATE, DEVICE_HAS(judge, IWARP) ? MAYBE : SURELY);
	if (qp && (qp->states & STATE(ERR)) && judge->profile->refuses_posts_in_error)
		give(admission, REFUSAL_RECEIVE_STATE, MAYBE);
	give(admission, REFUSAL_RECEIVE_SGES, surely_if(request->sge_count > queue->max_sge));
	give(admission, REFUSAL_FULL, full);
}

static enum odds refuses_state(const struct bf_judge *judge, const struct qp *qp)
{
	if (qp->type == BF_QP_DEVX)
		return NEVER;
	if (DEVICE_HAS(judge, IWARP))
		return maybe_if(qp->states != STATE(RTS));
	if (qp->software_state < IBV_QPS_RTS)
		return odds_in(qp->states, ERROR_STATES) ? MAYBE : SURELY;
	if (!qp->reached_rts && judge->profile->sends_need_rts_once)
		return MAYBE;
	return maybe_if(judge->profile->refuses_posts_in_error &&
			(qp->software_state == IBV_QPS_ERR || qp->software_state == IBV_QPS_SQE));
}

static bool is_valid_signature(const struct signature *signature)
{
	const struct signature_domain *memory = &signature->memory, *wire = &signature->wire;
	bool same = memory->type == wire->type && memory->block == wire->block;
	bool both_dif = memory->type && wire->type && memory->type <= BF_SIGNATURE_T10DIF_CSUM &&
			wire->type <= BF_SIGNATURE_T10DIF_CSUM && memory->block == wire->block;

	return signature->seed != BF_SEED_INVALID && (!memory->type || memory->block) &&
	       (!wire->type || wire->block) &&
	       (!signature->has_copy_mask || !wire->type || same || both_dif);
}

static void admit_mkey(const struct request *request, struct admission *admission)
{
	const struct mkey_change *change = request->change;
	const struct region *mkey = request->region;
	bool signs = is_signed(&change->signature);
	uint64_t entries = change->keeps_layout ? 0 : change->layout.count + change->interleaved;
	uint64_t bytes = entries * LAYOUT_ENTRY_BYTES, length;

	if (signs)
		bytes = (bytes + SIGNATURE_BYTES - 1) / SIGNATURE_BYTES * SIGNATURE_BYTES +
			SIGNATURE_BYTES;
	give(admission, REFUSAL_MKEY_ATTRIBUTES, surely_if(!(request->flags & IBV_SEND_INLINE)));
	give(admission, REFUSAL_MKEY_ATTRIBUTES,
	     surely_if(signs &&
		       (!is_valid_signature(&change->signature) ||
			!(mkey->mkey_flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE))));
	give(admission, REFUSAL_LAYOUT_SIZE,
	     surely_if(!change->keeps_layout && change->layout.count > mkey->max_entries));
	give(admission, REFUSAL_LAYOUT_SIZE,
	     maybe_if(entries > mkey->max_entries || bytes > request->qp->max_inline ||
		      request->qp->max_inline < LAYOUT_ENTRY_BYTES));
	if (__builtin_mul_overflow(change->layout.round_length, change->layout.rounds, &length))
		length = UINT64_MAX;
	give(admission, REFUSAL_MKEY_ATTRIBUTES,
	     maybe_if((request->access & ~(REMOTE_RIGHTS | IBV_ACCESS_LOCAL_WRITE)) ||
		      (signs &&
		       (change->signature.has_copy_mask || change->signature.dif_flags > 7 ||
			BF_MAX(length, mkey->length) > INT32_MAX || mkey->signature_doubtful))));
}

static void admit_message(const struct bf_judge *judge, const struct request *request,
			  struct admission *admission)
{
	const struct qp *qp = request->qp;
	enum odds too_many = surely_if(request->sge_count > qp->max_sge);

	/* Inline data is copied, so its pieces need no room of their own. */
	if (request->is_inline || (request->api != BF_API_POST_SEND && request->sge_count == 1))
		too_many = both(too_many, MAYBE);
	give(admission, REFUSAL_SEND_SGES, too_many);
	if (request->is_inline && request->length > qp->max_inline)
		give(admission, REFUSAL_INLINE, has_response(request) ? MAYBE : SURELY);
	give(admission, REFUSAL_REQUEST, maybe_if(bfj_is_too_long(judge, request)));
	give(admission, REFUSAL_REQUEST, maybe_if(request->odd_atomic));
}

static void admit_content(const struct bf_judge *judge, const struct request *request,
			  struct admission *admission)
{
	const struct bf_profile *profile = judge->profile;

	give(admission, REFUSAL_FLAGS,
	     maybe_if((request->flags & ~profile->send_flags) ||
		      (profile->requires_signaled && !request->signaled)));
	give(admission, REFUSAL_OPCODE,
	     maybe_if(bfj_lacks_opcode(judge, request) ||
		      (request->api == BF_API_POST_SEND &&
		       !(profile->post_send_opcodes & bfj_bit(request->opcode)))));
	give(admission, REFUSAL_REQUEST, maybe_if(bfj_is_unspecified(judge, request)));
	if (needs_peer(request))
		admit_message(judge, request, admission);
	else if (request->action == ACTION_MKEY)
		admit_mkey(request, admission);
	else if (request->action == ACTION_MEMCPY && !request->length)
		give(admission, REFUSAL_MEMCPY_LENGTH, MAYBE);
	else if (request->action == ACTION_MEMCPY)
		give(admission, REFUSAL_MEMCPY_LENGTH,
		     surely_if(request->length > device_limit(judge, BF_F_MAX_MEMCPY)));
	else if (request->action == ACTION_BIND)
		give(admission, REFUSAL_BIND,
		     maybe_if(request->key_fault || request->length > LONGEST_WINDOW));
	else
		give(admission, REFUSAL_REQUEST,
		     maybe_if(request->sge_count || request->is_inline));
}

void bfj_admit(const struct bf_judge *judge, const struct request *request, const uint32_t ahead[2],
	       struct admission *admission)
{
	const struct qp *qp = request->qp;
	uint64_t count;

	*admission = (struct admission){ 0 };
	if (request->action == ACTION_RECEIVE) {
		admit_receive(judge, request, ahead[0], admission);
		return;
	}
	if (!qp->send_cq || qp->type == BF_QP_DCT) {
		give(admission, REFUSAL_NO_QUEUE, SURELY);
		return;
	}
	count = qp->sends.count;
	give(admission, REFUSAL_SEND_STATE, refuses_state(judge, qp));
	give(admission, REFUSAL_FULL,
	     is_full(judge, qp->depth, count + ahead[0],
		     count + ahead[1] + qp->extra_slots + request->extra_slots +
			     qp->send_cq->in_session));
	/* A hand-written WQE goes through none of the library's other checks. */
	if (request->api != BF_API_RAW)
		admit_content(judge, request, admission);
}
