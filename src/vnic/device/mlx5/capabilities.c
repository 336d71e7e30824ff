#include "src/vnic/device/mlx5/capabilities.h"

#include "src/vnic/device/ports.h"

#define BODY(offset) (0x80 + (offset))
#define GENERAL_CAPABILITIES 0
#define ODP_CAPABILITIES 2
#define ATOMIC_CAPABILITIES 3
#define MAX_CAPABILITY_KIND 0x20

#define CAP_LOG_MAX_COPY BODY(0x6b), 5
#define CAP_IS_ETHERNET BODY(0x1b6), 2
#define CAP_ROCE BODY(0x21d), 1

#define ODP_OF_DC BODY(0x100), 6
#define ALL_BUT_RECEIVE 0x2f
#define PCI_FETCH_ADD BODY(0x280), 16
#define PCI_SWAP BODY(0x290), 16
#define PCI_COMPARE_SWAP BODY(0x2a0), 16

#define VPORT_PHYSICAL_STATE BODY(0x110), 4
#define VPORT_STATE BODY(0x118), 4
#define VPORT_OWN_STATE BODY(0x11c), 4
#define VPORT_SYSTEM_GUID BODY(0x140), 64
#define VPORT_PORT_GUID BODY(0x180), 64
#define VPORT_NODE_GUID BODY(0x1c0), 64
#define VPORT_LID BODY(0x300), 16
#define VPORT_INIT_TYPE_REPLY BODY(0x314), 4
#define VPORT_LMC BODY(0x318), 3
#define VPORT_SUBNET_TIMEOUT BODY(0x31b), 5
#define VPORT_SM_LID BODY(0x320), 16
#define VPORT_SM_SL BODY(0x330), 4
#define VPORT_BAD_QKEYS BODY(0x340), 16
#define VPORT_BAD_PKEYS BODY(0x350), 16

#define IN_GID_INDEX 0x70, 16
#define OUT_GID_COUNT 0x60, 16
#define IN_ADDRESS_INDEX 0x40, 16
#define ADDRESS_MAC BODY(0x90)
#define ADDRESS_IS_IPV6 BODY(0xe4), 4
#define ADDRESS_VERSION BODY(0xe8), 8

static const struct {
	const char *name;
	uint16_t offset;
	uint8_t width;
	uint32_t value;
} capabilities[] = {
	{ "qp_data_in_order", 0x62, 1, true },
	{ "log_max_srq_sz", 0x80, 8, MLX5_LOG_MAX_QUEUE },
	{ "log_max_qp_sz", 0x88, 8, MLX5_LOG_MAX_QUEUE },
	{ "log_max_qp", 0x9b, 5, MLX5_LOG_MAX_OBJECTS },
	{ "log_max_srq", 0xab, 5, MLX5_LOG_MAX_OBJECTS },
	{ "log_max_cq_sz", 0xc8, 8, MLX5_LOG_MAX_CQ_SIZE },
	{ "log_max_cq", 0xdb, 5, MLX5_LOG_MAX_OBJECTS },
	{ "log_max_mkey", 0xea, 6, MLX5_LOG_MAX_OBJECTS },
	{ "log_max_klm_list_size", 0x11a, 6, 16 },
	{ "qpc_extension", 0x122, 1, true },
	{ "log_max_ra_req_dc", 0x12a, 6, MLX5_LOG_MAX_READS },
	{ "log_max_ra_res_dc", 0x13a, 6, MLX5_LOG_MAX_READS + 1 },
	{ "sig_crc64_xp10", 0x147, 1, true },
	{ "sig_crc32c", 0x148, 1, true },
	{ "log_max_ra_req_qp", 0x14a, 6, MLX5_LOG_MAX_READS },
	{ "log_max_ra_res_qp", 0x15a, 6, MLX5_LOG_MAX_READS },
	{ "num_ports", 0x1b8, 8, 1 },
	{ "log_max_msg", 0x1c3, 5, MLX5_LOG_MAX_MESSAGE },
	{ "sig_block_4048", 0x1f0, 1, true },
	{ "cqe_version", 0x1fc, 4, 1 },
	{ "drain_sigerr", 0x20f, 1, true },
	{ "sigerr_cqe", 0x212, 1, true },
	{ "sho", 0x217, 1, true },
	{ "dct", 0x21a, 1, true },
	{ "atomic", 0x21e, 1, true },
	{ "xrc", 0x23c, 1, true },
	{ "ud", 0x23d, 1, true },
	{ "uc", 0x23e, 1, true },
	{ "rc", 0x23f, 1, true },
	{ "log_pg_sz", 0x258, 8, 12 },
	{ "log_max_pd", 0x32b, 5, MLX5_LOG_MAX_OBJECTS },
	{ "dp_ordering_ooo_all_ud_uc_xrc_dc_rc", 0x330, 5, 0x1f },
	{ "sigerr_domain_and_sig_type", 0x480, 1, true },
	{ "device_frequency_mhz", 0x4c0, 32, MLX5_CLOCK_KHZ / 1000 },
	{ "device_frequency_khz", 0x4e0, 32, MLX5_CLOCK_KHZ },
	{ "dma_mmo_qp", 0x748, 1, true },
};

/* The single bits that go with each thing that a device may lack. */
static const struct {
	enum bf_vnic_lack lack;
	uint16_t offset;
} optional[] = {
	{ BF_VNIC_NO_SIGNATURE, 0x147 },    { BF_VNIC_NO_SIGNATURE, 0x148 },
	{ BF_VNIC_NO_SIGNATURE, 0x1f0 },    { BF_VNIC_NO_SIGNATURE, 0x20f },
	{ BF_VNIC_NO_SIGNATURE, 0x212 },    { BF_VNIC_NO_SIGNATURE, 0x217 },
	{ BF_VNIC_NO_SIGNATURE, 0x480 },    { BF_VNIC_NO_ATOMICS, 0x21e },
	{ BF_VNIC_NO_XRC, 0x23c },	    { BF_VNIC_NO_MEMCPY, 0x748 },
	{ BF_VNIC_NO_DATA_IN_ORDER, 0x62 },
};

