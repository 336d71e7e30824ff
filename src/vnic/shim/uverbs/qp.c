/* Queue pairs: creating, opening, modifying and querying. */
#include "src/vnic/device/qp.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/shim/told.h"
#include "src/vnic/shim/uverbs/commands.h"

#define CREATE_FLAGS                                                                               \
	(IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK | IB_UVERBS_QP_CREATE_SCATTER_FCS |          \
	 IB_UVERBS_QP_CREATE_CVLAN_STRIPPING | IB_UVERBS_QP_CREATE_PCI_WRITE_END_PADDING |         \
	 IB_UVERBS_QP_CREATE_SQ_SIG_ALL)
#define STANDARD_ATTRIBUTES (IBV_QP_DEST_QPN * 2 - 1)
#define PRIVILEGED_QKEY 0x80000000U

/* For IBV_QPT_DRIVER, the driver then chooses another. */
static int set_transport(struct nic_qp *qp, enum ibv_qp_type type)
{
	static const struct {
		enum ibv_qp_type type;
		enum nic_transport transport;
	} types[] = {
		{ IBV_QPT_RC, NIC_RC },
		{ IBV_QPT_UC, NIC_UC },
		{ IBV_QPT_UD, NIC_UD },
		{ IBV_QPT_DRIVER, NIC_RC },
		{ IBV_QPT_XRC_SEND, NIC_XRC_SEND },
		{ IBV_QPT_XRC_RECV, NIC_XRC_TARGET },
	};

	for (size_t i = 0; i < BF_COUNT(types); i++) {
		if (types[i].type == type) {
			qp->transport = types[i].transport;
			return 0;
		}
	}
	return type == IBV_QPT_RAW_PACKET ? EOPNOTSUPP : EINVAL;
}

static void *hold(const struct shim_call *call, struct nic_qp *qp, uint16_t id, uint16_t type)
{
	return bf_nic_object_hold(&qp->object, bf_shim_input_object(call, id, type));
}

static int take_parts(const struct shim_call *call, struct nic_qp *qp, enum ibv_qp_type type)
{
	const struct nic_xrcd *xrcd =
		hold(call, qp, UVERBS_ATTR_CREATE_QP_XRCD_HANDLE, UVERBS_OBJECT_XRCD);

	qp->domain = xrcd ? xrcd->domain : 0;
	qp->pd = hold(call, qp, UVERBS_ATTR_CREATE_QP_PD_HANDLE, UVERBS_OBJECT_PD);
	qp->srq = hold(call, qp, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE, UVERBS_OBJECT_SRQ);
	qp->send_cq = hold(call, qp, UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE, UVERBS_OBJECT_CQ);
	if (type != IBV_QPT_XRC_SEND)
		qp->receive_cq =
			hold(call, qp, UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE, UVERBS_OBJECT_CQ);
	if (!qp->srq && bf_shim_attribute(call, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE))
		return ENOENT;
	if (type == IBV_QPT_XRC_RECV) {
		if (qp->pd || qp->send_cq || qp->receive_cq || (qp->srq && !qp->srq->xrcd))
			return EINVAL;
		return xrcd ? 0 : ENOENT;
	}
	if (xrcd || (qp->srq && (qp->srq->xrcd || type == IBV_QPT_XRC_SEND)))
		return EINVAL;
	return qp->pd && qp->send_cq && (qp->receive_cq || type == IBV_QPT_XRC_SEND) ? 0 : ENOENT;
}

static int set_up(struct shim_call *call, struct nic_qp *qp)
{
	uint64_t flags = bf_shim_input_number(call, UVERBS_ATTR_CREATE_QP_FLAGS, 0);
	struct shim_qp *kernel = &bf_shim_handle(qp)->qp;
	int error;

	kernel->type = bf_shim_input_number(call, UVERBS_ATTR_CREATE_QP_TYPE, 0);
	kernel->signal_all = flags & IB_UVERBS_QP_CREATE_SQ_SIG_ALL;
	kernel->create_flags = flags & ~IB_UVERBS_QP_CREATE_SQ_SIG_ALL;
	bf_shim_tell("create_flags", kernel->create_flags);
	qp->blocks_loopback = flags & IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	bf_shim_input(call, UVERBS_ATTR_CREATE_QP_CAP, &kernel->cap, sizeof(kernel->cap));
	bf_shim_subscribe(call, UVERBS_ATTR_CREATE_QP_EVENT_FD, UVERBS_ATTR_CREATE_QP_USER_HANDLE,
			  &qp->object);
	error = set_transport(qp, kernel->type);
	if (!error)
		error = take_parts(call, qp, kernel->type);
	if (error)
		return error;
	if (flags & ~CREATE_FLAGS)
		return EINVAL;
	if (bf_shim_attribute(call, UVERBS_ATTR_CREATE_QP_SOURCE_QPN))
		return EOPNOTSUPP;
	qp->lacks_atomics = SHIM_LACKS(call->context, ATOMICS);
	return call->driver->create_qp(call, qp);
}

