/* Completion counters: how many operations of some kinds have succeeded, and how many failed. */
#ifndef BF_VNIC_DEVICE_COUNTERS_H
#define BF_VNIC_DEVICE_COUNTERS_H

#include "src/vnic/device/work.h"

enum nic_tally {
	NIC_SUCCESSES,
	NIC_ERRORS,
	NIC_TALLY_COUNT,
};

#define NIC_MAX_COUNT ((1ULL << 31) - 1) /* it then wraps */

/* The `data` of its object. The device copies each value to its address, unless that is 0. */
struct nic_counter {
	uint64_t values[NIC_TALLY_COUNT];
	uint64_t addresses[NIC_TALLY_COUNT];
};

void bf_nic_set_counter(struct nic_counter *counter, enum nic_tally tally, uint64_t value);

/* Counts a request that the QP has sent or has served. A write with immediate is a write. */
void bf_nic_count(const struct nic_qp *qp, enum nic_opcode opcode, bool is_served, bool has_failed);

#endif
