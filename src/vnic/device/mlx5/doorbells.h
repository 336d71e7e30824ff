/*
 * Checks what a library has written to a UAR. The device goes by the doorbell records, and sees the
 * page only between steps, when later writes may have replaced earlier ones.
 */
#ifndef BF_VNIC_DEVICE_MLX5_DOORBELLS_H
#define BF_VNIC_DEVICE_MLX5_DOORBELLS_H

#include "src/vnic/device/mlx5/mlx5.h"

/* Each QP of this one's UAR whose record has moved on must have rung. Empties the registers. */
void bf_mlx5_check_send_doorbells(struct nic_qp *qp);

/* The QP's ring is given up. Its doorbells must not pass for those of a later one. */
void bf_mlx5_forget_send_doorbells(struct nic_qp *qp);

/* The CQ's record has been armed with `word`, which its UAR must have been told too. */
void bf_mlx5_check_arm_doorbell(struct nic_cq *cq, uint32_t word);

#endif
