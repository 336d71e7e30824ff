/* The pages of a new MR: in its command, in one buffer, or in pages that a chain of chunks names.
 */
#ifndef BF_VNIC_PCI_EFA_PAGE_LISTS_H
#define BF_VNIC_PCI_EFA_PAGE_LISTS_H

#include "src/vnic/pci/dma.h"
#include "src/vnic/pci/efa/commands.h"

/* Returns false unless the command leads to as many aligned pages as the range has. */
bool bf_efa_read_pages(const struct efa_command *command, struct pci_range *range);

#endif
