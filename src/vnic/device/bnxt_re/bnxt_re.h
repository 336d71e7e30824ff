/* Broadcom's P7, and P5 as the older chip: their queues as the driver sets them up. */
#ifndef BF_VNIC_DEVICE_BNXT_RE_BNXT_RE_H
#define BF_VNIC_DEVICE_BNXT_RE_BNXT_RE_H

#include "src/vnic/device/ethernet.h"
#include "src/vnic/device/model.h"

#define BNXT_SLOT 16
#define BNXT_HEADER_SLOTS 2
#define BNXT_FIXED_SGES 6
#define BNXT_VARIABLE_SGES 13
#define BNXT_FIXED_WQE ((BNXT_HEADER_SLOTS + BNXT_FIXED_SGES) * BNXT_SLOT)
#define BNXT_CQE 32
#define BNXT_PSN_ENTRY 16
#define BNXT_MSN_ENTRY 8
#define BNXT_PUSH_BUFFER 256

enum bnxt_doorbell_type {
	BNXT_SEND = 0,
	BNXT_RECEIVE = 1,
	BNXT_SRQ = 2,
	BNXT_SRQ_ARM = 3,
	BNXT_POLLED = 4,
	BNXT_ARM_SOLICITED = 5,
	BNXT_ARM = 6,
	BNXT_RESIZED = 9,
	BNXT_PUSH_START = 12,
	BNXT_PUSH_END = 13,
};

struct bnxt_doorbell {
	enum bnxt_doorbell_type type;
	enum nic_kind kind; /* NIC_KIND_COUNT if the type is unknown */
	uint32_t number, index;
	uint8_t toggle, push_page;
	bool epoch, is_valid;
};

/* Its counts never wrap. A doorbell gives one modulo the depth, and on P7 the parity of the laps.
 */
struct bnxt_ring {
	uint64_t address;
	uint32_t depth, stride;
	uint64_t posted, taken;
	bool has_epoch;
};

struct bnxt_qp {
	struct bnxt_ring send, receive; /* the first counts slots if its WQEs are variable */
	uint64_t handle;		/* the library's, for its CQEs */
	uint64_t requests;		/* taken so far */
	uint32_t messages;		/* entries in the table of messages, if it has one */
	uint32_t push_start;
	uint8_t terminals; /* a bit for each CQ that has been told that it is in ERR */
};

struct bnxt_cq {
	struct bnxt_ring ring; /* the device posts, and the library takes */
	uint32_t earlier;      /* the CQEs in the rings before this one */
	uint8_t resizes;
	bool awaits_doorbell, awaits_command; /* both follow a resize */
	bool flips_epoch;
	struct nic_arming arming;
};

extern const struct nic_model bf_bnxt_model;

static inline uint64_t bf_bnxt_entry(const struct bnxt_ring *ring, uint64_t count)
{
	return ring->address + count % ring->depth * ring->stride;
}

/* doorbells.c */
struct bnxt_doorbell bf_bnxt_decode_doorbell(uint64_t value);
/* `pushed` is the buffer that goes with a push's doorbells, or NULL. */
void bf_bnxt_ring(struct nic_object *queue, const struct bnxt_doorbell *doorbell,
		  const uint8_t *pushed);

/* wqe.c */
/* Returns the slots of the send WQE that starts at `count`, at least its header's; 0 if out of
 * reach. */
uint32_t bf_bnxt_read_send(struct nic_qp *qp, uint64_t count, uint32_t *wqe);
bool bf_bnxt_take_send(struct nic_qp *qp, struct nic_send *send);
bool bf_bnxt_take_receive(struct nic_qp *qp, struct nic_receive *receive);
bool bf_bnxt_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive);

/* cq.c */
bool bf_bnxt_complete(struct nic_cq *cq, const struct nic_completion *completion);
bool bf_bnxt_mark_flush(struct nic_qp *qp);
/* Ends the ring with a cut-off CQE, and goes on in the new one. Returns false if there is no room.
 */
bool bf_bnxt_cut_off(struct nic_cq *cq, uint64_t address, uint32_t depth);

#endif
