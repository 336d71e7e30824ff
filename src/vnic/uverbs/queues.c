/* Completion queues and shared receive queues. */
#include "src/vnic/hooks/descriptors.h"
#include "src/vnic/uverbs/commands.h"

#define CQ_FLAGS (IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION | IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN)

int bf_nic_create_cq(struct nic_call *call)
{
	int descriptor = bf_nic_input_number(call, UVERBS_ATTR_CREATE_CQ_COMP_CHANNEL, -1);
	struct nic_channel *channel = bf_nic_descriptor_object(descriptor, NIC_CHANNEL_FILE);
	uint64_t flags = bf_nic_input_number(call, UVERBS_ATTR_CREATE_CQ_FLAGS, 0);
	struct nic_cq *cq;
	int error;

	if (descriptor != -1 && (!channel || channel->is_async))
		return EBADF;
	if ((flags & ~CQ_FLAGS) || bf_nic_input_number(call, UVERBS_ATTR_CREATE_CQ_COMP_VECTOR,
						       0) >= call->device->vectors)
		return EINVAL;
	cq = bf_nic_object_new(call->context, NIC_CQ, UVERBS_OBJECT_CQ);
	if (!cq)
		return ENOMEM;
	cq->object.user_handle = bf_nic_input_number(call, UVERBS_ATTR_CREATE_CQ_USER_HANDLE, 0);
	cq->entries = bf_nic_input_number(call, UVERBS_ATTR_CREATE_CQ_CQE, 0);
	cq->flags = flags;
	cq->channel = bf_nic_channel_hold(channel);
	bf_nic_subscribe(call, UVERBS_ATTR_CREATE_CQ_EVENT_FD, &cq->object);
	error = call->device->driver->create_cq(call, cq);
	NIC_OUTPUT(call, UVERBS_ATTR_CREATE_CQ_RESP_CQE, cq->entries);
	bf_nic_output_handle(call, UVERBS_ATTR_CREATE_CQ_HANDLE, &cq->object);
	return bf_nic_keep_unless(error, &cq->object);
}

int bf_nic_resize_cq(struct nic_call *call)
{
	struct ib_uverbs_resize_cq request;
	struct nic_cq *cq;
	int error;

	NIC_REQUEST(call, request);
	if (!call->device->driver->resize_cq)
		return EOPNOTSUPP;
	cq = bf_nic_by_handle(call->context, UVERBS_OBJECT_CQ, request.cq_handle);
	if (!cq)
		return EINVAL;
	error = call->device->driver->resize_cq(call, cq, request.cqe);
	NIC_RESPOND(call, cq->entries);
	return error;
}

/* Moderation only delays events, so a device may ignore it. */
int bf_nic_moderate_cq(struct nic_call *call)
{
	const struct ib_uverbs_cq_moderation_caps *limits =
		&call->device->attributes.cq_moderation_caps;
	struct ib_uverbs_ex_modify_cq request;

	NIC_REQUEST(call, request);
	if (!limits->max_cq_moderation_count || request.attr_mask > IBV_CQ_ATTR_MODERATE)
		return EOPNOTSUPP;
	if (!request.attr_mask || request.attr.cq_period > limits->max_cq_moderation_period ||
	    !bf_nic_by_handle(call->context, UVERBS_OBJECT_CQ, request.cq_handle))
		return EINVAL;
	return 0;
}

int bf_nic_create_srq(struct nic_call *call)
{
	uint64_t type = bf_nic_input_number(call, UVERBS_ATTR_CREATE_SRQ_TYPE, 0);
	void *pd = bf_nic_input_object(call, UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, UVERBS_OBJECT_PD);
	void *cq = bf_nic_input_object(call, UVERBS_ATTR_CREATE_SRQ_CQ_HANDLE, UVERBS_OBJECT_CQ);
	void *xrcd =
		bf_nic_input_object(call, UVERBS_ATTR_CREATE_SRQ_XRCD_HANDLE, UVERBS_OBJECT_XRCD);
	struct nic_srq *srq;
	int error;

	if (!call->device->driver->create_srq || type == IB_UVERBS_SRQT_TM)
		return EOPNOTSUPP;
	if (!pd || type > IB_UVERBS_SRQT_TM || (type == IB_UVERBS_SRQT_XRC && (!cq || !xrcd)))
		return EINVAL;
	srq = bf_nic_object_new(call->context, NIC_SRQ, UVERBS_OBJECT_SRQ);
	if (!srq)
		return ENOMEM;
	srq->object.user_handle = bf_nic_input_number(call, UVERBS_ATTR_CREATE_SRQ_USER_HANDLE, 0);
	srq->pd = bf_nic_object_hold(&srq->object, pd);
	if (type == IB_UVERBS_SRQT_XRC) {
		srq->cq = bf_nic_object_hold(&srq->object, cq);
		srq->xrcd = bf_nic_object_hold(&srq->object, xrcd);
	}
	srq->max_wr = bf_nic_input_number(call, UVERBS_ATTR_CREATE_SRQ_MAX_WR, 0);
	srq->max_sge = bf_nic_input_number(call, UVERBS_ATTR_CREATE_SRQ_MAX_SGE, 0);
	srq->limit = bf_nic_input_number(call, UVERBS_ATTR_CREATE_SRQ_LIMIT, 0);
	bf_nic_subscribe(call, UVERBS_ATTR_CREATE_SRQ_EVENT_FD, &srq->object);
	error = call->device->driver->create_srq(call, srq);
	NIC_OUTPUT(call, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, srq->max_wr);
	NIC_OUTPUT(call, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, srq->max_sge);
	NIC_OUTPUT(call, UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, srq->object.number);
	bf_nic_output_handle(call, UVERBS_ATTR_CREATE_SRQ_HANDLE, &srq->object);
	return bf_nic_keep_unless(error, &srq->object);
}

int bf_nic_modify_srq(struct nic_call *call)
{
	struct ib_uverbs_modify_srq request;
	struct nic_srq *srq;
	int error;

	NIC_REQUEST(call, request);
	srq = bf_nic_by_handle(call->context, UVERBS_OBJECT_SRQ, request.srq_handle);
	if (!srq)
		return EINVAL;
	error = call->device->driver->modify_srq(call, srq, &request);
	if (!error && (request.attr_mask & IBV_SRQ_LIMIT))
		srq->limit = request.srq_limit;
	return error;
}

int bf_nic_query_srq(struct nic_call *call)
{
	struct ib_uverbs_query_srq request;
	struct ib_uverbs_query_srq_resp response;
	struct nic_srq *srq;

	NIC_REQUEST(call, request);
	srq = bf_nic_by_handle(call->context, UVERBS_OBJECT_SRQ, request.srq_handle);
	if (!srq)
		return EINVAL;
	response = (struct ib_uverbs_query_srq_resp){ srq->max_wr, srq->max_sge, srq->limit, 0 };
	NIC_RESPOND(call, response);
	return 0;
}
