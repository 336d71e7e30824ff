/* The EFA front end: what its driver tells libefa, and the formats of its rings. Little-endian. */
#ifndef BF_VNIC_EFA_EFA_H
#define BF_VNIC_EFA_EFA_H

#include "src/vnic/core/driver.h"
#include "src/vnic/core/events.h"

#define EFA_MTU 8928
#define EFA_MAX_RDMA_SIZE (1U << 30)
#define EFA_MAX_SEND_SGE 2
#define EFA_MAX_RECEIVE_SGE 3
#define EFA_MAX_INLINE 32
#define EFA_MAX_BATCH 16
#define EFA_GUARD_SIZE 64

/* Sends complete into the first sub-CQ and receives into the second. */
enum {
	EFA_SEND_SUB_CQ,
	EFA_RECEIVE_SUB_CQ,
	EFA_SUB_CQS
};

enum efa_operation {
	EFA_SEND,
	EFA_READ,
	EFA_WRITE
};

struct efa_buffer {
	uint32_t length;
	uint32_t key;
	uint32_t address_low;
	uint32_t address_high;
};

struct efa_send_wqe {
	uint16_t id;
	uint8_t kind;
#define EFA_OPERATION_MASK 0x0f
#define EFA_HAS_IMMEDIATE 0x10
#define EFA_IS_INLINE 0x20
#define EFA_IS_META 0x80
	uint8_t control;
#define EFA_PHASE 0x01
#define EFA_FIRST_AND_LAST 0x0c
#define EFA_WANTS_COMPLETION 0x10
	uint16_t remote_qpn;
	uint16_t length; /* of inline data, or else of the list of buffers */
	uint32_t immediate;
	uint16_t ah;
	uint16_t reserved;
	uint32_t qkey;
	uint8_t more_reserved[12];
	union {
		struct efa_buffer buffers[EFA_MAX_SEND_SGE]; /* for RDMA, remote and then local */
		uint8_t bytes[EFA_MAX_INLINE];
	};
};

struct efa_receive_descriptor {
	uint32_t address_low;
	uint32_t address_high;
	uint16_t id;
	uint16_t length;
	uint32_t key_and_control;
#define EFA_KEY_MASK 0xffffffU
#define EFA_FIRST_DESCRIPTOR (1U << 30)
#define EFA_LAST_DESCRIPTOR (1U << 31)
};

struct efa_cqe {
	uint16_t id;
	uint8_t status;
	uint8_t flags; /* with EFA_PHASE */
#define EFA_CQE_OF_SEND 0x02
#define EFA_CQE_OF_RECEIVE 0x04
#define EFA_CQE_HAS_IMMEDIATE 0x08
#define EFA_CQE_OPERATION_SHIFT 4
#define EFA_CQE_UNSOLICITED 0x80
	uint16_t qp_num;
	uint16_t length;
	uint16_t ah;
#define EFA_NO_AH 0xffff
	uint16_t source_qp;
	uint32_t immediate;
	/* Short CQEs end here. */
	union {
		uint16_t length_high;
		uint8_t source_gid[16];
	};
};

#define EFA_CQ_CONSUMED_MASK 0xffffU
#define EFA_CQ_SEQUENCE_SHIFT 29
#define EFA_CQ_ARMED (1U << 31)

struct efa_queue {
	struct nic_pages *ring;
	uint32_t start; /* of the ring within its pages */
	uint32_t depth; /* in descriptors */
	uint32_t doorbell_offset;
	uint32_t taken; /* descriptors, since RESET */
};

struct efa_qp {
	struct nic_pages *doorbells;
	struct efa_queue send;
	struct efa_queue receive;
};

struct efa_cq {
	struct nic_pages *ring;
	struct nic_pages *doorbell;
	uint32_t doorbell_offset;
	uint32_t entry_size;
	uint32_t written[EFA_SUB_CQS];
	bool reports_gid;
	bool is_armed;
	uint16_t armed_at;
};

void bf_efa_check_padding(struct nic_qp *qp);
void bf_efa_reset(struct nic_qp *qp);
bool bf_efa_take_send(struct nic_qp *qp, struct nic_send *send);
bool bf_efa_take_receive(struct nic_qp *qp, struct nic_receive *receive);
bool bf_efa_complete(struct nic_cq *cq, const struct nic_completion *completion);
bool bf_efa_take_notification(struct nic_cq *cq);

#endif
