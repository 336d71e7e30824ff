/* The checks that come before a call. None of them changes an object. */
#include "harness/planner/preconditions.h"

#include "harness/planner/builders.h"
#include "harness/planner/context.h"
#include "harness/planner/mutations.h"

#define MOST_SCATTERED 64 /* bytes that a 128-byte CQE can carry */
#define MOST_SLOTS 3	  /* that one request takes, which a signature's does */
#define MOST_DEVX_ENTRIES 4096
#define MOST_DEVX_SGES 16
#define MOST_DEVX_INLINE 256
#define UNANSWERED(op) "an RDMA " op " to this device's own address never completes; try --peer-dev"

static const char no_builder[] = "the QP was not created with this builder";
static const char too_large[] = "the hand-written WQE is larger than the QP's";

const char *plan_bar_or_mark_danger(struct bf_planner *p, const char *danger)
{
	if (!FEATURE(p, VIRTUAL))
		return danger;
	p->run.danger = p->run.danger ?: danger;
	return NULL;
}

int plan_check_danger(struct bf_planner *p, const char *danger)
{
	return plan_bar_or_mark_danger(p, danger) ? plan_skip_case(p, danger) : 0;
}

int plan_check_leftovers(struct bf_planner *p, const struct bf_record *call)
{
	/* Under a real driver, a model still has no neighbour that a source QP could name. */
	if (!GET(call, LEFTOVERS) || bf_has_real_driver_on_model(&p->link->device))
		return 0;
	return plan_check_danger(p, BF_ONLY_VIRTUAL("a leftover could be taken for an option"));
}

int plan_check_exclusive(struct bf_planner *p, const char *reason)
{
	return FEATURE(p, EXCLUSIVE) ? 0 : plan_skip_case(p, reason);
}

int plan_check_destination(struct bf_planner *p, const struct object *peer)
{
	if (!peer->qp.numbered)
		return plan_skip(p, "a DC target has no number before RTR");
	return peer->alive ? 0 : plan_check_exclusive(p, "a destroyed peer needs --exclusive");
}

int plan_check_other_port(struct bf_planner *p, uint64_t port)
{
	if (bf_link_is_other_port(p->link, port))
		return plan_skip_case(p,
				      "traffic would leave by a port that the run was not given");
	if (FEATURE(p, VIRTUAL) && port && port != LIMIT(p, PORT))
		return plan_check_danger(p, BF_ONLY_VIRTUAL("a card may have this other port"));
	return 0;
}

int plan_check_port(struct bf_planner *p, struct bf_record *call)
{
	SET_DEFAULT(call, PORT, LIMIT(p, PORT));
	return plan_check_other_port(p, GET(call, PORT));
}

int plan_check_answered(struct bf_planner *p, const struct bf_record *request)
{
	uint64_t unanswered = p->link->unanswered & bf_request_kind(GET(request, OP))->needs;

	if (!unanswered)
		return 0;
	return plan_skip_case(p, unanswered & BF_BIT(BF_HAS_READ) ? UNANSWERED("read")
								  : UNANSWERED("write"));
}

bool plan_is_locked(const struct object *cq)
{
	return cq && cq->cq.session != SESSION_NONE && cq->cq.session_locks;
}

bool plan_in_session(const struct object *object)
{
	if (object->kind == BF_KIND_QP)
		return plan_is_locked(object->qp.cq) || plan_is_locked(object->qp.recv_cq);
	if (object->kind == BF_KIND_SRQ)
		return object->srq.matches_tags && plan_is_locked(object->srq.cq);
	return object->kind == BF_KIND_CQ && object->cq.session != SESSION_NONE;
}

static bool is_mapped(const struct bf_planner *p, const struct bf_record *request, uint64_t most)
{
	for (size_t i = 0; i < request->sge_count; i++)
		if (request->sges[i].length &&
		    !plan_is_mapped(p, request->sges[i].address,
				    BF_MIN(request->sges[i].length, most)))
			return false;
	return true;
}

/* Whether the library itself may copy a payload to the request's SGEs. */
static bool may_scatter(const struct bf_planner *p, const struct object *queue,
			const struct bf_record *request)
{
	if (queue->kind == BF_KIND_SRQ)
		return EITHER_HAS(p, MLX5);
	if (request->op == BF_OP_POST_RECV)
		return queue->qp.scatters_receives && queue->qp.type != BF_QP_UD;
	return queue->qp.scatters_reads &&
	       (bf_fetches(GET(request, OP)) || GET(request, WQE_FIELD));
}

