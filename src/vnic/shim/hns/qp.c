/* hns's QPs. The command gives one buffer, whose three rings both sides work out from the caps. */
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/hns/hns.h"
#include "src/vnic/shim/rings.h"
#include "src/vnic/shim/told.h"
#include "src/vnic/shim/uverbs/transitions.h"

#define PAGE 4096
#define MIN_DEPTH 64
#define DIRECT_PAGE_SIZE 65536
#define NAMES_CONGESTION 1

#define HAS_RECEIVE_RECORD 1
#define HAS_SEND_RECORD 2
#define HAS_DIRECT_PAGE 0x20

struct request {
	uint64_t buffer, receive_record;
	uint8_t log_send_depth, log_send_stride, no_prefetch, reserved[5];
	uint64_t send_record, mask, flags, congestion;
};

static uint32_t power_of_two(uint32_t least)
{
	return BF_BIT(bf_nic_order(least));
}

static uint64_t end_of(const struct hns_ring *ring)
{
	return ring->address + bf_nic_round_up((uint64_t)ring->depth * ring->stride, PAGE);
}

/* Adjusts the caps, and returns how many extra SGEs each send has. */
static uint32_t size_sends(const struct hns_context *context, struct nic_qp *qp, uint32_t limit)
{
	struct ibv_qp_cap *cap = &bf_shim_handle(qp)->qp.cap;
	struct hns_qp *hns = qp->object.data;
	uint32_t inner = qp->transport == NIC_UD ? 0 : HNS_SGES_IN_WQE;
	uint32_t extra = cap->max_send_sge > inner ? cap->max_send_sge - inner : !inner, for_inline;

	if (cap->max_inline_data)
		cap->max_inline_data =
			BF_MIN(power_of_two(BF_MIN(cap->max_inline_data, HNS_MAX_INLINE)),
			       qp->object.device->is_older ? 32 : HNS_MAX_INLINE);
	hns->max_send_sge = BF_MAX(cap->max_send_sge, 1);
	if (!(context->granted & HNS_EXTRA_SGES))
		return extra;
	for_inline = cap->max_inline_data / HNS_SGE;
	extra = BF_MAX(extra, for_inline > inner ? for_inline : 0);
	extra = extra ? power_of_two(extra) : 0;
	hns->max_send_sge = BF_MIN(extra + inner, limit);
	/* The inline data may as well fill the room that the SGEs have. */
	cap->max_inline_data = BF_MAX(cap->max_inline_data, BF_MAX(extra, inner) * HNS_SGE);
	return extra;
}

static int lay_out(const struct shim_call *call, struct nic_qp *qp, const struct request *request)
{
	const struct ib_uverbs_query_device_resp *limits = &call->context->attributes.base;
	struct ibv_qp_cap *cap = &bf_shim_handle(qp)->qp.cap;
	bool has_receives = !qp->srq && (qp->transport == NIC_RC || qp->transport == NIC_UD);
	struct hns_qp *hns = qp->object.data;
	uint32_t extra;

	if (request->log_send_depth > bf_nic_order(limits->max_qp_wr) ||
	    request->log_send_stride != bf_nic_order(HNS_SEND_WQE) ||
	    cap->max_send_sge > limits->max_sge ||
	    (has_receives && cap->max_recv_wr &&
	     (cap->max_recv_wr > limits->max_qp_wr ||
	      cap->max_recv_sge > power_of_two(limits->max_sge))))
		return EINVAL;
	has_receives &= cap->max_recv_wr > 0;
	cap->max_recv_wr = has_receives ? power_of_two(BF_MAX(cap->max_recv_wr, MIN_DEPTH)) : 0;
	cap->max_recv_sge = has_receives ? power_of_two(cap->max_recv_sge) : 0;
	extra = size_sends(call->context->data, qp, limits->max_sge);
	hns->send = (struct hns_ring){ request->buffer, request->send_record,
				       BF_BIT(request->log_send_depth), .stride = HNS_SEND_WQE };
	hns->extra = (struct hns_ring){ end_of(&hns->send), .stride = HNS_SGE };
	if (extra)
		hns->extra.depth = BF_MAX(power_of_two(hns->send.depth * extra), PAGE / HNS_SGE);
	hns->receive =
		(struct hns_ring){ end_of(&hns->extra), has_receives ? request->receive_record : 0,
				   cap->max_recv_wr, .stride = cap->max_recv_sge * HNS_SGE };
	return bf_shim_check_range("buffer", request->buffer,
				   end_of(&hns->receive) - request->buffer, PAGE)
		       ?: bf_shim_check_rings(call->context, &qp->object);
}

