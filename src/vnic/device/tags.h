/*
 * Tag matching: an SRQ's list of tagged buffers, and the reads with which the device itself fetches
 * the data of a rendezvous.
 */
#ifndef BF_VNIC_DEVICE_TAGS_H
#define BF_VNIC_DEVICE_TAGS_H

#include "src/vnic/device/cq.h"

#define NIC_MAX_RENDEZVOUS_MESSAGE 64

struct nic_tag_operation {
	enum nic_match kind; /* ADD, REMOVE or SYNC */
	bool is_signaled;
	bool reports_count;
	uint16_t count; /* of the unexpected messages that the program has seen */
	/* The tag to remove. An added tag gets the index that the last one named, at first 0. */
	uint16_t index;
	uint64_t tag;
	uint64_t mask;
	struct nic_sge buffer; /* may be empty */
};

/* Gives a new SRQ a list with `size` places, or returns false. */
bool bf_nic_start_tags(struct nic_srq *srq, uint32_t size);
void bf_nic_free_tags(struct nic_srq *srq);

/* Runs an operation from a QP of the SRQ. Returns false if it adds at a place that is not free. */
bool bf_nic_change_tags(struct nic_qp *qp, const struct nic_tag_operation *operation);

/* Whether a message that starts so is one that a tag could match. */
bool bf_nic_has_tag(const void *payload, uint32_t length);

/* Takes the oldest tag that matches such a message off the list, or returns false. */
bool bf_nic_take_tag(struct nic_srq *srq, const void *payload, struct nic_receive *receive);

/* From now on new tags match nothing, until the program reports that it has seen this message. */
void bf_nic_count_unexpected(struct nic_srq *srq);

/* Queues the read for a request that has found its tag. Returns false if the device cannot do it.
 */
bool bf_nic_start_rendezvous(struct nic_qp *qp, const struct nic_receive *receive,
			     const void *payload, uint32_t length);

/* Completes the tag after the read, and queues the message that tells the sender. */
void bf_nic_continue_rendezvous(const struct nic_transfer *done, enum ibv_wc_status status);

#endif
