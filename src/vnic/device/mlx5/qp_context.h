/* The fields of the commands for QPs, and the paths in them. */
#ifndef BF_VNIC_DEVICE_MLX5_QP_CONTEXT_H
#define BF_VNIC_DEVICE_MLX5_QP_CONTEXT_H

#include "src/vnic/device/mlx5/command.h"

#define QP_HAS_EXTENSION 0x40, 1
#define QP_OPTIONS 0x80, 32
#define QP_ECE 0xa0, 32
#define OUT_ECE 0x60, 32
#define QPC(offset) (0xc0 + (offset))
#define QPC_STATE QPC(0x00), 4
#define QPC_LAG_PORT QPC(0x04), 4
#define QPC_SERVICE QPC(0x08), 8
#define QPC_MIGRATION QPC(0x13), 2
#define QPC_WQE_SIGNATURES QPC(0x20), 1
#define QPC_BLOCK_LOOPBACK QPC(0x21), 1
#define QPC_DRAIN_ON_ERROR QPC(0x25), 1
#define QPC_PD QPC(0x28), 24
#define QPC_MTU QPC(0x40), 3
#define QPC_LOG_MAX_MESSAGE QPC(0x43), 5
#define QPC_LOG_RQ_SIZE QPC(0x49), 4
#define QPC_LOG_RQ_STRIDE QPC(0x4d), 3
#define QPC_NO_SQ QPC(0x50), 1
#define QPC_LOG_SQ_SIZE QPC(0x51), 4
#define QPC_DATA_IN_ORDER QPC(0x5a), 1
#define QPC_UAR QPC(0x68), 24
#define QPC_DOORBELL_MODE QPC(0x80), 2
#define QPC_USER_INDEX QPC(0x88), 24
#define QPC_LOG_PAGE QPC(0xa3), 5
#define QPC_REMOTE_QP QPC(0xa8), 24
#define QPC_PATH QPC(0xc0)
#define QPC_ALTERNATE_PATH QPC(0x220)
#define QPC_LOG_READS QPC(0x388), 3
#define QPC_RETRIES QPC(0x38d), 3
#define QPC_RNR_RETRIES QPC(0x390), 3
#define QPC_SEND_PSN QPC(0x3c8), 24
#define QPC_LOG_STREAMS QPC(0x3e3), 5
#define QPC_SEND_CQ QPC(0x3e8), 24
#define QPC_LOG_FAILED_STREAMS QPC(0x403), 5
#define QPC_LOG_SERVED_READS QPC(0x488), 3
#define QPC_RIGHTS QPC(0x490), 3
#define QPC_PAGE_OFFSET QPC(0x494), 6
#define QPC_RNR_TIMER QPC(0x4a3), 5
#define QPC_RECEIVE_PSN QPC(0x4a8), 24
#define QPC_XRCD QPC(0x4c8), 24
#define QPC_RECEIVE_CQ QPC(0x4e8), 24
#define QPC_RECORD QPC(0x500), 64
#define QPC_QKEY QPC(0x540), 32
#define QPC_RQ_KIND QPC(0x565), 3
#define QPC_SRQ QPC(0x568), 24
#define QPC_BLOCKS_TAKEN QPC(0x5a0), 16
#define QPC_RECEIVES_TAKEN QPC(0x5c0), 32
#define QPC_RESPONSE_SCATTER QPC(0x634), 4
#define QPC_RECEIVE_SCATTER QPC(0x638), 8
#define QPC_RECORD_UMEM QPC(0x720), 32
#define QP_RING_OFFSET 0x800, 64
#define QP_RING_UMEM 0x840, 32
#define QP_HAS_UMEM 0x860
#define QP_MORE_OPTIONS 0x840, 64
#define QP_EXTENSION_COPY 0x882, 1
#define QP_EXTENSION_STREAM 0x890, 16

/* `path` is QPC_PATH or QPC_ALTERNATE_PATH. */
#define PATH_PKEY_INDEX(path) (path) + 0x10, 16
#define PATH_TIMEOUT(path) (path) + 0x40, 5
#define PATH_UDP_PORT(path) (path) + 0x110, 16
#define PATH_PORT(path) (path) + 0x128, 8

/* All of a path but the fields above. */
struct ib_uverbs_qp_dest bf_mlx5_get_path(const struct mlx5_command *command, unsigned path);
void bf_mlx5_set_path(struct mlx5_command *command, unsigned path,
		      const struct ib_uverbs_qp_dest *destination);

/* Between enum ibv_access_flags and a context's three bits: read, write and atomic. */
unsigned bf_mlx5_remote_rights(unsigned bits);
unsigned bf_mlx5_bits_of_rights(unsigned rights);

/* Between enum ibv_mig_state and its code. */
enum ibv_mig_state bf_mlx5_migration_state(unsigned code);
unsigned bf_mlx5_code_of_migration(enum ibv_mig_state state);

/* The bytes that a CQE may carry, by the code in a context. */
static inline uint32_t bf_mlx5_scatter_limit(unsigned code)
{
	return BF_MIN(code * 32, NIC_MAX_SCATTER);
}

#endif
