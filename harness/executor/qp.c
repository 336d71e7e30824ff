/* Creates QPs of every type, by the plainest call that can, with what they need around them. */
#include "harness/executor/internal.h"

#include <infiniband/efadv.h>

#include "config.h"
#include "harness/executor/devx.h"

#define DEFAULT_INLINE 32
#define DEFAULT_MKEY_INLINE 256 /* an mkey's layout and signature travel as inline data */
#define WQE_BYTES 256		/* a rough figure, for the budgets */

static const struct {
	enum ibv_qp_type verbs;
	enum bf_feature feature;
	enum bf_qp_type partner;
} types[QP_TYPES] = {
	[BF_QP_RC] = { IBV_QPT_RC, BF_HAS_RC, BF_QP_RC },
	[BF_QP_UC] = { IBV_QPT_UC, BF_HAS_UC, BF_QP_UC },
	[BF_QP_UD] = { IBV_QPT_UD, BF_HAS_UD, BF_QP_UD },
	[BF_QP_SRD] = { IBV_QPT_DRIVER, BF_HAS_SRD, BF_QP_SRD },
	[BF_QP_XRC] = { IBV_QPT_XRC_SEND, BF_HAS_XRC, BF_QP_XRC_RECV },
	[BF_QP_XRC_RECV] = { IBV_QPT_XRC_RECV, BF_HAS_XRC, BF_QP_XRC },
	[BF_QP_DC] = { IBV_QPT_DRIVER, BF_HAS_DC, BF_QP_DCT },
	[BF_QP_DCT] = { IBV_QPT_DRIVER, BF_HAS_DC, BF_QP_DC },
	[BF_QP_DEVX] = { IBV_QPT_RC, BF_HAS_DEVX, BF_QP_DEVX },
};

static enum bf_qp_type choose_type(const struct bf_executor *x, const struct bf_record *call)
{
	enum bf_qp_type type = GET(call, TYPE);

	if (type == BF_QP_RELIABLE)
		type = FEATURE(x, RC) ? BF_QP_RC : BF_QP_SRD;
	return type == BF_QP_RC && GET(call, VIA) == BF_VIA_DEVX ? BF_QP_DEVX : type;
}

static enum bf_via plainest_call(const struct bf_record *call)
{
	enum bf_qp_type type = GET(call, TYPE);

	if (type == BF_QP_DEVX || GET(call, COMMAND_FIELD))
		return BF_VIA_DEVX;
	if (type == BF_QP_DC || type == BF_QP_DCT || GET(call, OPS) >> BF_OPS_DV_SHIFT ||
	    GET(call, QP_FLAGS) || GET(call, SCATTER) != BF_SCATTER_DEFAULT)
		return BF_VIA_DV;
	if (GET(call, OPS) || type == BF_QP_XRC || type == BF_QP_XRC_RECV)
		return type == BF_QP_SRD ? BF_VIA_DV : BF_VIA_EX;
	return BF_VIA_PLAIN;
}

static void choose_options(struct bf_executor *x, struct bf_record *call,
			   const struct binding *uses)
{
	enum bf_qp_type type = GET(call, TYPE);
	uint64_t wanted_inline;

	if (!FEATURE(x, MLX5) || type == BF_QP_XRC_RECV)
		SET(call, SCATTER, BF_SCATTER_DEFAULT);
	if (exec_is_target(type) || type == BF_QP_DEVX)
		SET(call, OPS, 0);
	SET_DEFAULT(call, OPS,
		    GET(call, VIA) == BF_VIA_PLAIN ? 0 : exec_default_ops(x, uses, type));
	wanted_inline = GET(call, OPS) & MKEY_OPS ? DEFAULT_MKEY_INLINE : DEFAULT_INLINE;
	SET_DEFAULT(call, MAX_INLINE, BF_MIN(wanted_inline, LIMIT(x, MAX_INLINE)));
	if (exec_is_target(type)) {
		SET(call, MAX_SEND_WR, 0);
		SET(call, MAX_SEND_SGE, 0);
		SET(call, MAX_INLINE, 0);
	}
	if (GET(call, VIA) == BF_VIA_AUTO)
		SET(call, VIA, plainest_call(call));
	if (type == BF_QP_SRD && GET(call, VIA) == BF_VIA_EX)
		SET(call, VIA, BF_VIA_DV);
}

