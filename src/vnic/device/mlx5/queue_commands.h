/* The firmware's commands for CQs and QPs, whose rings lie in UMEMs. */
#ifndef BF_VNIC_DEVICE_MLX5_QUEUE_COMMANDS_H
#define BF_VNIC_DEVICE_MLX5_QUEUE_COMMANDS_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_create_cq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_cq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_create_qp(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_modify_qp(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_qp(struct mlx5_command *command);

#endif
