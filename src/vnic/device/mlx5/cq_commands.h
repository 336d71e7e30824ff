/* The firmware's commands for CQs. */
#ifndef BF_VNIC_DEVICE_MLX5_CQ_COMMANDS_H
#define BF_VNIC_DEVICE_MLX5_CQ_COMMANDS_H

#include "src/vnic/device/mlx5/command.h"

/* Whether a command that makes a CQ has the number of one of the device's EQs. */
bool bf_mlx5_names_eq(const struct mlx5_command *command);

enum mlx5_status bf_mlx5_command_create_cq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_cq(struct mlx5_command *command);

/* Only the card's driver can give the new ring. */
enum mlx5_status bf_mlx5_command_resize_cq(struct mlx5_command *command);

#endif
