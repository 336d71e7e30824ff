/* The firmware's commands that read or change single attributes of CQs, SRQs and QPs. */
#ifndef BF_VNIC_DEVICE_MLX5_ATTRIBUTE_COMMANDS_H
#define BF_VNIC_DEVICE_MLX5_ATTRIBUTE_COMMANDS_H

#include "src/vnic/device/mlx5/command.h"

#define MLX5_LAG_PORTS 2

enum mlx5_status bf_mlx5_command_modify_cq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_srq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_arm_srq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_lag(struct mlx5_command *command);

#endif
