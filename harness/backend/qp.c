/* The calls that create, modify and query QPs. */
#include "harness/backend/handlers.h"

static const enum ibv_qp_type verbs_types[] = {
	[BF_QP_RC] = IBV_QPT_RC,	[BF_QP_UC] = IBV_QPT_UC,
	[BF_QP_UD] = IBV_QPT_UD,	[BF_QP_SRD] = IBV_QPT_DRIVER,
	[BF_QP_XRC] = IBV_QPT_XRC_SEND, [BF_QP_XRC_RECV] = IBV_QPT_XRC_RECV,
	[BF_QP_DC] = IBV_QPT_DRIVER,	[BF_QP_DCT] = IBV_QPT_DRIVER,
};

static struct ibv_qp *create_verbs_qp(struct bf_backend *b, const struct bf_record *call,
				      struct object *qp)
{
	struct ibv_context *context = backend_context(b, qp->side);
	struct ibv_qp_init_attr_ex attributes = {
		.qp_context = qp,
		.send_cq = HANDLE(b, call, CQ),
		.recv_cq = HANDLE(b, call, RECV_CQ),
		.srq = HANDLE(b, call, SRQ),
		.cap = qp->caps,
		.qp_type = verbs_types[qp->type],
		.sq_sig_all = GET(call, SIG_ALL),
		.comp_mask = (HAS(call, PD) ? IBV_QP_INIT_ATTR_PD : IBV_QP_INIT_ATTR_XRCD) |
			     (GET(call, OPS) ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
		.pd = HANDLE(b, call, PD),
		.xrcd = HANDLE(b, call, XRCD),
		.send_ops_flags = (uint32_t)GET(call, OPS),
	};
	struct ibv_qp *handle;

	/* The plain attributes are the start of the extended ones, as libibverbs itself assumes. */
	if (qp->type == BF_QP_SRD || GET(call, VIA) == BF_VIA_DV)
		handle = b->devices->provider->create_qp(context, call, &attributes);
	else if (GET(call, VIA) == BF_VIA_PLAIN)
		handle = ibv_create_qp(attributes.pd, (struct ibv_qp_init_attr *)&attributes);
	else
		handle = ibv_create_qp_ex(context, &attributes);
	if (!handle)
		return NULL;
	qp->caps = attributes.cap;
	qp->number = handle->qp_num;
	if (GET(call, OPS))
		qp->qp_ex = ibv_qp_to_qp_ex(handle);
	return handle;
}

static void report_caps(struct bf_backend *b, const struct ibv_qp_cap *caps)
{
	SET(b->reply, MAX_SEND_WR, caps->max_send_wr);
	SET(b->reply, MAX_RECV_WR, caps->max_recv_wr);
	SET(b->reply, MAX_SEND_SGE, caps->max_send_sge);
	SET(b->reply, MAX_RECV_SGE, caps->max_recv_sge);
	SET(b->reply, MAX_INLINE, caps->max_inline_data);
}

static void create_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	qp->type = GET(call, TYPE);
	qp->state = IBV_QPS_RESET;
	qp->signals_all = GET(call, SIG_ALL);
	qp->caps = bf_get_caps(call);
	if (backend_created(b, qp,
			    qp->type == BF_QP_DEVX
				    ? b->devices->provider->create_own_qp(b, call, qp)
				    : create_verbs_qp(b, call, qp)))
		return;
	SET(b->reply, QP_NUM, qp->number);
	report_caps(b, &qp->caps);
	if (GET(call, OPS) && !qp->qp_ex)
		SET(b->reply, OPS, 0);
}

static void modify_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	enum bf_side to = HAS(call, SIDE) ? GET(call, SIDE) : !qp->side;
	struct ibv_qp_attr attributes = {
		.qp_state = GET(call, STATE),
		.cur_qp_state = qp->state,
		.path_mtu = GET(call, MTU),
		.path_mig_state = IBV_MIG_MIGRATED,
		.qkey = GET(call, QKEY),
		.rq_psn = GET(call, PSN),
		.sq_psn = GET(call, PSN),
		.dest_qp_num = GET(call, REMOTE_QPN),
		.qp_access_flags = GET(call, ACCESS),
		.cap = qp->caps,
		.ah_attr = backend_address(b->devices, qp->side, to),
		.pkey_index = GET(call, PKEY_INDEX),
		.alt_pkey_index = GET(call, PKEY_INDEX),
		.en_sqd_async_notify = 1,
		.max_rd_atomic = GET(call, RD_ATOMIC),
		.max_dest_rd_atomic = GET(call, RD_ATOMIC),
		.min_rnr_timer = GET(call, RNR_TIMER),
		.port_num = GET(call, PORT),
		.timeout = GET(call, TIMEOUT),
		.retry_cnt = GET(call, RETRY),
		.rnr_retry = GET(call, RNR_RETRY),
		.alt_port_num = b->devices->target.port,
		.alt_timeout = GET(call, TIMEOUT),
	};

	attributes.alt_ah_attr = attributes.ah_attr;
	if (backend_returned(b, qp->ops ? qp->ops->modify_qp(b, call, qp, &attributes)
					: ibv_modify_qp(qp->handle, &attributes, GET(call, MASK))))
		return;
	if (GET(call, MASK) & IBV_QP_STATE)
		qp->state = GET(call, STATE);
	if (qp->type == BF_QP_DCT && qp->state == IBV_QPS_RTR)
		qp->number = ((struct ibv_qp *)qp->handle)->qp_num;
	SET(b->reply, QP_NUM, qp->number);
}

static void query_qp(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *qp)
{
	int mask = IBV_QP_STATE | (qp->type == BF_QP_DCT ? 0 : IBV_QP_CAP);
	struct ibv_qp_attr attributes = { .cap = qp->caps };
	struct ibv_qp_init_attr creation;

	if (backend_returned(b, qp->ops ? qp->ops->query_qp(qp, &attributes.qp_state)
					: ibv_query_qp(qp->handle, &attributes, mask, &creation)))
		return;
	/* iWARP reports INIT for a new QP. */
	if (!FEATURE(b, IWARP) || attributes.qp_state > IBV_QPS_INIT)
		qp->state = attributes.qp_state;
	SET(b->reply, STATE, attributes.qp_state);
	if (mask & IBV_QP_CAP)
		report_caps(b, &attributes.cap);
}

backend_calls backend_qp_calls = {
	[BF_OP_CREATE_QP] = create_qp,
	[BF_OP_MODIFY_QP] = modify_qp,
	[BF_OP_QUERY_QP] = query_qp,
};
