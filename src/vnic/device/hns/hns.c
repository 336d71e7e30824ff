#include "src/vnic/device/hns/hns.h"

#define HIP08_ID 0xa222
#define HIP08_REVISION 0x100
#define HIP09_REVISION 0x130
#define MAX_MESSAGE (1U << 31)

static void describe(struct nic_device *device)
{
	bool is_hip08 = device->is_older;

	device->attributes.base = (struct ib_uverbs_query_device_resp){
		.vendor_id = device->model->pci_vendor,
		.vendor_part_id = is_hip08 ? HIP08_ID : 0,
		.hw_ver = is_hip08 ? HIP08_REVISION : HIP09_REVISION,
		.fw_ver = 1ULL << 32 | 8 << 16 | 12,
		.max_mr_size = UINT64_MAX,
		.page_size_cap = 0xfffff000,
		.device_cap_flags = IBV_DEVICE_PORT_ACTIVE_EVENT | IBV_DEVICE_RC_RNR_NAK_GEN |
				    (is_hip08 ? 0 : IBV_DEVICE_XRC),
		.max_qp = 0x1000,
		.max_qp_wr = 0x8000,
		.max_sge = is_hip08 ? 31 : 32,
		.max_sge_rd = is_hip08 ? 31 : 32,
		.max_cq = 0x10000,
		.max_cqe = 0x40000,
		.max_mr = 0x10000,
		.max_pd = 0x10000,
		.max_qp_rd_atom = 128,
		.max_qp_init_rd_atom = 128,
		.atomic_cap = IBV_ATOMIC_HCA,
		.max_ah = INT32_MAX,
		.max_srq = 0x1000,
		.max_srq_wr = 0x8000,
		.max_srq_sge = is_hip08 ? 31 : 32,
		.max_pkeys = 1,
		.local_ca_ack_delay = 15,
	};
	device->attributes.device_cap_flags_ex = device->attributes.base.device_cap_flags;
	device->attributes.cq_moderation_caps =
		(struct ib_uverbs_cq_moderation_caps){ UINT16_MAX, UINT16_MAX, 0 };
	bf_nic_describe_ethernet_port(device, MAX_MESSAGE);
	device->vectors = 4;
}

static void reset(struct nic_qp *qp)
{
	struct hns_qp *hns = qp->object.data;

	hns->send.posted = hns->send.taken = 0;
	hns->receive.posted = hns->receive.taken = 0;
	if (hns->direct_page)
		bf_nic.bus->write(hns->direct_page, &(uint32_t){ 0 }, sizeof(uint32_t));
}

static bool take_notification(struct nic_cq *cq)
{
	struct hns_cq *hns = cq->object.data;

	return bf_nic_take_event(&hns->arming, hns->written);
}

const struct nic_model bf_hns_model = {
	.provider = "hns",
	.pci_vendor = 0x19e5,
	.pci_device = 0xa228,
	.data_size = { [NIC_CQ] = sizeof(struct hns_cq),
		       [NIC_SRQ] = sizeof(struct hns_srq),
		       [NIC_QP] = sizeof(struct hns_qp) },
	.first_qp_number = 8,
	.max_datagram = NIC_ETHERNET_MTU,
	.number_bits = 24,
	.has_small_numbers = true,
	.has_async_events = true,
	.lacks_sqe = true,
	.describe = describe,
	.reset = reset,
	.take_send = bf_hns_take_send,
	.take_receive = bf_hns_take_receive,
	.take_shared_receive = bf_hns_take_shared_receive,
	.shared_receives = bf_hns_shared_receives,
	.complete = bf_hns_complete,
	.take_notification = take_notification,
};
