/*
 * All that the device sees of its user, be that an imitation of the kernel or a PCI function.
 *
 * The device holds bus addresses, whose meaning only the bus knows. It may be given any address, so
 * the bus checks each access, and the device copes with a refusal.
 */
#ifndef BF_VNIC_DEVICE_BUS_H
#define BF_VNIC_DEVICE_BUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct nic_object;

enum nic_doorbell {
	NIC_SEND_DOORBELL,
	NIC_RECEIVE_DOORBELL,
	NIC_CQ_DOORBELL,
};

#define NIC_COMPLETION_EVENT (-1)

struct nic_bus {
	/*
	 * DMA. Both return false, having moved nothing, unless the whole range is on the bus. An
	 * aligned word of four bytes moves at once, and after all that was written before it.
	 */
	bool (*read)(uint64_t address, void *to, size_t length);
	bool (*write)(uint64_t address, const void *from, size_t length);
	/* A page fault, if there are on-demand regions: whether the range at `offset` from one's
	 * start is there. */
	bool (*page_in)(uint64_t start, uint64_t offset, uint64_t length, bool is_write);
	/* Takes the last value that was written to a queue's doorbell, or returns false. */
	bool (*doorbell)(struct nic_object *queue, enum nic_doorbell which, uint32_t *value);
	/* `event` is an enum ibv_event_type, or NIC_COMPLETION_EVENT. */
	void (*interrupt)(struct nic_object *object, int event);
	/* Optional: an object, which may be half made, is about to be freed. */
	void (*forget)(struct nic_object *object);
	/* The size of the user's own struct, which each object has at `user`, zeroed. */
	size_t user_size;
};

#endif