static const char *creation_obstacle(struct bf_executor *x, const struct bf_record *call)
{
	enum bf_qp_type type = GET(call, TYPE);
	enum bf_via via = GET(call, VIA);

	if (!(x->link->device.features & BF_BIT(types[type].feature)))
		return "the device lacks this transport";
	if (via < plainest_call(call) || (via == BF_VIA_DEVX && type != BF_QP_DEVX))
		return "this call cannot take these arguments";
	if (via == BF_VIA_DEVX)
		return exec_devx_qp_obstacle(x, call);
	if (via == BF_VIA_DV && !FEATURE(x, MLX5) && type != BF_QP_SRD)
		return "the provider has no direct verbs for this transport";
	if (GET(call, OPS) && !FEATURE(x, WR_API))
		return "the provider lacks the new post API";
	if (GET(call, OPS) >> BF_OPS_DV_SHIFT && !FEATURE(x, MLX5))
		return "only mlx5 has these builders";
	if ((GET(call, QP_FLAGS) & BF_QP_SIG_PIPELINING) && !FEATURE(x, SIGNATURE))
		return "the device lacks signatures";
	if ((GET(call, QP_FLAGS) & BF_QP_UNSOLICITED) && !FEATURE(x, UNSOLICITED))
		return "the device or its library lacks unsolicited writes";
	if (type == BF_QP_XRC_RECV && HAS(call, SRQ) && !OBJECT(x, call, SRQ)->srq.xrcd)
		return "an XRC target needs an XRC SRQ";
	return NULL;
}

/* A depth above the limit is refused before it costs anything. */
static uint64_t total_depth(const struct bf_executor *x, const struct bf_record *call)
{
	uint64_t sends = GET(call, MAX_SEND_WR), receives = GET(call, MAX_RECV_WR);

	return (sends > LIMIT(x, MAX_QP_WR) ? 0 : sends) +
	       (receives > LIMIT(x, MAX_RQ_WR) ? 0 : receives);
}

static int provide_srq(struct bf_executor *x, struct bf_record *call, const struct binding *uses)
{
	struct bf_record request;
	struct object *made;

	exec_new_call(x, &request, BF_OP_CREATE_SRQ);
	SET(&request, PD, GET(call, PD));
	SET(&request, MAX_WR, GET(call, MAX_RECV_WR));
	SET(&request, MAX_SGE, GET(call, MAX_RECV_SGE));
	if (GET(call, TYPE) == BF_QP_XRC_RECV) {
		made = HAS(call, XRCD) ? OBJECT(x, call, XRCD) : exec_own_xrcd(x, GET(call, SIDE));
		if (!made)
			return SKIPPED;
		SET(&request, XRCD, made->id);
		made = HAS(call, CQ)
			       ? OBJECT(x, call, CQ)
			       : exec_own_cq(x, GET(call, SIDE), total_depth(x, call),
					     uses->polled_stepwise ? BF_VIA_EX : BF_VIA_PLAIN, 0);
		if (!made)
			return SKIPPED;
		SET(&request, CQ, made->id);
	}
	made = exec_implicit(x, &request);
	if (!made)
		return SKIPPED;
	SET(call, SRQ, made->id);
	return 0;
}