int bf_shim_create_qp(struct shim_call *call)
{
	struct nic_qp *qp = bf_shim_object_new(call->context, NIC_QP, UVERBS_OBJECT_QP);
	uint32_t number;
	int error;

	if (!qp)
		return ENOMEM;
	error = set_up(call, qp);
	if (error)
		return bf_shim_keep_unless(error, &qp->object);
	/* A DC target gets its number on the way to RTR. */
	number = qp->transport == NIC_DC_TARGET ? 0 : qp->object.number;
	SHIM_OUTPUT(call, UVERBS_ATTR_CREATE_QP_RESP_CAP, bf_shim_handle(qp)->qp.cap);
	SHIM_OUTPUT(call, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, number);
	bf_shim_output_handle(call, UVERBS_ATTR_CREATE_QP_HANDLE, &qp->object);
	return 0;
}

/* The older command leaves the flags to the driver. */
int bf_shim_create_qp_by_method(struct shim_call *call)
{
	uint64_t type = bf_shim_input_number(call, UVERBS_ATTR_CREATE_QP_TYPE, 0);
	uint64_t flags = bf_shim_input_number(call, UVERBS_ATTR_CREATE_QP_FLAGS, 0);
	uint64_t allowed = IB_UVERBS_QP_CREATE_SQ_SIG_ALL;

	if (type == IBV_QPT_UD)
		allowed = ~(IB_UVERBS_QP_CREATE_SCATTER_FCS | IB_UVERBS_QP_CREATE_CVLAN_STRIPPING);
	if (type != IBV_QPT_DRIVER && type != IBV_QPT_RAW_PACKET && (flags & ~allowed))
		return EINVAL;
	return bf_shim_create_qp(call);
}

int bf_shim_open_qp(struct shim_call *call)
{
	struct ib_uverbs_open_qp request;
	struct ib_uverbs_create_qp_resp response;
	struct nic_object *alias;
	struct nic_xrcd *xrcd;
	struct nic_qp *qp;

	SHIM_REQUEST(call, request);
	xrcd = bf_shim_by_handle(call->context, UVERBS_OBJECT_XRCD, request.pd_handle);
	qp = bf_nic_by_number(call->device, NIC_QP, request.qpn);
	if (!xrcd || !qp || qp->domain != xrcd->domain || request.qp_type != IBV_QPT_XRC_RECV)
		return EINVAL;
	alias = bf_shim_object_new(call->context, NIC_OTHER, UVERBS_OBJECT_QP);
	if (!alias)
		return ENOMEM;
	bf_nic_object_hold(alias, qp);
	bf_nic_object_hold(alias, xrcd);
	response = (struct ib_uverbs_create_qp_resp){ .qp_handle = bf_shim_handle(alias)->id,
						      .qpn = request.qpn };
	SHIM_RESPOND(call, response);
	return 0;
}

static struct nic_qp *find_qp(const struct shim_call *call, uint32_t handle)
{
	struct nic_object *object = bf_shim_by_handle(call->context, UVERBS_OBJECT_QP, handle);

	return (struct nic_qp *)(object && object->kind == NIC_OTHER ? object->held[0] : object);
}

bool bf_shim_qp_is_attached(const struct nic_object *object)
{
	return object->kind == NIC_QP && !LIST_EMPTY(&((const struct nic_qp *)object)->groups);
}

void bf_shim_drop_xrcd(struct nic_object *object)
{
	for (unsigned i = 0; object->users && i < object->held_count; i++)
		if (object->held[i]->kind == NIC_XRCD)
			bf_nic_object_drop(object, object->held[i]);
}

