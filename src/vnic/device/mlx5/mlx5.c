#include "src/vnic/device/mlx5/mlx5.h"

#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/doorbells.h"
#include "src/vnic/device/mlx5/layout.h"
#include "src/vnic/device/mlx5/rings.h"
#include "src/vnic/device/mlx5/tag_list.h"
#include "src/vnic/device/mlx5/umr.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/tags.h"

#define SPEED_HDR 64
#define WIDTH_4X 2
#define MAX_MODERATION_PERIOD 4095
#define GROUPS (1U << MLX5_LOG_GROUPS)
#define PKEYS 128
#define CARD_QPS 262144
#define CARD_OBJECTS (1U << 24)

static void describe(struct nic_device *device)
{
	const uint32_t flags = IBV_DEVICE_BAD_PKEY_CNTR | IBV_DEVICE_BAD_QKEY_CNTR |
			       IBV_DEVICE_CHANGE_PHY_PORT | IBV_DEVICE_PORT_ACTIVE_EVENT |
			       IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_RC_RNR_NAK_GEN |
			       IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B |
			       IBV_DEVICE_XRC | IBV_DEVICE_MEM_MGT_EXTENSIONS;
	const uint32_t objects = bf_nic.seed ? CARD_OBJECTS : BF_BIT(MLX5_LOG_MAX_OBJECTS);
	const uint32_t qps = bf_nic.seed ? CARD_QPS : objects, reads = BF_BIT(MLX5_LOG_MAX_READS);

	device->attributes = (struct ib_uverbs_ex_query_device_resp){
		.base = {
			.fw_ver = 28ULL << 32,
			.vendor_id = 0x02c9,
			.max_mr_size = UINT64_MAX,
			.page_size_cap = ~0xfffULL,
			.device_cap_flags = flags,
			.max_qp = qps,
			.max_qp_wr = NIC_OUTCOME(device, max_qp_wr),
			.max_sge = 30,
			.max_sge_rd = 30,
			.max_cq = objects,
			.max_cqe = BF_BIT(MLX5_LOG_MAX_CQ_SIZE) - 1,
			.max_mr = objects,
			.max_mw = objects,
			.max_pd = objects,
			.max_ah = INT32_MAX,
			.max_qp_rd_atom = reads,
			.max_qp_init_rd_atom = reads,
			.max_res_rd_atom = reads * qps,
			.atomic_cap = IBV_ATOMIC_HCA,
			.max_srq = BF_BIT(MLX5_LOG_MAX_OBJECTS),
			.max_srq_wr = BF_BIT(MLX5_LOG_MAX_QUEUE) - 1,
			.max_srq_sge = MLX5_MAX_RECEIVE_WQE / MLX5_SEGMENT - 1,
			.max_mcast_grp = GROUPS,
			.max_mcast_qp_attach = MLX5_GROUP_MEMBERS,
			.max_total_mcast_qp_attach = GROUPS * MLX5_GROUP_MEMBERS,
			.max_pkeys = PKEYS,
			.local_ca_ack_delay = 16,
		},
		.timestamp_mask = INT64_MAX,
		.hca_core_clock = MLX5_CLOCK_KHZ,
		.device_cap_flags_ex = flags | IBV_DEVICE_PCI_WRITE_END_PADDING,
		.cq_moderation_caps = { UINT16_MAX, MAX_MODERATION_PERIOD, 0 },
	};
	device->port = (struct ib_uverbs_query_port_resp){
		.port_cap_flags = device->is_roce ? IBV_PORT_IP_BASED_GIDS : 0,
		.max_msg_sz = BF_BIT(MLX5_LOG_MAX_MESSAGE),
		.gid_tbl_len = 8,
		.pkey_tbl_len = device->is_roce ? 1 : PKEYS,
		.sm_lid = !device->is_roce,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = device->is_roce ? IBV_MTU_1024 : IBV_MTU_4096,
		.max_vl_num = 3,
		.active_width = WIDTH_4X,
		.active_speed = SPEED_HDR,
		.link_layer = device->is_roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND,
		.flags = device->is_roce ? IB_UVERBS_QPF_GRH_REQUIRED : 0,
	};
	device->vectors = 4;
	/* libmlx5 connects a tag list's command QP by a LID alone. */
	if (!device->is_roce)
		device->attributes.tm_caps = (struct ib_uverbs_tm_caps){
			.max_rndv_hdr_size = NIC_MAX_RENDEZVOUS_MESSAGE,
			.max_num_tags = BF_BIT(MLX5_LOG_TAGS) - 1,
			.flags = IBV_TM_CAP_RC,
			.max_ops = BF_BIT(MLX5_LOG_MAX_QUEUE),
			.max_sge = 1,
		};
}

static void observe(struct nic_qp *qp)
{
	bf_mlx5_check_rings(qp);
	bf_mlx5_check_send_doorbells(qp);
}

static void reset(struct nic_qp *qp)
{
	struct mlx5_qp *mlx5 = qp->object.data;

	bf_mlx5_check_send_doorbells(qp);
	bf_mlx5_forget_send_doorbells(qp);
	memset(&mlx5->run, 0, sizeof(mlx5->run));
}

static void destroy(struct nic_object *object)
{
	if (object->kind == NIC_QP)
		bf_mlx5_forget_send_doorbells((struct nic_qp *)object);
	if (object->kind == NIC_KEY)
		bf_mlx5_free_key(object->data);
}

const struct nic_model bf_mlx5_model = {
	.provider = "mlx5",
	.pci_vendor = 0x15b3,
	.pci_device = 0x1021,
	.data_size = { [NIC_KEY] = sizeof(struct mlx5_key),
		       [NIC_CQ] = sizeof(struct mlx5_cq),
		       [NIC_SRQ] = sizeof(struct mlx5_srq),
		       [NIC_QP] = sizeof(struct mlx5_qp),
		       [NIC_OTHER] = sizeof(struct mlx5_other) },
	.first_qp_number = 0x100,
	.max_datagram = 4096,
	.null_key = 0x700,
	.number_bits = 24,
	.has_async_events = true,
	.checks_keys_at_response = true,
	.describe = describe,
	.destroy = destroy,
	.observe = observe,
	.reset = reset,
	.take_send = bf_mlx5_take_send,
	.take_receive = bf_mlx5_take_receive,
	.take_shared_receive = bf_mlx5_take_shared_receive,
	.shared_receives = bf_mlx5_shared_receives,
	.execute = bf_mlx5_execute,
	.complete = bf_mlx5_complete,
	.take_notification = bf_mlx5_take_notification,
};
