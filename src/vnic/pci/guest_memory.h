/* The guest's RAM, by physical address. Any address may be asked for. */
#ifndef BF_VNIC_PCI_GUEST_MEMORY_H
#define BF_VNIC_PCI_GUEST_MEMORY_H

#include "src/util/util.h"

/* Maps part of a file as RAM, or returns false. The caller keeps the descriptor. */
bool bf_pci_add_ram(uint64_t address, uint64_t size, int descriptor, uint64_t offset);

/* Unmaps each piece that starts within the range. */
void bf_pci_remove_ram(uint64_t address, uint64_t size);

/* NULL unless the whole range lies in one piece. The guest may change it at any time. */
void *bf_pci_ram(uint64_t address, uint64_t length);

#endif
