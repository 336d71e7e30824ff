/* The doorbells in a UAR's page. */
#ifndef BF_VNIC_PCI_MLX5_UAR_H
#define BF_VNIC_PCI_MLX5_UAR_H

#include "src/vnic/device/mlx5/mlx5.h"

/* At bf_pci_data of a UAR: the words that its last doorbells began with. */
struct mlx5_uar {
	uint32_t arming;
	struct mlx5_wqe_ctrl_seg control;
};

/* Takes any UAR, the offset of any word in its page, and the word's value as a number. */
void bf_mlx5_write_uar(const struct nic_device *device, uint32_t uar, uint32_t offset,
		       uint32_t value);

#endif
