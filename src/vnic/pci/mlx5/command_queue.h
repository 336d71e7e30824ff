/* Fetches commands from the driver's queue and its chains of blocks, and puts the answers there. */
#ifndef BF_VNIC_PCI_MLX5_COMMAND_QUEUE_H
#define BF_VNIC_PCI_MLX5_COMMAND_QUEUE_H

#include "src/vnic/device/objects.h"

#define MLX5_LOG_SLOTS 5
#define MLX5_LOG_SLOT_SIZE 6

/*
 * `slots` has a bit for each command that is to run, or to fail if it `is_late`. Returns those that
 * are left with no answer.
 */
uint32_t bf_mlx5_run_slots(struct nic_device *device, uint64_t queue, uint32_t slots, bool is_late);

#endif
