/* Completions, which each model encodes as its CQEs, and the interrupts of CQs. */
#ifndef BF_VNIC_DEVICE_CQ_H
#define BF_VNIC_DEVICE_CQ_H

#include "src/vnic/device/work.h"

#include <infiniband/tm_types.h>

struct nic_completion {
	struct nic_qp *qp;
	struct nic_srq *srq; /* where the receive came from, if not from the QP */
	uint32_t qp_num;     /* write this one, rather than the QP's own */
	bool is_receive;
	enum ibv_wc_status status;
	enum nic_fault fault;
	enum nic_opcode opcode; /* for a receive, what the requester sent */
	uint64_t id;
	uint32_t device_opcode;
	uint32_t length; /* with the 40 bytes for the GRH, where the model has them */
	uint32_t immediate;
	/* If not NULL, `length` bytes for the CQE to carry. They have not been put in memory. */
	const void *payload;
	uint64_t time;

	/* Receives only. */
	bool is_solicited;
	bool is_unsolicited; /* it took no receive, and `id` means nothing */
	bool has_grh;
	uint8_t service_level;
	uint8_t path_bits; /* of the LID that it was sent to */
	uint8_t source_path_bits;
	nic_address source;
	uint32_t source_qp;
	uint8_t source_gid[16];

	/* Tag matching only. `id` is the index of a tag, where the match is of one. */
	enum nic_match match;
	struct ibv_tmh header; /* of the message that has found its tag */
	bool tag_was_gone;     /* before it could be removed */
	uint16_t unexpected;   /* messages so far */
};

/* Fills in the QP and the time, and writes the CQE, unless the device is lying. */
void bf_nic_complete(struct nic_qp *qp, struct nic_cq *cq, struct nic_completion *completion);

/* Between these two, completions may be held back so that others overtake them. */
void bf_nic_hold_completions(void);
void bf_nic_write_held_completions(void);

/* A CQE of the QP cannot be written: raises CQ_ERR once, and takes the QP to ERR. */
void bf_nic_cq_overrun(struct nic_cq *cq, struct nic_qp *qp);

/* Interrupts for each CQ that is armed and holds what it was armed for. */
void bf_nic_notice(void);

#endif
