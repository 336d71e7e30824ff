/* CQs and QPs: their commands, and their places in the BARs of send rings and of doorbells. */
#ifndef BF_VNIC_PCI_EFA_QUEUES_H
#define BF_VNIC_PCI_EFA_QUEUES_H

#include "src/vnic/pci/efa/commands.h"

/* Each queue has a place: a page of doorbells, and for a QP room for the deepest send ring. */
#define EFA_SEND_RING_BAR 2
#define EFA_SEND_RING_ROOM (256U << 10)
#define EFA_SEND_RING_BAR_SIZE (256U << 20)
#define EFA_DOORBELL_BAR 4
#define EFA_DOORBELL_PAGE 4096
#define EFA_DOORBELL_BAR_SIZE (16U << 20)

/* At bf_pci_data. */
struct efa_queue_data {
	uint32_t place;
	uint32_t doorbell_offset; /* in its page */
	uint8_t *send_ring;	  /* of a QP */
	uint32_t send_ring_offset;
	uint32_t send_ring_size;
	uint16_t eq; /* of a CQ that interrupts */
};

efa_handler bf_efa_admin_create_cq, bf_efa_admin_destroy_cq;
efa_handler bf_efa_admin_create_qp, bf_efa_admin_modify_qp, bf_efa_admin_query_qp,
	bf_efa_admin_destroy_qp;

/* Takes an object of any kind. */
void bf_efa_forget_queue(struct nic_object *object);

/* What lies behind an aligned access to the BAR of send rings, or NULL. */
uint8_t *bf_efa_send_ring_at(uint32_t offset);

void bf_efa_write_doorbell(uint32_t offset, uint32_t value);

#endif
