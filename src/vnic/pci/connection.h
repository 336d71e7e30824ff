/* What the transports share: a socket to QEMU, on which the function waits while its timers run
 * and its cable is served. */
#ifndef BF_VNIC_PCI_CONNECTION_H
#define BF_VNIC_PCI_CONNECTION_H

#include "src/util/util.h"

#define PCI_MAX_DESCRIPTORS 32

struct pci_descriptors {
	int items[PCI_MAX_DESCRIPTORS];
	unsigned count;
};

/* Before the function starts: joins it to another, by a socket of SOCK_SEQPACKET. */
void bf_pci_plug_cable(int socket, bool is_second);

/* Lets the function do its work, and prints the device's complaints. Call it before each reply. */
void bf_pci_catch_up(void);

/* Waits for the start of a message, and sets the device's clock. False if QEMU has gone. */
bool bf_pci_receive_header(int socket, void *header, size_t size,
			   struct pci_descriptors *descriptors);
bool bf_pci_receive_rest(int socket, void *bytes, size_t size);
void bf_pci_close_descriptors(struct pci_descriptors *descriptors);

#endif
