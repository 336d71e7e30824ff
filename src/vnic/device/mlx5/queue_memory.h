/* What a command that makes a queue takes hold of: its ring, its record and other objects. */
#ifndef BF_VNIC_DEVICE_MLX5_QUEUE_MEMORY_H
#define BF_VNIC_DEVICE_MLX5_QUEUE_MEMORY_H

#include "src/vnic/device/mlx5/command.h"

#define MLX5_RECORD_SIZE 8
#define MLX5_LOG_SMALLEST_PAGE 12
#define MLX5_PAGE_LIST 0x880 /* where most commands have theirs */

/* Holds a UMEM, and returns the address of an aligned range within it, or 0. */
uint64_t bf_mlx5_take_umem(struct mlx5_command *command, uint32_t number, uint64_t offset,
			   uint64_t size, uint64_t alignment);

/*
 * Returns the address of a ring whose pages the driver lists at the bit `list`, or 0. As in a
 * context, `log_page` counts from the smallest page, and `offset` in 64ths of a page.
 */
uint64_t bf_mlx5_take_pages(struct mlx5_command *command, unsigned list, unsigned log_page,
			    unsigned offset, uint64_t size);

/* Holds and returns the object, or NULL if there is none. */
void *bf_mlx5_take_object(struct mlx5_command *command, enum nic_kind kind, uint32_t number);

/* Whether the card's driver makes the queue. For DevX it sets the bit that says UMEM. */
static inline bool bf_mlx5_is_of_driver(const struct mlx5_command *command, unsigned umem_bit)
{
	return command->card && !bf_mlx5_get(command, umem_bit, 1);
}

#endif