/* The sizes of PCI atomics leave out 8 bytes for one operation, so atomics are the card's alone. */
static void describe_others(struct mlx5_command *command, uint64_t kind)
{
	if (kind == ODP_CAPABILITIES && !(command->lacks & BF_VNIC_NO_ODP))
		bf_mlx5_set(command, ODP_OF_DC, ALL_BUT_RECEIVE);
	if (kind != ATOMIC_CAPABILITIES || (command->lacks & BF_VNIC_NO_ATOMICS))
		return;
	bf_mlx5_set(command, PCI_FETCH_ADD, IBV_PCI_ATOMIC_OPERATION_4_BYTE_SIZE_SUP);
	bf_mlx5_set(command, PCI_SWAP, IBV_PCI_ATOMIC_OPERATION_8_BYTE_SIZE_SUP);
	bf_mlx5_set(command, PCI_COMPARE_SWAP,
		    IBV_PCI_ATOMIC_OPERATION_8_BYTE_SIZE_SUP |
			    IBV_PCI_ATOMIC_OPERATION_16_BYTE_SIZE_SUP);
}

enum mlx5_status bf_mlx5_query_capabilities(struct mlx5_command *command)
{
	const struct nic_device *device = command->device;
	uint64_t kind = bf_mlx5_get(command, IN_MODIFIER) / 2;

	describe_others(command, kind);
	if (kind != GENERAL_CAPABILITIES)
		return kind <= MAX_CAPABILITY_KIND ? MLX5_OK : MLX5_BAD_OPERATION;
	for (size_t i = 0; i < BF_COUNT(capabilities); i++)
		bf_mlx5_set(command, BODY(capabilities[i].offset), capabilities[i].width,
			    capabilities[i].value);
	for (size_t i = 0; i < BF_COUNT(optional); i++)
		if (command->lacks & optional[i].lack)
			bf_mlx5_set(command, BODY(optional[i].offset), 1, false);
	/* Zero stands for 2 GiB. */
	bf_mlx5_set(command, CAP_LOG_MAX_COPY, bf_nic_order(bf_mlx5_max_copy(device)) % 31);
	bf_mlx5_set(command, CAP_IS_ETHERNET, device->is_roce);
	bf_mlx5_set(command, CAP_ROCE, device->is_roce);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_query_vport(struct mlx5_command *command)
{
	const struct nic_device *device = command->device;
	uint64_t guid = be64toh(device->attributes.base.node_guid);

	if (device->is_roce)
		return MLX5_BAD_OPERATION;
	bf_mlx5_set(command, VPORT_PHYSICAL_STATE, device->port.phys_state);
	bf_mlx5_set(command, VPORT_STATE, device->port.state);
	bf_mlx5_set(command, VPORT_OWN_STATE, device->port.state);
	bf_mlx5_set(command, VPORT_SYSTEM_GUID, guid);
	bf_mlx5_set(command, VPORT_PORT_GUID, guid);
	bf_mlx5_set(command, VPORT_NODE_GUID, guid);
	bf_mlx5_set(command, VPORT_LID, device->port.lid);
	bf_mlx5_set(command, VPORT_LMC, device->port.lmc);
	bf_mlx5_set(command, VPORT_SM_LID, device->port.sm_lid);
	bf_mlx5_set(command, VPORT_SM_SL, device->port.sm_sl);
	bf_mlx5_set(command, VPORT_CAPABILITIES, device->port.port_cap_flags);
	bf_mlx5_set(command, VPORT_CHANGED_CAPABILITIES, IBV_PORT_CM_SUP);
	bf_mlx5_set(command, VPORT_INIT_TYPE_REPLY, device->port.init_type_reply);
	bf_mlx5_set(command, VPORT_SUBNET_TIMEOUT, device->port.subnet_timeout);
	bf_mlx5_set(command, VPORT_BAD_QKEYS, device->port.qkey_viol_cntr);
	bf_mlx5_set(command, VPORT_BAD_PKEYS, device->port.bad_pkey_cntr);
	return MLX5_OK;
}

/* An empty place of the table reads as zeros. */
enum mlx5_status bf_mlx5_query_gid(struct mlx5_command *command)
{
	unsigned index = bf_mlx5_get(command, IN_GID_INDEX);
	uint8_t gid[16] = { 0 };

	if (index >= command->device->port.gid_tbl_len)
		return MLX5_BAD_PARAMETER;
	bf_nic_gid(command->device, index, gid);
	bf_mlx5_set(command, OUT_GID_COUNT, 1);
	memcpy(command->output + BODY(0) / 8, gid, sizeof(gid));
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_query_roce_address(struct mlx5_command *command)
{
	const struct nic_device *device = command->device;
	unsigned index = bf_mlx5_get(command, IN_ADDRESS_INDEX);
	uint8_t gid[16], mac[6];

	if (!device->is_roce || !bf_nic_gid(device, index, gid))
		return MLX5_BAD_PARAMETER;
	bf_nic_mac(device->address, mac);
	memcpy(command->output + BODY(0) / 8, gid, sizeof(gid));
	memcpy(command->output + ADDRESS_MAC / 8, mac, sizeof(mac));
	bf_mlx5_set(command, ADDRESS_IS_IPV6, gid[0] != 0);
	bf_mlx5_set(command, ADDRESS_VERSION, index % 2 ? 2 : 0);
	return MLX5_OK;
}
