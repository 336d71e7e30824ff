#include "src/vnic/pci/mlx5/identity.h"

#include "src/vnic/device/mlx5/firmware.h"
#include "src/vnic/device/mlx5/tag_list.h"
#include "src/vnic/pci/mlx5/bar.h"
#include "src/vnic/pci/mlx5/device_memory.h"
#include "src/vnic/pci/mlx5/event_queues.h"

#define BODY(offset) (0x80 + (offset))
#define ADAPTER_VENDOR BODY(0xc8), 24
#define ADAPTER_BOARD_BYTE (BODY(0x780) / 8)
#define BOARD "BADFLOW_MODEL"
#define CURRENT_INTERFACE 0x50, 16
#define KNOWN_INTERFACES 0x360, 32
#define INTERFACE 1
#define DISCARDING_KEY 0x40, 32

/* What may meet a page fault. */
#define ALL_OPERATIONS 0x3f
#define SENDS 0x20
#define RECEIVES 0x10

enum page {
	GENERAL = 0x00,
	PAGING = 0x02,
	ATOMIC = 0x03,
	QOS = 0x0c,
	MEMORY = 0x0f,
	VIRTIO = 0x13,
};

/* The names are those of the driver. */
static const struct {
	enum page page;
	const char *name;
	uint16_t offset;
	uint8_t width;
	uint32_t value;
} capabilities[] = {
	{ GENERAL, "page_request_disable", 0x06, 1, true },
	{ GENERAL, "ece_support", 0xa3, 1, true },
	{ GENERAL, "log_max_eq_sz", 0xe0, 8, MLX5_LOG_MAX_EQ_SIZE },
	{ GENERAL, "dump_fill_mkey", 0xf8, 1, true },
	{ GENERAL, "log_max_eq", 0xfc, 4, MLX5_LOG_MAX_EQS },
	{ GENERAL, "max_indirection", 0x100, 8, 4 },
	{ GENERAL, "fixed_buffer_size", 0x108, 1, true },
	{ GENERAL, "umr_extended_translation_offset", 0x118, 1, true },
	{ GENERAL, "null_mkey", 0x119, 1, true },
	{ GENERAL, "end_pad", 0x160, 1, true },
	{ GENERAL, "vport_counters", 0x181, 1, true },
	{ GENERAL, "max_qp_cnt", 0x186, 10, 1 },
	{ GENERAL, "ib_virt", 0x1a2, 1, true },
	{ GENERAL, "device_memory", 0x1a8, 1, true },
	{ GENERAL, "local_ca_ack_delay", 0x1ab, 5, 16 },
	{ GENERAL, "stat_rate_support", 0x1e0, 16, UINT16_MAX },
	{ GENERAL, "wq_signature", 0x214, 1, true },
	{ GENERAL, "sctr_data_cqe", 0x215, 1, true },
	{ GENERAL, "qos", 0x21b, 1, true },
	{ GENERAL, "cq_oi", 0x220, 1, true },
	{ GENERAL, "cq_resize", 0x221, 1, true },
	{ GENERAL, "cq_moderation", 0x222, 1, true },
	{ GENERAL, "pg", 0x227, 1, true },
	{ GENERAL, "block_lb_mc", 0x228, 1, true },
	{ GENERAL, "imaicl", 0x231, 1, true },
	{ GENERAL, "qp_packet_based", 0x232, 1, true },
	{ GENERAL, "qkv", 0x236, 1, true },
	{ GENERAL, "pkv", 0x237, 1, true },
	{ GENERAL, "uar_sz", 0x24a, 6, 6 }, /* 64 MiB */
	{ GENERAL, "bf", 0x260, 1, true },
	{ GENERAL, "log_bf_reg_size", 0x26b, 5, 9 },
	{ GENERAL, "max_wqe_sz_sq", 0x290, 16, MLX5_MAX_SEND_WQE },
	{ GENERAL, "max_wqe_sz_rq", 0x2b0, 16, MLX5_MAX_RECEIVE_WQE },
	{ GENERAL, "max_wqe_sz_sq_dc", 0x2d0, 16, MLX5_MAX_SEND_WQE },
	{ GENERAL, "max_qp_mcg", 0x2e7, 25, MLX5_GROUP_MEMBERS },
	{ GENERAL, "log_max_mcg", 0x318, 8, MLX5_LOG_GROUPS },
	{ GENERAL, "log_max_transport_domain", 0x323, 5, 12 },
	{ GENERAL, "log_max_xrcd", 0x33b, 5, MLX5_LOG_MAX_OBJECTS },
	{ GENERAL, "log_max_sq", 0x36b, 5, 1 },
	{ GENERAL, "general_obj_types.virtio_net_q", 0x432, 1, true }, /* which brings VARs */
	{ GENERAL, "log_max_uctx", 0x463, 5, 12 },
	{ GENERAL, "log_max_umem", 0x46b, 5, 12 },
	{ GENERAL, "log_max_dci_stream_channels", 0x58b, 5, MLX5_LOG_MAX_STREAMS },
	{ GENERAL, "log_max_dci_errored_streams", 0x593, 5, NIC_LOG_MAX_FAILED_STREAMS },
	{ GENERAL, "mini_cqe_resp_stride_index", 0x5bc, 1, true },
	{ GENERAL, "cqe_128_always", 0x5bd, 1, true },
	{ GENERAL, "cqe_compression_128", 0x5be, 1, true },
	{ GENERAL, "cqe_compression", 0x5bf, 1, true },
	{ GENERAL, "cqe_compression_max_num", 0x5d0, 16, 64 },
	{ GENERAL, "tag_matching", 0x5f0, 1, true },
	{ GENERAL, "rndv_offload_rc", 0x5f1, 1, true },
	{ GENERAL, "log_tag_matching_list_sz", 0x5f3, 5, MLX5_LOG_TAGS },
	{ GENERAL, "log_max_xrq", 0x5fb, 5, MLX5_LOG_MAX_OBJECTS },
	{ PAGING, "page_prefetch", 0x245, 1, true },
	{ PAGING, "rc_odp_caps", 0x280, 6, ALL_OPERATIONS },
	{ PAGING, "ud_odp_caps", 0x2c0, 6, SENDS },
	{ PAGING, "xrc_odp_caps", 0x2e0, 6, ALL_OPERATIONS & ~RECEIVES },
	{ PAGING, "dc_odp_caps", 0x300, 6, ALL_OPERATIONS & ~RECEIVES },
	{ PAGING, "mem_page_fault", 0x600, 1, true },
	{ ATOMIC, "atomic_req_8B_endianness_mode", 0x40, 2, 1 }, /* the host's */
	{ ATOMIC, "supported_atomic_req_8B_endianness_mode_1", 0x46, 1, true },
	{ ATOMIC, "atomic_operations", 0x90, 16, 3 }, /* compare and swap, fetch and add */
	{ ATOMIC, "atomic_size_qp", 0xb0, 16, 8 },
	{ ATOMIC, "atomic_size_dc", 0xd0, 16, 8 },
	{ QOS, "packet_pacing", 0x00, 1, true },
	{ QOS, "packet_pacing_uid", 0x0b, 1, true },
	{ QOS, "packet_pacing_max_rate", 0x40, 32, 200000000 },
	{ QOS, "packet_pacing_min_rate", 0x60, 32, 1 },
	{ QOS, "packet_pacing_rate_table_size", 0x90, 16, 128 },
	{ MEMORY, "memic", 0x00, 1, true },
	{ MEMORY, "log_min_memic_alloc_size", 0x2b, 5, MLX5_LOG_MEMORY_BLOCK },
	{ MEMORY, "log_max_memic_addr_alignment", 0x38, 8, MLX5_LOG_MAX_MEMORY_ALIGNMENT },
	{ MEMORY, "memic_bar_start_addr", 0x40, 64, MLX5_BAR_MEMORY },
	{ MEMORY, "memic_bar_size", 0x80, 32, MLX5_BAR_MEMORY_SIZE },
	{ MEMORY, "max_memic_size", 0xa0, 32, MLX5_BAR_MEMORY_SIZE },
	{ MEMORY, "memic_operations", 0x200, 32, BF_BIT(MLX5_MEMORY_OPERATIONS) - 1 },
	{ VIRTIO, "log_doorbell_stride", 0x33, 5, 12 },
	{ VIRTIO, "log_doorbell_bar_size", 0x3b, 5, MLX5_BAR_LOG_VARS },
	{ VIRTIO, "doorbell_bar_offset", 0x40, 64, MLX5_BAR_VARS },
};

/* The most that the card can do is also what it does now. */
enum mlx5_status bf_mlx5_command_query_capabilities(struct mlx5_command *command)
{
	enum mlx5_status status = bf_mlx5_run_command(command);

	for (size_t i = 0; !status && i < BF_COUNT(capabilities); i++)
		if (capabilities[i].page == bf_mlx5_get(command, IN_MODIFIER) / 2)
			bf_mlx5_set(command, BODY(capabilities[i].offset), capabilities[i].width,
				    capabilities[i].value);
	return status;
}

enum mlx5_status bf_mlx5_command_query_adapter(struct mlx5_command *command)
{
	bf_mlx5_set(command, ADAPTER_VENDOR, command->device->attributes.base.vendor_id);
	memcpy(command->output + ADAPTER_BOARD_BYTE, BOARD, sizeof(BOARD));
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_query_interface(struct mlx5_command *command)
{
	bf_mlx5_set(command, CURRENT_INTERFACE, INTERFACE);
	bf_mlx5_set(command, KNOWN_INTERFACES, BF_BIT(INTERFACE));
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_query_special_keys(struct mlx5_command *command)
{
	bf_mlx5_set(command, DISCARDING_KEY, command->device->null_key);
	return MLX5_OK;
}
