/* The commands for DC targets. To the device such a target is a QP that is made in RTR. */
#ifndef BF_VNIC_PCI_MLX5_DC_TARGETS_H
#define BF_VNIC_PCI_MLX5_DC_TARGETS_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_create_target(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_target(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_drain_target(struct mlx5_command *command);

#endif
