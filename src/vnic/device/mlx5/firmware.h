/* Runs the firmware's commands, which DevX passes through. A command may hold anything. */
#ifndef BF_VNIC_DEVICE_MLX5_FIRMWARE_H
#define BF_VNIC_DEVICE_MLX5_FIRMWARE_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_effect {
	MLX5_GENERAL,
	MLX5_CREATE,
	MLX5_MODIFY,
	MLX5_QUERY,
	MLX5_UNKNOWN,
};

/* Says what a command would do, and sets its `object` to what it would modify or query. */
enum mlx5_effect bf_mlx5_inspect_command(struct mlx5_command *command);

/* The status is in the output too. The user releases the object that a command has made. */
enum mlx5_status bf_mlx5_run_command(struct mlx5_command *command);
enum mlx5_status bf_mlx5_refuse_command(struct mlx5_command *command, enum mlx5_status status);

#endif
