/* HiSilicon's HIP09, and HIP08 as the older chip: their queues as the driver sets them up. */
#ifndef BF_VNIC_DEVICE_HNS_HNS_H
#define BF_VNIC_DEVICE_HNS_HNS_H

#include "src/vnic/device/ethernet.h"
#include "src/vnic/device/model.h"

#define HNS_SEND_WQE 64
#define HNS_SGE 16
#define HNS_SGES_IN_WQE 2
#define HNS_MAX_INLINE 1024
#define HNS_MAX_SERVICE_LEVEL 7
#define HNS_INLINE_RECEIVE 32 /* the most that goes into a CQE, or back into its WQE */

/* Its indices count modulo 2^16. */
struct hns_ring {
	uint64_t address;
	uint64_t record; /* where the library keeps its index, or 0 */
	uint32_t depth, stride;
	uint16_t posted, taken;
};

struct hns_qp {
	struct hns_ring send, receive;
	struct hns_ring extra; /* of the SGEs and inline data that a WQE has no room for */
	uint64_t direct_page;  /* that takes its send doorbells, or 0 */
	uint32_t max_send_sge;
	bool signals_all;
	bool inlines_into_cqe;
};

struct hns_srq {
	struct hns_ring wqes, indices; /* the second says in which order the first are taken */
};

struct hns_cq {
	uint64_t ring, record;
	uint32_t depth, stride;
	uint32_t written, polled;
	struct nic_arming arming;
};

extern const struct nic_model bf_hns_model;

static inline uint64_t bf_hns_entry(const struct hns_ring *ring, uint32_t index)
{
	return ring->address + (uint64_t)(index & (ring->depth - 1)) * ring->stride;
}

/* doorbells.c */

/* The kind and the number of the queue that a doorbell is for. */
enum nic_kind bf_hns_doorbell_queue(uint64_t value, uint32_t *number);
void bf_hns_ring(struct nic_object *queue, uint64_t value);
/* The count of events that a doorbell gives if it arms a CQ, or -1. */
int bf_hns_arm_sequence(uint64_t value);
/* These bring `posted` or `polled` up to date, from a record or the direct page. */
void bf_hns_read_direct_page(struct nic_qp *qp);
void bf_hns_read_record(struct nic_object *queue, struct hns_ring *ring);
void bf_hns_read_cq_record(struct nic_cq *cq);
/* In ERR a QP heeds no doorbell, and flushes as far as its records said when this was called. */
void bf_hns_flush_to_records(struct nic_qp *qp);

/* wqe.c and cq.c have the model's functions. */
bool bf_hns_take_send(struct nic_qp *qp, struct nic_send *send);
bool bf_hns_take_receive(struct nic_qp *qp, struct nic_receive *receive);
bool bf_hns_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive);
uint32_t bf_hns_shared_receives(struct nic_srq *srq);
bool bf_hns_complete(struct nic_cq *cq, const struct nic_completion *completion);

#endif
