/* The commands for PDs, UARs, AHs and MRs. */
#ifndef BF_VNIC_PCI_EFA_RESOURCES_H
#define BF_VNIC_PCI_EFA_RESOURCES_H

#include "src/vnic/pci/efa/commands.h"

/* UARs are the only objects of their kind. */
#define EFA_UAR NIC_OTHER

efa_handler bf_efa_admin_alloc_pd, bf_efa_admin_free_pd;
efa_handler bf_efa_admin_alloc_uar, bf_efa_admin_free_uar;
efa_handler bf_efa_admin_create_ah, bf_efa_admin_destroy_ah;
efa_handler bf_efa_admin_register_mr, bf_efa_admin_deregister_mr;

/* Refuses NULL, and an object that another holds. */
enum efa_result bf_efa_destroy(void *object);

#endif
