/* The send side of a QP: takes WQEs, checks them, sends their packets, retries and completes. */
#ifndef BF_VNIC_DEVICE_REQUESTER_H
#define BF_VNIC_DEVICE_REQUESTER_H

#include "src/vnic/device/transport.h"

/* Does what the QP's state allows, and returns whether that was anything. */
bool bf_nic_run_requester(struct nic_qp *qp);

/* Completes all of the QP's sends as flushed, and returns whether there were any. */
bool bf_nic_flush_sends(struct nic_qp *qp);

/* A reply from another node. One that fits no waiting request is dropped. */
void bf_nic_take_reply(const struct nic_packet *packet, struct nic_reply reply, void *payload);

/* No reply will come from that node. */
void bf_nic_node_is_gone(unsigned node);

/* When the first of the timers that are running expires, or UINT64_MAX. */
uint64_t bf_nic_first_deadline(void);

/* When the last of the timers that are running expires, or 0. */
uint64_t bf_nic_last_deadline(void);

#endif
