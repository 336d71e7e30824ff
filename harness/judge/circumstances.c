/* What is unusual about a call: the key of a crash, and the condition for stepping around it. */
#include "harness/judge/parts.h"

/* Baselines hold the names, so they are stable. The numbers are never stored. */
/* clang-format off */
#define CIRCUMSTANCES(X)                                                                           \
	X(SQ_FULL, "sq_full") X(RQ_FULL, "rq_full") X(API_WR, "api=wr") X(API_RAW, "api=raw")      \
	X(BAD_STATE, "bad_state") X(TOO_MANY_SGES, "too_many_sges")                                \
	X(INLINE_TOO_LONG, "inline_too_long") X(BAD_OPCODE, "bad_opcode")                          \
	X(BAD_FLAGS, "bad_flags") X(NO_QUEUE, "no_queue") X(BAD_MEMCPY, "bad_memcpy")              \
	X(BAD_MKEY, "bad_mkey") X(ODD_REQUEST, "odd_request") X(MUTATED, "mutated")                \
	X(NO_SEND_WR, "max_send_wr=0") X(NO_RECV_WR, "max_recv_wr=0")                              \
	X(NO_SEND_SGE, "max_send_sge=0") X(NO_RECV_SGE, "max_recv_sge=0") X(NO_WR, "max_wr=0")     \
	X(NO_SGE, "max_sge=0") X(NO_CQE, "cqe=0") X(NO_LEN, "len=0") X(OVER_LIMIT, "over_limit")   \
	X(DESTROY_REFUSED, "destroy_refused") X(IN_USE, "in_use")                                  \
	X(FAILURE_INJECTED, "failure_injected") X(AFTER_RESET, "after_reset")              \
	X(OVERRUN, "cq_overrun") X(IN_SESSION, "in_poll_session") X(PD, "kind=pd")                 \
	X(REGION, "kind=region") X(CQ, "kind=cq") X(SRQ, "kind=srq") X(QP, "kind=qp")              \
	X(TARGET_QP, "target_qp") X(RESIZED, "resized") X(REUSED, "number_reused")             \
	X(LARGE_CQE, "response_in_large_cqe") X(EMPTY_RECEIVE, "empty_receive")                    \
	X(AFTER_DESTROY, "after_destroy") X(ORPHAN, "parent_domain_gone")                     \
	X(AFTER_FINDING, "after_finding") X(UNBOUND, "invalidates_unbound_window")        \
	X(EMPTY_SGE, "empty_sge_before_data")
/* clang-format on */

#define AS_BIT(id, name) BIT_##id,
#define AS_NAME(id, name) name,
#define WHEN(id, condition) ((condition) ? BF_BIT(BIT_##id) : 0)

enum {
	CIRCUMSTANCES(AS_BIT)
};

static const char *const names[] = { CIRCUMSTANCES(AS_NAME) };

const char *bf_circumstance_name(unsigned bit)
{
	return bit < BF_COUNT(names) ? names[bit] : NULL;
}

