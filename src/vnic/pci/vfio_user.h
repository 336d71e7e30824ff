/* The transport of QEMU's vfio-user-pci. QEMU keeps the table of MSI-X, and hands over eventfds. */
#ifndef BF_VNIC_PCI_VFIO_USER_H
#define BF_VNIC_PCI_VFIO_USER_H

#include "src/util/util.h"

struct pci_front_end;

/* Makes this process the function for the first that connects, until that hangs up. */
int bf_pci_serve_vfio_user(const struct pci_front_end *front_end, int listener,
			   struct bf_error *error);

#endif
