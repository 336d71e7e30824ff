/* Complains of bits in WQEs that no correct library would set, and the device may well ignore. */
#ifndef BF_VNIC_DEVICE_MLX5_WQE_CHECKS_H
#define BF_VNIC_DEVICE_MLX5_WQE_CHECKS_H

#include "src/vnic/device/mlx5/mlx5.h"

/* `wqe` has `size` bytes, and starts with its control segment. */
void bf_mlx5_check_control(struct nic_qp *qp, const uint8_t *wqe, size_t size);
void bf_mlx5_check_address(struct nic_qp *qp, const struct mlx5_wqe_av *av,
			   const struct nic_destination *destination);

/* Of the next receive of a QP that has WQE signatures. */
void bf_mlx5_check_receive_signature(struct nic_qp *qp, const struct mlx5_wqe_data_seg *wqe,
				     uint32_t sge_count);

#endif
