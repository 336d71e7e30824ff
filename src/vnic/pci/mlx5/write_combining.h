/*
 * The driver's test for blue flame. It posts NOPs to a bare send queue, and only their copies in
 * the UAR ask for a completion. The card has such a queue for nothing else.
 */
#ifndef BF_VNIC_PCI_MLX5_WRITE_COMBINING_H
#define BF_VNIC_PCI_MLX5_WRITE_COMBINING_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_create_bare_queue(struct mlx5_command *command);

/* Takes any QP, and the start of a WQE that was copied to its UAR. */
void bf_mlx5_run_copy(struct nic_qp *qp, const struct mlx5_wqe_ctrl_seg *control);

#endif
