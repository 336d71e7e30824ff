/* The kernel's bnxt_re driver: contexts, PDs and addresses. */
#include "src/vnic/shim/bnxt_re/bnxt_re.h"
#include "src/vnic/shim/bus.h"

#define P5_CHIP 0x1750
#define P7_CHIP 0x1760
#define ADDRESS_HANDLE_OFFSET 16

#define WANTS_EXACT_DEPTHS 1
#define WANTS_VARIABLE_WQES 2

#define NAMES_CHIP 1
#define NAMES_MODE 2
#define HAS_PUSH 4
#define HAS_PACING 8
#define HAS_EXACT_DEPTHS 0x10
#define HAS_MESSAGE_TABLE 0x40

static uint64_t granted(const struct bnxt_context *bnxt, uint64_t wanted)
{
	return NAMES_CHIP | (wanted & WANTS_VARIABLE_WQES ? NAMES_MODE : 0) |
	       (bnxt->pages[BNXT_PUSH_PAGE] ? HAS_PUSH : 0) |
	       (bnxt->pages[BNXT_PACING_PAGE] ? HAS_PACING : 0) |
	       (bnxt->has_exact_depths ? HAS_EXACT_DEPTHS : 0) |
	       (bnxt->has_message_table ? HAS_MESSAGE_TABLE : 0);
}

static int open_context(struct shim_call *call)
{
	struct shim_context *context = call->context;
	struct ib_uverbs_query_device_resp *limits = &context->attributes.base;
	struct bnxt_context *bnxt = context->data;
	struct {
		uint32_t device, qps, page_size, cqe_size, max_cqe, reserved;
		uint64_t flags;
		uint32_t chip[2], is_variable, more_reserved;
	} response = { 0, limits->max_qp, bf_nic.page_size, BNXT_CQE, .max_cqe = limits->max_cqe };
	uint64_t wanted;
	int error;

	bnxt->is_p7 = SHIM_DRIVER_REQUEST(call, wanted) && !call->device->is_older;
	bnxt->has_exact_depths =
		(wanted & WANTS_EXACT_DEPTHS) && !SHIM_LACKS(context, EXACT_DEPTHS);
	bnxt->has_message_table = bnxt->is_p7 && (wanted & WANTS_VARIABLE_WQES);
	bnxt->has_variable_wqes = bnxt->has_message_table && !SHIM_LACKS(context, VARIABLE_WQE);
	if (bnxt->has_variable_wqes)
		limits->max_sge = limits->max_sge_rd = BNXT_VARIABLE_SGES;
	error = bf_bnxt_make_pages(context);
	response.flags = granted(bnxt, wanted);
	response.chip[0] = bnxt->is_p7 ? P7_CHIP : P5_CHIP;
	response.is_variable = bnxt->has_variable_wqes;
	SHIM_DRIVER_RESPOND(call, response);
	return error;
}

static void close_context(struct shim_context *context)
{
	for (enum bnxt_page page = 0; page < BNXT_PAGES; page++)
		bf_shim_pages_release(((struct bnxt_context *)context->data)->pages[page]);
}

static struct shim_pages *map(struct shim_context *context, uint64_t offset,
			      int protection BF_UNUSED)
{
	return offset ? NULL : ((struct bnxt_context *)context->data)->pages[BNXT_SHARED_PAGE];
}

static void alloc_pd(struct shim_call *call, struct nic_pd *pd)
{
	const struct bnxt_context *bnxt = call->context->data;
	struct {
		uint32_t number, page;
		uint64_t offset;
	} response = { pd->object.number, 1, bnxt->pages[BNXT_DOORBELL_PAGE]->offset };

	SHIM_DRIVER_RESPOND(call, response);
}

static int create_ah(struct shim_call *call, struct nic_ah *ah)
{
	const struct bnxt_context *bnxt = call->context->data;
	struct nic_destination *to = ah->object.data;
	struct ib_uverbs_create_ah request;

	bf_shim_input(call, UVERBS_ATTR_CORE_IN, &request, sizeof(request));
	*to = (struct nic_destination){
		.address = ah->address,
		.service_level = request.attr.sl,
		.has_grh = true,
		.gid_index = request.attr.grh.sgid_index,
		.traffic_class = request.attr.grh.traffic_class,
		.hop_limit = request.attr.grh.hop_limit,
		.flow_label = request.attr.grh.flow_label,
	};
	memcpy(to->gid, ah->gid, sizeof(to->gid));
	bf_shim_store((uint32_t *)(bnxt->pages[BNXT_SHARED_PAGE]->bytes + ADDRESS_HANDLE_OFFSET),
		      ah->object.number);
	return 0;
}

const struct shim_driver bf_bnxt_driver = {
	.model = &bf_bnxt_model,
	.driver_id = RDMA_DRIVER_BNXT_RE,
	.abi_version = 1,
	.node_type = IBV_NODE_CA,
	.context_size = sizeof(struct bnxt_context),
	.methods = bf_bnxt_methods,
	.method_count = BF_COUNT(bf_bnxt_methods),
	.memory_rights = (IBV_ACCESS_HUGETLB * 2 - 1) & ~IBV_ACCESS_ON_DEMAND,
	.lacks_port_speed = true,
	.open = open_context,
	.close = close_context,
	.map = map,
	.alloc_pd = alloc_pd,
	.create_ah = create_ah,
	.create_cq = bf_bnxt_create_cq,
	.resize_cq = bf_bnxt_resize_cq,
	.poll_cq = bf_bnxt_poll_cq,
	.create_srq = bf_bnxt_create_srq,
	.modify_srq = bf_bnxt_modify_srq,
	.create_qp = bf_bnxt_create_qp,
	.modify_qp = bf_bnxt_modify_qp,
	.notify = bf_bnxt_notify,
	.inspect = bf_bnxt_inspect,
	.store = bf_bnxt_store,
};
