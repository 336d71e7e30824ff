/* Work requests as the transport sees them. Each model decodes its WQEs into these structs. */
#ifndef BF_VNIC_DEVICE_WORK_H
#define BF_VNIC_DEVICE_WORK_H

#include "src/vnic/device/keys.h"

#define NIC_MAX_SGE 64
#define NIC_MAX_INLINE 1024
#define NIC_MAX_SCATTER 64
#define NIC_GRH_SIZE 40
/* More than any doorbell can announce. It ends a step in which DMA keeps ringing one. */
#define NIC_MAX_WQES_PER_STEP 65536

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
	NIC_OP_LOCAL, /* the model's `execute` does it: NOP, UMR, bind, SET_PSV, ... */
	NIC_OP_COUNT,
};

/* Why a send request failed, where a model tells apart what verbs gives one status. */
enum nic_fault {
	NIC_FAULT_NONE,
	NIC_FAULT_OPCODE,
	NIC_FAULT_AH,
	NIC_FAULT_NO_QP, /* missing, in no state to receive, or of another kind */
	NIC_FAULT_QKEY,
	NIC_FAULT_FELL_SILENT, /* the peer does not answer, though it has before */
	NIC_FAULT_NO_AH,       /* an SRD responder has no address handle for the requester */
	NIC_FAULT_PAGE,	       /* the memory is being paged in */
	NIC_FAULT_MISMATCH,    /* the two QPs differ in a feature that both need */
};

/* Where a datagram or a DC request goes. The transport fills it in for connected QPs. */
struct nic_destination {
	nic_address address;
	uint32_t handle; /* of the address, where the device has such */
	uint32_t qp_num;
	uint32_t qkey;
	uint64_t dc_key;
	uint16_t lid;
	uint8_t source_path_bits;
	uint8_t service_level;
	uint8_t static_rate; /* enum ibv_rate */
	bool is_multicast;
	bool has_grh;
	uint8_t gid_index;
	uint8_t traffic_class;
	uint8_t hop_limit;
	uint32_t flow_label;
	uint8_t gid[16];
};

/* The transport zeroes everything before `sge` and then has the model's `take_send` fill it in. */
struct nic_send {
	enum nic_opcode opcode;
	unsigned flags; /* enum ibv_send_flags; with IBV_SEND_INLINE the payload is in `bytes` */
	/* If the WQE cannot be run as it stands, the status that it gets in its turn, and why. */
	enum ibv_wc_status status;
	enum nic_fault fault;
	uint64_t id;		/* the model's own, as is the next: a ring index, a request id */
	uint32_t device_opcode; /* both come back in the completion */
	uint32_t immediate;	/* in network order; or the key to invalidate, in the host's */
	uint64_t remote_address;
	uint32_t remote_key;
	uint32_t srq_number; /* XRC */
	uint8_t hints;
	bool has_small_fence; /* it waits for the requests before it that change keys */
	uint16_t stream;      /* DC */
	uint64_t compare;
	uint64_t swap_or_add;
	struct nic_destination destination;
	uint32_t scatter_limit; /* a response of up to this many bytes goes into the CQE */
	/* For NIC_OP_LOCAL: what a watcher is shown, if verbs has a name for it (not 0). */
	enum ibv_wr_opcode shown_as;
	/* Likewise, for a change of the key `immediate`. Its new value and start are the remote
	 * ones. */
	bool changes_key;
	unsigned key_rights; /* enum ibv_access_flags */
	uint64_t key_length;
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

/* A send request that has been taken from its ring and is not complete yet. */
struct nic_transfer {
	TAILQ_ENTRY(nic_transfer) link;
	struct nic_qp *qp;
	bool is_checked;
	bool into_cqe;
	bool has_bad_key;   /* for its response, at which it fails */
	bool is_delayed;    /* its deadline is no retry's */
	bool is_rendezvous; /* the device made it, and its id is the index of a tag */
	uint8_t retries;
	uint8_t rnr_retries;
	uint32_t length;
	uint32_t offset;
	uint64_t deadline; /* it waits until then */
	uint64_t awaited;  /* the serial of a packet that is in another process, or 0 */
	struct nic_send send;
};

/* What tag matching made of a message or of a request. */
enum nic_match {
	NIC_MATCH_NONE,
	/* These two fill a receive. */
	NIC_MATCH_NO_TAG,
	NIC_MATCH_UNEXPECTED,
	/* These are of a tag's buffer. */
	NIC_MATCH_WHOLE,
	NIC_MATCH_FOUND, /* the data is still to come */
	NIC_MATCH_DELIVERED,
	NIC_MATCH_HEADERS_ONLY, /* the rendezvous is left to the program */
	/* These are operations on the list. */
	NIC_MATCH_ADD,
	NIC_MATCH_REMOVE,
	NIC_MATCH_SYNC,
};

static inline bool bf_nic_is_of_tag(enum nic_match match)
{
	return match >= NIC_MATCH_WHOLE && match <= NIC_MATCH_HEADERS_ONLY;
}

/* A message that has taken a receive, or a tag, and is not complete yet. */
struct nic_inbound {
	LIST_ENTRY(nic_inbound) link;
	nic_address source;
	uint32_t source_qp;
	bool is_half_filled;
	enum nic_match match;
	uint32_t srq_number; /* or 0; the SRQ may be destroyed between two packets */
	struct nic_receive receive;
};

/* These forget work that a QP has taken, with no completion. */
void bf_nic_discard_transfer(struct nic_transfer *transfer);
void bf_nic_discard_inbound(struct nic_inbound *inbound);
void bf_nic_discard_work(struct nic_qp *qp);

/* Shows a WQE to whoever watches. */
void bf_nic_show_send(const struct nic_qp *qp, const struct nic_send *send);
void bf_nic_show_receive(const struct nic_qp *qp, const struct nic_srq *srq,
			 const struct nic_receive *receive);

#endif
