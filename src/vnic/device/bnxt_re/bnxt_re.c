#include "src/vnic/device/bnxt_re/bnxt_re.h"

#define P5_ID 0x1750
#define P7_ID 0x1760
#define MAX_MESSAGE (1U << 30)

/* The driver raises the limit of SGEs for a library that can use variable WQEs. */
static void describe(struct nic_device *device)
{
	device->attributes.base = (struct ib_uverbs_query_device_resp){
		.vendor_id = device->model->pci_vendor,
		.vendor_part_id = device->is_older ? P5_ID : P7_ID,
		.fw_ver = 230 | 2 << 8 | 36 << 16,
		.max_mr_size = BF_BIT(39),
		.page_size_cap = 0x7ffff000,
		.device_cap_flags = IBV_DEVICE_CURR_QP_STATE_MOD | IBV_DEVICE_RC_RNR_NAK_GEN |
				    IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_PORT_ACTIVE_EVENT,
		.max_qp = 0x20000,
		.max_qp_wr = 4095,
		.max_sge = BNXT_FIXED_SGES,
		.max_sge_rd = BNXT_FIXED_SGES,
		.max_cq = 0x10000,
		.max_cqe = 0xfffff,
		.max_mr = 0x40000,
		.max_pd = 0x10000,
		.max_qp_rd_atom = 126,
		.max_qp_init_rd_atom = 126,
		.atomic_cap = IBV_ATOMIC_GLOB,
		.max_ah = 0x20000,
		.max_srq = 0x2000,
		.max_srq_wr = 0xffff,
		.max_srq_sge = BNXT_FIXED_SGES,
		.max_pkeys = 1,
		.local_ca_ack_delay = 16,
	};
	device->attributes.device_cap_flags_ex = device->attributes.base.device_cap_flags;
	bf_nic_describe_ethernet_port(device, MAX_MESSAGE);
	device->vectors = 4;
}

static void reset(struct nic_qp *qp)
{
	struct bnxt_qp *bnxt = qp->object.data;

	bnxt->send.posted = bnxt->send.taken = 0;
	bnxt->receive.posted = bnxt->receive.taken = 0;
	bnxt->requests = bnxt->terminals = 0;
}

static uint32_t shared_receives(struct nic_srq *srq)
{
	const struct bnxt_ring *ring = srq->object.data;

	return ring->posted - ring->taken;
}

static bool take_notification(struct nic_cq *cq)
{
	struct bnxt_cq *bnxt = cq->object.data;

	return bf_nic_take_event(&bnxt->arming, bnxt->earlier + bnxt->ring.posted);
}

const struct nic_model bf_bnxt_model = {
	.provider = "bnxt_re",
	.pci_vendor = 0x14e4,
	.pci_device = P5_ID, /* no library knows P7 by its id, and the shim has no netlink */
	.data_size = { [NIC_AH] = sizeof(struct nic_destination),
		       [NIC_CQ] = sizeof(struct bnxt_cq),
		       [NIC_SRQ] = sizeof(struct bnxt_ring),
		       [NIC_QP] = sizeof(struct bnxt_qp) },
	.first_qp_number = 2,
	.max_datagram = NIC_ETHERNET_MTU,
	.number_bits = 20,
	.has_small_numbers = true,
	.has_async_events = true,
	.lacks_sqe = true,
	.describe = describe,
	.reset = reset,
	.take_send = bf_bnxt_take_send,
	.take_receive = bf_bnxt_take_receive,
	.take_shared_receive = bf_bnxt_take_shared_receive,
	.shared_receives = shared_receives,
	.complete = bf_bnxt_complete,
	.mark_flush = bf_bnxt_mark_flush,
	.take_notification = take_notification,
};
