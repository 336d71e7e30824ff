/* The kernel's hns driver: contexts, PDs, addresses, and the doorbell that all queues share. */
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/hns/hns.h"
#include "src/vnic/shim/stores.h"

#define DOORBELL_OFFSET 0x230

static uint32_t grantable(const struct shim_context *context)
{
	bool is_hip08 = context->device->is_older;

	return (is_hip08 || SHIM_LACKS(context, EXTRA_SGES) ? 0 : HNS_EXTRA_SGES) |
	       (is_hip08 || SHIM_LACKS(context, CQE_INLINE) ? 0 : HNS_CQE_INLINE) |
	       (SHIM_LACKS(context, RQ_INLINE) ? 0 : HNS_RQ_INLINE);
}

static int open_context(struct shim_call *call)
{
	const struct ib_uverbs_query_device_resp *limits = &call->context->attributes.base;
	struct hns_context *hns = call->context->data;
	struct {
		uint32_t wanted, reserved;
	} request;
	struct {
		uint32_t qps, cqe_size, srqs, reserved, granted, max_inline;
		uint8_t congestion_types, more_reserved[7];
	} response = { limits->max_qp, bf_hns_cqe_size(call->device), .srqs = limits->max_srq };

	hns->has_asked = SHIM_DRIVER_REQUEST(call, request);
	if (request.reserved)
		return bf_shim_refuse_reserved("context", EINVAL);
	response.granted = hns->granted = request.wanted & grantable(call->context);
	response.max_inline = hns->granted & HNS_EXTRA_SGES ? HNS_MAX_INLINE : 0;
	response.congestion_types = call->device->is_older ? 0 : BF_BIT(HNS_CONGESTION_TYPES) - 1;
	hns->doorbells = bf_shim_doorbell_page_new(call->context);
	SHIM_DRIVER_RESPOND(call, response);
	return hns->doorbells ? 0 : ENOMEM;
}

static void close_context(struct shim_context *context)
{
	bf_shim_pages_release(((struct hns_context *)context->data)->doorbells);
}

static struct shim_pages *map(struct shim_context *context, uint64_t offset,
			      int protection BF_UNUSED)
{
	return offset ? NULL : ((struct hns_context *)context->data)->doorbells;
}

static void alloc_pd(struct shim_call *call, struct nic_pd *pd)
{
	SHIM_DRIVER_RESPOND(call, pd->object.number);
}

/* A library with no room for the MAC would ask this host's routes and neighbours for it. */
static int create_ah(struct shim_call *call, struct nic_ah *ah)
{
	struct ib_uverbs_create_ah request;
	struct {
		uint8_t mac[6], priority, class_mode;
	} response = { 0 };

	bf_shim_input(call, UVERBS_ATTR_CORE_IN, &request, sizeof(request));
	if (call->device->is_older || !bf_shim_attribute(call, UVERBS_ATTR_UHW_OUT))
		return EOPNOTSUPP;
	if (request.attr.sl > HNS_MAX_SERVICE_LEVEL)
		return EINVAL;
	bf_nic_mac(ah->address, response.mac);
	response.priority = request.attr.sl;
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

static void store(const struct shim_pages *page, size_t offset, uint64_t value)
{
	uint32_t number;
	enum nic_kind kind = bf_hns_doorbell_queue(value, &number);
	struct nic_object *queue =
		bf_shim_rung_queue(page, offset == DOORBELL_OFFSET ? kind : NIC_KIND_COUNT, number);

	if (!queue)
		return;
	/* The library's count starts at 1. */
	if (bf_hns_arm_sequence(value) >= 0)
		bf_shim_check_arm_sequence(bf_shim_handle(queue), bf_hns_arm_sequence(value) - 1);
	bf_hns_ring(queue, value);
}

const struct shim_driver bf_hns_driver = {
	.model = &bf_hns_model,
	.driver_id = RDMA_DRIVER_HNS,
	.abi_version = 1,
	.node_type = IBV_NODE_CA,
	.context_size = sizeof(struct hns_context),
	.memory_rights = (IBV_ACCESS_HUGETLB * 2 - 1) & ~IBV_ACCESS_ON_DEMAND,
	.has_rereg = true,
	.lacks_port_speed = true,
	.open = open_context,
	.close = close_context,
	.map = map,
	.alloc_pd = alloc_pd,
	.create_ah = create_ah,
	.create_cq = bf_hns_create_cq,
	.create_srq = bf_hns_create_srq,
	.modify_srq = bf_hns_modify_srq,
	.create_qp = bf_hns_create_qp,
	.modify_qp = bf_hns_modify_qp,
	.notify = bf_hns_notify,
	.inspect = bf_hns_inspect,
	.store = store,
};
