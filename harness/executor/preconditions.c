/* What a program may not do: misuse of the API, self-deadlocks, and harm to a device's neighbours.
 */
#include "harness/executor/internal.h"

#include "harness/executor/devx.h"

#define MOST_SCATTERED 64 /* bytes that a 128-byte CQE can carry */
#define MOST_SLOTS 3	  /* that one request takes, which a signature's does */
#define WQE_BLOCK 64

static const char deadlock[] = "the call would deadlock inside a poll session";

int exec_check_exclusive(struct bf_executor *x, const char *reason)
{
	return FEATURE(x, EXCLUSIVE) ? 0 : exec_forbid(x, reason);
}

int exec_check_destination(struct bf_executor *x, const struct object *peer)
{
	if (!peer->qp.numbered)
		return exec_skip(x, "a DC target has no number before RTR");
	return peer->alive ? 0 : exec_check_exclusive(x, "a destroyed peer needs --exclusive");
}

static bool is_open(const struct object *cq)
{
	return cq && cq->cq.session != SESSION_NONE;
}

bool exec_in_session(const struct object *object)
{
	if (object->kind == BF_KIND_QP)
		return is_open(object->qp.cq) || is_open(object->qp.recv_cq);
	if (object->kind == BF_KIND_SRQ)
		return is_open(object->srq.cq);
	return object->kind == BF_KIND_CQ && is_open(object);
}

static bool is_mapped(const struct bf_executor *x, const struct bf_record *request, uint64_t most)
{
	for (size_t i = 0; i < request->sge_count; i++)
		if (request->sges[i].length &&
		    !exec_is_mapped(x, request->sges[i].address,
				    BF_MIN(request->sges[i].length, most)))
			return false;
	return true;
}

/* Whether the library itself may copy a payload to the request's SGEs. */
static bool may_scatter(const struct bf_executor *x, const struct object *queue,
			const struct bf_record *request)
{
	if (queue->kind == BF_KIND_SRQ)
		return FEATURE(x, MLX5);
	if (request->op == BF_OP_POST_RECV)
		return queue->qp.scatters_receives && queue->qp.type != BF_QP_UD;
	return queue->qp.scatters_reads &&
	       (exec_fetches(GET(request, OP)) || GET(request, WQE_FIELD));
}

static const char *send_obstacle(const struct bf_executor *x, const struct bf_record *request)
{
	uint64_t op = GET(request, OP);

	if (!(GET(request, FLAGS) & IBV_SEND_INLINE))
		return NULL;
	if (exec_fetches(op) || op == IBV_WR_LOCAL_INV)
		return "only sends and writes can be inline";
	return is_mapped(x, request, UINT64_MAX) ? NULL : "inline data must lie in mapped memory";
}

static bool is_foreign(struct bf_executor *x, const struct bf_record *request, enum bf_field field)
{
	return bf_has(request, field) &&
	       !exec_same_device(x, exec_object(x, request->values[field])->side,
				 OBJECT(x, request, TARGET)->side);
}

const char *exec_request_obstacle(struct bf_executor *x, const struct bf_record *request)
{
	const struct object *queue = OBJECT(x, request, TARGET);

	if (x->batch.statement && queue != x->batch.target)
		return "the request is not for the batch's queue";
	if (is_foreign(x, request, BF_F_MW) || is_foreign(x, request, BF_F_MR) ||
	    is_foreign(x, request, BF_F_MKEY))
		return "the objects belong to different devices";
	if (request->op != BF_OP_POST_MKEY && may_scatter(x, queue, request) &&
	    !is_mapped(x, request, MOST_SCATTERED))
		return "scatter-to-CQE would make the library write to an unmapped address";
	if (request->op == BF_OP_POST)
		return send_obstacle(x, request);
	if (request->op == BF_OP_POST_RECV && queue->kind == BF_KIND_QP &&
	    (queue->qp.type == BF_QP_XRC || queue->qp.type == BF_QP_DC))
		return "an initiator has no receive queue";
	if (request->op == BF_OP_POST_BIND && OBJECT(x, request, MR)->region.unusable)
		return "a failed re-registration has left the MR unusable";
	if (request->op == BF_OP_POST_MKEY && GET(request, BUILDER) == BF_BUILDER_LEGACY &&
	    (GET(request, LAYOUT) == BF_LAYOUT_KEEP || GET(request, MEM_SIG) ||
	     GET(request, WIRE_SIG) || GET(request, RESET_SIG)))
		return "the older builders take only a layout";
	return NULL;
}

