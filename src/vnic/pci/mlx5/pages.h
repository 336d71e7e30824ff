/* The lists of pages that come with commands, and UMEMs, which are no more than such a list. */
#ifndef BF_VNIC_PCI_MLX5_PAGES_H
#define BF_VNIC_PCI_MLX5_PAGES_H

#include "src/vnic/device/mlx5/command.h"
#include "src/vnic/pci/bus.h"

/* The low bits of an entry, where it has rights. */
#define MLX5_PAGE_READABLE 1
#define MLX5_PAGE_WRITABLE 2

static inline uint64_t bf_mlx5_page_of(uint64_t entry)
{
	return entry & ~0xfffULL;
}

/* The entries from the bit `list` on, which need not be aligned. NULL if the command is shorter. */
const uint8_t *bf_mlx5_entries(const struct mlx5_command *command, unsigned list, uint64_t count);

/* Puts `size` bytes of listed pages on the bus. NULL if the list is too short or too large. */
struct pci_range *bf_mlx5_list_pages(const struct mlx5_command *command, unsigned list,
				     unsigned page_shift, uint64_t size);

/* As `map_pages` of struct mlx5_card. The range takes the first free place of the object. */
uint64_t bf_mlx5_map_pages(struct mlx5_command *command, unsigned list, unsigned page_shift,
			   uint64_t size);

enum mlx5_status bf_mlx5_command_create_umem(struct mlx5_command *command);

#endif
