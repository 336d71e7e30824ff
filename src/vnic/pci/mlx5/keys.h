/*
 * The keys that the driver makes. One for an MR is made free, and then gets its pages, its PD and
 * its rights from UMRs on a QP of the driver's own. Another UMR frees it, to be used again.
 */
#ifndef BF_VNIC_PCI_MLX5_KEYS_H
#define BF_VNIC_PCI_MLX5_KEYS_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_create_key(struct mlx5_command *command);

/* As `change_region` of struct mlx5_card. */
enum ibv_wc_status bf_mlx5_change_region(struct nic_qp *qp, const struct nic_send *send);

#endif
