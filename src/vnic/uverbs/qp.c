/* Queue pairs: creating, opening, modifying and querying. */
#include "src/vnic/core/lies.h"
#include "src/vnic/uverbs/commands.h"

#define CREATE_FLAGS                                                                               \
	(IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK | IB_UVERBS_QP_CREATE_SCATTER_FCS |          \
	 IB_UVERBS_QP_CREATE_CVLAN_STRIPPING | IB_UVERBS_QP_CREATE_PCI_WRITE_END_PADDING |         \
	 IB_UVERBS_QP_CREATE_SQ_SIG_ALL)
#define STANDARD_ATTRIBUTES (IBV_QP_DEST_QPN * 2 - 1)
#define PRIVILEGED_QKEY 0x80000000U

static int set_transport(struct nic_qp *qp)
{
	switch (qp->type) {
	case IBV_QPT_RC:
	case IBV_QPT_DRIVER:
		qp->transport = NIC_RC;
		return 0;
	case IBV_QPT_UC:
		qp->transport = NIC_UC;
		return 0;
	case IBV_QPT_UD:
		qp->transport = NIC_UD;
		return 0;
	case IBV_QPT_XRC_SEND:
		qp->transport = NIC_XRC_SEND;
		return 0;
	case IBV_QPT_XRC_RECV:
		qp->transport = NIC_XRC_TARGET;
		return 0;
	case IBV_QPT_RAW_PACKET:
		return EOPNOTSUPP;
	default:
		return EINVAL;
	}
}

static void *hold(const struct nic_call *call, struct nic_qp *qp, uint16_t id, uint16_t type)
{
	return bf_nic_object_hold(&qp->object, bf_nic_input_object(call, id, type));
}

static int take_parts(const struct nic_call *call, struct nic_qp *qp)
{
	qp->pd = hold(call, qp, UVERBS_ATTR_CREATE_QP_PD_HANDLE, UVERBS_OBJECT_PD);
	qp->xrcd = hold(call, qp, UVERBS_ATTR_CREATE_QP_XRCD_HANDLE, UVERBS_OBJECT_XRCD);
	qp->srq = hold(call, qp, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE, UVERBS_OBJECT_SRQ);
	qp->send_cq = hold(call, qp, UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE, UVERBS_OBJECT_CQ);
	if (qp->type != IBV_QPT_XRC_SEND)
		qp->receive_cq =
			hold(call, qp, UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE, UVERBS_OBJECT_CQ);
	if (!qp->srq && bf_nic_attribute(call, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE))
		return ENOENT;
	if (qp->type == IBV_QPT_XRC_RECV) {
		if (qp->pd || qp->send_cq || qp->receive_cq || (qp->srq && !qp->srq->xrcd))
			return EINVAL;
		return qp->xrcd ? 0 : ENOENT;
	}
	if (qp->xrcd || (qp->srq && (qp->srq->xrcd || qp->type == IBV_QPT_XRC_SEND)))
		return EINVAL;
	return qp->pd && qp->send_cq && (qp->receive_cq || qp->type == IBV_QPT_XRC_SEND) ? 0
											 : ENOENT;
}

static int set_up(struct nic_call *call, struct nic_qp *qp)
{
	uint64_t flags = bf_nic_input_number(call, UVERBS_ATTR_CREATE_QP_FLAGS, 0);
	int error;

	qp->object.user_handle = bf_nic_input_number(call, UVERBS_ATTR_CREATE_QP_USER_HANDLE, 0);
	qp->type = bf_nic_input_number(call, UVERBS_ATTR_CREATE_QP_TYPE, 0);
	qp->signal_all = flags & IB_UVERBS_QP_CREATE_SQ_SIG_ALL;
	qp->create_flags = flags & ~IB_UVERBS_QP_CREATE_SQ_SIG_ALL;
	bf_nic_input(call, UVERBS_ATTR_CREATE_QP_CAP, &qp->cap, sizeof(qp->cap));
	bf_nic_subscribe(call, UVERBS_ATTR_CREATE_QP_EVENT_FD, &qp->object);
	error = set_transport(qp);
	if (!error)
		error = take_parts(call, qp);
	if (error)
		return error;
	if (flags & ~CREATE_FLAGS)
		return EINVAL;
	if (bf_nic_attribute(call, UVERBS_ATTR_CREATE_QP_SOURCE_QPN))
		return EOPNOTSUPP;
	return call->device->driver->create_qp(call, qp);
}

