/* The registers through which the driver starts the card, and watches its health and its clock. */
#ifndef BF_VNIC_PCI_MLX5_INIT_SEGMENT_H
#define BF_VNIC_PCI_MLX5_INIT_SEGMENT_H

#include "src/vnic/device/objects.h"

void bf_mlx5_reset_init_segment(void);

/* These take the offset of any word, and its value as a number. */
uint32_t bf_mlx5_read_init_segment(const struct nic_device *device, uint32_t offset);
void bf_mlx5_write_init_segment(struct nic_device *device, uint32_t offset, uint32_t value);

/* The card forgets all that it was told, and shows as disabled until the driver starts it again. */
void bf_mlx5_disable(void);
void bf_mlx5_answer_late(struct nic_device *device);

#endif
