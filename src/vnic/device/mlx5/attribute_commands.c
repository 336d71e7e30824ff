#include "src/vnic/device/mlx5/attribute_commands.h"

#define CQ_CHANGES 0x60, 32
#define CQ_PERIOD 0x104, 12
#define CQ_COUNT 0x110, 16
#define CHANGES_PERIOD (1U << 0)
#define CHANGES_COUNT (1U << 1)

#define RMP_FROM_STATE 0x40, 4
#define RMP_CHANGES 0x80, 64
#define RMPC(offset) (0x100 + (offset))
#define RMP_STATE RMPC(0x08), 4
#define WQ(offset) RMPC(0x180 + (offset))
#define RMP_LIMIT WQ(0x30), 16
#define RMP_PD WQ(0x48), 24
#define RMP_LOG_SIZE WQ(0x11b), 5
#define RMP_READY 1
#define CHANGES_LIMIT 1

#define XRC_ARMED_LIMIT 0x70, 16
#define XRC_LOG_SIZE 0x84, 4
#define XRC_PD 0x148, 24
#define XRC_LIMIT 0x160, 16

#define LAG_STATE 0x5d, 3
#define LAG_REMAP_2 0x74, 4
#define LAG_REMAP_1 0x7c, 4

enum mlx5_status bf_mlx5_command_modify_cq(struct mlx5_command *command)
{
	struct nic_cq *cq = (struct nic_cq *)command->object;
	uint32_t changes = bf_mlx5_get(command, CQ_CHANGES);

	if (changes & ~(CHANGES_PERIOD | CHANGES_COUNT))
		return MLX5_BAD_PARAMETER;
	if (changes & CHANGES_PERIOD)
		cq->moderation_period = bf_mlx5_get(command, CQ_PERIOD);
	if (changes & CHANGES_COUNT)
		cq->moderation_count = bf_mlx5_get(command, CQ_COUNT);
	return MLX5_OK;
}

/* The firmware has one kind of object for XRC SRQs, and another for the rest. */
static struct nic_srq *srq_of(const struct mlx5_command *command)
{
	struct nic_srq *srq = (struct nic_srq *)command->object;
	uint64_t opcode = bf_mlx5_get(command, IN_OPCODE);
	bool wants_xrc = opcode == MLX5_QUERY_XRC_SRQ || opcode == MLX5_ARM_XRC_SRQ;

	return wants_xrc == !!srq->xrcd && !srq->tags ? srq : NULL;
}

enum mlx5_status bf_mlx5_command_query_srq(struct mlx5_command *command)
{
	const struct nic_srq *srq = srq_of(command);

	if (!srq)
		return MLX5_BAD_RESOURCE;
	if (srq->xrcd) {
		bf_mlx5_set(command, XRC_LOG_SIZE, bf_nic_order(srq->max_wr + 1));
		bf_mlx5_set(command, XRC_PD, srq->pd->object.number);
		bf_mlx5_set(command, XRC_LIMIT, srq->limit);
	} else {
		bf_mlx5_set(command, RMP_STATE, RMP_READY);
		bf_mlx5_set(command, RMP_LOG_SIZE, bf_nic_order(srq->max_wr + 1));
		bf_mlx5_set(command, RMP_PD, srq->pd->object.number);
		bf_mlx5_set(command, RMP_LIMIT, srq->limit);
	}
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_arm_srq(struct mlx5_command *command)
{
	struct nic_srq *srq = srq_of(command);
	uint32_t limit;

	if (!srq)
		return MLX5_BAD_RESOURCE;
	limit = srq->xrcd ? bf_mlx5_get(command, XRC_ARMED_LIMIT) : bf_mlx5_get(command, RMP_LIMIT);
	if (limit > srq->max_wr ||
	    (!srq->xrcd && (bf_mlx5_get(command, RMP_FROM_STATE) != RMP_READY ||
			    bf_mlx5_get(command, RMP_STATE) != RMP_READY ||
			    bf_mlx5_get(command, RMP_CHANGES) != CHANGES_LIMIT)))
		return MLX5_BAD_PARAMETER;
	srq->limit = limit;
	return MLX5_OK;
}

/* The two ports are crossed, so that neither can be taken for the other. Only Ethernet bonds. */
enum mlx5_status bf_mlx5_command_query_lag(struct mlx5_command *command)
{
	bf_mlx5_set(command, LAG_STATE, command->device->is_roce);
	bf_mlx5_set(command, LAG_REMAP_1, 2);
	bf_mlx5_set(command, LAG_REMAP_2, 1);
	return MLX5_OK;
}
