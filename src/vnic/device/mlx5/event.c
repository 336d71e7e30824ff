#include "src/vnic/device/mlx5/event.h"

/* Which word of an event's data holds what. */
#define FAILED_CQ_WORD 0
#define CQ_SYNDROME_WORD 2
#define NUMBER_WORD 6
#define CQ_OVERRUN 1

static const struct {
	int event;
	uint8_t type;
} types[] = {
	{ NIC_COMPLETION_EVENT, MLX5_EVENT_COMPLETION },
	{ IBV_EVENT_PATH_MIG, 0x01 },
	{ IBV_EVENT_COMM_EST, 0x02 },
	{ IBV_EVENT_SQ_DRAINED, 0x03 },
	{ IBV_EVENT_CQ_ERR, MLX5_EVENT_CQ_ERROR },
	{ IBV_EVENT_QP_FATAL, 0x05 },
	{ IBV_EVENT_PATH_MIG_ERR, 0x07 },
	{ IBV_EVENT_QP_REQ_ERR, 0x10 },
	{ IBV_EVENT_QP_ACCESS_ERR, 0x11 },
	{ IBV_EVENT_SRQ_ERR, 0x12 },
	{ IBV_EVENT_QP_LAST_WQE_REACHED, 0x13 },
	{ IBV_EVENT_SRQ_LIMIT_REACHED, 0x14 },
};

enum mlx5_event_type bf_mlx5_event_type(int event)
{
	for (size_t i = 0; i < BF_COUNT(types); i++)
		if (types[i].event == event)
			return types[i].type;
	return MLX5_EVENT_NONE;
}

bool bf_mlx5_is_object_event(unsigned type)
{
	for (size_t i = 0; i < BF_COUNT(types); i++)
		if (types[i].type == type)
			return true;
	return false;
}

struct mlx5_event bf_mlx5_object_event(const struct nic_object *object, enum mlx5_event_type type)
{
	struct mlx5_event event = { .type = type };

	if (type == MLX5_EVENT_CQ_ERROR) {
		event.data[FAILED_CQ_WORD] = htobe32(object->number);
		event.data[CQ_SYNDROME_WORD] = htobe32(CQ_OVERRUN);
	} else {
		event.data[NUMBER_WORD] = htobe32(object->number);
	}
	return event;
}
