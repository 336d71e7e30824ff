#include "src/vnic/pci/efa/features.h"

#include "src/vnic/device/ports.h"
#include "src/vnic/pci/efa/events.h"
#include "src/vnic/pci/efa/queues.h"

#define GUEST_PAGE 4096
#define STATISTICS_KINDS 4

#define CAN_READ 0x01
#define CAN_RETRY_RNR 0x02
#define CAN_POLL_DATA 0x04
#define CAN_WRITE 0x08
#define CAN_WRITE_UNSOLICITED 0x10

enum feature {
	DEVICE = 1,
	ASYNC_GROUPS,
	NETWORK,
	QUEUES,
	HINTS,
	HOST,
	EVENT_QUEUES,
	FEATURE_COUNT,
};

static struct efa_device_feature describe_device(const struct ib_uverbs_query_device_resp *limits)
{
	return (struct efa_device_feature){
		.features = BF_BIT(FEATURE_COUNT) - BF_BIT(DEVICE),
		.page_sizes = limits->page_size_cap,
		.admin_version = 1,
		.doorbell_bar = EFA_DOORBELL_BAR,
		.physical_bits = EFA_ADDRESS_BITS,
		.virtual_bits = 64,
		.capabilities = CAN_READ | CAN_RETRY_RNR | CAN_POLL_DATA | CAN_WRITE |
				CAN_WRITE_UNSOLICITED,
		.max_rdma_size = EFA_MAX_RDMA_SIZE,
		.guid = limits->node_guid,
	};
}

static struct efa_queue_feature describe_queues(const struct ib_uverbs_query_device_resp *limits)
{
	return (struct efa_queue_feature){
		.max_qp = limits->max_qp,
		.max_send_depth = limits->max_qp_wr,
		.max_inline = EFA_MAX_INLINE,
		.max_receive_depth = EFA_MAX_RECEIVE_DEPTH,
		.max_cq = limits->max_cq,
		.max_cqe = limits->max_cqe,
		.sub_cqs = EFA_SUB_CQS,
		.min_send_depth = EFA_MIN_SEND_DEPTH,
		.max_send_sge = EFA_MAX_SEND_SGE,
		.max_receive_sge = EFA_MAX_RECEIVE_SGE,
		.max_mr = limits->max_mr,
		.max_mr_pages = limits->max_mr_size / GUEST_PAGE,
		.max_pd = limits->max_pd,
		.max_ah = limits->max_ah,
		.max_send_ring = EFA_SEND_RING_ROOM,
		.max_rdma_sge = limits->max_sge_rd,
		.max_batch = EFA_MAX_BATCH,
	};
}

enum efa_result bf_efa_admin_get_feature(struct nic_device *device,
					 const struct efa_command *command,
					 struct efa_answer *answer)
{
	switch (command->feature.id) {
	case DEVICE:
		answer->device = describe_device(&device->attributes.base);
		return EFA_DONE;
	case ASYNC_GROUPS:
		answer->groups.supported = EFA_GROUPS;
		answer->groups.enabled = bf_efa_enabled_groups();
		return EFA_DONE;
	case NETWORK:
		bf_nic_gid(device, 0, answer->network.gid);
		answer->network.mtu = EFA_MTU;
		return EFA_DONE;
	case QUEUES:
		answer->queues = describe_queues(&device->attributes.base);
		return EFA_DONE;
	case HINTS:
		/* None: the driver takes the milliseconds of the admin timeout for microseconds. */
		return EFA_DONE;
	case EVENT_QUEUES:
		answer->eqs.count = EFA_EQS;
		answer->eqs.entries = EFA_MAX_EQ_ENTRIES;
		answer->eqs.events = EFA_COMPLETION_EVENTS;
		return EFA_DONE;
	default:
		return EFA_NOT_SUPPORTED;
	}
}

enum efa_result bf_efa_admin_set_feature(struct nic_device *device BF_UNUSED,
					 const struct efa_command *command,
					 struct efa_answer *answer BF_UNUSED)
{
	if (command->feature.id == HOST)
		return command->flags & EFA_HAS_LIST ? EFA_DONE : EFA_MALFORMED;
	if (command->feature.id != ASYNC_GROUPS)
		return EFA_NOT_SUPPORTED;
	if (command->feature.enabled_groups & ~EFA_GROUPS)
		return EFA_BAD_PARAMETER;
	bf_efa_enable_groups(command->feature.enabled_groups);
	return EFA_DONE;
}

/* The device counts no traffic, so they are all 0. */
enum efa_result bf_efa_admin_get_statistics(struct nic_device *device BF_UNUSED,
					    const struct efa_command *command,
					    struct efa_answer *answer BF_UNUSED)
{
	return command->statistics.kind < STATISTICS_KINDS ? EFA_DONE : EFA_BAD_PARAMETER;
}
