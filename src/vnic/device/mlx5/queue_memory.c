#include "src/vnic/device/mlx5/queue_memory.h"

#define LOG_OFFSETS_IN_PAGE 6

uint64_t bf_mlx5_take_umem(struct mlx5_command *command, uint32_t number, uint64_t offset,
			   uint64_t size, uint64_t alignment)
{
	struct nic_object *object = bf_mlx5_other(command->device, MLX5_ROLE_UMEM, number);
	const struct mlx5_other *umem = object ? object->data : NULL;

	if (!umem || !umem->is_writable || size > umem->length || offset > umem->length - size ||
	    (umem->address + offset) % alignment)
		return 0;
	bf_nic_object_hold(command->object, object);
	return umem->address + offset;
}

uint64_t bf_mlx5_take_pages(struct mlx5_command *command, unsigned list, unsigned log_page,
			    unsigned offset, uint64_t size)
{
	unsigned shift = MLX5_LOG_SMALLEST_PAGE + log_page;
	uint64_t start, skipped;

	if (shift > MLX5_LOG_LARGEST_PAGE)
		return 0;
	skipped = (uint64_t)offset << (shift - LOG_OFFSETS_IN_PAGE);
	start = command->card->map_pages(command, list, shift, skipped + size);
	return start ? start + skipped : 0;
}

void *bf_mlx5_take_object(struct mlx5_command *command, enum nic_kind kind, uint32_t number)
{
	return bf_nic_object_hold(command->object, bf_nic_by_number(command->device, kind, number));
}
