/* Completion queues and shared receive queues. */
#include "src/vnic/shim/descriptors.h"
#include "src/vnic/shim/told.h"
#include "src/vnic/shim/uverbs/commands.h"

#define CQ_FLAGS (IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION | IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN)

int bf_shim_create_cq(struct shim_call *call)
{
	int descriptor = bf_shim_input_number(call, UVERBS_ATTR_CREATE_CQ_COMP_CHANNEL, -1);
	struct shim_channel *channel = bf_shim_descriptor_object(descriptor, SHIM_CHANNEL_FILE);
	uint64_t flags = bf_shim_input_number(call, UVERBS_ATTR_CREATE_CQ_FLAGS, 0);
	uint64_t vector = bf_shim_input_number(call, UVERBS_ATTR_CREATE_CQ_COMP_VECTOR, 0);
	struct shim_handle *handle;
	struct nic_cq *cq;
	int error;

	bf_shim_tell("cq_flags", flags);
	bf_shim_tell("vector", vector);
	if (descriptor != -1 && (!channel || channel->is_async))
		return EBADF;
	if ((flags & ~CQ_FLAGS) || vector >= call->device->vectors)
		return EINVAL;
	cq = bf_shim_object_new(call->context, NIC_CQ, UVERBS_OBJECT_CQ);
	if (!cq)
		return ENOMEM;
	cq->entries = bf_shim_input_number(call, UVERBS_ATTR_CREATE_CQ_CQE, 0);
	cq->has_interrupt = channel;
	bf_shim_subscribe(call, UVERBS_ATTR_CREATE_CQ_EVENT_FD, UVERBS_ATTR_CREATE_CQ_USER_HANDLE,
			  &cq->object);
	handle = bf_shim_handle(cq);
	handle->cq_flags = flags;
	handle->completions.channel = bf_shim_channel_hold(channel);
	handle->completions.user_handle = handle->events.user_handle;
	error = call->driver->create_cq(call, cq);
	SHIM_OUTPUT(call, UVERBS_ATTR_CREATE_CQ_RESP_CQE, cq->entries);
	bf_shim_output_handle(call, UVERBS_ATTR_CREATE_CQ_HANDLE, &cq->object);
	return bf_shim_keep_unless(error, &cq->object);
}

int bf_shim_resize_cq(struct shim_call *call)
{
	struct ib_uverbs_resize_cq request;
	struct nic_cq *cq;
	int error;

	SHIM_REQUEST(call, request);
	if (!call->driver->resize_cq)
		return EOPNOTSUPP;
	cq = bf_shim_by_handle(call->context, UVERBS_OBJECT_CQ, request.cq_handle);
	if (!cq)
		return EINVAL;
	error = call->driver->resize_cq(call, cq, request.cqe);
	SHIM_RESPOND(call, cq->entries);
	return error;
}

int bf_shim_poll_cq(struct shim_call *call)
{
	struct ib_uverbs_poll_cq request;
	uint64_t nothing = 0;
	struct nic_cq *cq;

	SHIM_REQUEST(call, request);
	if (!call->driver->poll_cq)
		return EOPNOTSUPP;
	cq = bf_shim_by_handle(call->context, UVERBS_OBJECT_CQ, request.cq_handle);
	SHIM_RESPOND(call, nothing);
	return cq ? call->driver->poll_cq(cq) : EINVAL;
}

int bf_shim_moderate_cq(struct shim_call *call)
{
	const struct ib_uverbs_cq_moderation_caps *limits =
		&call->device->attributes.cq_moderation_caps;
	struct ib_uverbs_ex_modify_cq request;
	struct nic_cq *cq;

	SHIM_REQUEST(call, request);
	bf_shim_tell("cq_count", request.attr.cq_count);
	bf_shim_tell("cq_period", request.attr.cq_period);
	if (!request.attr_mask || request.reserved)
		return EINVAL;
	if (!limits->max_cq_moderation_count || request.attr_mask > IBV_CQ_ATTR_MODERATE)
		return EOPNOTSUPP;
	cq = bf_shim_by_handle(call->context, UVERBS_OBJECT_CQ, request.cq_handle);
	if (!cq || request.attr.cq_period > limits->max_cq_moderation_period)
		return EINVAL;
	cq->moderation_count = request.attr.cq_count;
	cq->moderation_period = request.attr.cq_period;
	return 0;
}