static const char *raw_obstacle(const struct qp *qp, const struct bf_record *request)
{
	bool is_inline = GET(request, FLAGS) & IBV_SEND_INLINE;
	uint64_t needed = exec_builder_needed(request) | DV_OP(RAW_WQE);
	uint64_t segments = GET(request, WQE_VALUE);
	size_t bytes;

	if (request->op != BF_OP_POST || GET(request, OP) == IBV_WR_LOCAL_INV ||
	    (qp->type != BF_QP_RC && qp->type != BF_QP_UC && qp->type != BF_QP_DEVX))
		return "this request has no hand-written form";
	if (!qp->devx && (qp->ops & needed) != needed)
		return "the QP was not created with this builder";
	if (is_inline ? GET(request, LEN) > qp->caps.max_inline_data
		      : request->sge_count > qp->caps.max_send_sge)
		return "the hand-written WQE is larger than the QP's";
	bytes = exec_wqe_bytes(request);
	if (bytes > WQE_MAX_BYTES - BF_WQE_SEGMENT)
		return "the hand-written WQE is larger than the QP's";
	/* The library trusts this field, and moves its ring by it. */
	if (GET(request, WQE_FIELD) == BF_WQE_DS &&
	    (segments * BF_WQE_SEGMENT + WQE_BLOCK - 1) / WQE_BLOCK !=
		    (bytes + WQE_BLOCK - 1) / WQE_BLOCK)
		return "the WQE would misstate how many blocks it takes";
	return NULL;
}

const char *exec_api_obstacle(struct bf_executor *x, const struct bf_record *request)
{
	const struct qp *qp = &x->batch.target->qp;
	const struct ibv_mw *window = HAS(request, MW) ? OBJECT(x, request, MW)->handle : NULL;
	enum bf_api api = x->batch.api;

	if (request->op == BF_OP_POST_RECV)
		return NULL;
	if (api == BF_API_RAW) {
		if (GET(request, WQE_FIELD) && !FEATURE(x, EXCLUSIVE))
			return "a mutated WQE needs --exclusive";
		return raw_obstacle(qp, request);
	}
	if (qp->devx)
		return "a DevX QP takes only hand-written WQEs";
	if (window && exec_is_datagram(qp->type))
		return "a datagram QP cannot bind a window";
	/* libmlx5 sizes the WQEs for the builders alone, whichever call posts them. */
	if (qp->ops && (exec_builder_needed(request) & exec_ops_of_type(qp->type) & ~qp->ops) &&
	    FEATURE(x, MLX5))
		return "the QP was not created with this builder";
	if (api == BF_API_BIND_MW)
		return window && x->batch.count == 1 && qp->type != BF_QP_DC
			       ? NULL
			       : "ibv_bind_mw binds one window";
	if (window && window->type == IBV_MW_TYPE_1)
		return "only ibv_bind_mw binds a type 1 window";
	if (api == BF_API_WR)
		return qp->ops & exec_builder_needed(request)
			       ? NULL
			       : "the QP was not created with this builder";
	if (qp->type == BF_QP_DC || (request->op != BF_OP_POST && !window))
		return "ibv_post_send cannot carry this request";
	return NULL;
}

/* libmlx5 takes the CQ's lock to look again at a queue that seems full. */
static bool may_lock_cq(const struct bf_executor *x, const struct qp *qp)
{
	const struct fill *fill = x->batch.receives ? &qp->receives : &qp->sends;
	uint64_t depth = x->batch.receives ? qp->caps.max_recv_wr : qp->caps.max_send_wr;
	uint64_t slots = qp->ops & MKEY_OPS ? MOST_SLOTS : 1;

	return FEATURE(x, MLX5) && is_open(x->batch.receives ? qp->recv_cq : qp->cq) &&
	       ((x->batch.receives && qp->srq) ||
		(fill->posted - fill->retired + x->batch.count) * slots > depth);
}

const char *exec_batch_obstacle(struct bf_executor *x)
{
	const struct batch *batch = &x->batch;
	const struct qp *qp = &batch->target->qp;

	if (batch->api == BF_API_WR ? !qp->extended : !batch->count)
		return batch->count ? "the QP was not created for the new post API"
				    : "the batch is empty";
	if (batch->target->kind == BF_KIND_SRQ)
		return NULL;
	if (qp->devx)
		return exec_devx_batch_obstacle(x);
	return may_lock_cq(x, qp) ? deadlock : NULL;
}

/* Nothing cleans a DevX CQ, so a QP's completions must be polled while they can be traced to it. */
static const char *devx_obstacle(const struct qp *qp)
{
	if (qp->devx &&
	    (qp->sends.posted != qp->sends.retired || qp->receives.posted != qp->receives.retired))
		return "the DevX QP has work outstanding";
	return NULL;
}

const char *exec_destroy_obstacle(BF_UNUSED struct bf_executor *x, const struct object *object)
{
	if (exec_in_session(object))
		return deadlock;
	if (object->kind == BF_KIND_AH && object->in_use)
		return "a request still uses the address handle";
	return object->kind == BF_KIND_QP ? devx_obstacle(&object->qp) : NULL;
}

const char *exec_modify_obstacle(struct bf_executor *x, const struct object *qp,
				 const struct bf_record *call)
{
	bool resets = HAS(call, STATE) && GET(call, STATE) == IBV_QPS_RESET;

	if (qp->qp.devx && GET(call, COMMAND_FIELD) && !FEATURE(x, EXCLUSIVE))
		return "a mutated command needs --exclusive";
	if (FEATURE(x, IWARP) && HAS(call, STATE) && !resets && GET(call, STATE) <= IBV_QPS_RTS)
		return "on iWARP only rdma_cm brings a QP up";
	if (resets && exec_in_session(qp))
		return deadlock;
	return resets ? devx_obstacle(&qp->qp) : NULL;
}
