/* What the driver adds to the description of a device and its port. */
#include "src/vnic/shim/mlx5/mlx5.h"

#include <rdma/mlx5_user_ioctl_verbs.h>

#define ODP_RELIABLE                                                                               \
	(IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_WRITE | IBV_ODP_SUPPORT_READ |                     \
	 IBV_ODP_SUPPORT_ATOMIC | IBV_ODP_SUPPORT_SRQ_RECV)
#define RAW_PACKET BF_BIT(IBV_QPT_RAW_PACKET)

/* A card of the future may have on InfiniBand what today's have only on Ethernet. */
static bool has_offloads(const struct shim_context *context)
{
	return context->device->is_roce || SHIM_CHOICE(context, FUTURE_BITS);
}

static void describe_paging(struct shim_context *context)
{
	struct ib_uverbs_odp_caps *caps = &context->attributes.odp_caps;

	if (SHIM_LACKS(context, ODP))
		return;
	caps->general_caps = IBV_ODP_SUPPORT |
			     (SHIM_LACKS(context, IMPLICIT_ODP) ? 0 : IBV_ODP_SUPPORT_IMPLICIT);
	caps->per_transport_caps.rc_odp_caps = ODP_RELIABLE | IBV_ODP_SUPPORT_RECV;
	caps->per_transport_caps.ud_odp_caps = IBV_ODP_SUPPORT_SEND;
	context->attributes.xrc_odp_caps = ODP_RELIABLE;
}

/*
 * Here and below, what only raw packet QPs or no card at all would use has values too. No two are
 * equal, so that a query which mixes them up shows.
 */
void bf_mlx5_complete_attributes(struct shim_context *context)
{
	struct ib_uverbs_ex_query_device_resp *attributes = &context->attributes;

	describe_paging(context);
	attributes->max_dm_size = SHIM_LACKS(context, DM) ? 0 : MLX5_DM_SIZE;
	attributes->base.max_ee = 21;
	attributes->base.max_rdd = 22;
	attributes->base.max_ee_rd_atom = 23;
	attributes->base.max_ee_init_rd_atom = 24;
	attributes->base.max_raw_ipv6_qp = 25;
	attributes->base.max_raw_ethy_qp = 26;
	attributes->base.max_fmr = 27;
	attributes->base.max_map_per_fmr = 28;
	if (!has_offloads(context))
		return;
	attributes->rss_caps = (struct ib_uverbs_rss_caps){ RAW_PACKET, 1 << 16, 1 << 11, 0 };
	attributes->max_wq_type_rq = 1 << 23;
	attributes->raw_packet_caps =
		IBV_RAW_PACKET_CAP_CVLAN_STRIPPING | IBV_RAW_PACKET_CAP_IP_CSUM;
}

void bf_mlx5_describe_offloads(const struct shim_context *context,
			       struct mlx5_ib_query_device_resp *response)
{
	response->mlx5_ib_support_multi_pkt_send_wqes = MLX5_IB_SUPPORT_EMPW;
	if (!has_offloads(context))
		return;
	response->mlx5_ib_support_multi_pkt_send_wqes = MLX5_IB_ALLOW_MPW;
	response->packet_pacing_caps =
		(struct mlx5_packet_pacing_caps){ .qp_rate_limit_min = 1000,
						  .qp_rate_limit_max = 200000000,
						  .supported_qpts = RAW_PACKET,
						  .cap_flags = MLX5_IB_PP_SUPPORT_BURST };
	response->tso_caps = (struct mlx5_ib_tso_caps){ 1 << 18, RAW_PACKET };
	response->rss_caps.rx_hash_fields_mask = MLX5_RX_HASH_INNER | 0xff;
	response->rss_caps.rx_hash_function = MLX5_RX_HASH_FUNC_TOEPLITZ;
	response->sw_parsing_caps = (struct mlx5_ib_sw_parsing_caps){
		MLX5_IB_SW_PARSING | MLX5_IB_SW_PARSING_CSUM | MLX5_IB_SW_PARSING_LSO, RAW_PACKET
	};
	response->striding_rq_caps =
		(struct mlx5_ib_striding_rq_caps){ 6, 13, 3, 16, RAW_PACKET, 0 };
	response->tunnel_offloads_caps =
		MLX5_IB_TUNNELED_OFFLOADS_VXLAN | MLX5_IB_TUNNELED_OFFLOADS_GENEVE;
}

/* The Ethernet port represents one of a switch. On InfiniBand none of the fields has a value. */
int bf_mlx5_query_port(struct shim_call *call)
{
	struct mlx5_ib_uapi_query_port port = {
		.flags = MLX5_IB_UAPI_QUERY_PORT_ESW_OWNER_VHCA_ID * 2 - 1,
		.vport = 0xffff,
		.vport_vhca_id = 0x21 + call->device->index,
		.esw_owner_vhca_id = 0x31,
		.vport_steering_icm_rx = 0x8000000100004000,
		.vport_steering_icm_tx = 0x8000000200008000,
		.reg_c0 = { .value = 0x00120000, .mask = 0xffff0000 },
	};
	size_t room;

	bf_shim_output_bytes(call, MLX5_IB_ATTR_QUERY_PORT, &room);
	if (bf_shim_input_number(call, MLX5_IB_ATTR_QUERY_PORT_PORT_NUM, 0) != 1 ||
	    room < offsetof(struct mlx5_ib_uapi_query_port, reg_c0) + sizeof(port.reg_c0))
		return EINVAL;
	bf_shim_output(call, MLX5_IB_ATTR_QUERY_PORT, &port,
		       has_offloads(call->context) ? sizeof(port) : 0);
	return 0;
}