static int provide_cqs(struct bf_executor *x, struct bf_record *call, const struct binding *uses)
{
	const struct object *srq = OBJECT(x, call, SRQ);
	bool unsolicited = GET(call, QP_FLAGS) & BF_QP_UNSOLICITED;
	bool devx = GET(call, TYPE) == BF_QP_DEVX;
	struct object *cq = OBJECT(x, call, CQ);
	enum bf_via via = BF_VIA_AUTO;

	if (devx)
		via = BF_VIA_DEVX;
	else if (uses->polled_stepwise && FEATURE(x, CQ_EX) && !unsolicited)
		via = BF_VIA_EX;
	if (!cq)
		cq = exec_own_cq(x, GET(call, SIDE),
				 total_depth(x, call) + (srq ? srq->srq.max_wr : 0), via,
				 unsolicited ? BF_READER_UNSOLICITED : 0);
	if (!cq)
		return SKIPPED;
	SET(call, CQ, cq->id);
	SET_DEFAULT(call, RECV_CQ, cq->id);
	if (!cq->cq.devx == devx || !OBJECT(x, call, RECV_CQ)->cq.devx == devx)
		return exec_skip(x, "DevX and verbs queues do not mix");
	return 0;
}

/* Keeps what the QP stands for, and leaves in the call only what is passed to the library. */
static int provide_queues(struct bf_executor *x, struct bf_record *call, const struct binding *uses,
			  struct qp *qp)
{
	enum bf_qp_type type = GET(call, TYPE);
	bool initiator = type == BF_QP_XRC || type == BF_QP_DC;

	if (initiator)
		UNSET(call, SRQ);
	if (exec_is_target(type) && !HAS(call, SRQ) && provide_srq(x, call, uses))
		return SKIPPED;
	if (exec_is_target(type) || initiator) {
		SET(call, MAX_RECV_WR, 0);
		SET(call, MAX_RECV_SGE, 0);
	}
	qp->srq = OBJECT(x, call, SRQ);
	if (type == BF_QP_XRC_RECV) {
		qp->cq = qp->srq->srq.cq;
		SET_DEFAULT(call, XRCD, qp->srq->srq.xrcd->id);
		UNSET(call, PD);
		UNSET(call, CQ);
		UNSET(call, RECV_CQ);
		UNSET(call, SRQ);
		return 0;
	}
	UNSET(call, XRCD);
	if (provide_cqs(x, call, uses))
		return SKIPPED;
	if (type == BF_QP_XRC)
		UNSET(call, RECV_CQ);
	qp->cq = OBJECT(x, call, CQ);
	qp->recv_cq = OBJECT(x, call, RECV_CQ);
	return 0;
}

static struct ibv_qp *create_mlx5_qp(struct ibv_context *context, const struct bf_record *call,
				     struct ibv_qp_init_attr_ex *attributes)
{
	struct mlx5dv_qp_init_attr direct = { .send_ops_flags = GET(call, OPS) >> BF_OPS_DV_SHIFT };

	if (GET(call, SCATTER) == BF_SCATTER_OFF)
		direct.create_flags |= MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE;
	if (GET(call, SCATTER) == BF_SCATTER_ON)
		direct.create_flags |= MLX5DV_QP_CREATE_ALLOW_SCATTER_TO_CQE;
	if (GET(call, QP_FLAGS) & BF_QP_SIG_PIPELINING)
		direct.create_flags |= MLX5DV_QP_CREATE_SIG_PIPELINING;
	if (direct.create_flags)
		direct.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS;
	if (direct.send_ops_flags)
		direct.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS;
	if (attributes->qp_type == IBV_QPT_DRIVER) {
		direct.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_DC;
		direct.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI;
	}
	if (GET(call, TYPE) == BF_QP_DCT) {
		direct.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCT;
		direct.dc_init_attr.dct_access_key = GET(call, QKEY);
	}
	return mlx5dv_create_qp(context, attributes, &direct);
}

static struct ibv_qp *create_srd_qp(struct ibv_context *context, const struct bf_record *call,
				    struct ibv_qp_init_attr_ex *attributes)
{
	struct efadv_qp_init_attr direct = { .driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD };

