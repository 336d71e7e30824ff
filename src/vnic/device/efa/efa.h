/* The EFA device: its limits, and the formats of its rings. Little-endian. */
#ifndef BF_VNIC_DEVICE_EFA_EFA_H
#define BF_VNIC_DEVICE_EFA_EFA_H

#include "src/vnic/device/model.h"

#define EFA_MTU 8928
#define EFA_MAX_RDMA_SIZE (1U << 30)
#define EFA_MAX_SEND_SGE 2
#define EFA_MAX_RECEIVE_SGE 3
#define EFA_MAX_INLINE 32
#define EFA_MAX_WIDE_INLINE 80
#define EFA_WIDE_WQE 128
#define EFA_MAX_SERVICE_LEVEL 15
#define EFA_MAX_BATCH 16
#define EFA_MIN_SEND_DEPTH 32
#define EFA_MAX_RECEIVE_DEPTH 32768
#define EFA_MAX_CQE 32768

#define EFA_MAX_SUB_CQS 4

/* By default, sends complete into the first sub-CQ and receives into the second. */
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
	uint8_t hints;
#define EFA_HINTS_MASK 0x03
	uint8_t reserved;
	uint32_t qkey;
	uint8_t more_reserved[6];
	uint8_t id_high[6]; /* on a QP with long ids */
	union {
		struct efa_buffer buffers[EFA_MAX_SEND_SGE]; /* for RDMA, remote and then local */
		uint8_t bytes[EFA_MAX_INLINE];
	};
};

/* The rest of a wide WQE is more room for inline data, which a write has after its remote buffer.
 */
union efa_wide_wqe {
	struct efa_send_wqe head;
	uint8_t bytes[EFA_WIDE_WQE];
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
	union {
		struct {
			uint16_t length;
			uint16_t ah;
#define EFA_NO_AH 0xffff
			uint16_t source_qp;
		};
		uint8_t id_high[6]; /* of a send on a QP with long ids */
	};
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

struct efa_cq {
	uint64_t ring;
	uint32_t entry_size;
	uint32_t sub_cqs;
	uint32_t written[EFA_MAX_SUB_CQS];
	bool reports_gid;
	bool takes_long_ids;
	bool is_armed;
	uint16_t armed_at;
};

struct efa_queue {
	uint64_t ring;
	uint32_t stride;
	uint32_t sub_cq;
	uint32_t depth;	 /* in descriptors */
	uint32_t posted; /* as the doorbell last said */
	uint32_t taken;	 /* descriptors, since RESET */
};

struct efa_qp {
	struct efa_queue send;
	struct efa_queue receive;
	bool has_long_ids; /* a send's id has 64 bits */
	uint8_t service_level;
};

extern const struct nic_model bf_efa_model;

/* `entries` is of each sub-CQ, and they lie end to end. */
bool bf_efa_cq_is_legal(uint32_t entries, uint32_t entry_size, bool reports_gid);

/* Whether a ring of `size` bytes is a power of two, with room for the descriptors. */
static inline bool bf_efa_ring_holds(uint32_t size, uint32_t descriptor_size, uint64_t descriptors)
{
	return !(size & (size - 1)) && size / descriptor_size >= descriptors;
}

/* These give a new queue its rings, of the default shape, or return false. */
bool bf_efa_start_cq(struct nic_cq *cq, uint64_t ring, uint32_t entries, uint32_t entry_size,
		     bool reports_gid);
bool bf_efa_start_qp(struct nic_qp *qp, uint64_t send_ring, uint32_t send_depth,
		     uint64_t receive_ring, uint32_t receive_depth);

/* Moves a new QP on to the sub-CQs that have been chosen, of the `count` that its CQs have. */
void bf_efa_shift_sub_cqs(struct nic_qp *qp, uint32_t count);

/*
 * The kernel wants to move a QP, and takes it to be in `from`. Returns whether it may, and then
 * sets the defaults of the new state.
 */
bool bf_efa_prepare_move(struct nic_qp *qp, enum ibv_qp_state from, enum ibv_qp_state to);

/* Complains of a value that no library would have written. */
void bf_efa_check_cq_doorbell(const struct nic_cq *cq, uint32_t value);

#endif
