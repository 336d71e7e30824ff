/* What the driver asks about the port, beside its context and its GIDs, and changes of its link. */
#ifndef BF_VNIC_PCI_MLX5_PORT_H
#define BF_VNIC_PCI_MLX5_PORT_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_access_register(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_query_pkey(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_modify_port(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_answer_mad(struct mlx5_command *command);

/* Tells the driver, if that is a change. */
void bf_mlx5_set_link(struct nic_device *device, bool is_up);

#endif