static uint64_t of_request(const struct request *request, const struct admission *admission)
{
	const enum odds *reasons = admission->reasons;
	bool receives = request->action == ACTION_RECEIVE;

	const struct qp *qp = request->qp;

	if (receives && qp && !qp->srq && !qp->own_queue.depth)
		return BF_BIT(BIT_NO_RECV_WR);
	/* The builders of the new API share the test for a full queue. */
	if (!receives && reasons[REFUSAL_FULL] && request->api == BF_API_RAW)
		return BF_BIT(BIT_SQ_FULL) | BF_BIT(BIT_API_WR);
	/* An entry that outlives a RESET in an overrun CQ makes the queue look full. */
	if (!receives && request->api != BF_API_POST_SEND && qp && qp->resets && qp->send_cq &&
	    qp->send_cq->was_strained)
		return BF_BIT(BIT_SQ_FULL) | BF_BIT(BIT_API_WR);
	return WHEN(SQ_FULL, reasons[REFUSAL_FULL] && !receives) |
	       WHEN(RQ_FULL, reasons[REFUSAL_FULL] && receives) |
	       WHEN(API_WR, request->api == BF_API_WR && !receives) |
	       WHEN(API_RAW, request->api == BF_API_RAW && !receives) |
	       WHEN(BAD_STATE, reasons[REFUSAL_SEND_STATE] || reasons[REFUSAL_RECEIVE_STATE]) |
	       WHEN(TOO_MANY_SGES, reasons[REFUSAL_SEND_SGES] || reasons[REFUSAL_RECEIVE_SGES]) |
	       WHEN(INLINE_TOO_LONG, reasons[REFUSAL_INLINE]) |
	       WHEN(BAD_OPCODE, reasons[REFUSAL_OPCODE]) | WHEN(BAD_FLAGS, reasons[REFUSAL_FLAGS]) |
	       WHEN(NO_QUEUE, reasons[REFUSAL_NO_QUEUE]) |
	       WHEN(BAD_MEMCPY, reasons[REFUSAL_MEMCPY_LENGTH]) |
	       WHEN(BAD_MKEY, reasons[REFUSAL_LAYOUT_SIZE] || reasons[REFUSAL_MKEY_ATTRIBUTES]) |
	       WHEN(DESTROY_REFUSED,
		    request->action == ACTION_MEMCPY && qp->object.domain->destroy_refused) |
	       WHEN(ODD_REQUEST, reasons[REFUSAL_REQUEST]) | WHEN(MUTATED, request->mutated);
}

static bool may_invalidate_unbound_window(struct bf_judge *judge, const struct request *request)
{
	if (request->action != ACTION_INVALIDATE &&
	    (request->action != ACTION_SEND || request->opcode != IBV_WR_SEND_WITH_INV))
		return false;
	for (unsigned side = 0; side < 2; side++) {
		const struct region *window =
			bfj_find_key(judge, NULL, side, request->invalidate, true);

		if (window && window->window_type &&
		    (!window->valid || window->doubtful || judge->run.unconfirmed ||
		     judge->batch.count > 1 || judge->run.blind))
			return true;
	}
	return false;
}

static bool gathers_past_empty_sge(const struct request *request)
{
	bool met_empty = false;

	if (!needs_peer(request) || request->is_inline || has_response(request))
		return false;
	for (size_t i = 0; i < request->sge_count; i++) {
		if (met_empty && request->sges[i].length)
			return true;
		met_empty |= !request->sges[i].length;
	}
	return false;
}

static uint64_t of_batch(struct bf_judge *judge)
{
	uint32_t ahead[2] = { 0, 0 };
	struct admission admission;
	uint64_t bits = 0;

	for (size_t i = 0; i < judge->batch.count; i++) {
		const struct request *request = judge->batch.items[i];

		bfj_admit(judge, request, ahead, &admission);
		bits |= of_request(request, &admission) |
			WHEN(EMPTY_SGE, gathers_past_empty_sge(request)) |
			WHEN(UNBOUND, may_invalidate_unbound_window(judge, request));
		ahead[0]++;
		ahead[1] += 1 + request->extra_slots;
	}
	return bits;
}

static bool is_zero(const struct bf_record *call, enum bf_field field)
{
	return bf_has(call, field) && !call->values[field];
}