static const char *send_obstacle(const struct bf_planner *p, const struct bf_record *request)
{
	uint64_t op = GET(request, OP);

	if (bf_request_kind(op)->needs & ~p->link->device.features &
	    bf_features_of_either(&p->link->device))
		return "only one of the hosts has this operation";
	if ((op == BF_WR_FLUSH || op == BF_WR_ATOMIC_WRITE) && !FEATURE(p, MLX5) &&
	    !FEATURE(p, EFA))
		return "the provider may read operands that ibv_post_send(3) gives no place";
	if (!(GET(request, FLAGS) & IBV_SEND_INLINE))
		return NULL;
	if (bf_fetches(op) || op == IBV_WR_LOCAL_INV)
		return "only sends and writes can be inline";
	return is_mapped(p, request, UINT64_MAX) ? NULL : "inline data must lie in mapped memory";
}

static bool is_foreign(struct bf_planner *p, const struct bf_record *request, enum bf_field field)
{
	return bf_has(request, field) &&
	       !plan_same_device(p, plan_object(&p->objects, request->values[field])->side,
				 OBJECT(p, request, TARGET)->side);
}

/* Looks at every address of the request. A mutated WQE may have any. */
static const char *reach_obstacle(struct bf_planner *p, const struct bf_record *request)
{
	static const enum bf_field places[] = { BF_F_REMOTE, BF_F_FROM, BF_F_TO, BF_F_ADDRESS };
	bool is_strided =
		request->op == BF_OP_POST_MKEY && GET(request, LAYOUT) == BF_LAYOUT_INTERLEAVED;
	const char *obstacle =
		GET(request, WQE_FIELD) ? plan_reach_obstacle(p, 0, UINT64_MAX) : NULL;

	obstacle = obstacle ?: plan_reach_obstacle(p, GET(request, FROM), GET(request, RENDEZVOUS));
	for (size_t i = 0; i < BF_COUNT(places) && !obstacle; i++)
		if (bf_has(request, places[i]))
			obstacle = plan_reach_obstacle(p, request->values[places[i]],
						       BF_MAX(GET(request, LEN), sizeof(uint64_t)));
	for (size_t i = 0; i < request->sge_count && !obstacle; i++) {
		uint64_t length = request->sges[i].length;

		if (is_strided)
			length = BF_MIN(length + GET(request, SKIP), UINT32_MAX) *
				 GET(request, ROUNDS);
		obstacle = plan_reach_obstacle(p, request->sges[i].address, length);
	}
	return obstacle;
}

const char *plan_request_obstacle(struct bf_planner *p, const struct bf_record *request)
{
	const struct object *queue = OBJECT(p, request, TARGET);
	const char *obstacle = reach_obstacle(p, request);

	if (obstacle)
		return obstacle;
	if (p->batch.statement && queue != p->batch.target)
		return "the request is not for the batch's queue";
	if (is_foreign(p, request, BF_F_MW) || is_foreign(p, request, BF_F_MR) ||
	    is_foreign(p, request, BF_F_MKEY))
		return "the objects belong to different devices";
	if (request->op != BF_OP_POST_MKEY && may_scatter(p, queue, request) &&
	    !is_mapped(p, request, MOST_SCATTERED))
		return "scatter-to-CQE would make the library write to an unmapped address";
	if (request->op == BF_OP_POST)
		return send_obstacle(p, request);
	if (request->op == BF_OP_POST_BIND && OBJECT(p, request, MR)->region.unusable)
		return "a failed re-registration has left the MR unusable";
	if (request->op == BF_OP_POST_BIND &&
	    OBJECT(p, request, MR)->region.backing == BF_BACKING_NULL)
		return "no window may be bound to a null MR";
	if (request->op == BF_OP_POST_MKEY && GET(request, BUILDER) == BF_BUILDER_LEGACY &&
	    (GET(request, LAYOUT) == BF_LAYOUT_KEEP || GET(request, MEM_SIG) ||
	     GET(request, WIRE_SIG) || GET(request, RESET_SIG) || GET(request, SETTERS)))
		return "the older builders take only a layout";
	if ((GET(request, SETTERS) >= BF_SETTERS_SIG_TWICE && !GET(request, MEM_SIG) &&
	     !GET(request, WIRE_SIG)) ||
	    (GET(request, SETTERS) == BF_SETTERS_LAYOUT_TWICE && !request->sge_count))
		return "the request has nothing for this setter";
	return NULL;
}

