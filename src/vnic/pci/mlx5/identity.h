/* What the card says of itself to its driver, beyond what the device says to DevX. */
#ifndef BF_VNIC_PCI_MLX5_IDENTITY_H
#define BF_VNIC_PCI_MLX5_IDENTITY_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_query_capabilities(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_adapter(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_interface(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_special_keys(struct mlx5_command *command);

#endif
