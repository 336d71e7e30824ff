/* The firmware's commands that make and query QPs. */
#ifndef BF_VNIC_DEVICE_MLX5_QP_COMMANDS_H
#define BF_VNIC_DEVICE_MLX5_QP_COMMANDS_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_create_qp(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_qp(struct mlx5_command *command);

#endif
