/* The commands that describe the card, and set it up. */
#ifndef BF_VNIC_PCI_EFA_FEATURES_H
#define BF_VNIC_PCI_EFA_FEATURES_H

#include "src/vnic/pci/efa/commands.h"

#define EFA_ADDRESS_BITS 48

efa_handler bf_efa_admin_get_feature, bf_efa_admin_set_feature, bf_efa_admin_get_statistics;

#endif