	if (GET(call, VIA) == BF_VIA_PLAIN)
		return efadv_create_driver_qp(attributes->pd, (struct ibv_qp_init_attr *)attributes,
					      EFADV_QP_DRIVER_TYPE_SRD);
#ifdef HAVE_EFA_UNSOLICITED_WRITE_RECV
	if (GET(call, QP_FLAGS) & BF_QP_UNSOLICITED)
		direct.flags = EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV;
#endif
	return efadv_create_qp_ex(context, attributes, &direct, sizeof(direct));
}

static void *handle_of(struct bf_executor *x, const struct bf_record *call, enum bf_field field)
{
	return bf_has(call, field) ? exec_object(x, call->values[field])->handle : NULL;
}

static struct ibv_qp *create_verbs_qp(struct bf_executor *x, const struct bf_record *call,
				      struct object *qp)
{
	struct ibv_context *context = exec_context(x, qp->side);
	struct ibv_qp_init_attr_ex attributes = {
		.qp_context = qp,
		.send_cq = handle_of(x, call, BF_F_CQ),
		.recv_cq = handle_of(x, call, BF_F_RECV_CQ),
		.srq = handle_of(x, call, BF_F_SRQ),
		.cap = qp->qp.caps,
		.qp_type = types[qp->qp.type].verbs,
		.sq_sig_all = GET(call, SIG_ALL),
		.comp_mask = (HAS(call, PD) ? IBV_QP_INIT_ATTR_PD : IBV_QP_INIT_ATTR_XRCD) |
			     (qp->qp.ops ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
		.pd = handle_of(x, call, BF_F_PD),
		.xrcd = handle_of(x, call, BF_F_XRCD),
		.send_ops_flags = (uint32_t)qp->qp.ops,
	};
	struct ibv_qp *handle;

