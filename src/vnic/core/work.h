/*
 * Work as the transport core sees it: front ends decode WQEs into these structs, and encode
 * completions from them.
 */
#ifndef BF_VNIC_CORE_WORK_H
#define BF_VNIC_CORE_WORK_H

#include "src/vnic/core/keys.h"

#define NIC_MAX_SGE 64
#define NIC_MAX_INLINE 1024
#define NIC_MAX_SCATTER 64
#define NIC_GRH_SIZE 40

enum nic_opcode {
	NIC_OP_SEND,
	NIC_OP_SEND_IMMEDIATE,
	NIC_OP_SEND_INVALIDATE,
	NIC_OP_WRITE,
	NIC_OP_WRITE_IMMEDIATE,
	NIC_OP_READ,
	NIC_OP_COMPARE_SWAP,
	NIC_OP_FETCH_ADD,
	NIC_OP_COPY,  /* from sge[0] to sge[1], within the QP's PD */
	NIC_OP_LOCAL, /* the driver's `execute` does it: NOP, UMR, bind, SET_PSV, ... */
	NIC_OP_COUNT,
};

struct nic_sge {
	uint64_t address;
	uint32_t length; /* in bytes: a front end turns its "0 means 2 GiB" into 2 GiB */
	uint32_t key;
};

/* Where a datagram or a DC request goes. The core fills it in for connected QPs. */
struct nic_destination {
	nic_address address;
	uint32_t qp_num;
	uint32_t qkey;
	uint64_t dc_key;
	uint8_t service_level;
	bool has_grh;
	uint8_t gid_index;
	uint8_t traffic_class;
	uint8_t hop_limit;
	uint32_t flow_label;
	uint8_t gid[16];
};

/* The core zeroes everything before `sge` and then has the driver's `take_send` fill it in. */
struct nic_send {
	enum nic_opcode opcode;
	unsigned flags; /* enum ibv_send_flags; with IBV_SEND_INLINE the payload is in `bytes` */
	/* If the WQE cannot be run as it stands, the status that it gets in its turn, and why. */
	enum ibv_wc_status status;
	enum nic_fault fault;
	uint32_t id; /* the front end's own, as is the next: a ring index, a request id */
	uint32_t device_opcode; /* both come back in the completion */
	uint32_t immediate;	/* in network order; or the key to invalidate, in the host's */
	uint64_t remote_address;
	uint32_t remote_key;
	uint32_t srq_number; /* XRC */
	uint64_t compare;
	uint64_t swap_or_add;
	struct nic_destination destination;
	uint32_t scatter_limit; /* a response of up to this many bytes goes into the CQE */
	/* For NIC_OP_LOCAL: what bf_vnic_watch_wqes shows, if verbs has a name for it (not 0). */
	enum ibv_wr_opcode shown_as;
	uint32_t max_length; /* that the device takes for this opcode */
	uint32_t sge_count;
	uint32_t byte_count;
	struct nic_sge sge[NIC_MAX_SGE];
	/* Inline data; for NIC_OP_LOCAL, whatever `execute` needs, such as the whole WQE. */
	_Alignas(16) uint8_t bytes[NIC_MAX_INLINE];
};

/* Zeroed before `sge`, likewise. */
struct nic_receive {
	enum ibv_wc_status status;
	uint32_t id;
	uint32_t sge_count;
	struct nic_sge sge[NIC_MAX_SGE];
};

struct nic_completion {
	struct nic_qp *qp;
	struct nic_srq *srq; /* where the receive came from, if not from the QP */
	uint32_t qp_num;     /* write this one, rather than the QP's own */
	bool is_receive;
	enum ibv_wc_status status;
	enum nic_fault fault;
	enum nic_opcode opcode; /* for a receive, what the requester sent */
	uint32_t id;
	uint32_t device_opcode;
	uint32_t length; /* with the 40 bytes for the GRH, where the driver has them */
	uint32_t immediate;
	/* If not NULL, `length` bytes for the CQE to carry. They have not been put in memory. */
	const void *payload;
	uint64_t time;

	/* Receives only. */
	bool is_solicited;
	bool is_unsolicited; /* it took no receive, and `id` means nothing */
	bool has_grh;
	uint8_t service_level;
	nic_address source;
	uint32_t source_qp;
	uint8_t source_gid[16];
};

/*
 * What the core does when `complete` finds a CQ full: raises CQ_ERR once, and takes the QP to ERR
 * with QP_FATAL. It is for CQEs that a front end writes of its own accord (signature errors).
 */
void bf_nic_cq_overrun(struct nic_cq *cq, struct nic_qp *qp);

/* The oldest address handle in the PD for that port, or NULL. */
struct nic_ah *bf_nic_ah_for(const struct nic_pd *pd, nic_address address);

#endif
