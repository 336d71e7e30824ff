/* mlx5's events, as an event queue holds them and as DevX passes them on. */
#ifndef BF_VNIC_DEVICE_MLX5_EVENT_H
#define BF_VNIC_DEVICE_MLX5_EVENT_H

#include "src/vnic/device/mlx5/mlx5.h"

enum mlx5_event_type {
	MLX5_EVENT_NONE = -1,
	MLX5_EVENT_COMPLETION = 0x00,
	MLX5_EVENT_CQ_ERROR = 0x04,
	MLX5_EVENT_PORT_CHANGE = 0x09,
	MLX5_EVENT_COMMAND = 0x0a,
	MLX5_EVENT_PAGE_FAULT = 0x0c,
	MLX5_EVENT_TARGET_DRAINED = 0x1c,
};

struct mlx5_event {
	uint8_t reserved;
	uint8_t type;
	uint8_t more_reserved;
	uint8_t subtype;
	uint8_t padding[28];
	__be32 data[7];
	uint8_t last_reserved[3];
	uint8_t owner;
};

/* `event` is an enum ibv_event_type, or NIC_COMPLETION_EVENT. */
enum mlx5_event_type bf_mlx5_event_type(int event);
bool bf_mlx5_is_object_event(unsigned type);

struct mlx5_event bf_mlx5_object_event(const struct nic_object *object, enum mlx5_event_type type);

#endif
