/* The commands of the kernel's efa driver. Its structs are stated here, as headers lag behind. */
#include "src/vnic/device/outcomes.h"
#include "src/vnic/shim/abi.h"
#include "src/vnic/shim/efa/efa.h"

#define KNOWS_BATCH_AND_MINIMUM 0x3
#define UDATA_IN_QUERY_AND_AH 0x3
#define CAN_READ 0x01
#define CAN_RETRY_RNR 0x02
#define CAN_NOTIFY 0x04
#define CAN_REPORT_GID 0x08
#define CAN_POLL_DATA 0x10
#define CAN_WRITE 0x20
#define CAN_WRITE_UNSOLICITED 0x40
#define CAN_USE_DMABUF_CQ 0x80
#define CAN_COUNT 0x100
#define CAN_TAKE_LONG_IDS 0x200
#define METHOD_QUERY_MR (1U << UVERBS_ID_NS_SHIFT)

struct context_response {
	uint32_t mask;
	uint32_t commands_with_udata;
	uint16_t sub_cqs;
	uint16_t max_inline;
	uint32_t max_send_ring;
	uint16_t max_batch;
	uint16_t min_send_depth;
	uint16_t max_wide_inline;
	uint16_t reserved;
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

static int open_context(struct shim_call *call)
{
	struct context_response response = {
		.commands_with_udata = UDATA_IN_QUERY_AND_AH,
		.sub_cqs = bf_efa_sub_cqs(call->context),
		.max_wide_inline = SHIM_LACKS(call->context, WIDE_WQE) ? 0 : EFA_MAX_WIDE_INLINE,
		.max_inline = EFA_MAX_INLINE,
		.max_send_ring = bf_efa_largest_send_ring(call->context),
		.max_batch = bf_efa_max_batch(call->context),
		.min_send_depth = bf_efa_min_send_depth(call->context),
	};
	struct {
		uint32_t known;
		uint32_t reserved;
	} request;

	SHIM_DRIVER_REQUEST(call, request);
	if (request.reserved)
		return bf_shim_refuse_reserved("context", EINVAL);
	if (~request.known & KNOWS_BATCH_AND_MINIMUM)
		return EOPNOTSUPP;
	/* Every kernel that has this driver has the extended query. */
	SHIM_CHOICE(call->context, LACKS) &= ~BF_VNIC_NO_EXTENDED_QUERY;
	if (SHIM_LACKS(call->context, READ))
		call->context->memory_rights &= ~IBV_ACCESS_REMOTE_READ;
	if (SHIM_LACKS(call->context, WRITE))
		call->context->memory_rights &= ~IBV_ACCESS_REMOTE_WRITE;
	SHIM_DRIVER_RESPOND(call, response);
	return 0;
}

static const struct shim_capability optional[] = {
	{ BF_VNIC_NO_READ, CAN_READ },
	{ BF_VNIC_NO_WRITE, CAN_WRITE | CAN_WRITE_UNSOLICITED },
	{ BF_VNIC_NO_RNR_RETRY, CAN_RETRY_RNR },
	{ BF_VNIC_NO_NOTIFICATIONS, CAN_NOTIFY },
	{ BF_VNIC_NO_SGID, CAN_REPORT_GID },
	{ BF_VNIC_NO_DATA_IN_ORDER, CAN_POLL_DATA },
	{ BF_VNIC_NO_UNSOLICITED, CAN_WRITE_UNSOLICITED },
	{ BF_VNIC_NO_DMABUF, CAN_USE_DMABUF_CQ },
	{ BF_VNIC_NO_COUNTERS, CAN_COUNT },
	{ 0 },
};

static void query_device(struct shim_call *call)
{
	struct device_response response = {
		.max_send_depth = call->context->attributes.base.max_qp_wr,
		.max_receive_depth = bf_shim_deepest(call->context, EFA_MAX_RECEIVE_DEPTH),
		.max_send_sge = EFA_MAX_SEND_SGE,
		.max_receive_sge = EFA_MAX_RECEIVE_SGE,
		.max_rdma_size = EFA_MAX_RDMA_SIZE,
		.capabilities = CAN_READ | CAN_RETRY_RNR | CAN_REPORT_GID | CAN_WRITE |
				CAN_WRITE_UNSOLICITED | CAN_USE_DMABUF_CQ | CAN_COUNT |
				CAN_POLL_DATA,
	};

	if (SHIM_CHOICE(call->context, LONG_IDS))
		response.capabilities |= CAN_TAKE_LONG_IDS;
	if (NIC_OUTCOME(call->device, event_queues))
		response.capabilities |= CAN_NOTIFY;
	response.capabilities =
		bf_shim_capabilities(call->context, response.capabilities, optional);
	SHIM_DRIVER_RESPOND(call, response);
}

static void alloc_pd(struct shim_call *call, struct nic_pd *pd)
{
	SHIM_DRIVER_RESPOND(call, (struct number_response){ .number = pd->object.number });
}

static int create_ah(struct shim_call *call, struct nic_ah *ah)
{
	SHIM_DRIVER_RESPOND(call, (struct number_response){ .number = ah->object.number });
	return 0;
}

/* An MR has the id of an interconnect for receives, reads and writes, if it takes them. */
static int query_mr(struct shim_call *call)
{
	static const unsigned rights[] = { IBV_ACCESS_LOCAL_WRITE, IBV_ACCESS_REMOTE_READ,
					   IBV_ACCESS_REMOTE_WRITE };
	const struct nic_key *key = bf_shim_input_object(call, METHOD_QUERY_MR, UVERBS_OBJECT_MR);
	uint16_t validity = 0;

	if (!key)
		return ENOENT;
	for (unsigned i = 0; i < BF_COUNT(rights); i++) {
		uint16_t id = 0x101 * (i + 1);

		if (!(key->rights & rights[i]))
			continue;
		validity |= BF_BIT(i);
		SHIM_OUTPUT(call, METHOD_QUERY_MR + 2 + i, id);
	}
	SHIM_OUTPUT(call, METHOD_QUERY_MR + 1, validity);
	return 0;
}

static const struct shim_method methods[] = {
	{ UVERBS_OBJECT_MR, METHOD_QUERY_MR, query_mr },
	{ UVERBS_OBJECT_DEVICE, SHIM_METHOD_QUERY_COUNTERS, bf_efa_query_counters },
	{ SHIM_OBJECT_COUNTER, SHIM_METHOD_COUNTER_CREATE, bf_efa_create_counter },
	{ SHIM_OBJECT_COUNTER, SHIM_METHOD_COUNTER_MODIFY, bf_efa_modify_counter },
	{ SHIM_OBJECT_COUNTER, SHIM_METHOD_COUNTER_DESTROY, NULL },
	{ UVERBS_OBJECT_QP, SHIM_METHOD_QP_ATTACH_COUNTER, bf_efa_attach_counter },
};

const struct shim_driver bf_efa_driver = {
	.model = &bf_efa_model,
	.driver_id = RDMA_DRIVER_EFA,
	.abi_version = 1,
	.node_type = IBV_NODE_UNSPECIFIED,
	.methods = methods,
	.method_count = BF_COUNT(methods),
	.memory_rights = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
	.open = open_context,
	.query_device = query_device,
	.alloc_pd = alloc_pd,
	.create_ah = create_ah,
	.create_cq = bf_efa_create_cq,
	.create_qp = bf_efa_create_qp,
	.modify_qp = bf_efa_modify_qp,
	.query_qp = bf_efa_query_qp,
	.release = bf_efa_release,
	.inspect = bf_efa_inspect,
	.doorbell = bf_efa_doorbell,
};
