/* hns's CQs and SRQs. */
#include "src/vnic/shim/hns/hns.h"
#include "src/vnic/shim/rings.h"

#define MIN_CQ_DEPTH 64
#define HAS_RECORD 1

int bf_hns_create_cq(struct shim_call *call, struct nic_cq *cq)
{
	struct hns_cq *hns = cq->object.data;
	bool has_record = !SHIM_LACKS(call->context, RECORDS);
	struct {
		uint64_t ring, record;
		uint32_t stride, reserved;
	} request;
	struct {
		uint64_t number, flags;
	} response = { cq->object.number, has_record ? HAS_RECORD : 0 };

	SHIM_DRIVER_REQUEST(call, request);
	if (request.reserved)
		return bf_shim_refuse_reserved("CQ", EINVAL);
	if (bf_shim_handle(cq)->cq_flags)
		return EOPNOTSUPP;
	if (!cq->entries || cq->entries > call->context->attributes.base.max_cqe ||
	    request.stride != bf_hns_cqe_size(call->device))
		return EINVAL;
	*hns = (struct hns_cq){ request.ring, has_record ? request.record : 0,
				BF_BIT(bf_nic_order(BF_MAX(cq->entries, MIN_CQ_DEPTH))),
				.stride = request.stride };
	/* The library takes the answer for a mask. */
	cq->entries = hns->depth - 1;
	SHIM_DRIVER_RESPOND(call, response);
	return bf_shim_check_rings(call->context, &cq->object);
}

int bf_hns_create_srq(struct shim_call *call, struct nic_srq *srq)
{
	const struct ib_uverbs_query_device_resp *limits = &call->context->attributes.base;
	struct hns_srq *hns = srq->object.data;
	struct {
		uint64_t wqes, record, indices;
		uint32_t wanted, reserved;
	} request;
	struct {
		uint32_t number, flags;
	} response = { .number = srq->object.number };

	SHIM_DRIVER_REQUEST(call, request);
	if (request.reserved)
		return bf_shim_refuse_reserved("SRQ", EINVAL);
	if (srq->max_wr > limits->max_srq_wr || !srq->max_sge ||
	    srq->max_sge > BF_BIT(bf_nic_order(limits->max_srq_sge)) || (srq->cq && !srq->xrcd))
		return EINVAL;
	srq->max_wr = BF_BIT(bf_nic_order(srq->max_wr));
	srq->max_sge = BF_BIT(bf_nic_order(srq->max_sge));
	srq->limit = 0;
	if (!call->device->is_older && !SHIM_LACKS(call->context, RECORDS))
		response.flags = request.wanted & HAS_RECORD;
	hns->wqes = (struct hns_ring){ request.wqes, .depth = srq->max_wr,
				       .stride = srq->max_sge * HNS_SGE };
	hns->indices = (struct hns_ring){ request.indices, response.flags ? request.record : 0,
					  srq->max_wr, .stride = sizeof(uint32_t) };
	SHIM_DRIVER_RESPOND(call, response);
	return bf_shim_check_rings(call->context, &srq->object);
}

int bf_hns_modify_srq(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request)
{
	if (request->attr_mask & IBV_SRQ_MAX_WR)
		return EOPNOTSUPP;
	return (request->attr_mask & IBV_SRQ_LIMIT) && request->srq_limit > srq->max_wr ? EINVAL
											: 0;
}

static struct bf_vnic_ring shown(const struct hns_ring *ring)
{
	return (struct bf_vnic_ring){ ring->address, ring->record, ring->depth, ring->stride };
}

/* An SRQ's indices stand as its first ring. */
void bf_hns_inspect(const struct nic_object *object, struct bf_vnic_queue *queue)
{
	const struct hns_srq *srq = object->data;
	const struct hns_cq *cq = object->data;
	const struct hns_qp *qp = object->data;

	if (object->kind == NIC_CQ) {
		queue->receive =
			(struct bf_vnic_ring){ cq->ring, cq->record, cq->depth, cq->stride };
	} else if (object->kind == NIC_SRQ || object->kind == NIC_QP) {
		queue->send = shown(object->kind == NIC_QP ? &qp->send : &srq->indices);
		queue->receive = shown(object->kind == NIC_QP ? &qp->receive : &srq->wqes);
	}
}