/* Attaching and detaching have the same request. */
static int change_groups(struct shim_call *call, bool joins)
{
	struct ib_uverbs_attach_mcast request;
	struct nic_qp *qp;

	SHIM_REQUEST(call, request);
	bf_shim_tell("mlid", request.mlid);
	if (!call->device->attributes.base.max_mcast_grp)
		return EOPNOTSUPP;
	qp = find_qp(call, request.qp_handle);
	if (!qp || qp->transport != NIC_UD || !bf_nic_is_group_gid(request.gid) ||
	    (!call->device->is_roce && !bf_nic_is_group_lid(request.mlid)))
		return EINVAL;
	if (joins)
		return bf_nic_join_group(qp, request.gid, request.mlid) ? 0 : ENOMEM;
	return bf_nic_leave_group(qp, request.gid, request.mlid) ? 0 : EINVAL;
}

int bf_shim_attach_mcast(struct shim_call *call)
{
	return change_groups(call, true);
}

int bf_shim_detach_mcast(struct shim_call *call)
{
	return change_groups(call, false);
}

static int check_path(const struct nic_device *device, const struct ib_uverbs_qp_dest *path)
{
	return bf_shim_check_address(device, path->port_num, path->is_global, path->sgid_index);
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

int bf_shim_modify_qp(struct shim_call *call)
{
	struct ib_uverbs_ex_modify_qp_resp response = { .response_length = sizeof(response) };
	struct ib_uverbs_ex_modify_qp extended;
	struct ib_uverbs_modify_qp request;
	struct nic_qp *qp;
	int error;

	SHIM_REQUEST(call, extended);
	request = extended.base;
	if (request.attr_mask & IBV_QP_RATE_LIMIT)
		bf_shim_tell("rate_limit", extended.rate_limit);
	qp = find_qp(call, request.qp_handle);
	error = qp ? check_request(call->device, &request) : EINVAL;
	if (error)
		return error;
	if (!(request.attr_mask & IBV_QP_CUR_STATE))
		request.cur_qp_state = bf_shim_handle(qp)->qp.known_state;
	if (!(request.attr_mask & IBV_QP_STATE))
		request.qp_state = request.cur_qp_state;
	error = call->driver->modify_qp(call, qp, &request);
	if (error)
		return error;
	bf_nic_qp_store(qp, &request);
	bf_shim_handle(qp)->qp.known_state = request.qp_state;
	if (request.attr_mask & IBV_QP_STATE)
		bf_nic_qp_move(qp, request.qp_state);
	if (request.qp_state == IBV_QPS_SQD && (request.attr_mask & IBV_QP_EN_SQD_ASYNC_NOTIFY) &&
	    request.en_sqd_async_notify)
		bf_nic_qp_drain(qp);
	SHIM_RESPOND(call, response);
	return 0;
}

static struct ib_uverbs_query_qp_resp describe(const struct nic_qp *qp)
{
	const struct ib_uverbs_modify_qp *stored = &qp->attributes;
	const struct shim_qp *kernel = &bf_shim_handle(qp)->qp;
	bool hides = qp->state == IBV_QPS_ERR && NIC_LIES(hide_error_state);

	return (struct ib_uverbs_query_qp_resp){
		.dest = stored->dest,
		.alt_dest = stored->alt_dest,
		.max_send_wr = kernel->cap.max_send_wr,
		.max_recv_wr = kernel->cap.max_recv_wr,
		.max_send_sge = kernel->cap.max_send_sge,
		.max_recv_sge = kernel->cap.max_recv_sge,
		.max_inline_data = kernel->cap.max_inline_data,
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
		.sq_sig_all = kernel->signal_all,
	};
}

int bf_shim_query_qp(struct shim_call *call)
{
	struct ib_uverbs_query_qp request;
	struct ib_uverbs_query_qp_resp response;
	struct nic_qp *qp;
	int error;

	SHIM_REQUEST(call, request);
	qp = find_qp(call, request.qp_handle);
	if (!qp)
		return EINVAL;
	response = describe(qp);
	error = call->driver->query_qp ? call->driver->query_qp(qp, request.attr_mask, &response)
				       : 0;
	if (!error)
		SHIM_RESPOND(call, response);
	return error;
}
