/* What the guest asks of the function so as to test its own software: faults, and choices. */
#ifndef BF_VNIC_PCI_REQUESTS_H
#define BF_VNIC_PCI_REQUESTS_H

#include "src/vnic/pci/front_end.h"

enum pci_fate {
	PCI_RUNS,
	PCI_FAILS,	   /* it does nothing, and the firmware reports an error */
	PCI_NEVER_ANSWERS, /* it does nothing, and later commands run */
};

void bf_pci_reset_requests(void);

/* The register that config.h describes. It takes any value. */
void bf_pci_write_request(const struct pci_front_end *front_end, uint32_t value);
uint32_t bf_pci_read_request(void);

/*
 * A front end asks this once for each of the firmware's commands, before it runs it. The choice
 * `fail_command` counts only those that are `refusable`: the driver passes their failure on, and
 * loses no object by it.
 */
enum pci_fate bf_pci_command_fate(bool is_refusable);

#endif
