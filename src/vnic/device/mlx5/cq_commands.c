#include "src/vnic/device/mlx5/cq_commands.h"

#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/queue_memory.h"

#define CQC(offset) (0x80 + (offset))
#define CQC_STATUS CQC(0x00), 4
#define CQC_ENTRY_SIZE CQC(0x08), 3
#define CQC_IGNORE_OVERRUN CQC(0x0e), 1
#define CQC_COMPRESS CQC(0x11), 1
#define CQC_RECORD_UMEM CQC(0x20), 32
#define CQC_PAGE_OFFSET CQC(0x54), 6
#define CQC_LOG_SIZE CQC(0x63), 5
#define CQC_UAR CQC(0x68), 24
#define CQC_PERIOD CQC(0x84), 12
#define CQC_COUNT CQC(0x90), 16
#define CQC_EQ CQC(0xa0), 32
#define CQC_LOG_PAGE CQC(0xc3), 5
#define CQC_CONSUMED CQC(0x148), 24
#define CQC_WRITTEN CQC(0x168), 24
#define CQC_RECORD CQC(0x1c0), 64
#define CQ_RING_OFFSET 0x280, 64
#define CQ_RING_UMEM 0x2c0, 32
#define CQ_HAS_UMEM 0x2e0
#define CQ_OVERFLOWED 9
#define PADDED_ENTRIES 2

static uint32_t entry_size_of(const struct mlx5_command *command)
{
	uint64_t code = bf_mlx5_get(command, CQC_ENTRY_SIZE);

	return code == PADDED_ENTRIES && bf_mlx5_is_of_driver(command, CQ_HAS_UMEM) ? 128
										    : 64 << code;
}

static uint64_t take_pages(struct mlx5_command *command, uint64_t size)
{
	return bf_mlx5_take_pages(command, MLX5_PAGE_LIST, bf_mlx5_get(command, CQC_LOG_PAGE),
				  bf_mlx5_get(command, CQC_PAGE_OFFSET), size);
}

static bool take_ring(struct mlx5_command *command, uint32_t entries, uint32_t entry_size)
{
	uint64_t ring, record = bf_mlx5_get(command, CQC_RECORD), size = entries * entry_size;

	if (bf_mlx5_is_of_driver(command, CQ_HAS_UMEM)) {
		ring = take_pages(command, size);
	} else {
		ring = bf_mlx5_take_umem(command, bf_mlx5_get(command, CQ_RING_UMEM),
					 bf_mlx5_get(command, CQ_RING_OFFSET), size, 64);
		record = bf_mlx5_take_umem(command, bf_mlx5_get(command, CQC_RECORD_UMEM), record,
					   MLX5_RECORD_SIZE, MLX5_RECORD_SIZE);
	}
	return ring && record &&
	       bf_mlx5_start_cq((struct nic_cq *)command->object, ring, record, entries,
				entry_size);
}

bool bf_mlx5_names_eq(const struct mlx5_command *command)
{
	return bf_mlx5_get(command, CQC_EQ) - MLX5_FIRST_EQ < command->device->vectors;
}

/* The driver may ask for compression, as a device may always leave CQEs uncompressed. */
enum mlx5_status bf_mlx5_command_create_cq(struct mlx5_command *command)
{
	struct nic_device *device = command->device;
	uint64_t entries = BF_BIT(bf_mlx5_get(command, CQC_LOG_SIZE));
	uint32_t entry_size = entry_size_of(command);
	struct mlx5_cq *mlx5;

	if (entry_size > 128 || entries > BF_BIT(MLX5_LOG_MAX_CQ_SIZE) ||
	    (bf_mlx5_get(command, CQC_COMPRESS) && !bf_mlx5_is_of_driver(command, CQ_HAS_UMEM)))
		return MLX5_BAD_PARAMETER;
	if (!bf_mlx5_names_eq(command) ||
	    !bf_mlx5_other(device, MLX5_ROLE_UAR, bf_mlx5_get(command, CQC_UAR)))
		return MLX5_BAD_RESOURCE;
	command->object = bf_nic_object_new(device, NIC_CQ);
	if (!command->object)
		return MLX5_LIMIT_EXCEEDED;
	if (!take_ring(command, entries, entry_size))
		return MLX5_BAD_PARAMETER;
	mlx5 = command->object->data;
	mlx5->ignores_overrun = bf_mlx5_get(command, CQC_IGNORE_OVERRUN);
	mlx5->eq = bf_mlx5_get(command, CQC_EQ);
	mlx5->arming_uar = bf_mlx5_get(command, CQC_UAR);
	bf_mlx5_set(command, OUT_NUMBER, command->object->number);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_resize_cq(struct mlx5_command *command)
{
	struct nic_cq *cq = (struct nic_cq *)command->object;
	const struct mlx5_cq *mlx5 = cq->object.data;
	uint64_t entries = BF_BIT(bf_mlx5_get(command, CQC_LOG_SIZE)), ring;

	if (!bf_mlx5_is_of_driver(command, CQ_HAS_UMEM) ||
	    entry_size_of(command) != mlx5->entry_size || entries > BF_BIT(MLX5_LOG_MAX_CQ_SIZE))
		return MLX5_BAD_PARAMETER;
	ring = take_pages(command, entries * mlx5->entry_size);
	if (!ring)
		return MLX5_BAD_PARAMETER;
	return bf_mlx5_resize_cq(cq, ring, entries) ? MLX5_OK : MLX5_TOO_MANY_CQES;
}

enum mlx5_status bf_mlx5_command_query_cq(struct mlx5_command *command)
{
	const struct nic_cq *cq = (const struct nic_cq *)command->object;
	const struct mlx5_cq *mlx5 = cq->object.data;

	bf_mlx5_set(command, CQC_STATUS, cq->overrun ? CQ_OVERFLOWED : 0);
	bf_mlx5_set(command, CQC_ENTRY_SIZE, mlx5->entry_size / 128);
	bf_mlx5_set(command, CQC_LOG_SIZE, bf_nic_order(cq->entries + 1));
	bf_mlx5_set(command, CQC_PERIOD, cq->moderation_period);
	bf_mlx5_set(command, CQC_COUNT, cq->moderation_count);
	bf_mlx5_set(command, CQC_CONSUMED,
		    bf_mlx5_read_record(command->object, mlx5->record, mlx5->consumed));
	bf_mlx5_set(command, CQC_WRITTEN, mlx5->written);
	return MLX5_OK;
}
