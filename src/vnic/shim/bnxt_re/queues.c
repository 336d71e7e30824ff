/* bnxt_re's queues. The commands give addresses, and both sides work the depths out from the caps.
 */
#include "src/vnic/shim/bnxt_re/bnxt_re.h"
#include "src/vnic/shim/rings.h"
#include "src/vnic/shim/uverbs/transitions.h"

#define SPARE_SENDS 128
#define MOST_SEND_SLOTS (1U << 17)
#define FIRST_PHASE 1

static struct bnxt_ring ring_for(const struct shim_call *call, uint64_t address, uint32_t entries,
				 uint32_t stride)
{
	const struct bnxt_context *bnxt = call->context->data;

	return (struct bnxt_ring){ address,
				   bnxt->has_exact_depths ? entries + 1
							  : BF_BIT(bf_nic_order(entries + 1)),
				   stride, .has_epoch = bnxt->is_p7 };
}

static bool is_cq_size(const struct shim_call *call, uint32_t entries)
{
	return entries && entries <= call->context->attributes.base.max_cqe;
}

int bf_bnxt_create_cq(struct shim_call *call, struct nic_cq *cq)
{
	struct bnxt_cq *bnxt = cq->object.data;
	struct {
		uint64_t ring, handle, flags;
	} request;
	struct {
		uint32_t number, tail, phase, reserved;
		uint64_t flags;
	} response = { cq->object.number, .phase = FIRST_PHASE };
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	if (bf_shim_handle(cq)->cq_flags)
		return EOPNOTSUPP;
	if (!is_cq_size(call, cq->entries))
		return EINVAL;
	bnxt->ring = ring_for(call, request.ring, cq->entries, BNXT_CQE);
	cq->entries = bnxt->ring.depth;
	error = bf_bnxt_offer_toggle_page(call, &cq->object, &response.flags);
	SHIM_DRIVER_RESPOND(call, response);
	return error ?: bf_shim_check_rings(call->context, &cq->object);
}

int bf_bnxt_resize_cq(struct shim_call *call, struct nic_cq *cq, uint32_t entries)
{
	struct bnxt_ring ring;
	uint64_t address;
	int error;

	SHIM_DRIVER_REQUEST(call, address);
	if (((struct bnxt_cq *)cq->object.data)->awaits_command)
		return EBUSY;
	if (!is_cq_size(call, entries))
		return EINVAL;
	ring = ring_for(call, address, entries, BNXT_CQE);
	error = bf_shim_check_range("ring", address, (uint64_t)ring.depth * BNXT_CQE,
				    bf_nic.page_size);
	if (error)
		return error;
	if (!bf_bnxt_cut_off(cq, address, ring.depth))
		return EBUSY;
	cq->entries = ring.depth;
	return 0;
}

/* It polls nothing, and only tells the driver that the old ring is no longer read. */
int bf_bnxt_poll_cq(struct nic_cq *cq)
{
	((struct bnxt_cq *)cq->object.data)->awaits_command = false;
	return 0;
}

int bf_bnxt_create_srq(struct shim_call *call, struct nic_srq *srq)
{
	const struct ib_uverbs_query_device_resp *limits = &call->context->attributes.base;
	struct {
		uint64_t ring, handle;
	} request;
	struct {
		uint32_t number, reserved;
		uint64_t flags;
	} response = { .number = srq->object.number };
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	if (srq->max_wr > limits->max_srq_wr || srq->max_sge > limits->max_srq_sge)
		return EINVAL;
	if (srq->cq)
		return EOPNOTSUPP;
	*(struct bnxt_ring *)srq->object.data =
		ring_for(call, request.ring, srq->max_wr, BNXT_FIXED_WQE);
	srq->limit = 0;
	error = bf_bnxt_offer_toggle_page(call, &srq->object, &response.flags);
	SHIM_DRIVER_RESPOND(call, response);
	return error ?: bf_shim_check_rings(call->context, &srq->object);
}

int bf_bnxt_modify_srq(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request)
{
	const struct bnxt_ring *ring = srq->object.data;

	return request->attr_mask == IBV_SRQ_LIMIT && request->srq_limit <= ring->depth ? 0
											: EINVAL;
}

