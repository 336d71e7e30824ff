/* The calls that create and open QPs. */
#include <errno.h>

#include "harness/backend/attributes.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"
#include "harness/trace/address.h"

static const enum ibv_qp_type verbs_types[] = {
	[BF_QP_RC] = IBV_QPT_RC,	[BF_QP_UC] = IBV_QPT_UC,
	[BF_QP_UD] = IBV_QPT_UD,	[BF_QP_SRD] = IBV_QPT_DRIVER,
	[BF_QP_XRC] = IBV_QPT_XRC_SEND, [BF_QP_XRC_RECV] = IBV_QPT_XRC_RECV,
	[BF_QP_DC] = IBV_QPT_DRIVER,	[BF_QP_DCT] = IBV_QPT_DRIVER,
};

static void note_members(struct bf_backend *b, const struct bf_record *call,
			 const struct object *qp, const struct ibv_qp *handle)
{
	MEMBER(b, CONTEXT, handle->context, backend_context(b, qp->side));
	MEMBER(b, USER_CONTEXT, handle->qp_context, qp);
	if (HAS(call, PD) || !GET(call, LEFTOVERS))
		MEMBER(b, PD, handle->pd, HANDLE(b, call, PD));
	MEMBER(b, SEND_CQ, handle->send_cq, HANDLE(b, call, CQ));
	MEMBER(b, RECV_CQ, handle->recv_cq, HANDLE(b, call, RECV_CQ));
	MEMBER(b, SRQ, handle->srq, HANDLE(b, call, SRQ));
	MEMBER(b, TYPE, handle->qp_type, verbs_types[qp->type]);
	MEMBER(b, STATE, handle->state, IBV_QPS_RESET);
}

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
		.qp_type = IS_UNKNOWN(call, TYPE) ? BF_UNKNOWN_KIND : verbs_types[qp->type],
		.sq_sig_all = GET(call, SIG_ALL),
		.comp_mask = (HAS(call, PD) ? IBV_QP_INIT_ATTR_PD : IBV_QP_INIT_ATTR_XRCD) |
			     UNKNOWN_BIT(call, COMP_MASK),
		.pd = HANDLE(b, call, PD),
		.xrcd = HANDLE(b, call, XRCD),
		.create_flags = GET(call, CREATE_FLAGS) | UNKNOWN_BIT(call, FLAGS),
		/* The kernel refuses it without CAP_NET_RAW, which a worker has given up. */
		.source_qpn =
			GET(call, CREATE_FLAGS) & IBV_QP_CREATE_SOURCE_QPN ? BF_SOURCE_QPN : 0,
		.send_ops_flags = (uint32_t)GET(call, OPS) | UNKNOWN_BIT(call, OPS),
	};
	struct ibv_qp *handle;

	if (GET(call, OPS) || attributes.send_ops_flags)
		attributes.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	if (HAS(call, CREATE_FLAGS) || attributes.create_flags)
		attributes.comp_mask |= IBV_QP_INIT_ATTR_CREATE_FLAGS;
#define OF_QP(bit, member) LEAVE_OVER(call, attributes, bit, member);
#include "harness/trace/leftovers.def"
	/* The plain attributes are the start of the extended ones, as libibverbs itself assumes. */
	if (qp->type == BF_QP_SRD || GET(call, VIA) == BF_VIA_DV)
		handle = OVERLAPPING(b->devices->provider->create_qp(context, call, &attributes));
	else if (GET(call, VIA) == BF_VIA_PLAIN)
		handle = OVERLAPPING(
			ibv_create_qp(attributes.pd, (struct ibv_qp_init_attr *)&attributes));
	else
		handle = OVERLAPPING(ibv_create_qp_ex(context, &attributes));
	if (!handle)
		return NULL;
	note_members(b, call, qp, handle);
	qp->caps = attributes.cap;
	qp->number = handle->qp_num;
	if (GET(call, OPS))
		qp->qp_ex = ibv_qp_to_qp_ex(handle);
	if (qp->qp_ex)
		MEMBER(b, CONTEXT, qp->qp_ex->qp_base.context, handle->context);
	return handle;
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
	backend_report_caps(b, &qp->caps);
	if (GET(call, OPS) && !qp->qp_ex)
		SET(b->reply, OPS, 0);
}

static void note_opened(struct bf_backend *b, struct ibv_qp *handle, const struct object *qp)
{
	struct ibv_qp_init_attr creation;
	struct ibv_qp_attr attributes;

	MEMBER(b, USER_CONTEXT, handle->qp_context, qp);
	MEMBER(b, TYPE, handle->qp_type, IBV_QPT_XRC_RECV);
	SET(b->reply, QP_NUM, handle->qp_num);
	if (!backend_returned(b, ibv_query_qp(handle, &attributes, IBV_QP_STATE, &creation)))
		SET(b->reply, STATE, attributes.qp_state);
}

static void open_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	struct ibv_xrcd *xrcd = HANDLE(b, call, XRCD);
	struct ibv_qp_open_attr attributes = {
		.comp_mask = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD |
			     IBV_QP_OPEN_ATTR_CONTEXT | IBV_QP_OPEN_ATTR_TYPE |
			     UNKNOWN_BIT(call, COMP_MASK),
		.qp_num = qp->number,
		.xrcd = xrcd,
		.qp_context = qp,
		.qp_type = IBV_QPT_XRC_RECV,
	};
	struct ibv_qp *handle = ibv_open_qp(xrcd->context, &attributes);
	int refusal;

	if (backend_returned(b, handle ? 0 : errno ?: BF_RESULT_REFUSED))
		return;
	MEMBER(b, CONTEXT, handle->context, xrcd->context);
	note_opened(b, handle, qp);
	refusal = ibv_destroy_qp(handle);
	/* A failure that was injected does not come again. */
	if (refusal && backend_returned(b, refusal) && ibv_destroy_qp(handle))
		b->reply->text = "the second handle of a QP could not be destroyed";
}

backend_calls backend_qp_calls = {
	[BF_OP_CREATE_QP] = create_qp,
	[BF_OP_OPEN_QP] = open_qp,
};
