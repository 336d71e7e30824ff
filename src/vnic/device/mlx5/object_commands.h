/* The firmware's commands for objects that are little more than a number. */
#ifndef BF_VNIC_DEVICE_MLX5_OBJECT_COMMANDS_H
#define BF_VNIC_DEVICE_MLX5_OBJECT_COMMANDS_H

#include "src/vnic/device/mlx5/command.h"

#define MLX5_RESERVED_QPNS 0x2c /* types of general object */
#define MLX5_AV_MAPPING 0x3a

/* One range is a few numbers, and the other several words of a bitmap. */
static inline unsigned bf_mlx5_log_reserved_qpns(const struct nic_device *device)
{
	return device->is_roce ? 7 : 2;
}

/* These make the command's object. The second also answers with its number. */
struct mlx5_other *bf_mlx5_make_other(struct mlx5_command *command, enum mlx5_role role);
enum mlx5_status bf_mlx5_make_numbered(struct mlx5_command *command, enum mlx5_role role);

/* The general object that a command names, or NULL. */
struct nic_object *bf_mlx5_general_object(const struct mlx5_command *command);

enum mlx5_status bf_mlx5_command_create_psv(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_alloc_pd(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_alloc_transport_domain(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_alloc_flow_counter(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_create_general_object(struct mlx5_command *command);

#endif
