/* DevX: the kernel lets a command through if it suits the method, and the firmware runs it. */
#include "src/vnic/shim/mlx5/devx.h"

#include "src/vnic/device/mlx5/cq_commands.h"
#include "src/vnic/device/mlx5/firmware.h"

/* The methods on objects have their attributes in one order: handle, input, output. */
#define HANDLE MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE
#define MOST_WAITING_BYTES (1U << 20)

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

static bool admit(struct shim_call *call, uint16_t input_id, size_t output_size,
		  struct mlx5_command *command)
{
	enum mlx5_effect effect = effect_of(call->header);

	*command = (struct mlx5_command){ .device = call->device,
					  .lacks = SHIM_CHOICE(call->context, LACKS) };
	command->input_size = bf_shim_input(call, input_id, command->input, sizeof(command->input));
	return bf_mlx5_has_devx(call) && command->input_size >= MLX5_SHORT_COMMAND &&
	       output_size >= MLX5_SHORT_COMMAND && bf_mlx5_inspect_command(command) == effect &&
	       ((effect != MLX5_MODIFY && effect != MLX5_QUERY) || is_named(call, command->object));
}

/* With a `refusal`, the firmware gives that status and does nothing. */
static int pass_on(struct shim_call *call, uint8_t refusal)
{
	enum mlx5_effect effect = effect_of(call->header);
	uint16_t input_id = effect == MLX5_GENERAL ? MLX5_IB_ATTR_DEVX_OTHER_CMD_IN : HANDLE + 1;
	struct mlx5_command command;
	enum mlx5_status status;
	size_t output_size;

	bf_shim_output_bytes(call, input_id + 1, &output_size);
	if (!admit(call, input_id, output_size, &command))
		return EINVAL;
	if (bf_mlx5_get(&command, IN_OPCODE) == MLX5_CREATE_CQ && !bf_mlx5_names_eq(&command))
		return ENOENT;
	status =
		refusal ? bf_mlx5_refuse_command(&command, refusal) : bf_mlx5_run_command(&command);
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

int bf_mlx5_devx(struct shim_call *call)
{
	return pass_on(call, 0);
}

int bf_mlx5_fail(struct shim_call *call, int (*handler)(struct shim_call *call))
{
	uint8_t status = bf_nic.choices[BF_VNIC_FAIL_STATUS];

	return status && handler == bf_mlx5_devx ? pass_on(call, status) : bf_shim_failure();
}

/* The firmware answers at once. Its refusal too comes through the channel. */
int bf_mlx5_devx_query_async(struct shim_call *call)
{
	struct shim_channel *channel = bf_mlx5_devx_channel(
		call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_FD, MLX5_IB_OBJECT_DEVX_ASYNC_CMD_FD);
	uint64_t size = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_OUT_LEN, 0);
	uint64_t cookie = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_WR_ID, 0);
	struct mlx5_command command;
	uint8_t *record;

	if (!channel)
		return EBADF;
	if (size > UINT16_MAX ||
	    !admit(call, MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_CMD_IN, size, &command) ||
	    bf_shim_handle(command.object)->type != MLX5_IB_OBJECT_DEVX_OBJ)
		return EINVAL;
	if (channel->record_bytes + size > MOST_WAITING_BYTES)
		return EAGAIN;
	record = bf_shim_queue_record(channel, NULL, sizeof(cookie) + size);
	if (!record)
		return ENOMEM;
	bf_mlx5_run_command(&command);
	memcpy(record, &cookie, sizeof(cookie));
	memcpy(record + sizeof(cookie), command.output, BF_MIN(size, sizeof(command.output)));
	return 0;
}
