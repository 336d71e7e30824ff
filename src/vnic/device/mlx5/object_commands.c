#include "src/vnic/device/mlx5/object_commands.h"

#include "src/vnic/device/ports.h"

#define OUT_WIDE_NUMBER 0x40, 32
#define FLOW_COUNTER_BULK 0x60, 32

#define PSV_COUNT 0x40, 4
#define PSV_PD 0x48, 24
#define PSV_FIRST 0x88, 24

#define GENERAL_TYPE 0x30, 16
#define GENERAL_NUMBER 0x40, 32
#define GENERAL_LOG_RANGE 0x63, 5
#define RANGE_BYTES 0x20
#define FIRST_RESERVED_QPN 0xa00000

#define MAPPING_BYTES 0x50
#define MAPPING_QP 0xe0, 32
#define MAPPING_GID_INDEX 0x1e4, 8
#define MAPPING_GID_BYTE 0x40

struct mlx5_other *bf_mlx5_make_other(struct mlx5_command *command, enum mlx5_role role)
{
	struct mlx5_other *other;

	command->object = bf_nic_object_new(command->device, NIC_OTHER);
	if (!command->object)
		return NULL;
	other = command->object->data;
	other->role = role;
	return other;
}

enum mlx5_status bf_mlx5_make_numbered(struct mlx5_command *command, enum mlx5_role role)
{
	if (!bf_mlx5_make_other(command, role))
		return MLX5_LIMIT_EXCEEDED;
	bf_mlx5_set(command, OUT_WIDE_NUMBER, command->object->number);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_create_psv(struct mlx5_command *command)
{
	void *pd = bf_nic_by_number(command->device, NIC_PD, bf_mlx5_get(command, PSV_PD));

	if (!pd || bf_mlx5_get(command, PSV_COUNT) != 1)
		return pd ? MLX5_BAD_PARAMETER : MLX5_BAD_RESOURCE;
	if (!bf_mlx5_make_other(command, MLX5_ROLE_PSV))
		return MLX5_LIMIT_EXCEEDED;
	bf_nic_object_hold(command->object, pd);
	bf_mlx5_set(command, PSV_FIRST, command->object->number);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_alloc_pd(struct mlx5_command *command)
{
	command->object = bf_nic_object_new(command->device, NIC_PD);
	if (!command->object)
		return MLX5_LIMIT_EXCEEDED;
	bf_mlx5_set(command, OUT_NUMBER, command->object->number);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_alloc_transport_domain(struct mlx5_command *command)
{
	return bf_mlx5_make_numbered(command, MLX5_ROLE_TRANSPORT_DOMAIN);
}

enum mlx5_status bf_mlx5_command_alloc_flow_counter(struct mlx5_command *command)
{
	return bf_mlx5_get(command, FLOW_COUNTER_BULK)
		       ? MLX5_BAD_PARAMETER
		       : bf_mlx5_make_numbered(command, MLX5_ROLE_FLOW_COUNTER);
}

static bool has_qp_among(const struct nic_device *device, uint32_t first, uint32_t count)
{
	while (count && !bf_nic_by_number(device, NIC_QP, first + count - 1))
		count--;
	return count;
}

/* Ranges lie side by side above the highest, so a library that overruns one meets the next. */
static uint32_t free_range(const struct nic_device *device, uint32_t count)
{
	uint32_t first = FIRST_RESERVED_QPN;
	const struct nic_object *object;

	TAILQ_FOREACH(object, &bf_nic_live[NIC_OTHER], in_kind) {
		const struct mlx5_other *range = object->data;

		if (object->device == device && range->role == MLX5_ROLE_QPN_RANGE)
			first = BF_MAX(first, range->address + range->length);
	}
	first = bf_nic_round_up(first, count);
	while (has_qp_among(device, first, count))
		first += count;
	return first;
}

static enum mlx5_status reserve_qpns(struct mlx5_command *command)
{
	unsigned order = bf_mlx5_get(command, GENERAL_LOG_RANGE);
	struct mlx5_other *range;
	uint32_t first;

	if (command->input_size < RANGE_BYTES)
		return MLX5_BAD_INPUT_LENGTH;
	if (order > bf_mlx5_log_reserved_qpns(command->device))
		return MLX5_BAD_PARAMETER;
	first = free_range(command->device, BF_BIT(order));
	range = first + BF_BIT(order) < MLX5_ANY_QP
			? bf_mlx5_make_other(command, MLX5_ROLE_QPN_RANGE)
			: NULL;
	if (!range)
		return MLX5_LIMIT_EXCEEDED;
	range->address = first;
	range->length = BF_BIT(order);
	bf_mlx5_set(command, OUT_WIDE_NUMBER, first);
	return MLX5_OK;
}

/* InfiniBand routes by LID, so there any GID with a prefix will do. */
static bool is_gid(const struct nic_device *device, const uint8_t gid[16])
{
	return device->is_roce ? bf_nic_route(device, 0, gid) : gid[0];
}

/* It is a hint for congestion control, and so has no effect here. */
static enum mlx5_status map_address(struct mlx5_command *command)
{
	const struct nic_device *device = command->device;
	uint8_t gid[16];

	if (command->input_size < MAPPING_BYTES)
		return MLX5_BAD_INPUT_LENGTH;
	if (!bf_nic_by_number(device, NIC_QP, bf_mlx5_get(command, MAPPING_QP)))
		return MLX5_BAD_RESOURCE;
	if (bf_mlx5_get(command, GENERAL_LOG_RANGE) ||
	    !bf_nic_gid(device, bf_mlx5_get(command, MAPPING_GID_INDEX), gid) ||
	    !is_gid(device, command->input + MAPPING_GID_BYTE))
		return MLX5_BAD_PARAMETER;
	return bf_mlx5_make_numbered(command, MLX5_ROLE_AV_MAPPING);
}

enum mlx5_status bf_mlx5_command_create_general_object(struct mlx5_command *command)
{
	uint64_t type = bf_mlx5_get(command, GENERAL_TYPE);

	if ((command->lacks & BF_VNIC_NO_GENERAL_OBJECTS) || bf_mlx5_get(command, GENERAL_NUMBER))
		return MLX5_BAD_PARAMETER;
	if (type == MLX5_RESERVED_QPNS)
		return reserve_qpns(command);
	return type == MLX5_AV_MAPPING ? map_address(command) : MLX5_BAD_OPERATION;
}

/* A range of QP numbers goes by its first. */
struct nic_object *bf_mlx5_general_object(const struct mlx5_command *command)
{
	uint64_t type = bf_mlx5_get(command, GENERAL_TYPE);
	uint32_t number = bf_mlx5_get(command, GENERAL_NUMBER);
	struct nic_object *object;

	if (type == MLX5_AV_MAPPING)
		return bf_mlx5_other(command->device, MLX5_ROLE_AV_MAPPING, number);
	TAILQ_FOREACH(object, &bf_nic_live[NIC_OTHER], in_kind) {
		const struct mlx5_other *range = object->data;

		if (type == MLX5_RESERVED_QPNS && object->device == command->device &&
		    range->role == MLX5_ROLE_QPN_RANGE && range->address == number)
			break;
	}
	return object;
}