static uint64_t of_sizes(const struct bf_judge *judge, const struct bf_record *call)
{
	static const enum bf_field limits[][2] = {
		{ BF_F_MAX_SEND_WR, BF_F_MAX_QP_WR },	  { BF_F_MAX_RECV_WR, BF_F_MAX_RQ_WR },
		{ BF_F_MAX_SEND_SGE, BF_F_MAX_SEND_SGE }, { BF_F_MAX_RECV_SGE, BF_F_MAX_RECV_SGE },
		{ BF_F_MAX_INLINE, BF_F_MAX_INLINE },	  { BF_F_MAX_WR, BF_F_MAX_SRQ_WR },
		{ BF_F_MAX_SGE, BF_F_MAX_SRQ_SGE },	  { BF_F_CQE, BF_F_MAX_CQE },
	};
	uint64_t bits = WHEN(NO_SEND_WR, is_zero(call, BF_F_MAX_SEND_WR)) |
			WHEN(NO_RECV_WR, is_zero(call, BF_F_MAX_RECV_WR)) |
			WHEN(NO_SEND_SGE, is_zero(call, BF_F_MAX_SEND_SGE)) |
			WHEN(NO_RECV_SGE, is_zero(call, BF_F_MAX_RECV_SGE)) |
			WHEN(NO_WR, is_zero(call, BF_F_MAX_WR)) |
			WHEN(NO_SGE, is_zero(call, BF_F_MAX_SGE)) |
			WHEN(NO_CQE, is_zero(call, BF_F_CQE)) |
			WHEN(NO_LEN, is_zero(call, BF_F_LEN)) |
			WHEN(MUTATED, bf_get(call, BF_F_COMMAND_FIELD));

	for (size_t i = 0; i < BF_COUNT(limits); i++)
		bits |= WHEN(OVER_LIMIT,
			     bf_get(call, limits[i][0]) > device_limit(judge, limits[i][1]));
	return bits;
}

static uint64_t of_cq(const struct cq *cq, enum bf_op op)
{
	bool polls = op >= BF_OP_POLL && op <= BF_OP_END_POLL;

	if (!cq)
		return 0;
	return WHEN(DESTROY_REFUSED, cq->object.destroy_refused) |
	       WHEN(AFTER_RESET, polls && cq->saw_reset) |
	       WHEN(AFTER_DESTROY, polls && cq->saw_destroy) | WHEN(RESIZED, polls && cq->resized) |
	       WHEN(OVERRUN, polls && cq->was_strained) | WHEN(REUSED, polls && cq->saw_reuse) |
	       WHEN(LARGE_CQE, polls && cq->scattered && cq->scatter_bytes > SMALL_CQE_PAYLOAD) |
	       WHEN(IN_SESSION, !polls && cq->in_session);
}

static uint64_t of_target(const struct object *target, enum bf_op op)
{
	const struct qp *qp = (const struct qp *)target;
	uint64_t bits = WHEN(DESTROY_REFUSED, target->destroy_refused);

	bits |= WHEN(ORPHAN, target->pd && target->pd != target->domain && !target->pd->alive);
	if (target->kind == BF_KIND_CQ)
		bits |= of_cq((const struct cq *)target, op);
	if (target->kind == BF_KIND_QP)
		bits |= of_cq(qp->send_cq, op) | of_cq(qp->receive_cq, op) |
			WHEN(TARGET_QP, qp->type == BF_QP_XRC_RECV || qp->type == BF_QP_DCT);
	if (op != BF_OP_DESTROY)
		return bits;
	return bits | WHEN(IN_USE, target->users[SURELY] || target->users[MAYBE]) |
	       WHEN(PD, target->kind == BF_KIND_PD) | WHEN(REGION, target->kind & BF_KIND_REGION) |
	       WHEN(CQ, target->kind == BF_KIND_CQ) | WHEN(SRQ, target->kind == BF_KIND_SRQ) |
	       WHEN(QP, target->kind == BF_KIND_QP);
}

uint64_t bf_judge_circumstances(struct bf_judge *judge, const struct bf_record *call)
{
	const struct object *target = bfj_object(judge, call, BF_F_TARGET, BF_KIND_ANY_OBJECT);
	uint64_t bits = WHEN(FAILURE_INJECTED, judge->run.failure_armed) |
			WHEN(AFTER_FINDING, judge->run.surrendered && judge->run.violation_count);

	if (target)
		bits |= of_target(target, call->op);
	if (call->op >= BF_OP_POLL && call->op <= BF_OP_END_POLL)
		bits |= WHEN(EMPTY_RECEIVE, judge->run.has_empty_receive);
	if (call->op == BF_OP_BATCH)
		return bits | of_batch(judge);
	return call->op < BF_OP_POST ? bits | of_sizes(judge, call) : bits;
}