static int check_kind(const struct shim_call *call, const struct nic_qp *qp,
		      const struct request *request)
{
	const struct hns_context *context = call->context->data;
	const struct shim_qp *kernel = &bf_shim_handle(qp)->qp;
	bool is_xrc = qp->transport == NIC_XRC_SEND || qp->transport == NIC_XRC_TARGET;

	if (!bf_nic_is_blank(request->reserved, sizeof(request->reserved)) || request->flags)
		return bf_shim_refuse_reserved("QP", EINVAL);
	/* A library that is too old to ask for anything gets no address handles either. */
	if (kernel->type == IBV_QPT_DRIVER || qp->transport == NIC_UC || kernel->create_flags ||
	    (qp->transport == NIC_UD && (call->device->is_older || !context->has_asked)) ||
	    (is_xrc && !(call->context->attributes.base.device_cap_flags & IBV_DEVICE_XRC)))
		return EOPNOTSUPP;
	if (!(request->mask & NAMES_CONGESTION))
		return 0;
	if (request->congestion >= HNS_CONGESTION_TYPES)
		return EINVAL;
	return call->device->is_older || (qp->transport == NIC_UD && request->congestion)
		       ? EOPNOTSUPP
		       : 0;
}

static void choose_inline_receives(const struct hns_context *context, struct nic_qp *qp)
{
	struct hns_qp *hns = qp->object.data;

	if (qp->transport != NIC_RC)
		return;
	hns->inlines_into_cqe = context->granted & HNS_CQE_INLINE;
	if (hns->inlines_into_cqe)
		qp->scatter_limit = HNS_INLINE_RECEIVE;
	else if (context->granted & HNS_RQ_INLINE)
		qp->scatter_limit = BF_MIN(hns->receive.stride, HNS_INLINE_RECEIVE);
}

/* Only by choice, since no release so far can write a direct WQE on any processor but Arm's. */
static bool has_direct_page(const struct shim_context *context)
{
	return !context->device->is_older && SHIM_CHOICE(context, DIRECT_WQES);
}

int bf_hns_create_qp(struct shim_call *call, struct nic_qp *qp)
{
	struct shim_handle *handle = bf_shim_handle(qp);
	struct hns_qp *hns = qp->object.data;
	struct request request;
	struct {
		uint64_t flags, direct_page;
	} response = { 0 };
	int error;

	SHIM_DRIVER_REQUEST(call, request);
	error = check_kind(call, qp, &request);
	/* The kernel makes a target by itself, and gives the driver nothing of the library's. */
	if (error || qp->transport == NIC_XRC_TARGET)
		return error;
	error = lay_out(call, qp, &request);
	if (error)
		return error;
	if (request.mask & NAMES_CONGESTION)
		bf_shim_tell("congestion", BF_BIT(request.congestion));
	hns->signals_all = handle->qp.signal_all;
	choose_inline_receives(call->context->data, qp);
	response.flags = HAS_SEND_RECORD | (hns->receive.record ? HAS_RECEIVE_RECORD : 0);
	if (has_direct_page(call->context)) {
		handle->pages[0] = bf_shim_pages_new(call->context, DIRECT_PAGE_SIZE);
		if (!handle->pages[0])
			return ENOMEM;
		hns->direct_page = bf_shim_pages_address(handle->pages[0], 0);
		response.flags |= HAS_DIRECT_PAGE;
		response.direct_page = handle->pages[0]->offset;
	}
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

/* The chip has no SQD or SQE. */
static bool has_transition(enum ibv_qp_state from, enum ibv_qp_state to)
{
	return to != IBV_QPS_SQD && to != IBV_QPS_SQE &&
	       (from != IBV_QPS_RESET || to <= IBV_QPS_INIT);
}

int bf_hns_modify_qp(struct shim_call *call, struct nic_qp *qp, struct ib_uverbs_modify_qp *request)
{
	enum ibv_qp_state from = bf_shim_handle(qp)->qp.known_state, to = request->qp_state;
	struct {
		uint8_t class_mode, priority, reserved[6];
	} response = { .priority = request->dest.sl };

	if (request->cur_qp_state != from ||
	    !bf_shim_transition_is_legal(qp->transport, from, to, request->attr_mask) ||
	    !bf_shim_values_are_legal(call->device, request, call->device->port.active_mtu) ||
	    !bf_shim_firmware_takes(qp, request) ||
	    ((request->attr_mask & IBV_QP_AV) && request->dest.sl > HNS_MAX_SERVICE_LEVEL) ||
	    !has_transition(from, to))
		return EINVAL;
	if (request->attr_mask & IBV_QP_RATE_LIMIT)
		return EOPNOTSUPP;
	if (to == IBV_QPS_ERR)
		bf_hns_flush_to_records(qp);
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

/* For an error that no completion tells, the kernel starts the flush. */
void bf_hns_notify(struct nic_object *object, int event)
{
	if (event != IBV_EVENT_QP_FATAL && event != IBV_EVENT_QP_REQ_ERR &&
	    event != IBV_EVENT_QP_ACCESS_ERR)
		return;
	bf_shim_handle(object)->qp.known_state = IBV_QPS_ERR;
	bf_hns_flush_to_records((struct nic_qp *)object);
}