int bf_nic_create_qp(struct nic_call *call)
{
	struct nic_qp *qp = bf_nic_object_new(call->context, NIC_QP, UVERBS_OBJECT_QP);
	uint32_t number;
	int error;

	if (!qp)
		return ENOMEM;
	error = set_up(call, qp);
	if (error)
		return bf_nic_keep_unless(error, &qp->object);
	/* A DC target gets its number on the way to RTR. */
	number = qp->transport == NIC_DC_TARGET ? 0 : qp->object.number;
	NIC_OUTPUT(call, UVERBS_ATTR_CREATE_QP_RESP_CAP, qp->cap);
	NIC_OUTPUT(call, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, number);
	bf_nic_output_handle(call, UVERBS_ATTR_CREATE_QP_HANDLE, &qp->object);
	return 0;
}

int bf_nic_open_qp(struct nic_call *call)
{
	struct ib_uverbs_open_qp request;
	struct ib_uverbs_create_qp_resp response;
	struct nic_object *alias;
	struct nic_xrcd *xrcd;
	struct nic_qp *qp;

	NIC_REQUEST(call, request);
	xrcd = bf_nic_by_handle(call->context, UVERBS_OBJECT_XRCD, request.pd_handle);
	qp = bf_nic_by_number(call->device, NIC_QP, request.qpn);
	if (!xrcd || !qp || !qp->xrcd || qp->xrcd->domain != xrcd->domain ||
	    request.qp_type != IBV_QPT_XRC_RECV)
		return EINVAL;
	alias = bf_nic_object_new(call->context, NIC_OTHER, UVERBS_OBJECT_QP);
	if (!alias)
		return ENOMEM;
	bf_nic_object_hold(alias, qp);
	bf_nic_object_hold(alias, xrcd);
	response =
		(struct ib_uverbs_create_qp_resp){ .qp_handle = alias->handle, .qpn = request.qpn };
	NIC_RESPOND(call, response);
	return 0;
}

static struct nic_qp *find_qp(const struct nic_call *call, uint32_t handle)
{
	struct nic_object *object = bf_nic_by_handle(call->context, UVERBS_OBJECT_QP, handle);

	return (struct nic_qp *)(object && object->kind == NIC_OTHER ? object->held[0] : object);
}

static int check_path(const struct nic_device *device, const struct ib_uverbs_qp_dest *path)
{
	return bf_nic_check_address(device, path->port_num, path->is_global, path->sgid_index);
}

static int check_request(const struct nic_device *device, const struct ib_uverbs_modify_qp *request)
{
	uint32_t mask = request->attr_mask;
	int error = 0;

	if (mask & ~(STANDARD_ATTRIBUTES | IBV_QP_RATE_LIMIT))
		return EOPNOTSUPP;
	if (((mask & IBV_QP_PORT) && request->port_num != 1) ||
	    ((mask & IBV_QP_ALT_PATH) && request->alt_port_num != 1) ||
	    ((mask & IBV_QP_CUR_STATE) && request->cur_qp_state > IBV_QPS_ERR) ||
	    ((mask & IBV_QP_STATE) && request->qp_state > IBV_QPS_ERR))
		return EINVAL;
	if ((mask & IBV_QP_QKEY) && (request->qkey & PRIVILEGED_QKEY))
		return EPERM;
	if (mask & IBV_QP_AV)
		error = check_path(device, &request->dest);
	if (!error && (mask & IBV_QP_ALT_PATH))
		error = device->is_roce ? EINVAL : check_path(device, &request->alt_dest);
	return error;
}

