/*
 * The transport of QEMU's x-pci-proxy-dev. That has no MSI-X, so an interrupt is a write to the
 * guest's memory, which is asked for on a qtest socket.
 */
#ifndef BF_VNIC_PCI_PROXY_H
#define BF_VNIC_PCI_PROXY_H

#include "src/util/util.h"

struct pci_front_end;

/* Makes this process the function, until QEMU hangs up. */
int bf_pci_serve_proxy(const struct pci_front_end *front_end, int socket, int qtest,
		       struct bf_error *error);

#endif
