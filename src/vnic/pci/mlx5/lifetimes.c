#include "src/vnic/pci/mlx5/lifetimes.h"

#include "src/vnic/device/mlx5/object_commands.h"

enum mlx5_status bf_mlx5_command_alloc_uar(struct mlx5_command *command)
{
	return bf_mlx5_make_numbered(command, MLX5_ROLE_UAR);
}

enum mlx5_status bf_mlx5_command_create_context(struct mlx5_command *command)
{
	return bf_mlx5_make_numbered(command, MLX5_ROLE_CONTEXT);
}

enum mlx5_status bf_mlx5_command_alloc_xrcd(struct mlx5_command *command)
{
	struct nic_xrcd *xrcd = bf_nic_object_new(command->device, NIC_XRCD);

	if (!xrcd)
		return MLX5_LIMIT_EXCEEDED;
	xrcd->domain = xrcd->object.number;
	bf_mlx5_set(command, OUT_NUMBER, xrcd->object.number);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_destroy(struct mlx5_command *command)
{
	if (command->object->users)
		return MLX5_BAD_RESOURCE_STATE;
	bf_nic_object_release(command->object);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_destroy_general_object(struct mlx5_command *command)
{
	command->object = bf_mlx5_general_object(command);
	return command->object ? bf_mlx5_command_destroy(command) : MLX5_BAD_RESOURCE;
}
