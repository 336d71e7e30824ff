/*
 * Memory keys: every byte of the program's that the device reads or writes goes through one.
 *
 * A plain key maps its range straight onto memory. A key with a layout (a window, an indirect key,
 * a signature key) is checked here like any other, and then hands the access to its front end,
 * which may come back here for the keys below it.
 */
#ifndef BF_VNIC_CORE_KEYS_H
#define BF_VNIC_CORE_KEYS_H

#include "src/vnic/core/objects.h"

/* Why a request failed, in more detail than its status. Front ends make vendor codes of it. */
enum nic_fault {
	NIC_FAULT_NONE,
	NIC_FAULT_KEY, /* no such key, or not valid now */
	NIC_FAULT_DOMAIN,
	NIC_FAULT_RIGHTS,
	NIC_FAULT_RANGE,
	NIC_FAULT_LENGTH,
	NIC_FAULT_ALIGNMENT,
	NIC_FAULT_OPCODE,
	NIC_FAULT_MALFORMED,
	NIC_FAULT_AH,
	NIC_FAULT_NO_PORT, /* nothing answers at the address */
	NIC_FAULT_NO_QP,   /* missing, in no state to receive, of another kind, or a wrong Q_Key */
	NIC_FAULT_NO_AH,   /* an SRD responder has no address handle for the requester */
	NIC_FAULT_NO_RECEIVE,
	NIC_FAULT_MISMATCH, /* the two QPs differ in a feature that both need */
	NIC_FAULT_FLUSHED,
	NIC_FAULT_COUNT,
};

/* Who wants to do what. */
struct nic_access {
	struct nic_qp *qp;
	struct nic_pd *pd; /* the QP's, or its SRQ's */
	/* 0 for a local read; or one of IBV_ACCESS_LOCAL_WRITE and IBV_ACCESS_REMOTE_*. */
	unsigned right;
	struct nic_cq *cq; /* where a front end reports what does not fail the access */
	unsigned depth;	   /* a layout adds one as it goes down; too deep is NIC_FAULT_KEY */
};

enum nic_direction {
	NIC_FROM_MEMORY,
	NIC_TO_MEMORY,
};

struct nic_key;

/* Offsets count from the key's start, and lie within its length. */
struct nic_layout {
	/* Called once for a whole SGE or RDMA range, before any of its bytes move. */
	enum nic_fault (*check)(struct nic_key *key, const struct nic_access *access,
				uint64_t offset, uint64_t length);
	/* Called for ascending pieces of that range, which may end anywhere in a block. */
	enum nic_fault (*move)(struct nic_key *key, const struct nic_access *access,
			       uint64_t offset, void *bytes, size_t length,
			       enum nic_direction direction);
};

struct nic_key {
	struct nic_object object; /* of type UVERBS_OBJECT_MR, _MW, or the front end's own */
	uint32_t value;		  /* a bind may change the low byte */
	struct nic_pd *pd;
	bool is_valid;
	bool remote_invalidate; /* a send with invalidate may clear is_valid */
	uint8_t window_type;	/* 0, or enum ibv_mw_type; a window serves no local access */
	uint32_t bound_qp;	/* if not zero, the only QP that may use it */
	unsigned rights;	/* enum ibv_access_flags */
	uint64_t start;
	uint64_t length;
	uint64_t memory;		 /* of a plain key: the address of its first byte */
	const struct nic_layout *layout; /* NULL for a plain key */
	bool is_orphan; /* its memory was unmapped: it reads as zeros and takes any write */
};

/* Finds a key, valid or not, by all 32 bits. By its upper 24, use bf_nic_by_number. */
struct nic_key *bf_nic_key_find(const struct nic_device *device, uint32_t value);

enum nic_fault bf_nic_key_check(const struct nic_access *access, uint32_t key, uint64_t address,
				uint64_t length);

/* Checks the key again, as it may have changed since, and moves the bytes. */
enum nic_fault bf_nic_key_move(const struct nic_access *access, uint32_t key, uint64_t address,
			       void *bytes, size_t length, enum nic_direction direction);

/* The program has unmapped a range, whose pages hardware would still hold pinned. */
void bf_nic_keys_orphan(uint64_t address, uint64_t length);

#endif
