#include "src/vnic/shim/uverbs/translation.h"

#define ADD_OUTPUT(ioctl, id, value) bf_shim_add_output(ioctl, id, &(value), sizeof(value))

/* The driver's request and response go along as they are. */
static int run(const struct shim_call *call, union shim_ioctl *ioctl,
	       int (*handler)(struct shim_call *call))
{
	struct shim_call method = *call;

	for (unsigned id = UVERBS_ATTR_UHW_IN; id <= UVERBS_ATTR_UHW_OUT; id++)
		if (bf_shim_attribute(call, id))
			*bf_shim_add_number(ioctl, id, 0) = *bf_shim_attribute(call, id);
	method.header = &ioctl->header;
	return bf_shim_run(&method, handler);
}

static int open_with_event_file(struct shim_call *call)
{
	return bf_shim_get_context(call) ?: bf_shim_open_event_file(call->context, &(int){ 0 });
}

int bf_shim_written_get_context(struct shim_call *call)
{
	union shim_ioctl ioctl = { .header = { .object_id = UVERBS_OBJECT_DEVICE,
					       .method_id = UVERBS_METHOD_GET_CONTEXT } };
	struct ib_uverbs_get_context_resp response = { .num_comp_vectors = call->device->vectors };
	int error = run(call, &ioctl, open_with_event_file);

	if (error)
		return error;
	response.async_fd = call->context->events->descriptor;
	SHIM_RESPOND(call, response);
	return 0;
}

int bf_shim_written_query_port(struct shim_call *call)
{
	struct ib_uverbs_query_port request;
	union shim_ioctl ioctl = { .room = { 0 } };
	size_t room;
	void *response = bf_shim_output_bytes(call, UVERBS_ATTR_CORE_OUT, &room);

	SHIM_REQUEST(call, request);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_QUERY_PORT_PORT_NUM, request.port_num);
	bf_shim_add_output(&ioctl, UVERBS_ATTR_QUERY_PORT_RESP, response, room);
	return run(call, &ioctl, bf_shim_query_port);
}

static int create_cq(struct shim_call *call, const struct ib_uverbs_ex_create_cq *request)
{
	struct ib_uverbs_ex_create_cq_resp response = { .response_length = sizeof(response) };
	union shim_ioctl ioctl = { .room = { 0 } };
	struct ib_uverbs_attr *handle = bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_CQ_HANDLE, 0);
	int error;

	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_CQ_CQE, request->cqe);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_CQ_USER_HANDLE, request->user_handle);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_CQ_COMP_VECTOR, request->comp_vector);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_CQ_FLAGS, request->flags);
	if (request->comp_channel >= 0)
		bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_CQ_COMP_CHANNEL,
				   request->comp_channel);
	ADD_OUTPUT(&ioctl, UVERBS_ATTR_CREATE_CQ_RESP_CQE, response.base.cqe);
	error = run(call, &ioctl, bf_shim_create_cq);
	response.base.cq_handle = handle->data;
	SHIM_RESPOND(call, response);
	return error;
}

int bf_shim_written_create_cq(struct shim_call *call)
{
	struct ib_uverbs_create_cq request;

	SHIM_REQUEST(call, request);
	return create_cq(call,
			 &(struct ib_uverbs_ex_create_cq){ .user_handle = request.user_handle,
							   .cqe = request.cqe,
							   .comp_vector = request.comp_vector,
							   .comp_channel = request.comp_channel });
}

int bf_shim_written_create_cq_ex(struct shim_call *call)
{
	struct ib_uverbs_ex_create_cq request;

	SHIM_REQUEST(call, request);
	if (request.comp_mask || request.reserved)
		return bf_shim_refuse_reserved("CQ", EINVAL);
	return create_cq(call, &request);
}

static int create_srq(struct shim_call *call, const struct ib_uverbs_create_xsrq *request)
{
	struct ib_uverbs_create_srq_resp response = { 0 };
	union shim_ioctl ioctl = { .room = { 0 } };
	struct ib_uverbs_attr *handle =
		bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_HANDLE, 0);
	int error;

	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_TYPE, request->srq_type);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, request->pd_handle);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_USER_HANDLE, request->user_handle);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_MAX_WR, request->max_wr);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_MAX_SGE, request->max_sge);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_LIMIT, request->srq_limit);
	if (request->srq_type != IB_UVERBS_SRQT_BASIC)
		bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_CQ_HANDLE, request->cq_handle);
	if (request->srq_type == IB_UVERBS_SRQT_XRC)
		bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_XRCD_HANDLE,
				   request->xrcd_handle);
	if (request->srq_type == IB_UVERBS_SRQT_TM)
		bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_SRQ_MAX_NUM_TAGS,
				   request->max_num_tags);
	ADD_OUTPUT(&ioctl, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, response.max_wr);
	ADD_OUTPUT(&ioctl, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, response.max_sge);
	ADD_OUTPUT(&ioctl, UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, response.srqn);
	error = run(call, &ioctl, bf_shim_create_srq);
	response.srq_handle = handle->data;
	SHIM_RESPOND(call, response);
	return error;
}