int bf_shim_create_srq(struct shim_call *call)
{
	uint64_t type = bf_shim_input_number(call, UVERBS_ATTR_CREATE_SRQ_TYPE, 0);
	void *pd = bf_shim_input_object(call, UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, UVERBS_OBJECT_PD);
	void *cq = bf_shim_input_object(call, UVERBS_ATTR_CREATE_SRQ_CQ_HANDLE, UVERBS_OBJECT_CQ);
	void *xrcd =
		bf_shim_input_object(call, UVERBS_ATTR_CREATE_SRQ_XRCD_HANDLE, UVERBS_OBJECT_XRCD);
	struct nic_srq *srq;
	int error;

	if (!call->driver->create_srq)
		return EOPNOTSUPP;
	if (!pd || type > IB_UVERBS_SRQT_TM || (type != IB_UVERBS_SRQT_BASIC && !cq) ||
	    (type == IB_UVERBS_SRQT_XRC && !xrcd))
		return EINVAL;
	srq = bf_shim_object_new(call->context, NIC_SRQ, UVERBS_OBJECT_SRQ);
	if (!srq)
		return ENOMEM;
	srq->pd = bf_nic_object_hold(&srq->object, pd);
	if (type != IB_UVERBS_SRQT_BASIC)
		srq->cq = bf_nic_object_hold(&srq->object, cq);
	if (type == IB_UVERBS_SRQT_XRC)
		srq->xrcd = bf_nic_object_hold(&srq->object, xrcd);
	srq->max_wr = bf_shim_input_number(call, UVERBS_ATTR_CREATE_SRQ_MAX_WR, 0);
	srq->max_sge = bf_shim_input_number(call, UVERBS_ATTR_CREATE_SRQ_MAX_SGE, 0);
	srq->limit = bf_shim_input_number(call, UVERBS_ATTR_CREATE_SRQ_LIMIT, 0);
	bf_shim_subscribe(call, UVERBS_ATTR_CREATE_SRQ_EVENT_FD, UVERBS_ATTR_CREATE_SRQ_USER_HANDLE,
			  &srq->object);
	error = call->driver->create_srq(call, srq);
	SHIM_OUTPUT(call, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, srq->max_wr);
	SHIM_OUTPUT(call, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, srq->max_sge);
	SHIM_OUTPUT(call, UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, srq->object.number);
	bf_shim_output_handle(call, UVERBS_ATTR_CREATE_SRQ_HANDLE, &srq->object);
	return bf_shim_keep_unless(error, &srq->object);
}

int bf_shim_modify_srq(struct shim_call *call)
{
	struct ib_uverbs_modify_srq request;
	struct nic_srq *srq;
	int error;

	SHIM_REQUEST(call, request);
	srq = bf_shim_by_handle(call->context, UVERBS_OBJECT_SRQ, request.srq_handle);
	if (!srq)
		return EINVAL;
	error = call->driver->modify_srq(srq, &request);
	if (!error && (request.attr_mask & IBV_SRQ_LIMIT))
		srq->limit = request.srq_limit;
	return error;
}

int bf_shim_query_srq(struct shim_call *call)
{
	struct ib_uverbs_query_srq request;
	struct ib_uverbs_query_srq_resp response;
	struct nic_srq *srq;

	SHIM_REQUEST(call, request);
	srq = bf_shim_by_handle(call->context, UVERBS_OBJECT_SRQ, request.srq_handle);
	if (!srq)
		return EINVAL;
	response = (struct ib_uverbs_query_srq_resp){ srq->max_wr, srq->max_sge, srq->limit, 0 };
	SHIM_RESPOND(call, response);
	return 0;
}
