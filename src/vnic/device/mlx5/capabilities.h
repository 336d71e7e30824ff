/* What the firmware says of itself and of its port. */
#ifndef BF_VNIC_DEVICE_MLX5_CAPABILITIES_H
#define BF_VNIC_DEVICE_MLX5_CAPABILITIES_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_query_capabilities(struct mlx5_command *command);
enum mlx5_status bf_mlx5_query_vport(struct mlx5_command *command);
enum mlx5_status bf_mlx5_query_gid(struct mlx5_command *command);
enum mlx5_status bf_mlx5_query_roce_address(struct mlx5_command *command);

#endif