static const char *raw_obstacle(const struct qp *qp, const struct bf_record *request)
{
	bool is_inline = GET(request, FLAGS) & IBV_SEND_INLINE;
	bool is_datagram =
		qp->type == BF_QP_UD && HAS(request, AH) &&
		(GET(request, OP) == IBV_WR_SEND || GET(request, OP) == IBV_WR_SEND_WITH_IMM);
	uint64_t needed = plan_builder_needed(request) | DV_OP(RAW_WQE);
	uint64_t segments = GET(request, WQE_VALUE);
	size_t bytes;

	if (request->op != BF_OP_POST || GET(request, OP) == IBV_WR_LOCAL_INV ||
	    (qp->type != BF_QP_RC && qp->type != BF_QP_UC && qp->type != BF_QP_DEVX &&
	     !is_datagram))
		return "this request has no hand-written form";
	if (!qp->devx && (qp->ops & needed) != needed)
		return no_builder;
	if (is_inline ? GET(request, LEN) > qp->caps.max_inline_data
		      : request->sge_count > qp->caps.max_send_sge)
		return too_large;
	bytes = bf_wqe_bytes(request);
	if (bytes > BF_WQE_MAX_BYTES - BF_WQE_SEGMENT)
		return too_large;
	/* The library trusts this field, and moves its ring by it. */
	if (GET(request, WQE_FIELD) == BF_WQE_DS &&
	    (segments * BF_WQE_SEGMENT + BF_WQE_BLOCK - 1) / BF_WQE_BLOCK !=
		    (bytes + BF_WQE_BLOCK - 1) / BF_WQE_BLOCK)
		return "the WQE would misstate how many blocks it takes";
	return NULL;
}

const char *plan_api_obstacle(struct bf_planner *p, const struct bf_record *request)
{
	const struct qp *qp = &p->batch.target->qp;
	const struct object *window = OBJECT(p, request, MW);
	enum bf_api api = p->batch.api;

	if (request->op == BF_OP_POST_RECV)
		return NULL;
	if (api == BF_API_RAW)
		return plan_mutated_wqe_obstacle(p, request) ?: raw_obstacle(qp, request);
	if (qp->devx)
		return "a DevX QP takes only hand-written WQEs";
	if (window && api == BF_API_BIND_MW && bf_is_datagram(qp->type))
		return "ibv_bind_mw(3) demands a UC, RC or XRC QP";
	/* libmlx5 sizes the WQEs for the builders alone, whichever call posts them. */
	if (qp->ops && (plan_builder_needed(request) & plan_ops_of_type[qp->type] & ~qp->ops) &&
	    EITHER_HAS(p, MLX5))
		return no_builder;
	if (api == BF_API_BIND_MW)
		return window && p->batch.count == 1 && qp->type != BF_QP_DC
			       ? NULL
			       : "ibv_bind_mw binds one window";
	if (window && window->region.mw_type == IBV_MW_TYPE_1)
		return "only ibv_bind_mw binds a type 1 window";
	if (api == BF_API_WR)
		return qp->ops & plan_builder_needed(request) ? NULL : no_builder;
	if (qp->type == BF_QP_DC || (request->op != BF_OP_POST && !window))
		return "ibv_post_send cannot carry this request";
	return NULL;
}

static bool overflows(const struct batch *batch, uint64_t slots_each)
{
	const struct qp *qp = &batch->target->qp;
	const struct queue_usage *usage = batch->receives ? &qp->receives : &qp->sends;

	return (usage->posted - usage->retired + batch->count) * slots_each >
	       (batch->receives ? qp->caps.max_recv_wr : qp->caps.max_send_wr);
}

/*
 * libmlx5 takes the CQ's lock to look again at a queue that seems full. Any may seem so once a CQ
 * has overwritten its entries.
 */
static bool may_lock_cq(const struct bf_planner *p, const struct qp *qp)
{
	const struct object *cq = p->batch.receives ? qp->recv_cq : qp->cq;

	return EITHER_HAS(p, MLX5) && plan_is_locked(cq) &&
	       ((p->batch.receives && qp->srq) || (cq->cq.flags & BF_CQ_IGNORE_OVERRUN) ||
		overflows(&p->batch, qp->ops & MKEY_OPS ? MOST_SLOTS : 1));
}

