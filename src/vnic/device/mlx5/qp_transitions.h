/* The firmware's commands that take a QP from one state to another. */
#ifndef BF_VNIC_DEVICE_MLX5_QP_TRANSITIONS_H
#define BF_VNIC_DEVICE_MLX5_QP_TRANSITIONS_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_modify_qp(struct mlx5_command *command);

#endif
