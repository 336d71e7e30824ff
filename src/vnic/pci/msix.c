#include "src/vnic/pci/msix.h"

#include <linux/pci_regs.h>

static struct {
	struct {
		uint64_t address;
		uint32_t data;
		uint32_t control;
	} table[PCI_MAX_VECTORS];
	uint64_t pending;
} msix;

void bf_pci_msix_reset(void)
{
	memset(&msix, 0, sizeof(msix));
	for (unsigned vector = 0; vector < PCI_MAX_VECTORS; vector++)
		msix.table[vector].control = PCI_MSIX_ENTRY_CTRL_MASKBIT;
}

uint64_t bf_pci_msix_read(uint32_t offset, unsigned size)
{
	uint64_t value = 0;

	if (offset < sizeof(msix.table))
		memcpy(&value, (uint8_t *)msix.table + offset, size);
	else if (offset == PCI_MSIX_PENDING_OFFSET)
		memcpy(&value, &msix.pending, size);
	return value;
}

void bf_pci_msix_write(uint32_t offset, unsigned size, uint64_t value)
{
	if (offset < sizeof(msix.table))
		memcpy((uint8_t *)msix.table + offset, &value, size);
}

void bf_pci_raise(unsigned vector)
{
	if (vector < PCI_MAX_VECTORS)
		msix.pending |= BF_BIT(vector);
}

void bf_pci_msix_deliver(pci_send_message *send)
{
	for (unsigned vector = 0; msix.pending >> vector; vector++) {
		if (!(msix.pending & BF_BIT(vector)) ||
		    (msix.table[vector].control & PCI_MSIX_ENTRY_CTRL_MASKBIT))
			continue;
		msix.pending &= ~BF_BIT(vector);
		send(vector, msix.table[vector].address, msix.table[vector].data);
	}
}