/* No library stands between the program and these rings, so what one would refuse is skipped. */
static const char *devx_batch_obstacle(const struct batch *batch, const struct qp *qp)
{
	if (qp->state < (batch->receives ? IBV_QPS_INIT : IBV_QPS_RTS))
		return "the DevX QP is not ready for this work";
	if (overflows(batch, 1))
		return "the DevX ring is full";
	for (size_t i = 0; batch->receives && i < batch->count; i++)
		if (batch->packed[i].sge_count > qp->caps.max_recv_sge)
			return too_large;
	return NULL;
}

const char *plan_batch_obstacle(struct bf_planner *p)
{
	const struct batch *batch = &p->batch;
	const struct qp *qp = &batch->target->qp;

	if (batch->api == BF_API_WR ? !qp->extended : !batch->count)
		return batch->count ? "the QP was not created for the new post API"
				    : "the batch is empty";
	if (batch->target->kind == BF_KIND_SRQ)
		return NULL;
	if (qp->devx)
		return devx_batch_obstacle(batch, qp);
	return may_lock_cq(p, qp) ? DEADLOCK : NULL;
}

/* Nothing cleans a DevX CQ, so a QP's completions must be polled while they can be traced to it. */
static const char *devx_obstacle(const struct qp *qp)
{
	bool has_work = qp->sends.posted != qp->sends.retired ||
			qp->receives.posted != qp->receives.retired;

	if (qp->devx && has_work)
		return "the DevX QP has work outstanding";
	/* Nor does anything clean one that mlx5dv_init_obj has taken. */
	if ((has_work || qp->srq) &&
	    ((qp->cq && qp->cq->cq.is_direct) || (qp->recv_cq && qp->recv_cq->cq.is_direct)))
		return "the QP may have work on a CQ that direct verbs own";
	return NULL;
}

const char *plan_destroy_obstacle(const struct object *object)
{
	if (plan_in_session(object))
		return DEADLOCK;
	if (object->kind == BF_KIND_AH && object->in_use)
		return "a request still uses the address handle";
	return object->kind == BF_KIND_QP ? devx_obstacle(&object->qp) : NULL;
}

const char *plan_modify_obstacle(struct bf_planner *p, const struct object *qp,
				 const struct bf_record *call)
{
	bool resets = HAS(call, STATE) && GET(call, STATE) == IBV_QPS_RESET;
	const char *obstacle = qp->qp.devx ? plan_mutated_modify_obstacle(p, qp, call) : NULL;

	if (obstacle)
		return obstacle;
	if (FEATURE(p, IWARP) && HAS(call, STATE) && !resets && GET(call, STATE) <= IBV_QPS_RTS)
		return "on iWARP only rdma_cm brings a QP up";
	if (resets && plan_in_session(qp))
		return DEADLOCK;
	return resets ? devx_obstacle(&qp->qp) : NULL;
}

static const char *devx_creation_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	return FEATURE(p, DEVX) ? plan_mutated_creation_obstacle(p, call) : "the device lacks DevX";
}

const char *plan_devx_cq_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	uint64_t size = GET(call, CQE_SIZE);

	if (HAS(call, CHANNEL) || HAS(call, READERS) || HAS(call, PD) || GET(call, CQ_FLAGS) ||
	    GET(call, VECTOR) ||
	    (HAS(call, CQE_SIZE) && size != BF_WQE_BLOCK && size != 2ULL * BF_WQE_BLOCK))
		return WRONG_ARGUMENTS;
	if (!GET(call, CQE) || GET(call, CQE) > 8ULL * MOST_DEVX_ENTRIES)
		return "the executor builds no DevX CQ of this size";
	return devx_creation_obstacle(p, call);
}

const char *plan_devx_qp_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	if (HAS(call, SRQ) || GET(call, QP_FLAGS))
		return WRONG_ARGUMENTS;
	if (GET(call, MAX_SEND_WR) > MOST_DEVX_ENTRIES ||
	    GET(call, MAX_RECV_WR) > MOST_DEVX_ENTRIES ||
	    GET(call, MAX_SEND_SGE) > MOST_DEVX_SGES || GET(call, MAX_RECV_SGE) > MOST_DEVX_SGES ||
	    GET(call, MAX_INLINE) > MOST_DEVX_INLINE)
		return "the executor builds no DevX QP of this size";
	return devx_creation_obstacle(p, call);
}
