/*
 * The function's side of the device's bus: what a front end needs to make objects and drive them.
 *
 * It makes an object as device/objects.h says, puts its pages on the bus with dma.h, and gives the
 * model the range's address as that of the ring, or as the `memory` of the key.
 */
#ifndef BF_VNIC_PCI_BUS_H
#define BF_VNIC_PCI_BUS_H

#include "src/vnic/pci/dma.h"
#include "src/vnic/pci/front_end.h"

#define PCI_OBJECT_RANGES 2

/* At each object's `user`. */
struct pci_object {
	struct pci_range *ranges[PCI_OBJECT_RANGES]; /* freed with the object */
	struct {
		uint32_t value;
		bool has_rung;
	} doorbells[NIC_CQ_DOORBELL + 1];
	uint64_t data[]; /* the front end's own, zeroed */
};

/* These take an object of any kind. */
static inline struct pci_object *bf_pci_object(const void *object)
{
	return ((const struct nic_object *)object)->user;
}

static inline void *bf_pci_data(const void *object)
{
	return bf_pci_object(object)->data;
}

/* Starts the device behind a front end, once in a process. NULL, with errno set, if it cannot. */
struct nic_device *bf_pci_start_device(const struct pci_front_end *front_end);

/* The device takes a step when the access that is under way is over, and before the guest goes on.
 */
void bf_pci_wake(void);

/* Keeps the value until the model takes it, and wakes the device. */
void bf_pci_ring(struct nic_object *queue, enum nic_doorbell which, uint32_t value);

/* Steps the device if it was woken or a timer has expired. Returns when the next timer does. */
uint64_t bf_pci_step(void);

/* As a reset of the card does. */
void bf_pci_destroy_objects(void);

#endif
