/*
 * What a provider's device implements: its limits, and the formats of its rings.
 *
 * Rings, doorbells and doorbell records may hold anything, and may change at any time. So a model
 * copies a WQE before it looks at it, and keeps what it decodes within the arrays of work.h.
 */
#ifndef BF_VNIC_DEVICE_MODEL_H
#define BF_VNIC_DEVICE_MODEL_H

#include "src/vnic/device/cq.h"

struct nic_model {
	const char *provider;
	uint16_t pci_vendor;
	uint16_t pci_device;
	size_t data_size[NIC_KIND_COUNT]; /* of an object's `data` */
	uint32_t first_qp_number;	  /* there are attributes.base.max_qp of them */
	uint32_t max_datagram;		  /* whatever the port's MTU */
	uint32_t null_key;		  /* or 0 */
	unsigned number_bits;		  /* of queues, PDs and keys */
	bool has_qp_slots;	/* its library finds a QP by the bits of its number below max_qp */
	bool has_small_numbers; /* those of QPs and SRQs lie below their limits */
	bool has_async_events;
	bool lacks_sqe;		      /* a failed send takes every kind of QP to ERR */
	bool checks_keys_at_response; /* a read or an atomic with a bad lkey is sent all the same */
	bool survives_receive_errors; /* a receive that fails leaves its QP as it was */

	/* Fills in the device's attributes, port and vectors. Called once. */
	void (*describe)(struct nic_device *device);
	/* Optional: an object, which may be half made, is about to be freed. */
	void (*destroy)(struct nic_object *object);
	/*
	 * Optional: called in every step for every QP, in any state, before work is taken: the
	 * place to look for stray writes into rings.
	 */
	void (*observe)(struct nic_qp *qp);
	/* The QP has entered RESET: its rings start again. */
	void (*reset)(struct nic_qp *qp);
	/*
	 * Decodes and consumes the next WQE, or returns false. On an ordered transport it is called
	 * only when all earlier WQEs have completed, so fences hold by themselves. It is called in
	 * RTS, and in ERR and SQE to flush, when only `id` and `device_opcode` matter. To stop
	 * before a WQE, call bf_nic_qp_drain and return false.
	 */
	bool (*take_send)(struct nic_qp *qp, struct nic_send *send);
	/* Likewise; never called for a QP that has an SRQ. */
	bool (*take_receive)(struct nic_qp *qp, struct nic_receive *receive);
	bool (*take_shared_receive)(struct nic_srq *srq, struct nic_receive *receive);
	/* How many receives are posted and not taken. */
	uint32_t (*shared_receives)(struct nic_srq *srq);
	/* Runs a NIC_OP_LOCAL request. */
	enum ibv_wc_status (*execute)(struct nic_qp *qp, const struct nic_send *send);
	/* Writes a CQE. Returns false, if the CQ is full or out of reach. */
	bool (*complete)(struct nic_cq *cq, const struct nic_completion *completion);
	/*
	 * Optional, where the library flushes: asked after each step of a QP in ERR that has no
	 * work left. Returns whether it has written a CQE that says so.
	 */
	bool (*mark_flush)(struct nic_qp *qp);
	/*
	 * Whether the CQ is armed and holds what it was armed for; if so, disarms it. Asked of a CQ
	 * with an interrupt at the start of each step and after each CQE.
	 */
	bool (*take_notification)(struct nic_cq *cq);
};

/* Reads from a queue's ring or doorbell record. If the bus refuses, the queue fails. */
static inline bool bf_nic_read_queue(struct nic_object *queue, uint64_t address, void *to,
				     size_t length)
{
	if (bf_nic.bus->read(address, to, length))
		return true;
	bf_nic.needs_another_pass |= !queue->is_unreachable;
	queue->is_unreachable = true;
	return false;
}

#endif
