/* DevX: the kernel lets a command through if it suits the method, and the firmware runs it. */
#include "src/vnic/device/mlx5/firmware.h"
#include "src/vnic/shim/mlx5/mlx5.h"

/* The three methods on objects have their attributes in one order: handle, input, output. */
#define HANDLE MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE

/* The command must name the object whose handle comes with it, be that of verbs or of DevX. */
static bool is_named(const struct shim_call *call, const struct nic_object *object)
{
	return object && bf_shim_handle(object)->context == call->context &&
	       bf_shim_handle(object)->id == bf_shim_input_number(call, HANDLE, SHIM_NO_HANDLE);
}

static enum mlx5_effect effect_of(const struct ib_uverbs_ioctl_hdr *header)
{
	if (header->object_id == MLX5_IB_OBJECT_DEVX)
		return MLX5_GENERAL;
	if (header->method_id == MLX5_IB_METHOD_DEVX_OBJ_CREATE)
		return MLX5_CREATE;
	return header->method_id == MLX5_IB_METHOD_DEVX_OBJ_MODIFY ? MLX5_MODIFY : MLX5_QUERY;
}

int bf_mlx5_devx(struct shim_call *call)
{
	enum mlx5_effect effect = effect_of(call->header);
	uint16_t input_id = effect == MLX5_GENERAL ? MLX5_IB_ATTR_DEVX_OTHER_CMD_IN : HANDLE + 1;
	struct mlx5_command command = { .device = call->device,
					.lacks = SHIM_CHOICE(call->context, LACKS) };
	enum mlx5_status status;
	size_t output_size;

	command.input_size = bf_shim_input(call, input_id, command.input, sizeof(command.input));
	bf_shim_output_bytes(call, input_id + 1, &output_size);
	if (!((struct mlx5_context *)call->context->data)->has_devx ||
	    command.input_size < MLX5_SHORT_COMMAND || output_size < MLX5_SHORT_COMMAND ||
	    bf_mlx5_inspect_command(&command) != effect ||
	    ((effect == MLX5_MODIFY || effect == MLX5_QUERY) && !is_named(call, command.object)))
		return EINVAL;
	status = bf_mlx5_run_command(&command);
	SHIM_OUTPUT(call, input_id + 1, command.output);
	if (status || effect != MLX5_CREATE)
		return status ? EREMOTEIO : 0;
	if (!bf_shim_add_handle(call->context, command.object, MLX5_IB_OBJECT_DEVX_OBJ))
		return ENOMEM;
	if (command.object->kind == NIC_CQ)
		bf_mlx5_connect_clock(command.object);
	bf_shim_output_handle(call, HANDLE, command.object);
	return 0;
}
