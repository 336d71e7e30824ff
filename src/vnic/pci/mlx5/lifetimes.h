/* The commands that destroy objects, and those that make the ones that DevX cannot. */
#ifndef BF_VNIC_PCI_MLX5_LIFETIMES_H
#define BF_VNIC_PCI_MLX5_LIFETIMES_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_alloc_uar(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_alloc_xrcd(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_create_context(struct mlx5_command *command);

/* It refuses an object that another one uses. */
enum mlx5_status bf_mlx5_command_destroy(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_destroy_general_object(struct mlx5_command *command);

#endif
