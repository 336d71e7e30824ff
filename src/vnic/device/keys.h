/*
 * Memory keys: every byte of a payload that the device reads or writes goes through one.
 *
 * A region maps its range straight onto the bus. A key with a layout (a window, an indirect key,
 * a signature key) is checked here like any other, and then hands the access to its model,
 * which may come back here for the keys below it.
 */
#ifndef BF_VNIC_DEVICE_KEYS_H
#define BF_VNIC_DEVICE_KEYS_H

#include "src/vnic/device/objects.h"

/* Who wants to do what. */
struct nic_access {
	struct nic_qp *qp;
	struct nic_pd *pd; /* the QP's, or its SRQ's */
	/* 0 for a local read; or one of IBV_ACCESS_LOCAL_WRITE and IBV_ACCESS_REMOTE_*. */
	unsigned right;
	struct nic_cq *cq; /* where a model reports what does not fail the access */
	unsigned depth;	   /* a layout adds one as it goes down; too deep is refused */
	bool is_bind;	   /* no byte will move, so no page need be there */
};

enum nic_direction {
	NIC_FROM_MEMORY,
	NIC_TO_MEMORY,
};

struct nic_sge {
	uint64_t address;
	uint32_t length; /* in bytes: a model turns its "0 means 2 GiB" into 2 GiB */
	uint32_t key;
};

/* Offsets count from the key's start, and lie within its length. */
struct nic_layout {
	/* Called once for a whole SGE or RDMA range, before any of its bytes move. */
	bool (*check)(struct nic_key *key, const struct nic_access *access, uint64_t offset,
		      uint64_t length);
	/* Called for ascending pieces of that range, which may end anywhere in a block. */
	bool (*move)(struct nic_key *key, const struct nic_access *access, uint64_t offset,
		     void *bytes, size_t length, enum nic_direction direction);
};

/* Finds a key, valid or not, by all 32 bits. By its upper 24, use bf_nic_by_number. */
struct nic_key *bf_nic_key_find(const struct nic_device *device, uint32_t value);

/* These, and those of a layout, return false if a key or the bus refuses the access. */
bool bf_nic_key_check(const struct nic_access *access, uint32_t key, uint64_t address,
		      uint64_t length);

/* Checks the key again, as it may have changed since, and moves the bytes. */
bool bf_nic_key_move(const struct nic_access *access, uint32_t key, uint64_t address, void *bytes,
		     size_t length, enum nic_direction direction);

/* A list of SGEs as one range of bytes, which the caller keeps within its length. */
uint64_t bf_nic_list_length(const struct nic_sge *list, uint32_t count);
bool bf_nic_list_check(const struct nic_access *access, const struct nic_sge *list, uint32_t count,
		       uint64_t length);
bool bf_nic_list_move(const struct nic_access *access, const struct nic_sge *list, uint64_t offset,
		      void *bytes, size_t length, enum nic_direction direction);

#endif
