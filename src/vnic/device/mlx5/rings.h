/* Takes WQEs from mlx5's send, receive and shared receive rings, as their doorbell records say. */
#ifndef BF_VNIC_DEVICE_MLX5_RINGS_H
#define BF_VNIC_DEVICE_MLX5_RINGS_H

#include "src/vnic/device/mlx5/mlx5.h"

/* These give a new queue its rings, or return false. An SRQ holds one WQE less than its `size`. */
bool bf_mlx5_start_qp(struct nic_qp *qp, const struct mlx5_rings *rings);
bool bf_mlx5_start_srq(struct nic_srq *srq, uint64_t ring, uint64_t record, uint32_t size,
		       uint32_t stride);

void bf_mlx5_check_rings(struct nic_qp *qp);
bool bf_mlx5_take_send(struct nic_qp *qp, struct nic_send *send);
bool bf_mlx5_take_receive(struct nic_qp *qp, struct nic_receive *receive);
bool bf_mlx5_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive);
uint32_t bf_mlx5_shared_receives(struct nic_srq *srq);

#endif