	/* The plain attributes are the start of the extended ones, as libibverbs itself assumes. */
	if (qp->qp.type == BF_QP_SRD)
		handle = create_srd_qp(context, call, &attributes);
	else if (GET(call, VIA) == BF_VIA_PLAIN)
		handle = ibv_create_qp(attributes.pd, (struct ibv_qp_init_attr *)&attributes);
	else if (GET(call, VIA) == BF_VIA_EX)
		handle = ibv_create_qp_ex(context, &attributes);
	else
		handle = create_mlx5_qp(context, call, &attributes);
	if (!handle)
		return NULL;
	qp->qp.caps = attributes.cap;
	qp->qp.number = handle->qp_num;
	if (qp->qp.ops)
		qp->qp.extended = ibv_qp_to_qp_ex(handle);
	return handle;
}

static void describe_qp(const struct bf_executor *x, const struct bf_record *call, struct qp *qp)
{
	bool scatters = FEATURE(x, MLX5) && GET(call, SCATTER) != BF_SCATTER_OFF &&
			GET(call, TYPE) != BF_QP_DEVX;

	qp->type = GET(call, TYPE);
	qp->caps = (struct ibv_qp_cap){
		.max_send_wr = GET(call, MAX_SEND_WR),
		.max_recv_wr = GET(call, MAX_RECV_WR),
		.max_send_sge = GET(call, MAX_SEND_SGE),
		.max_recv_sge = GET(call, MAX_RECV_SGE),
		.max_inline_data = GET(call, MAX_INLINE),
	};
	qp->ops = GET(call, OPS);
	qp->qkey = GET(call, QKEY);
	qp->numbered = qp->type != BF_QP_DCT;
	qp->signals_all = GET(call, SIG_ALL);
	qp->scatters_receives = scatters;
	qp->scatters_reads = scatters && (qp->signals_all || GET(call, SCATTER) == BF_SCATTER_ON);
}

void exec_report_caps(struct bf_executor *x, const struct ibv_qp_cap *caps)
{
	SET(&x->reply, MAX_SEND_WR, caps->max_send_wr);
	SET(&x->reply, MAX_RECV_WR, caps->max_recv_wr);
	SET(&x->reply, MAX_SEND_SGE, caps->max_send_sge);
	SET(&x->reply, MAX_RECV_SGE, caps->max_recv_sge);
	SET(&x->reply, MAX_INLINE, caps->max_inline_data);
}

static int create_named(struct bf_executor *x, struct bf_record *call, bf_name_id name)
{
	const struct binding *uses = &x->bindings[name];
	uint64_t bytes = total_depth(x, call) * WQE_BYTES;
	struct qp planned = { 0 };
	const char *obstacle;
	struct object *qp;

	SET(call, TYPE, choose_type(x, call));
	choose_options(x, call, uses);
	obstacle = creation_obstacle(x, call);
	if (obstacle)
		return exec_skip(x, obstacle);
	if (exec_afford_ring(x, bytes) || !exec_choose_pd(x, call) ||
	    provide_queues(x, call, uses, &planned))
		return SKIPPED;
	/* libefa takes the locks of a new QP's CQs. */
	if (FEATURE(x, EFA) && (exec_in_session(planned.cq) || exec_in_session(planned.recv_cq)))
		return exec_skip(x, "the call would deadlock inside a poll session");
	describe_qp(x, call, &planned);
	qp = exec_create(x, call, bytes);
	if (!qp)
		return SKIPPED;
	qp->qp = planned;
	if (exec_created(x, qp,
			 planned.type == BF_QP_DEVX ? exec_devx_create_qp(x, call, qp)
						    : create_verbs_qp(x, call, qp)))
		return exec_reply(x);
	if (planned.type == BF_QP_XRC_RECV)
		qp->pd = planned.srq->pd;
	if (planned.type == BF_QP_UD && planned.srq)
		planned.srq->srq.datagrams = true;
	SET(&x->reply, QP_NUM, qp->qp.number);
	exec_report_caps(x, &qp->qp.caps);
	return exec_reply(x);
}

int exec_create_qp(struct bf_executor *x, struct bf_record *call)
{
	return create_named(x, call, x->run.statement->results[0]);
}

static void derive_second(struct bf_executor *x, const struct bf_record *pair,
			  struct bf_record *second)
{
	exec_derive_call(x, second, BF_OP_CREATE_QP, pair);
	SET(second, SIDE, BF_SIDE_PEER);
	SET(second, TYPE, types[choose_type(x, pair)].partner);
	UNSET(second, CQ);
	UNSET(second, RECV_CQ);
	if (HAS(pair, PEER_CQ))
		SET(second, CQ, GET(pair, PEER_CQ));
}

int exec_pair(struct bf_executor *x, struct bf_record *call)
{
	struct bf_record part;
	int result;

	exec_derive_call(x, &part, BF_OP_CREATE_QP, call);
	UNSET(&part, SRQ);
	result = create_named(x, &part, x->run.statement->results[0]);
	if (result)
		return result;
	SET(call, ID, GET(&part, ID));

	derive_second(x, call, &part);
	result = create_named(x, &part, x->run.statement->results[1]);
	if (result)
		return result;
	SET(call, PEER, GET(&part, ID));

	exec_derive_call(x, &part, BF_OP_CONNECT, call);
	SET(&part, TARGET, GET(call, ID));
	return exec_connect(x, &part);
}

/* A peer that never answers. Unlike a number that is free, it cannot be a neighbour's. */
struct object *exec_decoy(struct bf_executor *x, const struct object *qp)
{
	enum bf_qp_type type = qp->qp.type == BF_QP_DEVX ? BF_QP_RC : types[qp->qp.type].partner;
	struct object **decoy = &x->run.decoys[!qp->side][type];
	struct bf_record call;

	if (*decoy)
		return *decoy;
	exec_new_call(x, &call, BF_OP_CREATE_QP);
	SET(&call, TYPE, type);
	SET(&call, SIDE, !qp->side);
	if (create_named(x, &call, BF_NO_NAME)) {
		exec_skip(x, "a decoy could not be created");
		return NULL;
	}
	*decoy = OBJECT(x, &call, ID);
	(*decoy)->implicit = true;
	return *decoy;
}