static bool are_within_limits(const struct ibv_qp_cap *cap,
			      const struct ib_uverbs_query_device_resp *limits)
{
	return BF_MAX(cap->max_send_wr, cap->max_recv_wr) <= limits->max_qp_wr &&
	       BF_MAX(cap->max_send_sge, cap->max_recv_sge) <= limits->max_sge &&
	       cap->max_inline_data <= limits->max_sge * BNXT_SLOT;
}

/* The table of PSNs lies behind the send ring. */
static int check_table(const struct nic_qp *qp)
{
	const struct bnxt_qp *bnxt = qp->object.data;
	uint64_t size = bnxt->messages ? (uint64_t)bnxt->messages * BNXT_MSN_ENTRY
				       : (uint64_t)bnxt->send.depth * BNXT_PSN_ENTRY;

	return bf_shim_check_range("table of PSNs",
				   bnxt->send.address +
					   (uint64_t)bnxt->send.depth * bnxt->send.stride,
				   qp->transport == NIC_RC ? size : 0, BNXT_SLOT);
}

int bf_bnxt_create_qp(struct shim_call *call, struct nic_qp *qp)
{
	const struct bnxt_context *context = call->context->data;
	struct shim_qp *kernel = &bf_shim_handle(qp)->qp;
	struct bnxt_qp *bnxt = qp->object.data;
	bool is_variable = context->has_variable_wqes;
	uint32_t response[2] = { qp->object.number };
	struct {
		uint64_t sends, receives, handle, flags;
		uint32_t send_slots, psns;
	} request;

	SHIM_DRIVER_REQUEST(call, request);
	if (!are_within_limits(&kernel->cap, &call->context->attributes.base) ||
	    (is_variable && (!request.send_slots || request.send_slots > MOST_SEND_SLOTS)))
		return EINVAL;
	if ((kernel->type != IBV_QPT_RC && kernel->type != IBV_QPT_UD) || kernel->create_flags)
		return EOPNOTSUPP;
	bnxt->handle = request.handle;
	bnxt->send = ring_for(call, request.sends, kernel->cap.max_send_wr + SPARE_SENDS,
			      BNXT_FIXED_WQE);
	if (is_variable)
		bnxt->send = (struct bnxt_ring){ request.sends, request.send_slots, BNXT_SLOT,
						 .has_epoch = true };
	else if (kernel->cap.max_inline_data)
		kernel->cap.max_inline_data = BNXT_FIXED_SGES * BNXT_SLOT;
	if (context->has_message_table)
		bnxt->messages = BF_BIT(bf_nic_order(bnxt->send.depth)) / (is_variable ? 2 : 1);
	if (!qp->srq)
		bnxt->receive = ring_for(
			call, request.receives, kernel->cap.max_recv_wr,
			is_variable ? (BNXT_HEADER_SLOTS + kernel->cap.max_recv_sge) * BNXT_SLOT
				    : BNXT_FIXED_WQE);
	SHIM_DRIVER_RESPOND(call, response);
	return bf_shim_check_rings(call->context, &qp->object) ?: check_table(qp);
}

int bf_bnxt_modify_qp(struct shim_call *call, struct nic_qp *qp,
		      struct ib_uverbs_modify_qp *request)
{
	if (request->attr_mask & IBV_QP_RATE_LIMIT)
		return EOPNOTSUPP;
	return bf_shim_transition_is_legal(qp->transport, request->cur_qp_state, request->qp_state,
					   request->attr_mask) &&
			       bf_shim_values_are_legal(call->device, request,
							call->device->port.active_mtu) &&
			       bf_shim_firmware_takes(qp, request) &&
			       request->qp_state != IBV_QPS_SQE
		       ? 0
		       : EINVAL;
}

static struct bf_vnic_ring shown(const struct bnxt_ring *ring)
{
	return (struct bf_vnic_ring){ ring->address, 0, ring->depth, ring->stride };
}

void bf_bnxt_inspect(const struct nic_object *object, struct bf_vnic_queue *queue)
{
	const struct bnxt_qp *qp = object->data;

	if (object->kind == NIC_QP) {
		queue->send = shown(&qp->send);
		queue->receive = shown(&qp->receive);
	} else if (object->kind == NIC_CQ) {
		queue->receive = shown(&((const struct bnxt_cq *)object->data)->ring);
	} else if (object->kind == NIC_SRQ) {
		queue->receive = shown(object->data);
	}
}
