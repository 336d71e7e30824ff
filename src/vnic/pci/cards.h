/* The front ends that there are. */
#ifndef BF_VNIC_PCI_CARDS_H
#define BF_VNIC_PCI_CARDS_H

struct pci_front_end;

/* NULL if there is none of that name. */
const struct pci_front_end *bf_pci_find_card(const char *name);

#endif
