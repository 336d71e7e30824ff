/* What the firmware says of itself and of its port. */
#ifndef BF_VNIC_DEVICE_MLX5_CAPABILITIES_H
#define BF_VNIC_DEVICE_MLX5_CAPABILITIES_H

#include "src/vnic/device/mlx5/command.h"

/* In the port's context, as a query gives it and as a change does. */
#define VPORT_CAPABILITIES 0x280, 32
#define VPORT_CHANGED_CAPABILITIES 0x2a0, 32 /* in a query, those that may be */

enum mlx5_status bf_mlx5_query_capabilities(struct mlx5_command *command);
enum mlx5_status bf_mlx5_query_vport(struct mlx5_command *command);
enum mlx5_status bf_mlx5_query_gid(struct mlx5_command *command);
enum mlx5_status bf_mlx5_query_roce_address(struct mlx5_command *command);

#endif
