/*
 * The transport: a requester cuts each request into packets and sends them one at a time, and a
 * responder answers each. Both are plain data, so the two may be in different processes.
 */
#ifndef BF_VNIC_DEVICE_TRANSPORT_H
#define BF_VNIC_DEVICE_TRANSPORT_H

#include "src/vnic/device/work.h"

#define NIC_PACKET_BYTES (64U << 10)
#define NIC_PSN_MASK 0xffffffU
#define NIC_ATOMIC_SIZE 8

struct nic_packet {
	struct nic_destination destination;
	nic_address source;
	uint32_t source_qp;
	uint8_t source_gid[16];
	uint64_t serial; /* tells the requester which packet a reply is for */
	enum nic_transport transport;
	enum nic_opcode opcode;
	bool is_solicited;
	bool is_unsolicited;
	bool spares_target; /* an atomic is checked and answered, and changes nothing */
	uint32_t mtu;	    /* of the requester's path, in bytes */
	uint32_t psn;
	uint32_t next_psn;
	uint32_t srq_number;
	uint32_t immediate;
	uint32_t remote_key;
	uint64_t remote_address;
	uint64_t compare;
	uint64_t swap_or_add;
	uint32_t length; /* of the whole message */
	uint32_t offset;
	uint32_t size; /* of this piece, which the packet carries or its reply does */
};

enum nic_answer {
	NIC_ACCEPTED,
	NIC_REFUSED,
	NIC_NOT_READY,
	NIC_NO_REPLY, /* stands for the reply that never comes */
};

struct nic_reply {
	enum nic_answer answer;
	enum ibv_wc_status status; /* for the requester, if refused */
	enum nic_fault fault;
	uint8_t rnr_timer;
};

struct nic_rules {
	uint64_t opcodes;
	bool is_connected;
	bool is_reliable;
	enum ibv_qp_state after_error;
};

extern const struct nic_rules bf_nic_rules[NIC_TRANSPORT_COUNT];

static inline bool bf_nic_is_atomic(enum nic_opcode opcode)
{
	return opcode == NIC_OP_COMPARE_SWAP || opcode == NIC_OP_FETCH_ADD;
}

/* Whether the request stays in the device, and sends no packet. */
static inline bool bf_nic_is_local(enum nic_opcode opcode)
{
	return opcode == NIC_OP_COPY || opcode == NIC_OP_LOCAL;
}

/* Whether the payload travels in the reply, rather than in the packet. */
static inline bool bf_nic_fetches(enum nic_opcode opcode)
{
	return opcode == NIC_OP_READ || bf_nic_is_atomic(opcode);
}

/* Whether a device could have sent them. Those from another node may hold anything. */
bool bf_nic_packet_is_legal(const struct nic_packet *packet);
bool bf_nic_reply_is_legal(struct nic_reply reply);

#endif
