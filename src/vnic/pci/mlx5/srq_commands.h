/* The commands that make the three kinds of SRQ: plain, of XRC, and with tags. */
#ifndef BF_VNIC_PCI_MLX5_SRQ_COMMANDS_H
#define BF_VNIC_PCI_MLX5_SRQ_COMMANDS_H

#include "src/vnic/device/mlx5/command.h"

enum mlx5_status bf_mlx5_command_create_plain_srq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_create_xrc_srq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_create_tag_srq(struct mlx5_command *command);

/* The other two kinds have their commands in the device, as DevX reaches them. */
enum mlx5_status bf_mlx5_command_query_tag_srq(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_arm_tag_srq(struct mlx5_command *command);

#endif
