/* The card's own memory, which the guest reaches through the BAR and the device through keys. */
#ifndef BF_VNIC_PCI_MLX5_DEVICE_MEMORY_H
#define BF_VNIC_PCI_MLX5_DEVICE_MEMORY_H

#include "src/vnic/device/mlx5/command.h"

#define MLX5_LOG_MEMORY_BLOCK 6
#define MLX5_LOG_MAX_MEMORY_ALIGNMENT 6 /* in blocks */
#define MLX5_MEMORY_OPERATIONS 2

/* The byte at an offset of the BAR, or NULL unless `length` bytes from there on are this memory. */
uint8_t *bf_mlx5_device_memory(uint64_t offset, uint64_t length);

enum mlx5_status bf_mlx5_command_alloc_memory(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_free_memory(struct mlx5_command *command);
enum mlx5_status bf_mlx5_command_map_memory_operation(struct mlx5_command *command);

#endif