int bf_shim_written_create_srq(struct shim_call *call)
{
	struct ib_uverbs_create_srq request;

	SHIM_REQUEST(call, request);
	return create_srq(call, &(struct ib_uverbs_create_xsrq){ .user_handle = request.user_handle,
								 .pd_handle = request.pd_handle,
								 .max_wr = request.max_wr,
								 .max_sge = request.max_sge,
								 .srq_limit = request.srq_limit });
}

int bf_shim_written_create_xsrq(struct shim_call *call)
{
	struct ib_uverbs_create_xsrq request;

	SHIM_REQUEST(call, request);
	return create_srq(call, &request);
}

/* The field for the PD holds an XRC target's domain. */
static void add_parts(union shim_ioctl *ioctl, const struct ib_uverbs_ex_create_qp *request)
{
	if (request->qp_type == IBV_QPT_XRC_RECV) {
		bf_shim_add_number(ioctl, UVERBS_ATTR_CREATE_QP_XRCD_HANDLE, request->pd_handle);
		return;
	}
	bf_shim_add_number(ioctl, UVERBS_ATTR_CREATE_QP_PD_HANDLE, request->pd_handle);
	bf_shim_add_number(ioctl, UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE, request->send_cq_handle);
	if (request->qp_type == IBV_QPT_XRC_SEND)
		return;
	bf_shim_add_number(ioctl, UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE, request->recv_cq_handle);
	if (request->is_srq)
		bf_shim_add_number(ioctl, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE, request->srq_handle);
}

/* The plain request is the extended one's start, behind the response's address. */
static struct ib_uverbs_ex_create_qp qp_request(const struct shim_call *call)
{
	struct {
		uint64_t response;
		struct ib_uverbs_ex_create_qp request;
	} plain;

	if (bf_shim_input_number(call, UVERBS_ATTR_WRITE_CMD, 0) & IB_USER_VERBS_CMD_FLAG_EXTENDED)
		SHIM_REQUEST(call, plain.request);
	else
		SHIM_REQUEST(call, plain);
	return plain.request;
}

int bf_shim_written_create_qp(struct shim_call *call)
{
	struct ib_uverbs_ex_create_qp request = qp_request(call);
	struct ib_uverbs_qp_cap cap = { request.max_send_wr, request.max_recv_wr,
					request.max_send_sge, request.max_recv_sge,
					request.max_inline_data };
	struct ib_uverbs_ex_create_qp_resp response = { .response_length = sizeof(response) };
	union shim_ioctl ioctl = { .room = { 0 } };
	struct ib_uverbs_attr *handle = bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_QP_HANDLE, 0);
	uint32_t number = 0;
	int error;

	if (request.reserved || request.comp_mask)
		return bf_shim_refuse_reserved("QP", EINVAL);
	add_parts(&ioctl, &request);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_QP_TYPE, request.qp_type);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_QP_USER_HANDLE, request.user_handle);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_QP_FLAGS,
			   (request.create_flags & ~IBV_QP_CREATE_SOURCE_QPN) |
				   (request.sq_sig_all ? IB_UVERBS_QP_CREATE_SQ_SIG_ALL : 0));
	if (request.create_flags & IBV_QP_CREATE_SOURCE_QPN)
		bf_shim_add_number(&ioctl, UVERBS_ATTR_CREATE_QP_SOURCE_QPN, request.source_qpn);
	bf_shim_add_input(&ioctl, UVERBS_ATTR_CREATE_QP_CAP, &cap, sizeof(cap));
	ADD_OUTPUT(&ioctl, UVERBS_ATTR_CREATE_QP_RESP_CAP, cap);
	ADD_OUTPUT(&ioctl, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, number);
	error = run(call, &ioctl, bf_shim_create_qp);
	response.base = (struct ib_uverbs_create_qp_resp){
		.qp_handle = handle->data,
		.qpn = number,
		.max_send_wr = cap.max_send_wr,
		.max_recv_wr = cap.max_recv_wr,
		.max_send_sge = cap.max_send_sge,
		.max_recv_sge = cap.max_recv_sge,
		.max_inline_data = cap.max_inline_data,
	};
	SHIM_RESPOND(call, response);
	return error;
}

/* The handle comes first, or else after the address of the response, which counts events. */
int bf_shim_written_destroy(struct shim_call *call, uint16_t type)
{
	union shim_ioctl ioctl = { .header = { .object_id = type } };
	size_t room;
	void *response = bf_shim_output_bytes(call, UVERBS_ATTR_CORE_OUT, &room);
	uint32_t words[3];

	SHIM_REQUEST(call, words);
	bf_shim_add_number(&ioctl, UVERBS_ATTR_DESTROY_QP_HANDLE, words[room ? 2 : 0]);
	bf_shim_add_output(&ioctl, UVERBS_ATTR_DESTROY_QP_RESP, response, room);
	return run(call, &ioctl, NULL);
}
