#include "tests/unit/vnic/pci_host.h"

#include <linux/pci_regs.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/vnic/pci/function.h"
#include "src/vnic/pci/guest_memory.h"

bool pci_host_add_ram(uint64_t address, uint64_t size)
{
	int file = memfd_create("ram", MFD_CLOEXEC);
	bool has_ram = !ftruncate(file, (off_t)size) && bf_pci_add_ram(address, size, file, 0);

	close(file);
	return has_ram;
}

void pci_host_mask(unsigned vector, bool is_masked)
{
	bf_pci_bar_write(PCI_MSIX_BAR, vector * PCI_MSIX_ENTRY_SIZE + PCI_MSIX_ENTRY_VECTOR_CTRL, 4,
			 is_masked);
}

void pci_host_enable(void)
{
	unsigned capability = bf_pci_config_read(PCI_CAPABILITY_LIST, 1);

	while (bf_pci_config_read(capability, 1) != PCI_CAP_ID_MSIX)
		capability = bf_pci_config_read(capability + PCI_CAP_LIST_NEXT, 1);
	bf_pci_config_write(PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	bf_pci_config_write(capability + PCI_MSIX_FLAGS, 2, PCI_MSIX_FLAGS_ENABLE);
	for (unsigned vector = 0; vector < PCI_MAX_VECTORS; vector++)
		pci_host_mask(vector, false);
}