void bf_nic_qp_store(struct nic_qp *qp, const struct ib_uverbs_modify_qp *request)
{
	struct ib_uverbs_modify_qp *stored = &qp->attributes;

	/* The device's fields are only so wide. */
#define STORE(attribute, field, bits)                                                              \
	if (request->attr_mask & IBV_QP_##attribute)                                               \
	stored->field = request->field & (BF_BIT(bits) - 1)
	STORE(ACCESS_FLAGS, qp_access_flags, 4);
	STORE(PKEY_INDEX, pkey_index, 16);
	STORE(PORT, port_num, 8);
	STORE(QKEY, qkey, 32);
	STORE(PATH_MTU, path_mtu, 3);
	STORE(TIMEOUT, timeout, 5);
	STORE(RETRY_CNT, retry_cnt, 3);
	STORE(RNR_RETRY, rnr_retry, 3);
	STORE(RQ_PSN, rq_psn, 24);
	STORE(SQ_PSN, sq_psn, 24);
	STORE(MAX_QP_RD_ATOMIC, max_rd_atomic, 8);
	STORE(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic, 8);
	STORE(MIN_RNR_TIMER, min_rnr_timer, 5);
	STORE(PATH_MIG_STATE, path_mig_state, 2);
	STORE(DEST_QPN, dest_qp_num, 24);
	STORE(ALT_PATH, alt_pkey_index, 16);
	STORE(ALT_PATH, alt_port_num, 8);
	STORE(ALT_PATH, alt_timeout, 5);
#undef STORE
	if (request->attr_mask & IBV_QP_ALT_PATH)
		stored->alt_dest = request->alt_dest;
	if (request->attr_mask & IBV_QP_AV) {
		stored->dest = request->dest;
		qp->peer = bf_nic_route(qp->object.device, request->dest.dlid, request->dest.dgid);
	}
}

int bf_nic_modify_qp(struct nic_call *call)
{
	struct ib_uverbs_ex_modify_qp_resp response = { .response_length = sizeof(response) };
	struct ib_uverbs_modify_qp request;
	struct nic_qp *qp;
	int error;

	NIC_REQUEST(call, request);
	qp = find_qp(call, request.qp_handle);
	error = qp ? check_request(call->device, &request) : EINVAL;
	if (error)
		return error;
	if (!(request.attr_mask & IBV_QP_CUR_STATE))
		request.cur_qp_state = qp->known_state;
	if (!(request.attr_mask & IBV_QP_STATE))
		request.qp_state = request.cur_qp_state;
	error = call->device->driver->modify_qp(call, qp, &request);
	if (error)
		return error;
	bf_nic_qp_store(qp, &request);
	qp->known_state = request.qp_state;
	if (request.attr_mask & IBV_QP_STATE)
		bf_nic_qp_move(qp, request.qp_state);
	NIC_RESPOND(call, response);
	return 0;
}

static struct ib_uverbs_query_qp_resp describe(const struct nic_qp *qp)
{
	const struct ib_uverbs_modify_qp *stored = &qp->attributes;
	bool hides = qp->state == IBV_QPS_ERR && NIC_LIES(HIDE_ERROR_STATE);

	return (struct ib_uverbs_query_qp_resp){
		.dest = stored->dest,
		.alt_dest = stored->alt_dest,
		.max_send_wr = qp->cap.max_send_wr,
		.max_recv_wr = qp->cap.max_recv_wr,
		.max_send_sge = qp->cap.max_send_sge,
		.max_recv_sge = qp->cap.max_recv_sge,
		.max_inline_data = qp->cap.max_inline_data,
		.qkey = stored->qkey,
		.rq_psn = stored->rq_psn,
		.sq_psn = stored->sq_psn,
		.dest_qp_num = stored->dest_qp_num,
		.qp_access_flags = stored->qp_access_flags,
		.pkey_index = stored->pkey_index,
		.alt_pkey_index = stored->alt_pkey_index,
		.qp_state = hides ? IBV_QPS_RTS : qp->state,
		.cur_qp_state = hides ? IBV_QPS_RTS : qp->state,
		.path_mtu = stored->path_mtu,
		.path_mig_state = stored->path_mig_state,
		.sq_draining = qp->state == IBV_QPS_SQD && !TAILQ_EMPTY(&qp->transfers),
		.max_rd_atomic = stored->max_rd_atomic,
		.max_dest_rd_atomic = stored->max_dest_rd_atomic,
		.min_rnr_timer = stored->min_rnr_timer,
		.port_num = stored->port_num,
		.timeout = stored->timeout,
		.retry_cnt = stored->retry_cnt,
		.rnr_retry = stored->rnr_retry,
		.alt_port_num = stored->alt_port_num,
		.alt_timeout = stored->alt_timeout,
		.sq_sig_all = qp->signal_all,
	};
}

int bf_nic_query_qp(struct nic_call *call)
{
	struct ib_uverbs_query_qp request;
	struct ib_uverbs_query_qp_resp response;
	struct nic_qp *qp;
	int error;

	NIC_REQUEST(call, request);
	qp = find_qp(call, request.qp_handle);
	if (!qp)
		return EINVAL;
	response = describe(qp);
	error = call->device->driver->query_qp(call, qp, request.attr_mask, &response);
	if (!error)
		NIC_RESPOND(call, response);
	return error;
}
