/*
 * What a kernel driver meets: one card's registers, command queue and event queues, in front of the
 * device's objects and rings. All that the guest writes, to a register or to memory, may be
 * anything.
 *
 * A process is one PCI function, and makes one call at a time.
 */
#ifndef BF_VNIC_PCI_FRONT_END_H
#define BF_VNIC_PCI_FRONT_END_H

#include "src/vnic/device/objects.h"

/* BARs have 32 bits. The sixth is the function's own, and holds the table of MSI-X. */
#define PCI_FRONT_END_BARS 5
#define PCI_MAX_VECTORS 32

struct pci_front_end {
	const char *name;   /* as --nic has it */
	const char *device; /* which of the virtual NICs lies behind it */
	uint16_t vendor_id;
	uint16_t device_id;
	uint32_t class_code;			/* class, subclass and interface */
	uint32_t bar_sizes[PCI_FRONT_END_BARS]; /* powers of two, or 0 */
	unsigned vectors;
	size_t object_size; /* of what it keeps for each object, at bf_pci_data */

	/* Takes on the state of power-on. Called at the start too. No object is left by then. */
	void (*reset)(struct nic_device *device);
	/*
	 * An access has 1, 2, 4 or 8 bytes, is aligned, and lies within the BAR. Its first byte is
	 * the lowest of the value. The guest waits until it is over.
	 */
	uint64_t (*read)(unsigned bar, uint32_t offset, unsigned size);
	void (*write)(unsigned bar, uint32_t offset, unsigned size, uint64_t value);
	/* `event` is an enum ibv_event_type, or NIC_COMPLETION_EVENT. */
	void (*interrupt)(struct nic_object *object, int event);
	/* Optional: an object, which may be half made, is about to be freed. */
	void (*forget)(struct nic_object *object);
	/* Optional: returns the time at which it wants another step, or UINT64_MAX. */
	uint64_t (*after_step)(void);
	/* Optional, for faults: the link changes; the card stops until its driver recovers it. */
	void (*set_link)(bool is_up);
	void (*die)(void);
	/* Optional: the commands that were never answered fail after all. */
	void (*answer_late)(void);
};

/* Interrupts the guest, when the access or the step that is under way is over. Takes any number. */
void bf_pci_raise(unsigned vector);

#endif
