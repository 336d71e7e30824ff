/* The commands of the kernel's efa driver. Its structs are stated here, as headers lag behind. */
#include "src/vnic/efa/efa.h"

#define MAX_SEND_DEPTH 4096
#define MIN_SEND_DEPTH 32
#define MAX_RECEIVE_DEPTH 32768
#define MAX_CQE 32768
#define RETRY_FOR_EVER 7
#define SPEED_EDR 32
#define WIDTH_4X 2

#define KNOWS_BATCH_AND_MINIMUM 0x3
#define UDATA_IN_QUERY_AND_AH 0x3
#define CAN_READ 0x01
#define CAN_RETRY_RNR 0x02
#define CAN_NOTIFY 0x04
#define CAN_REPORT_GID 0x08
#define CAN_WRITE 0x20
#define CAN_WRITE_UNSOLICITED 0x40
#define CQ_WITH_GID 0x2
#define CQ_HAS_DOORBELL 0x1
#define QP_UNSOLICITED 0x1
#define METHOD_QUERY_MR (1U << UVERBS_ID_NS_SHIFT)

#define MODIFIABLE                                                                                 \
	(IBV_QP_STATE | IBV_QP_CUR_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY | IBV_QP_PKEY_INDEX |        \
	 IBV_QP_PORT | IBV_QP_QKEY | IBV_QP_SQ_PSN | IBV_QP_RNR_RETRY)
#define QUERYABLE ((MODIFIABLE | IBV_QP_CAP) & ~(IBV_QP_CUR_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY))

struct context_response {
	uint32_t mask;
	uint32_t commands_with_udata;
	uint16_t sub_cqs;
	uint16_t max_inline;
	uint32_t max_send_ring;
	uint16_t max_batch;
	uint16_t min_send_depth;
};

struct device_response {
	uint32_t mask;
	uint32_t max_send_depth;
	uint32_t max_receive_depth;
	uint16_t max_send_sge;
	uint16_t max_receive_sge;
	uint32_t max_rdma_size;
	uint32_t capabilities;
};

/* For a PD and for an AH. */
struct number_response {
	uint32_t mask;
	uint16_t number;
	uint16_t reserved;
};

struct cq_request {
	uint32_t mask;
	uint32_t entry_size;
	uint16_t sub_cqs;
	uint8_t flags;
};

struct cq_response {
	uint32_t mask;
	uint32_t reserved;
	uint64_t ring_key;
	uint64_t ring_size;
	uint16_t number;
	uint16_t more_reserved;
	uint32_t doorbell_offset;
	uint64_t doorbell_key;
};

struct qp_request {
	uint32_t mask;
	uint32_t receive_ring_size;
	uint32_t send_ring_size;
	uint32_t driver_type; /* 0 is SRD */
	uint16_t flags;
};

struct qp_response {
	uint32_t mask;
	uint32_t receive_doorbell_offset;
	uint32_t send_doorbell_offset;
	uint32_t send_ring_offset;
	uint64_t receive_ring_key;
	uint64_t receive_ring_size;
	uint64_t receive_doorbell_key;
	uint64_t send_doorbell_key;
	uint64_t send_ring_key;
	uint16_t send_sub_cq;
	uint16_t receive_sub_cq;
	uint32_t reserved;
};

static void describe(struct nic_device *device)
{
	device->attributes.base = (struct ib_uverbs_query_device_resp){
		.vendor_id = device->driver->pci_vendor,
		.max_mr_size = 96ULL << 30,
		.page_size_cap = 0xfffff000,
		.max_qp = 1024,
		.max_qp_wr = MAX_SEND_DEPTH,
		.max_sge = EFA_MAX_SEND_SGE,
		.max_sge_rd = 1,
		.max_cq = 2048,
		.max_cqe = MAX_CQE,
		.max_mr = 32768, /* so that keys have 24 bits */
		.max_pd = 1024,
		.max_ah = 32768,
		.max_pkeys = 1,
	};
	device->port = (struct ib_uverbs_query_port_resp){
		.max_msg_sz = EFA_MTU,
		.gid_tbl_len = 1,
		.pkey_tbl_len = 1,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = IBV_MTU_4096,
		.lmc = 1,
		.max_vl_num = 1,
		.active_width = WIDTH_4X,
		.active_speed = SPEED_EDR,
	};
	device->vectors = 4;
}

