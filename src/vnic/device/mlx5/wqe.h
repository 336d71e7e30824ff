/* Decodes a send WQE: a control segment, then what its transport and opcode need, then data. */
#ifndef BF_VNIC_DEVICE_MLX5_WQE_H
#define BF_VNIC_DEVICE_MLX5_WQE_H

#include "src/vnic/device/mlx5/mlx5.h"

#define MLX5_AV_HAS_GRH (1U << 30)

/* `wqe` is an aligned copy of whole segments, at most MLX5_MAX_SEND_WQE bytes. */
void bf_mlx5_decode(struct nic_qp *qp, const uint8_t *wqe, size_t size, struct nic_send *send);
struct nic_sge bf_mlx5_sge(const struct mlx5_wqe_data_seg *segment);

/* `code` has four bits. */
enum ibv_rate bf_mlx5_rate_of(uint8_t code);

#endif
