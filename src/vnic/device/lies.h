/* Ways in which the device misbehaves on purpose, to show that whoever judges it would notice. */
#ifndef BF_VNIC_DEVICE_LIES_H
#define BF_VNIC_DEVICE_LIES_H

#include "src/vnic/device/cq.h"

enum nic_lie {
	NIC_TRUTH,
#define LIE(name) NIC_LIE_##name,
#include "src/vnic/device/lies.def"
#undef LIE
};

extern enum nic_lie bf_nic_lie;

#define NIC_LIES(name) __builtin_expect(bf_nic_lie == NIC_LIE_##name, false)

/* Turns one on, for good. Returns false if there is no such lie. */
bool bf_nic_choose_lie(const char *name);

/* These edit their argument, and return how many copies of it to deliver. */
unsigned bf_nic_lie_about_event(enum ibv_event_type *event);
unsigned bf_nic_lie_about_completion(struct nic_completion *completion);
#define NIC_OUT_OF_ORDER (~0U) /* one copy, after the QP's next */

/* Stands in for the bus's `write` of a payload. */
bool bf_nic_lying_write(uint64_t address, const void *from, size_t length);

/* A QP has entered ERR. */
void bf_nic_lie_about_failure(const struct nic_qp *failed);

#endif
