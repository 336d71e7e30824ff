/* What a machine and its kernel do for any PCI function. */
#ifndef BF_TESTS_UNIT_VNIC_PCI_HOST_H
#define BF_TESTS_UNIT_VNIC_PCI_HOST_H

#include "src/util/util.h"

bool pci_host_add_ram(uint64_t address, uint64_t size);

/* Makes it a bus master, and turns on all of its interrupts. */
void pci_host_enable(void);
void pci_host_mask(unsigned vector, bool is_masked);

#endif
