/* The receives that a QP has taken for messages: taking, completing, failing and flushing them. */
#ifndef BF_VNIC_DEVICE_INBOUND_H
#define BF_VNIC_DEVICE_INBOUND_H

#include "src/vnic/device/delivery.h"

bool bf_nic_starts_with_tag(const struct nic_delivery *delivery);

/*
 * A message whose sender gave up half way leaves its receive to that sender's next one, and a
 * datagram that was dropped leaves it to anybody's.
 */
struct nic_inbound *bf_nic_inbound_for(const struct nic_delivery *delivery);

void bf_nic_complete_inbound(const struct nic_delivery *delivery, struct nic_inbound *inbound,
			     struct nic_completion *completion);
struct nic_reply bf_nic_fail_receive(const struct nic_delivery *delivery,
				     struct nic_inbound *inbound, enum ibv_wc_status status);

/* Returns whether there were any. */
bool bf_nic_flush_receives(struct nic_qp *qp);

#endif
