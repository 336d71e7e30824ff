/* The admin queue: takes commands from one ring, runs them, and answers in another. */
#ifndef BF_VNIC_PCI_EFA_ADMIN_H
#define BF_VNIC_PCI_EFA_ADMIN_H

#include "src/vnic/device/objects.h"
#include "src/vnic/pci/efa/ring.h"

struct efa_admin_queue {
	struct efa_ring commands;
	struct efa_ring answers;
};

/* `posted` counts all the commands so far. Returns whether any was answered. */
bool bf_efa_run_commands(struct nic_device *device, struct efa_admin_queue *queue, uint16_t posted);

#endif
