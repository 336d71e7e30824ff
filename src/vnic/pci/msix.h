/* MSI-X: the table of messages, its masks, and the interrupts that are pending. */
#ifndef BF_VNIC_PCI_MSIX_H
#define BF_VNIC_PCI_MSIX_H

#include "src/vnic/pci/front_end.h"

/* The table starts its BAR, and the pending bits lie half way. */
#define PCI_MSIX_BAR PCI_FRONT_END_BARS
#define PCI_MSIX_BAR_SIZE 4096
#define PCI_MSIX_PENDING_OFFSET 2048

/* A message is a write of four bytes. */
typedef void pci_send_message(unsigned vector, uint64_t address, uint32_t data);

void bf_pci_msix_reset(void);

/* These take any aligned access within the BAR. */
uint64_t bf_pci_msix_read(uint32_t offset, unsigned size);
void bf_pci_msix_write(uint32_t offset, unsigned size, uint64_t value);

/* Sends those that are pending and not masked. */
void bf_pci_msix_deliver(pci_send_message *send);

#endif
