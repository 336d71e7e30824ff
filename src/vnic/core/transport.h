/*
 * The transport: a requester cuts each request into packets and sends them one at a time, and a
 * responder answers each. Both are plain data, so the two may be in different processes.
 */
#ifndef BF_VNIC_CORE_TRANSPORT_H
#define BF_VNIC_CORE_TRANSPORT_H

#include "src/vnic/core/driver.h"

#define NIC_PACKET_BYTES (64U << 10)
#define NIC_PSN_MASK 0xffffffU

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
	NIC_SILENCE, /* stands for the reply that never comes */
};

struct nic_reply {
	enum nic_answer answer;
	enum ibv_wc_status status; /* for the requester, if refused */
	enum nic_fault fault;
	uint8_t rnr_timer;
};

/* Sends a packet to another process. Returns false if nobody is there. NULL without a fabric. */
extern bool (*bf_nic_send_abroad)(const struct nic_packet *packet, const void *payload);

/* Whether the payload travels in the reply, rather than in the packet. */
static inline bool bf_nic_fetches(enum nic_opcode opcode)
{
	return opcode == NIC_OP_READ || opcode == NIC_OP_COMPARE_SWAP || opcode == NIC_OP_FETCH_ADD;
}

/* `payload` has packet->size bytes, which a read or an atomic fills in. */
struct nic_reply bf_nic_respond(const struct nic_packet *packet, void *payload);

/* A reply from another process. */
void bf_nic_take_reply(const struct nic_packet *packet, struct nic_reply reply, void *payload);

/* No reply will come from that node. */
void bf_nic_give_up_on(unsigned node);

/* These do what a QP's state allows, and return whether that was anything. */
bool bf_nic_run_requester(struct nic_qp *qp);
bool bf_nic_flush_receives(struct nic_qp *qp);

/* Forgets the requests and receives that the QP has taken, with no completion. */
void bf_nic_discard_transfers(struct nic_qp *qp);
void bf_nic_discard_arrivals(struct nic_qp *qp);
void bf_nic_qp_discard(struct nic_qp *qp);

/* When the last of the timers that are running expires, or 0. */
uint64_t bf_nic_last_deadline(void);

/* Runs every QP until nothing changes, and returns whether anything did. */
bool bf_nic_step(void);

/* Queues the completion events that are due. */
void bf_nic_notice(void);

/* Fills in the QP and the time, and writes the CQE, unless the device is lying. */
void bf_nic_complete(struct nic_qp *qp, struct nic_cq *cq, struct nic_completion *completion);
void bf_nic_write_completion(struct nic_cq *cq, const struct nic_completion *completion);

/* A list of SGEs as one range of bytes. Both stop at the first fault. */
enum nic_fault bf_nic_list_check(const struct nic_access *access, const struct nic_sge *list,
				 uint32_t count, uint64_t length);
enum nic_fault bf_nic_list_move(const struct nic_access *access, const struct nic_sge *list,
				uint64_t offset, void *bytes, size_t length,
				enum nic_direction direction);
uint64_t bf_nic_list_length(const struct nic_sge *list, uint32_t count);

/* Shows a WQE to bf_vnic_watch_wqes. */
void bf_nic_show_send(const struct nic_qp *qp, const struct nic_send *send);
void bf_nic_show_receive(const struct nic_qp *qp, const struct nic_receive *receive);

#endif
