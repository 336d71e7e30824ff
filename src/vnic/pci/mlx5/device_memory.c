#include "src/vnic/pci/mlx5/device_memory.h"

#include "src/vnic/pci/mlx5/bar.h"

#define IN_LOG_ALIGNMENT 0x78, 8
#define IN_OPERATION 0x78, 8
#define IN_START 0x80, 64
#define IN_RANGE_SIZE 0xc0, 32
#define IN_SIZE 0xe0, 32
#define IN_FREED_SIZE 0xc0, 32
#define OUT_START 0x40, 64
#define OUT_OPERATION_START 0x80, 64

static uint8_t memory[MLX5_BAR_MEMORY_SIZE];

uint8_t *bf_mlx5_device_memory(uint64_t offset, uint64_t length)
{
	offset -= MLX5_BAR_MEMORY;
	return offset < sizeof(memory) && length <= sizeof(memory) - offset ? memory + offset
									    : NULL;
}

/* The driver keeps track of the pages, and offers a range that is free. Its start will do. */
enum mlx5_status bf_mlx5_command_alloc_memory(struct mlx5_command *command)
{
	uint64_t start = bf_mlx5_get(command, IN_START), size = bf_mlx5_get(command, IN_SIZE);
	uint64_t range_size = bf_mlx5_get(command, IN_RANGE_SIZE);
	uint8_t *bytes = bf_mlx5_device_memory(start, range_size);

	if (!bytes || !size || size > range_size || start % MLX5_BAR_PAGE ||
	    bf_mlx5_get(command, IN_LOG_ALIGNMENT) > MLX5_LOG_MAX_MEMORY_ALIGNMENT)
		return MLX5_BAD_PARAMETER;
	memset(bytes, 0, size);
	bf_mlx5_set(command, OUT_START, start);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_free_memory(struct mlx5_command *command)
{
	return bf_mlx5_device_memory(bf_mlx5_get(command, IN_START),
				     bf_mlx5_get(command, IN_FREED_SIZE))
		       ? MLX5_OK
		       : MLX5_BAD_PARAMETER;
}

/* The same answer serves the command that gives the address back. */
enum mlx5_status bf_mlx5_command_map_memory_operation(struct mlx5_command *command)
{
	uint64_t start = bf_mlx5_get(command, IN_START);
	uint64_t operation = bf_mlx5_get(command, IN_OPERATION);

	if (!bf_mlx5_device_memory(start, 1) || operation >= MLX5_MEMORY_OPERATIONS)
		return MLX5_BAD_PARAMETER;
	bf_mlx5_set(command, OUT_OPERATION_START,
		    MLX5_BAR_MEMORY_OPERATIONS + operation * sizeof(memory) + start -
			    MLX5_BAR_MEMORY);
	return MLX5_OK;
}
