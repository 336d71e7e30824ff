/*
 * The PCI function as a transport or a test sees it: config space, BARs, reset and time. An access
 * may have any place and size. One that no card would take reads as all ones, and writes nothing.
 */
#ifndef BF_VNIC_PCI_FUNCTION_H
#define BF_VNIC_PCI_FUNCTION_H

#include "src/vnic/pci/msix.h"

/* Once in a process. Returns false with errno set. */
bool bf_pci_start(const struct pci_front_end *front_end, pci_send_message *send);
void bf_pci_reset(void);

uint32_t bf_pci_config_read(uint32_t offset, unsigned size);
void bf_pci_config_write(uint32_t offset, unsigned size, uint32_t value);

/* Which BAR the guest has put at a physical address. Returns false if none. */
bool bf_pci_find_bar(uint64_t address, unsigned *bar, uint32_t *offset);
uint32_t bf_pci_bar_size(unsigned bar);

uint64_t bf_pci_bar_read(unsigned bar, uint64_t offset, unsigned size);
void bf_pci_bar_write(unsigned bar, uint64_t offset, unsigned size, uint64_t value);

/*
 * Does the work that accesses have asked for or that is due by bf_nic.clock, and sends interrupts.
 * Call it after each write. Returns when to call it again at the latest, or UINT64_MAX.
 */
uint64_t bf_pci_run(void);

#endif