static int open_context(struct nic_call *call)
{
	struct context_response response = {
		.commands_with_udata = UDATA_IN_QUERY_AND_AH,
		.sub_cqs = EFA_SUB_CQS,
		.max_inline = EFA_MAX_INLINE,
		.max_send_ring = MAX_SEND_DEPTH * sizeof(struct efa_send_wqe),
		.max_batch = EFA_MAX_BATCH,
		.min_send_depth = MIN_SEND_DEPTH,
	};
	uint32_t known;

	bf_nic_driver_input(call, &known, sizeof(known));
	if (~known & KNOWS_BATCH_AND_MINIMUM)
		return EOPNOTSUPP;
	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

static void query_device(struct nic_call *call)
{
	struct device_response response = {
		.max_send_depth = MAX_SEND_DEPTH,
		.max_receive_depth = MAX_RECEIVE_DEPTH,
		.max_send_sge = EFA_MAX_SEND_SGE,
		.max_receive_sge = EFA_MAX_RECEIVE_SGE,
		.max_rdma_size = EFA_MAX_RDMA_SIZE,
		.capabilities = CAN_READ | CAN_RETRY_RNR | CAN_NOTIFY | CAN_REPORT_GID | CAN_WRITE |
				CAN_WRITE_UNSOLICITED,
	};

	bf_nic_driver_output(call, &response, sizeof(response));
}

static int answer_with_number(struct nic_call *call, const struct nic_object *object)
{
	struct number_response response = { .number = object->number };

	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

static int alloc_pd(struct nic_call *call, struct nic_pd *pd)
{
	return answer_with_number(call, &pd->object);
}

static int create_ah(struct nic_call *call, struct nic_ah *ah)
{
	return answer_with_number(call, &ah->object);
}

/* No MR lies behind an interconnect that has an id. */
static int query_mr(struct nic_call *call)
{
	if (!bf_nic_input_object(call, METHOD_QUERY_MR, UVERBS_OBJECT_MR))
		return ENOENT;
	bf_nic_output(call, METHOD_QUERY_MR + 1, NULL, 0);
	return 0;
}

static uint32_t chosen_offset(size_t unit)
{
	return bf_nic.choices[BF_VNIC_RING_OFFSET] % (bf_nic.page_size / unit) * unit;
}

static int create_cq(struct nic_call *call, struct nic_cq *cq)
{
	struct efa_cq *efa = cq->object.data;
	struct cq_response response;
	struct cq_request request;

	bf_nic_driver_input(call, &request, sizeof(request));
	if (cq->flags)
		return EOPNOTSUPP;
	efa->reports_gid = request.flags & CQ_WITH_GID;
	efa->entry_size = request.entry_size;
	if (!cq->entries || cq->entries > MAX_CQE || (cq->entries & (cq->entries - 1)) ||
	    request.mask || request.sub_cqs != EFA_SUB_CQS)
		return EINVAL;
	if (efa->entry_size != sizeof(struct efa_cqe) &&
	    (efa->reports_gid || efa->entry_size != offsetof(struct efa_cqe, source_gid)))
		return EINVAL;
	efa->ring = bf_nic_pages_new(call->context, efa->entry_size * cq->entries * EFA_SUB_CQS);
	efa->doorbell = bf_nic_pages_new(call->context, bf_nic.page_size);
	if (!efa->ring || !efa->doorbell)
		return ENOMEM;
	efa->doorbell_offset = chosen_offset(sizeof(uint32_t));
	response = (struct cq_response){
		.mask = CQ_HAS_DOORBELL,
		.ring_key = efa->ring->offset,
		.ring_size = efa->ring->size,
		.number = cq->object.number,
		.doorbell_offset = efa->doorbell_offset,
		.doorbell_key = efa->doorbell->offset,
	};
	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

static bool ring_is_legal(uint32_t size, uint32_t descriptor_size, uint64_t descriptors)
{
	return !(size & (size - 1)) && size / descriptor_size >= descriptors;
}

static int check_qp(const struct nic_qp *qp, const struct qp_request *request)
{
	const struct ibv_qp_cap *cap = &qp->cap;

	if (cap->max_send_wr > MAX_SEND_DEPTH || cap->max_recv_wr > MAX_RECEIVE_DEPTH ||
	    cap->max_send_sge > EFA_MAX_SEND_SGE || cap->max_recv_sge > EFA_MAX_RECEIVE_SGE ||
	    cap->max_inline_data > EFA_MAX_INLINE || request->mask)
		return EINVAL;
	if ((qp->type != IBV_QPT_UD && (qp->type != IBV_QPT_DRIVER || request->driver_type)) ||
	    qp->create_flags || (request->flags & ~QP_UNSOLICITED))
		return EOPNOTSUPP;
	if (!ring_is_legal(request->send_ring_size, sizeof(struct efa_send_wqe),
			   BF_MAX(cap->max_send_wr, MIN_SEND_DEPTH)) ||
	    !ring_is_legal(request->receive_ring_size, sizeof(struct efa_receive_descriptor),
			   cap->max_recv_wr))
		return EINVAL;
	return 0;
}

static int make_queues(struct nic_context *context, struct efa_qp *efa,
		       const struct qp_request *request)
{
	efa->send.start = chosen_offset(sizeof(struct efa_send_wqe));
	efa->send.depth = request->send_ring_size / sizeof(struct efa_send_wqe);
	efa->send.doorbell_offset = chosen_offset(sizeof(uint32_t));
	efa->send.ring = bf_nic_pages_new(context, efa->send.start + request->send_ring_size);
	efa->receive.depth = request->receive_ring_size / sizeof(struct efa_receive_descriptor);
	efa->receive.doorbell_offset = efa->send.doorbell_offset ^ (bf_nic.page_size / 2);
	efa->receive.ring = bf_nic_pages_new(context, request->receive_ring_size);
	efa->doorbells = bf_nic_pages_new(context, bf_nic.page_size);
	return efa->send.ring && efa->receive.ring && efa->doorbells ? 0 : ENOMEM;
}

static int create_qp(struct nic_call *call, struct nic_qp *qp)
{
	struct efa_qp *efa = qp->object.data;
	struct qp_response response;
	struct qp_request request;
	int error;

	bf_nic_driver_input(call, &request, sizeof(request));
	error = check_qp(qp, &request);
	if (!error)
		error = make_queues(call->context, efa, &request);
	if (error)
		return error;
	qp->transport = qp->type == IBV_QPT_UD ? NIC_UD : NIC_SRD;
	qp->is_unsolicited = request.flags & QP_UNSOLICITED;
	response = (struct qp_response){
		.receive_doorbell_offset = efa->receive.doorbell_offset,
		.send_doorbell_offset = efa->send.doorbell_offset,
		.send_ring_offset = efa->send.start,
		.receive_ring_key = efa->receive.ring->offset,
		.receive_ring_size = efa->receive.ring->size,
		.receive_doorbell_key = efa->doorbells->offset,
		.send_doorbell_key = efa->doorbells->offset,
		.send_ring_key = efa->send.ring->offset,
		.send_sub_cq = EFA_SEND_SUB_CQ,
		.receive_sub_cq = EFA_RECEIVE_SUB_CQ,
	};
	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

static int modify_qp(struct nic_call *call BF_UNUSED, struct nic_qp *qp,
		     struct ib_uverbs_modify_qp *request)
{
	enum ibv_qp_state from = request->cur_qp_state, to = request->qp_state;
	uint32_t mask = request->attr_mask;

	if (mask & ~MODIFIABLE)
		return EOPNOTSUPP;
	if (!bf_nic_transition_is_legal(qp->transport, from, to, mask))
		return EINVAL;
	if ((mask & IBV_QP_PKEY_INDEX) && request->pkey_index)
		return EOPNOTSUPP;
	/* The kernel does not learn of errors, so it may ask to leave SQE as if from RTS. */
	if ((mask & IBV_QP_STATE) && to != IBV_QPS_RESET && to != IBV_QPS_ERR &&
	    from != qp->state && (qp->state != IBV_QPS_SQE || to != IBV_QPS_RTS))
		return EINVAL;
	if (from == IBV_QPS_RESET && to == IBV_QPS_INIT)
		qp->attributes.rnr_retry = RETRY_FOR_EVER;
	return 0;
}

static int query_qp(struct nic_call *call BF_UNUSED, struct nic_qp *qp BF_UNUSED, uint32_t mask,
		    struct ib_uverbs_query_qp_resp *response)
{
	response->port_num = 1;
	response->cur_qp_state = 0;
	response->rq_psn = 0;
	response->sq_sig_all = true; /* the kernel leaves it at its zero, IB_SIGNAL_ALL_WR */
	return mask & ~QUERYABLE ? EOPNOTSUPP : 0;
}

static void destroy(struct nic_object *object)
{
	if (object->kind == NIC_CQ) {
		struct efa_cq *efa = object->data;

		bf_nic_pages_release(efa->ring);
		bf_nic_pages_release(efa->doorbell);
	} else if (object->kind == NIC_QP) {
		struct efa_qp *efa = object->data;

		if (efa->send.ring && efa->receive.ring)
			bf_efa_check_padding((struct nic_qp *)object);
		bf_nic_pages_release(efa->send.ring);
		bf_nic_pages_release(efa->receive.ring);
		bf_nic_pages_release(efa->doorbells);
	}
}

static const struct nic_method methods[] = {
	{ UVERBS_OBJECT_MR, METHOD_QUERY_MR, query_mr },
};

const struct nic_driver bf_nic_efa = {
	.driver_id = RDMA_DRIVER_EFA,
	.abi_version = 1,
	.node_type = IBV_NODE_UNSPECIFIED,
	.pci_vendor = 0x1d0f,
	.pci_device = 0xefa1,
	.data_size = { [NIC_CQ] = sizeof(struct efa_cq), [NIC_QP] = sizeof(struct efa_qp) },
	.first_qp_number = 1,
	.survives_receive_errors = true,
	.methods = methods,
	.method_count = BF_COUNT(methods),
	.memory_rights = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
	.describe = describe,
	.open = open_context,
	.query_device = query_device,
	.alloc_pd = alloc_pd,
	.create_ah = create_ah,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.destroy = destroy,
	.reset = bf_efa_reset,
	.take_send = bf_efa_take_send,
	.take_receive = bf_efa_take_receive,
	.complete = bf_efa_complete,
	.take_notification = bf_efa_take_notification,
};
