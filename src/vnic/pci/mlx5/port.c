#include "src/vnic/pci/mlx5/port.h"

#include "src/vnic/device/mlx5/capabilities.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/pci/mlx5/event_queues.h"

#define IN_REGISTER 0x50, 16
#define DATA(offset) (0x80 + (offset))
#define READS 1

enum {
	MTU_REGISTER = 0x5003,
	SPEED_REGISTER = 0x5004,
	COUNTERS_REGISTER = 0x5008,
	LANES_REGISTER = 0x500f,
	DESCRIPTION_REGISTER = 0x6001,
	TIMEOUTS_REGISTER = 0xc00e,
};

#define MTU_MAX DATA(0x20), 16
#define MTU_ACTIVE DATA(0x60), 16
#define SPEED_WIDTH DATA(0x140), 16
#define SPEED_ACTIVE DATA(0x150), 16
#define FOUR_LANES 4
#define VIRTUAL_LANES DATA(0x3c), 4
#define DESCRIPTION "badflow virtual NIC"

#define IN_PKEY_INDEX 0x70, 16
#define OUT_PKEY DATA(0x10), 16

#define MAD_HEADER_SIZE 24
#define MAD_METHOD DATA(0x18), 8
#define MAD_STATUS DATA(0x20), 16
#define GET_RESPONSE 0x81
#define UNKNOWN_ATTRIBUTE 0x0c

#define POLLING 2 /* physical states */
#define LINK_UP 5
#define WENT_DOWN 1
#define BECAME_ACTIVE 4
#define FIRST_PORT (1U << 28) /* in the third word of an event */

/* None can be written. The counters stay at zero, and timeouts of zero leave the driver its own. */
enum mlx5_status bf_mlx5_command_access_register(struct mlx5_command *command)
{
	const struct ib_uverbs_query_port_resp *port = &command->device->port;

	if (bf_mlx5_get(command, IN_MODIFIER) != READS)
		return MLX5_BAD_OPERATION;
	switch (bf_mlx5_get(command, IN_REGISTER)) {
	case MTU_REGISTER:
		bf_mlx5_set(command, MTU_MAX, 128U << port->max_mtu);
		bf_mlx5_set(command, MTU_ACTIVE, 128U << port->active_mtu);
		return MLX5_OK;
	case SPEED_REGISTER:
		bf_mlx5_set(command, SPEED_WIDTH, FOUR_LANES);
		bf_mlx5_set(command, SPEED_ACTIVE, port->active_speed);
		return MLX5_OK;
	case LANES_REGISTER:
		bf_mlx5_set(command, VIRTUAL_LANES, BF_BIT(port->max_vl_num) / 2);
		return MLX5_OK;
	case DESCRIPTION_REGISTER:
		memcpy(command->output + DATA(0) / 8, DESCRIPTION, sizeof(DESCRIPTION));
		return MLX5_OK;
	case COUNTERS_REGISTER:
	case TIMEOUTS_REGISTER:
		return MLX5_OK;
	default:
		return MLX5_BAD_PARAMETER;
	}
}

enum mlx5_status bf_mlx5_command_query_pkey(struct mlx5_command *command)
{
	uint64_t index = bf_mlx5_get(command, IN_PKEY_INDEX);

	if (index >= command->device->port.pkey_tbl_len)
		return MLX5_BAD_PARAMETER;
	bf_mlx5_set(command, OUT_PKEY, bf_nic_pkey(index));
	return MLX5_OK;
}

/* The kernel says here that it has a connection manager. */
enum mlx5_status bf_mlx5_command_modify_port(struct mlx5_command *command)
{
	uint32_t changed = bf_mlx5_get(command, VPORT_CHANGED_CAPABILITIES);
	uint32_t *flags = &command->device->port.port_cap_flags;

	if (changed & ~IBV_PORT_CM_SUP)
		return MLX5_BAD_PARAMETER;
	*flags = (*flags & ~changed) | (bf_mlx5_get(command, VPORT_CAPABILITIES) & changed);
	return MLX5_OK;
}

/* The card has no management agent, so it knows no attribute. */
enum mlx5_status bf_mlx5_command_answer_mad(struct mlx5_command *command)
{
	memcpy(command->output + DATA(0) / 8, command->input + DATA(0) / 8, MAD_HEADER_SIZE);
	bf_mlx5_set(command, MAD_METHOD, GET_RESPONSE);
	bf_mlx5_set(command, MAD_STATUS, UNKNOWN_ATTRIBUTE);
	return MLX5_OK;
}

void bf_mlx5_set_link(struct nic_device *device, bool is_up)
{
	if (is_up == (device->port.state == IBV_PORT_ACTIVE))
		return;
	device->port.state = is_up ? IBV_PORT_ACTIVE : IBV_PORT_DOWN;
	device->port.phys_state = is_up ? LINK_UP : POLLING;
	bf_mlx5_publish((struct mlx5_event){ .type = MLX5_EVENT_PORT_CHANGE,
					     .subtype = is_up ? BECAME_ACTIVE : WENT_DOWN,
					     .data[2] = htobe32(FIRST_PORT) });
}
